"""The command that writes the HTML report."""

from typing import Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import StorePath
from yelpfe.cli.printing import say, short


@command(filters=options.filters, compute=options.compute)
def report(
    store: StorePath,
    filters: Options,
    compute: Options,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="For the page.", show_default="STORE/report.html"),
    ] = None,
    figures: Annotated[str | None, typer.Option(metavar="DIR", help="Also save the charts here, as PNG.")] = None,
) -> Outcome:
    """Write one self-contained HTML page on the data, the models and the topics."""
    made = yelpfe.report(yelpfe.open(store).select(**filters), output, figures, seed=filters["seed"], **compute)

    def show() -> None:
        say(f"Report: {short(made.path)}", *(f"  {section}: {caveat}" for section, caveat in made.caveats.items()))
        if figures is not None:
            say(f"Figures: {len(made.figures):,} in {figures}")

    facts = {name: getattr(made, name) for name in ("reviews", "sections", "caveats", "figures")}
    return Outcome({"report": made.path} | facts, show)
