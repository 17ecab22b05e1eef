"""Everything that a report says, in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from yelpfe.engine import Engine
from yelpfe.errors import YelpfeError
from yelpfe.reporting.blocks import Section
from yelpfe.reporting.businesses import businesses_in, businesses_section
from yelpfe.reporting.census import take_census
from yelpfe.reporting.invented import INVENTED_NOTICE, is_demo
from yelpfe.reporting.models import model_section
from yelpfe.reporting.provenance import bare_name, scope_of
from yelpfe.reporting.quality import quality_section
from yelpfe.reporting.results import result_section
from yelpfe.reporting.reviews import headlines, stars_section, statistics_section
from yelpfe.reporting.words import words_section
from yelpfe.store.summary import derived_names, model_names
from yelpfe.store.view import View

# What a saved file leads to when it is missing, cut short, or JSON of another shape.
DAMAGE = (YelpfeError, OSError, LookupError, TypeError, ValueError, AttributeError, EOFError)


@dataclass(frozen=True)
class Contents:
    title: str
    n_reviews: int
    scope: str  # which reviews it covers, unless all
    notice: str
    headlines: dict[str, str]
    sections: list[Section]


def gather(view: View, engine: Engine, seed: int) -> Contents:
    census = take_census(view, engine)
    businesses = businesses_in(view, census)
    sections = [quality_section(view, census, businesses)]
    if census.n_reviews:
        sections += [stars_section(census), statistics_section(census), words_section(view, census, seed)]
    else:
        sections.append(Section("Reviews", f"No review {'is stored' if view.is_whole else 'passes the filters'}."))
    sections.append(businesses_section(census, businesses))
    return Contents(
        bare_name(view.location.url),
        census.n_reviews,
        scope_of(view, census.n_reviews),
        INVENTED_NOTICE if is_demo(view.manifest) else "",
        headlines(census, len(businesses)),
        sections + list(_saved_sections(view)),
    )


def _saved_sections(view: View) -> Iterator[Section]:
    kinds: list[tuple[str, list[str], Callable[[View, str], Section | None]]] = [
        ("Model", model_names(view.location), model_section),
        ("Result", derived_names(view.location), result_section),
    ]
    for kind, names, describe in kinds:
        for name in names:
            try:
                section = describe(view, name)
            except DAMAGE:  # whose message has local paths, and so stays off the page
                section = Section(f"{kind} “{name}”", caveat="It is damaged, or from a newer yelpfe, and is left out.")
            if section:
                yield section
