"""Prepare the input, run the contest and print the results."""

import argparse
import json
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import output
from benchmarks.arguments import parse_arguments
from benchmarks.contestants import Contestant, Entry, select
from benchmarks.dataset import DatasetError, generate, locate
from benchmarks.results import Result
from benchmarks.runner import Conditions, run_all

WARM_UP_REVIEWS = 2_000


def main() -> int:
    arguments = parse_arguments()
    entries = select(arguments.only)
    if arguments.scratch:
        arguments.scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="yelpfe-benchmark-", dir=arguments.scratch) as scratch:
        conditions = _prepare(arguments, Path(scratch).resolve())
        _compile_kernels(entries, conditions)
        results = _run_with_progress(entries, conditions)
    print(output.table(results, conditions))
    if arguments.json:
        arguments.json.write_text(json.dumps(output.document(results, conditions), indent=2) + "\n", encoding="utf-8")
    return int(any(result.failed for result in results))


def _prepare(arguments: argparse.Namespace, scratch: Path) -> Conditions:
    _tell("Preparing the input")
    dataset = locate(arguments.input) if arguments.input else generate(scratch / "input", arguments.reviews)
    return Conditions(dataset, scratch, arguments.workers, arguments.repeat, tuple(arguments.features_options))


def _compile_kernels(entries: Sequence[Entry], conditions: Conditions) -> None:
    """Run yelpfe's commands on a tiny input, untimed: kernels compile once per install, not once per run."""
    ours = [entry for entry in entries if isinstance(entry, Contestant) and entry.is_yelpfe]
    if not ours:
        return
    _tell("Warming yelpfe up")
    tiny = generate(conditions.scratch / "warm-up", WARM_UP_REVIEWS)
    for result in run_all(ours, replace(conditions, dataset=tiny, repeat=1)):
        if result.failed:
            _tell(f"The time of {result.name} may include compiling, because its warm-up {result.problem}")


def _run_with_progress(entries: Sequence[Entry], conditions: Conditions) -> list[Result]:
    results: list[Result] = []
    _tell(output.heading(conditions))
    for result in run_all(entries, conditions):
        results.append(result)
        _tell(f"{result.name} {result.problem}" if result.failed else output.row(result, results, conditions))
    _tell("")
    return results


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (DatasetError, OSError) as error:
        sys.exit(f"error: {error}")
