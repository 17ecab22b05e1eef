import yelpfe
from tests.contract.case import Case
from tests.contract.planted import RIVALS, VISITS, cuisine_of
from yelpfe.records import Records

USER = "u-sushi-Bath-3"
UNTRIED = RIVALS - (VISITS - 2)  # places of a user's own cuisine and city
# The order of `popular` knows nothing of tastes, so it is left out.
PERSONAL = ("content", "neighbours", "als", "blend")


def for_user(view, **compute):
    return [yelpfe.recommend(view, USER, method=method, top=UNTRIED, **compute) for method in PERSONAL]


def check_planted(lists, store):
    for method, places in zip(PERSONAL, lists, strict=True):
        found = [(cuisine_of(place.business_id), place.city, place.method) for place in places]
        assert found == [("sushi", "Bath", method)] * UNTRIED


CASES = [
    Case(
        "recommend",
        fit=for_user,
        load=for_user,
        outcome=lambda lists: list(map(Records.to_dicts, lists)),
        check_planted=check_planted,
        command=("recommend", "--user", USER),
        refusals={
            "no business with the id 'nowhere'": lambda store, _: yelpfe.recommend(store, like="nowhere"),
            "not an id": lambda store, _: yelpfe.recommend(store, ""),
        },
    )
]
