"""The section on words and foods. It is the only one that reads text, and of a large view only a sample."""

import numpy as np

from yelpfe.latent.terms import is_content
from yelpfe.reporting.blocks import Bar, Bars, Section, counted
from yelpfe.reporting.census import Census
from yelpfe.store.view import View
from yelpfe.studies.words import TermCount, terms

SHOWN = 15
CANDIDATES = 1_000  # more than there are stop words
SAMPLE_REVIEWS = 100_000
SAMPLE_PIECES = 120  # a piece's text is read whole, however few of its reviews pass the filters


def words_section(view: View, census: Census, seed: int) -> Section:
    sample, n_sampled = _sample_of(view, census, seed)
    exact = f"Exact counts over {counted(census.n_reviews, 'review')}."
    of_sample = exact
    if n_sampled < census.n_reviews:
        of_sample = (
            f"Counts in a sample of {n_sampled:,} of the {census.n_reviews:,} reviews: "
            f"{counted(len(sample.pieces), 'stretch', 'stretches')} of the store, drawn with seed {seed}."
        )
    source, of_source = (view, exact) if view.is_whole else (sample, of_sample)  # the store has counted its own words
    can_count = view.is_whole or not view.settings.lacks_tokenizer
    words = _content_words(source) if can_count else []
    foods = terms(sample, top=SHOWN, food=True)
    charts = [
        Bars(title, [Bar(one.term, one.count, f"{one.count:,}") for one in found], note)
        for title, found, note in (
            ("Commonest words", words, f"Stop words such as “the” and “and” are left out. {of_source}"),
            ("Commonest foods", foods, f"From WordNet's foods, plurals included. {of_sample}"),
        )
        if found
    ]
    lead = "" if can_count else "Words can't be counted without the tokenizer that made the store. "
    return Section("Words and foods", lead + "No food is named." * (not foods), charts)


def _sample_of(view: View, census: Census, seed: int) -> tuple[View, int]:
    """And its number of reviews."""
    pieces = [piece for piece, n_rows in census.rows.items() if n_rows]
    drawn = [pieces[number] for number in np.random.default_rng(seed % 2**32).permutation(len(pieces))[:SAMPLE_PIECES]]
    sizes = np.cumsum([census.rows[piece] for piece in drawn])
    drawn = drawn[: np.searchsorted(sizes, SAMPLE_REVIEWS) + 1]
    return View(view.location, view.manifest, view.scan.filters, sorted(drawn)), int(sizes[len(drawn) - 1])


def _content_words(view: View) -> list[TermCount]:
    words = terms(view, top=CANDIDATES)
    if not words:
        return []
    kept = is_content(np.array([word.term for word in words], object), view.settings)
    return [word for word, is_kept in zip(words, kept, strict=True) if is_kept][:SHOWN]
