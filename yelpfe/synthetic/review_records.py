"""Visits as lines of the review file."""

from string import Formatter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.synthetic.draws import random_ids
from yelpfe.synthetic.population import Population, Visits
from yelpfe.synthetic.prose import Grammar

_LINE = (
    '{{"review_id":"{review_id}","user_id":"{user_id}","business_id":"{business_id}","stars":{stars}.0,'
    '"useful":{useful},"funny":{funny},"cool":{cool},"text":"{text}","date":"{date}"}}\n'
)

_FIRST_SECOND, _LAST_SECOND = np.array(["2010-01-01", "2022-01-19"], dtype="datetime64[s]").astype(np.int64)
_CHARACTERS_PER_USEFUL_VOTE = 500


def review_lines(rng: np.random.Generator, population: Population, visits: Visits, grammar: Grammar) -> pa.Buffer:
    """JSON Lines in UTF-8, one line a visit."""
    count = len(visits.stars)
    texts = grammar.write(rng, population.kind_of(visits.businesses), visits.stars)
    # Longer reviews draw more votes, and the three kinds of vote rise together.
    attention = rng.exponential(pc.utf8_length(texts).to_numpy() / _CHARACTERS_PER_USEFUL_VOTE)
    return _format_rows(
        _LINE,
        review_id=random_ids(rng, count),
        user_id=population.user_ids.take(visits.users),
        business_id=population.business_ids.take(visits.businesses),
        stars=pa.array(visits.stars),
        useful=pa.array(rng.poisson(attention)),
        funny=pa.array(rng.poisson(0.3 * attention)),
        cool=pa.array(rng.poisson(0.1 * visits.stars * attention)),
        text=texts,
        date=_draw_dates(rng, count),
    )


def _draw_dates(rng: np.random.Generator, count: int) -> pa.Array:
    """Times that grow more frequent year by year."""
    seconds = rng.triangular(_FIRST_SECOND, _LAST_SECOND, _LAST_SECOND, count)
    return pa.array(seconds.astype(np.int64), pa.timestamp("s"))


def _format_rows(template: str, **columns: pa.Array) -> pa.Buffer:
    """`template.format` for each row of the columns, end to end."""
    parts: list[str | pa.Array] = []
    for fixed_text, name, _, _ in Formatter().parse(template):
        parts.append(fixed_text)
        if name:
            parts.append(columns[name].cast(pa.string()))
    rows = pc.binary_join_element_wise(*parts, "")
    _, _, characters = rows.buffers()
    return characters.slice(0, pc.sum(pc.binary_length(rows)).as_py())
