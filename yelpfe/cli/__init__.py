"""The command line: arguments and printing, no logic."""

import importlib

from yelpfe.cli.app import app
from yelpfe.collector import collect_seldom

__all__ = ["app", "main"]

# Importing a module registers its commands, and `--help` lists them in this order.
COMMAND_MODULES = (
    *("features", "report", "models", "evaluate", "terms", "studies"),
    *("similar", "latent", "embed", "recommend", "export", "doctor"),
)
for _name in COMMAND_MODULES:
    importlib.import_module(f"{__name__}.{_name}")


def main() -> None:
    collect_seldom()
    app(prog_name="yelpfe")
