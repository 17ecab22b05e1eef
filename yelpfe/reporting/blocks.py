"""What a report is made of: plain values, which the page and the figures each draw in their own way."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

# Blue against orange, which the colour-blind tell apart.
BLUE, ORANGE, GREY = "#2563a8", "#d9722b", "#a9b2bd"
STAR_COLOURS = {1: ORANGE, 2: "#eba672", 3: GREY, 4: "#7aa5d2", 5: BLUE}
NO_VALUE = "–"
MAX_TICKS = 6


class Bar(NamedTuple):
    label: str
    length: float
    text: str  # its value, as it is shown
    colour: str = BLUE


@dataclass(frozen=True)
class Bars:
    title: str
    bars: list[Bar]
    note: str = ""
    full_length: float | None = None  # by default the longest bar's

    @property
    def scale(self) -> float:
        return self.full_length or max(bar.length for bar in self.bars) or 1


class Point(NamedTuple):
    label: str
    value: float | None
    text: str


@dataclass(frozen=True)
class Series:
    """Values at even steps, as columns or as a line."""

    title: str
    points: list[Point]
    levels: dict[float, str]  # the ticks of the value axis, from the bottom up
    is_line: bool = False
    note: str = ""

    @property
    def ticks(self) -> range:
        """The points that get a label."""
        longest = max(len(point.label) for point in self.points)
        return range(0, len(self.points), math.ceil(len(self.points) / (MAX_TICKS if longest < 7 else 3)))

    def height(self, value: float) -> float:
        """From 0 at the lowest level to 1 at the highest."""
        return (value - min(self.levels)) / (max(self.levels) - min(self.levels))


class Cell(NamedTuple):
    shade: float  # from 0 to 1
    text: str

    @property
    def is_dark(self) -> bool:
        return self.shade > 0.7


@dataclass(frozen=True)
class Grid:
    title: str
    rows: dict[str, list[Cell]]
    columns: list[str]
    note: str = ""
    label_every: int = 1  # column. Above 1, the cells are too narrow for their text.


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    prose: Sequence[int] = (0,)  # the columns that hold words, not numbers
    is_wide: bool = False


class Card(NamedTuple):
    heading: str
    detail: str
    words: list[str]
    quote: str = ""
    source: str = ""  # of the quote


@dataclass(frozen=True)
class Cards:
    title: str
    cards: list[Card]
    note: str = ""


Chart: TypeAlias = Bars | Series | Grid
Block: TypeAlias = Chart | Table | Cards


@dataclass(frozen=True)
class Section:
    title: str
    lead: str = ""
    blocks: Sequence[Block] = ()
    caveat: str = ""  # why its figures are not of the report's reviews


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(part: float | None, whole: float = 1) -> str:
    """A share that is neither none nor all never reads as either."""
    if part is None or not whole:
        return NO_VALUE
    shown = f"{part / whole:.1%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(shown, shown) if 0 < part < whole else shown


def round_levels(highest: float) -> dict[float, str]:
    """Whole, round numbers from 0 to just above `highest`."""
    power = 10 ** max(math.floor(math.log10(max(highest, 1) / 5)), 0)
    step = next(power * factor for factor in (1, 2, 5, 10) if 5 * power * factor >= highest)
    return {level: f"{level:,}" for level in range(0, max(math.ceil(highest), 1) + step, step)}
