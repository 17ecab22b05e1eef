"""What was measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchmarks.measure import Cost


@dataclass(frozen=True)
class Result:
    """A row of the table. Without a cost, `problem` says why."""

    name: str
    versus: str | None
    cost: Cost | None = None
    output_bytes: int = 0
    runs: tuple[Cost, ...] = ()
    problem: str | None = None
    failed: bool = False
    remark: str = ""


def typical_cost(runs: Sequence[Cost]) -> Cost:
    """The times of the median run, and the highest peak of any: sampling can only miss a peak."""
    median = sorted(runs, key=lambda run: run.wall_seconds)[(len(runs) - 1) // 2]
    return replace(median, peak_memory_bytes=max(run.peak_memory_bytes for run in runs))


def total_cost(steps: Sequence[Cost]) -> Cost:
    """The cost of running the steps one after another."""
    return Cost(
        sum(step.wall_seconds for step in steps),
        sum(step.cpu_seconds for step in steps),
        max(step.peak_memory_bytes for step in steps),
    )


def time_ratio(result: Result, results: Sequence[Result]) -> float | None:
    """How many times as long a row took as the row it is compared with, if both ran."""
    baseline = next((other.cost for other in results if other.name == result.versus), None)
    return result.cost.wall_seconds / baseline.wall_seconds if result.cost and baseline else None
