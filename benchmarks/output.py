"""Results as a table and as JSON."""

import platform
import shlex
from collections.abc import Sequence
from dataclasses import asdict

import psutil

from benchmarks.contestants import NAMES
from benchmarks.measure import MEMORY_KIND
from benchmarks.results import Result, time_ratio
from benchmarks.runner import Conditions

MEGABYTE = 1_000_000
NAME_WIDTH = max(map(len, NAMES))
HEADINGS = ("wall s", "CPU s", "reviews/s", f"peak {MEMORY_KIND} MB", "output MB")


def heading(conditions: Conditions) -> str:
    dataset = conditions.dataset
    facts = [f"{dataset.n_reviews:,} reviews", f"{dataset.n_bytes / MEGABYTE:,.0f} MB", f"workers {conditions.workers}"]
    if conditions.repeat > 1:
        facts.append(f"median of {conditions.repeat} runs")
    if conditions.features_options:
        facts.append(shlex.join(conditions.features_options))
    return f"{', '.join(facts)}\n{_line('', HEADINGS, 'time against yelpfe')}"


def row(result: Result, results: Sequence[Result], conditions: Conditions) -> str:
    if result.cost is None:
        return _line(result.name, (), str(result.problem).partition("\n")[0])
    figures = (
        f"{result.cost.wall_seconds:,.2f}",
        f"{result.cost.cpu_seconds:,.1f}",
        f"{conditions.dataset.n_reviews / result.cost.wall_seconds:,.0f}",
        f"{result.cost.peak_memory_bytes / MEGABYTE:,.0f}",
        f"{result.output_bytes / MEGABYTE:,.1f}",
    )
    ratio = time_ratio(result, results)
    remarks = (f"{ratio:5.2f} x {result.versus}" if ratio else "", result.remark)
    return _line(result.name, figures, "; ".join(filter(None, remarks)))


def table(results: Sequence[Result], conditions: Conditions) -> str:
    return "\n".join([heading(conditions), *(row(result, results, conditions) for result in results)])


def document(results: Sequence[Result], conditions: Conditions) -> dict[str, object]:
    return {
        "reviews": conditions.dataset.n_reviews,
        "input_bytes": conditions.dataset.n_bytes,
        "workers": conditions.workers,
        "features_options": conditions.features_options,
        "memory_kind": MEMORY_KIND,
        "machine": {
            "platform": platform.platform(),
            "python": platform.python_version(),
            "cores": psutil.cpu_count(),
            "memory_bytes": psutil.virtual_memory().total,
        },
        "results": [asdict(result) | {"time_ratio": time_ratio(result, results)} for result in results],
    }


def _line(name: str, figures: Sequence[str], remark: str) -> str:
    return f"{name:<{NAME_WIDTH}}{''.join(f'{figure:>13}' for figure in figures)}   {remark}".rstrip()
