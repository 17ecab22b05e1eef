"""A section for a saved result of `topics` or `reduce`."""

from dataclasses import replace

from yelpfe.latent.clustering import Topic, Topics
from yelpfe.latent.reduction import Reduction
from yelpfe.reporting.blocks import (
    Bar,
    Bars,
    Card,
    Cards,
    Point,
    Section,
    Series,
    Table,
    counted,
    percent,
    round_levels,
)
from yelpfe.reporting.provenance import described, other_rows
from yelpfe.store.derived import Derived, find_derived
from yelpfe.store.view import View

TITLES = {Topics.COMMAND: "Topics", Reduction.COMMAND: "LSA"}
USUAL_NAMES = ("topics", "lsa")
TOPICS_SHOWN = 12
COMPONENTS_SHOWN = 8
VALUES_SHOWN = 50
TERMS_SHOWN = 6


def result_section(view: View, name: str) -> Section | None:
    """None for the result of any other command."""
    derived = find_derived(view.location, name)
    if derived is None or derived.command not in TITLES:
        return None
    title = TITLES[derived.command] + f" “{name}”" * (name not in USUAL_NAMES)
    if not derived.is_of_store(view):
        remedy = f"Run “yelpfe {derived.command}” again."
        return Section(title, caveat=f"This result was made before the store last changed, and is left out. {remedy}")
    if derived.command == Topics.COMMAND:
        section = _topics_section(title, Topics(derived, view.settings))
    else:
        section = _lsa_section(title, Reduction(derived, view.settings))
    return replace(section, caveat=_caveat(view, derived))


def _caveat(view: View, derived: Derived) -> str:
    if derived.is_of_view(view):
        return ""
    is_of_append = derived.made_from["first_part"] != view.manifest.parts[0].path
    return other_rows(described(derived.made_from["filters"], is_of_append))


def _topics_section(title: str, found: Topics) -> Section:
    shown = found.topics[:TOPICS_SHOWN]
    cut = f"The {len(shown)} largest." * (len(shown) < len(found.topics))
    sizes = [Bar(f"{one.topic}: {', '.join(one.words[:2])}", one.size, f"{one.size:,}") for one in shown]
    stars = [
        bar._replace(length=one.mean_stars, text=f"{one.mean_stars:.2f}")
        for bar, one in zip(sizes, shown, strict=True)
        if one.mean_stars is not None
    ]
    charts = [Bars("Reviews by topic", sizes, cut), Bars("Mean stars by topic", stars, cut, full_length=5)]
    cards = Cards("Top words, and the most typical review", [_card(one, found.n_reviews) for one in shown], cut)
    lead = f"k-means on TF-IDF put {counted(found.n_reviews, 'review')} into {counted(len(found.topics), 'topic')}."
    return Section(title, lead, [*(chart for chart in charts if chart.bars), cards])


def _card(topic: Topic, n_reviews: int) -> Card:
    card = Card(f"Topic {topic.topic}", f"{percent(topic.size, n_reviews)} of the reviews", topic.words)
    if not topic.typical:
        return card
    review = topic.typical[0]
    source = [review.business, review.stars and counted(review.stars, "star")]
    return card._replace(quote=review.snippet, source=", ".join(str(part) for part in source if part))


def _lsa_section(title: str, reduction: Reduction) -> Section:
    values = reduction.singular_values.tolist()
    points = [Point(str(number), value, f"{value:.4g}") for number, value in enumerate(values[:VALUES_SHOWN])]
    rows = [
        [str(one.component), ", ".join(one.terms[:TERMS_SHOWN]), ", ".join(one.opposite[:TERMS_SHOWN])]
        for one in reduction.components[:COMPONENTS_SHOWN]
    ]
    then = f", and {reduction.then} those to {len(reduction.components):,}" if reduction.then else ""
    lead = (
        f"Latent semantic analysis reduced {counted(reduction.n_columns, 'column')} of "
        f"{counted(reduction.n_reviews, 'review')} to {counted(len(values), 'component')}{then}."
    )
    spectrum = Series("Singular values", points, round_levels(values[0]), note=_first(len(points), len(values)))
    note = _first(len(rows), len(reduction.components))
    terms = Table("Terms at each end of a component", ["#", "Highest", "Lowest"], rows, note, prose=(1, 2))
    return Section(title, lead, [spectrum, terms])


def _first(n_shown: int, n_components: int) -> str:
    return f"The first {n_shown} of {n_components:,} components." * (n_shown < n_components)
