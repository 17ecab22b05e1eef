"""Text and tables for people. Whatever came from the data stays text: no markup, no escape sequences."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Also for a console that is not UTF-8."""
    encoding = sys.stdout.encoding or "utf-8"
    visible = CONTROL_CHARACTERS.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))
    return visible.encode(encoding, "backslashreplace").decode(encoding)


def say(*lines: object) -> None:
    print("\n".join(map(printable, lines)))


def show_facts(title: str, facts: dict[str, object]) -> None:
    """A fact that is None or empty is left out."""
    shown = {name: value for name, value in facts.items() if value not in (None, "")}
    width = max(map(len, shown))
    say(title, *(f"  {name:{width}}  {value}" for name, value in shown.items()))


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for number, name in enumerate(header):
        is_numeric = all(isinstance(row[number], int | float) for row in rows)
        table.add_column(Text(printable(name)), justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(_cell(value))) for value in row))
    say("", title)
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if type(value) is int else value


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def short(url: str) -> str:
    """Relative to the working folder, if it is inside."""
    return str(Path(url).relative_to(Path.cwd())) if Path(url).is_relative_to(Path.cwd()) else url


def suggest(*commands: Sequence[str]) -> None:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    say("", "Next:", *(f"  yelpfe {join(command)}" for command in commands))
