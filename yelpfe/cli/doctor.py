"""The command that checks a machine or a cluster."""

from dataclasses import asdict
from typing import Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.printing import short, show_facts, show_table
from yelpfe.units import format_size


@command(reading=options.reading, compute=options.compute)
def doctor(
    reading: Options,
    compute: Options,
    inputs: Annotated[list[str] | None, typer.Argument(metavar="[INPUT...]", help="Files to check too.")] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="STORE", help="And this folder.")] = None,
    seed: options.Seed = 0,
) -> Outcome:
    """Check that this machine, or a cluster, can run a job."""
    checkup = yelpfe.doctor(inputs or None, output, **reading | compute)

    def show() -> None:
        facts: dict[str, object] = {
            "Runs on": checkup.scheduler or "this machine",
            "Can read": ", ".join(map(short, checkup.inputs)),
            "Can write to": checkup.store and short(checkup.store),
        }
        show_facts("No problem found", facts)
        rows = [
            (one.name, one.threads, format_size(one.memory) if one.memory else "no limit") for one in checkup.workers
        ]
        show_table("Workers", ["worker", "threads", "memory"], rows)

    return Outcome({"ok": True} | asdict(checkup), show)
