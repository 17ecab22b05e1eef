"""The command line: arguments and printing, no logic."""

from yelpfe.cli import embed, evaluate, features, latent, models, recommend, similar, studies, terms

from yelpfe.cli import doctor  # isort: skip (last in --help)
from yelpfe.cli.app import app
from yelpfe.collector import collect_seldom

__all__ = [
    "app",
    "doctor",
    "embed",
    "evaluate",
    "features",
    "latent",
    "main",
    "models",
    "recommend",
    "similar",
    "studies",
    "terms",
]


def main() -> None:
    collect_seldom()
    app(prog_name="yelpfe")
