"""Progress on standard error: a bar on a terminal, a plain line now and then anywhere else."""

import sys
import time
from typing import Any, Self

from yelpfe.units import format_duration, format_size

SECONDS_BETWEEN_LINES = 3.0


class Progress:
    def __init__(self, title: str, total: int, unit: str, *, shown: bool = True) -> None:
        self._title, self._total, self._unit, self._shown = title, max(total, 1), unit, shown
        self._done = 0
        self._started = self._last_line = time.monotonic()
        self._bar: Any = None

    def __enter__(self) -> Self:
        if self._shown and sys.stderr.isatty():
            from rich import console, progress

            columns = (
                progress.TextColumn(self._title),
                progress.BarColumn(),
                progress.TextColumn("{task.description}"),
            )
            self._bar = progress.Progress(
                *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._task = self._bar.add_task("", total=self._total)
            self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, amount: int) -> None:
        is_first, self._done = self._done == 0, self._done + amount
        now = time.monotonic()
        if self._bar:
            self._bar.update(self._task, completed=self._done, description=self._status(now))
        elif self._shown and (now - self._last_line >= SECONDS_BETWEEN_LINES or (is_first and amount < self._total)):
            print(f"{self._title}: {self._status(now)}", file=sys.stderr, flush=True)
            self._last_line = now

    def _status(self, now: float) -> str:
        rate = max(self._done, 1) / max(now - self._started, 1e-3)
        speed = format_size(rate) if self._unit == "bytes" else f"{rate:,.0f} {self._unit}"
        left = max(self._total - self._done, 0) / rate
        return f"{min(self._done / self._total, 1):.0%}, {speed}/s, {format_duration(left)} left"
