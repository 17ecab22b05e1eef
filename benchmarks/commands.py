"""Times every command and its Python function on invented reviews: python -m benchmarks.commands 5000 700000

A command's time includes starting Python. The functions are called in this process after a warm-up, as in a notebook.
"""

import argparse
import contextlib
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import yelpfe
from benchmarks.measure import measure

WARM_UP_REVIEWS = 3_000
TEXT = "cold fries and rude staff"


class Step(NamedTuple):
    name: str
    command: list[str]
    function: Callable[[], object]


def steps(reviews: int, seed: int) -> Iterator[Step]:
    """In order, since each may need what an earlier one wrote. Paths are relative to an empty folder."""

    def step(name: str, arguments: str, function: Callable[[], object], *more: str) -> Step:
        return Step(name, [*name.split(), *arguments.split(), *more], function)

    invent = f"data --reviews {reviews} --seed {seed}"
    yield step("generate", invent, lambda: yelpfe.generate("data", reviews=reviews, seed=seed))
    yield step("demo", "", yelpfe.demo)
    yield step("doctor", "data", lambda: yelpfe.doctor("data"))
    yield step("run", "data -o whole", lambda: yelpfe.run("data", "whole"))
    yield step("features", "data -o s", lambda: yelpfe.extract("data", "s"))
    yield step("info", "s", lambda: yelpfe.info("s"))
    yield step("train", "s", lambda: yelpfe.train("s"))
    yield step("train --model nb", "s --name nb", lambda: yelpfe.train("s", model="nb", name="nb"))
    yield step("predict", "s data -o p.parquet", lambda: yelpfe.predict("s", "data", output="p.parquet"))
    yield step("predict --text", "", lambda: yelpfe.load_model("s").explain(TEXT), TEXT, "s")
    yield step("evaluate", "s --by city,year", lambda: yelpfe.evaluate("s", by="city,year"))
    yield step("terms", "s", lambda: yelpfe.terms("s"))
    yield step("terms --food", "s", lambda: yelpfe.terms("s", food=True))
    yield step("hours", "s --group Italian --against Burgers", lambda: yelpfe.hours("s", "Italian", "Burgers"))
    yield step("correlate", "s --target polarity", lambda: yelpfe.correlate("s", "polarity"))
    yield step("similar", "s --text", lambda: yelpfe.similar("s", TEXT), TEXT)
    yield step("reduce", "s", lambda: yelpfe.reduce("s"))
    yield step("topics", "s", lambda: yelpfe.topics("s"))
    yield step("embed", "s", lambda: yelpfe.embed("s"))
    yield step("recommend", "s --user nobody", lambda: yelpfe.recommend("s", user="nobody"))
    yield step("export", "s -o tfidf", lambda: yelpfe.export("s", "tfidf"))
    yield step("report", "s", lambda: yelpfe.report("s"))


def time_commands(chosen: list[Step]) -> list[str]:
    costs = (measure([sys.executable, "-m", "yelpfe", *step.command], Path.cwd(), {}) for step in chosen)
    return [f"{cost.wall_seconds:.1f} s, {cost.peak_memory_bytes / 1e6:,.0f} MB" for cost in costs]


def time_functions(chosen: list[Step]) -> list[str]:
    cells = []
    for step in chosen:
        start = time.perf_counter()
        step.function()
        cells.append(f"{time.perf_counter() - start:.1f} s")
    return cells


def column(timer: Callable[[list[Step]], list[str]], reviews: int, arguments: argparse.Namespace) -> list[str]:
    chosen = [step for step in steps(reviews, arguments.seed) if step.name not in arguments.skip]
    with tempfile.TemporaryDirectory(prefix="yelpfe-benchmark-") as folder, contextlib.chdir(folder):
        return timer(chosen)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.commands", description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+", metavar="REVIEWS")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--skip", action="append", default=[], metavar="COMMAND")
    arguments = parser.parse_args()
    column(time_functions, WARM_UP_REVIEWS, arguments)
    columns = {"": [f"`{step.name}`" for step in steps(0, 0) if step.name not in arguments.skip]}
    for reviews in arguments.sizes:
        columns[f"{reviews:,}: command"] = column(time_commands, reviews, arguments)
        columns[f"{reviews:,}: Python"] = column(time_functions, reviews, arguments)
    for row in (columns, ["---"] * len(columns), *zip(*columns.values(), strict=True)):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
