"""The benchmark's command line."""

import argparse
import shlex
from pathlib import Path

from dask.system import CPU_COUNT

from benchmarks.contestants import NAMES


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Time yelpfe and its peers on the same input.")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--reviews", type=_positive, default=200_000, metavar="N", help="how many to generate (default: %(default)s)"
    )
    source.add_argument("--input", type=Path, metavar="FOLDER_OR_FILE", help="reviews as JSON Lines")
    parser.add_argument(
        "--only", type=_names, default=NAMES, metavar="NAME,...", help=f"these and what they need: {', '.join(NAMES)}"
    )
    parser.add_argument("--repeat", type=_positive, default=1, metavar="K", help="show the median of K runs")
    parser.add_argument("--workers", type=_positive, default=CPU_COUNT, metavar="N", help="default: one a core")
    parser.add_argument("--scratch", type=Path, metavar="DIR", help="where to write (default: the temporary folder)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the results, with every run")
    parser.add_argument(
        "--features-options",
        type=shlex.split,
        default=[],
        metavar="OPTIONS",
        help='for yelpfe features, as in "--ngrams 1-3"; write a lone flag as --features-options=--pos.'
        " The feature peers follow --ngrams and --hash-bits, and the model peers the longest n-gram",
    )
    arguments = parser.parse_args()
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"argument --json: there is no folder {arguments.json.parent}")
    return arguments


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _names(text: str) -> list[str]:
    names = text.split(",")
    if unknown := [name for name in names if name not in NAMES]:
        raise argparse.ArgumentTypeError(f"unknown name {unknown[0]!r}; choose from {', '.join(NAMES)}")
    return names
