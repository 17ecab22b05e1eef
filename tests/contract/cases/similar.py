import pandas as pd

import yelpfe
from tests.contract.case import Case
from tests.contract.planted import cuisine_of
from yelpfe.records import Records
from yelpfe.search.nearest import Match


def saved_in(store):
    return f"{store.location}/matches.parquet"


def check_planted(matches, store):
    assert [cuisine_of(match.review_id) for match in matches] == ["sushi"] * 10


CASES = [
    Case(
        "similar",
        fit=lambda view, **compute: yelpfe.similar(view, "Miso and tuna", output=saved_in(view), **compute),
        load=lambda store: Records(Match(**row) for row in pd.read_parquet(saved_in(store)).to_dict("records")),
        outcome=Records.to_dicts,
        check_planted=check_planted,
        command=("similar", "--text", "Miso and tuna"),
        refusals={
            "has no term": lambda store, _: yelpfe.similar(store, " ... "),
            "no review with the id 'nobody'": lambda store, _: yelpfe.similar(store, review="nobody"),
        },
    )
]
