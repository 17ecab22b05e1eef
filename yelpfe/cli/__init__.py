"""The command line: arguments and printing, no logic."""

from yelpfe.cli import features, models
from yelpfe.cli.app import app

__all__ = ["app", "features", "main", "models"]


def main() -> None:
    app(prog_name="yelpfe")
