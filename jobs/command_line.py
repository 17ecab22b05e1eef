"""What the studies share: their arguments, the store that they work on, and printing."""

import argparse
import inspect
import sys
from collections.abc import Callable

import pandas as pd

import yelpfe


def launch(study: Callable[..., None], **options: str) -> None:
    """Make the store, and call `study(store, scheduler)`. `options` has the help for any other arguments it takes."""
    parser = argparse.ArgumentParser(description=study.__globals__["__doc__"])
    parser.add_argument("data", nargs="+", help="Yelp's download, its folder, or its review and business files")
    parser.add_argument("-o", "--output", default="yelpfe-jobs", metavar="STORE", help="default: %(default)s")
    parser.add_argument("--overwrite", action="store_true", help="replace a store of other data or settings")
    parser.add_argument("--scheduler", help="a Dask scheduler's address, or its scheduler file")
    for name, meaning in options.items():
        parser.add_argument(f"--{name}", default=inspect.signature(study).parameters[name].default, help=meaning)
    given = parser.parse_args()
    try:
        # A store of the same data is only checked, so the studies can share one.
        store = yelpfe.extract(given.data, given.output, overwrite=given.overwrite, scheduler=given.scheduler)
        study(store, given.scheduler, **{name: getattr(given, name) for name in options})
    except (yelpfe.YelpfeError, OSError) as error:
        sys.exit(_printable(f"Error: {error}"))


def show(title: str, *items: object) -> None:
    """A data frame is shown as a table."""
    print("", _printable(title), *(_printable(_as_text(item)) for item in items), sep="\n", flush=True)


def _as_text(item: object) -> str:
    if isinstance(item, pd.DataFrame):
        return "None found." if item.empty else str(item.to_string(index=False, float_format="{:.3f}".format))
    return str(item)


def _printable(text: str) -> str:
    """A review or a name may hold escape sequences, or letters that this terminal lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    visible = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
    return visible.encode(encoding, "replace").decode(encoding)
