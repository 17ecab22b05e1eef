"""Runs the contestants one after another, on the same input."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from benchmarks.contestants import Contestant, Entry, Total
from benchmarks.dataset import Dataset, warm_page_cache
from benchmarks.measure import CommandError, Cost, measure
from benchmarks.results import Result, total_cost, typical_cost

PROJECT_ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Conditions:
    """What is the same for all contestants."""

    dataset: Dataset
    scratch: Path
    workers: int
    repeat: int
    features_options: tuple[str, ...]

    def command(self, contestant: Contestant) -> list[str]:
        # Splitting before filling in keeps a path with spaces in one piece.
        command = [sys.executable, "-m"]
        for word in contestant.command.split():
            command += self.features_options if word == "{options}" else [self._fill(word, contestant)]
        return command

    def output(self, contestant: Contestant) -> Path:
        return Path(self._fill(contestant.output, contestant))

    def _fill(self, template: str, contestant: Contestant) -> str:
        return template.format(
            input=self.dataset.path,
            reviews=self.dataset.reviews_file,
            workers=self.workers,
            store=self.scratch / "store",
            out=self.scratch / contestant.name,
        )


def run_all(entries: Sequence[Entry], conditions: Conditions) -> Iterator[Result]:
    """Yield each entry's result as it finishes. An output is deleted as soon as no later entry needs it."""
    results: dict[str, Result] = {}
    outputs: dict[str, Path] = {}
    for position, entry in enumerate(entries):
        results[entry.name] = _run_entry(entry, conditions, results)
        if isinstance(entry, Contestant):
            outputs[entry.name] = conditions.output(entry)
        still_needed = {name for later in entries[position + 1 :] for name in later.needs}
        for name in outputs.keys() - still_needed:
            _delete(outputs.pop(name))
        yield results[entry.name]


def _run_entry(entry: Entry, conditions: Conditions, earlier: Mapping[str, Result]) -> Result:
    needed = [earlier[name] for name in entry.needs]
    if unfinished := [result.name for result in needed if result.cost is None]:
        return Result(entry.name, entry.versus, problem=f"skipped: needs {', '.join(unfinished)}")
    if isinstance(entry, Total):
        cost = total_cost([result.cost for result in needed if result.cost])
        return Result(entry.name, entry.versus, cost, sum(result.output_bytes for result in needed))
    if remedy := _how_to_install(entry):
        return Result(entry.name, entry.versus, problem=f"skipped: {remedy}")
    try:
        runs = tuple(_run_once(entry, conditions) for _ in range(conditions.repeat))
    except CommandError as error:
        return Result(entry.name, entry.versus, problem=f"failed: {error}", failed=True)
    cost, remark = typical_cost(runs), "" if entry.is_yelpfe else runs[-1].last_line
    return Result(entry.name, entry.versus, cost, _size(conditions.output(entry)), runs, remark=remark)


def _run_once(contestant: Contestant, conditions: Conditions) -> Cost:
    _delete(conditions.output(contestant))
    if contestant.reads_input:  # for the others it would only push the store out
        warm_page_cache(conditions.dataset)  # each time, as the last contestant's output may have pushed it out
    # Polars takes its thread count from the environment alone.
    return measure(conditions.command(contestant), PROJECT_ROOT, {"POLARS_MAX_THREADS": str(conditions.workers)})


def _how_to_install(contestant: Contestant) -> str | None:
    if not all(map(find_spec, contestant.modules)):
        return 'install it with pip install -e ".[peers]"'
    if missing := [program for program in contestant.programs if not shutil.which(program)]:
        return f"install {', '.join(missing)} and put it on the PATH"
    return None


def _size(path: Path) -> int:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
