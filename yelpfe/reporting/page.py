"""The report as HTML. So are its charts, which then fit any screen and need no plotting library."""

from datetime import date

import jinja2

from yelpfe.reporting.contents import Contents
from yelpfe.version import __version__


def render(contents: Contents) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("yelpfe.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__.lower()
    environment.filters["share"] = lambda share: f"{share:.2%}"
    return environment.get_template("page.html").render(report=contents, version=__version__, today=date.today())
