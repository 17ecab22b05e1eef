"""The report's charts as images for slides."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure  # not pyplot, which would choose a backend for the caller

from yelpfe.reporting.blocks import BLUE, Bars, Chart, Grid, Series
from yelpfe.reporting.contents import Contents

INCHES, DPI = (9.6, 5.4), 200  # 1920 by 1080 pixels
LABEL_CHARACTERS, TITLE_CHARACTERS, NOTE_CHARACTERS = 30, 60, 130
STYLE = {
    "text.parse_math": False,  # the data's dollar signs are text
    "font.size": 12,
    "figure.constrained_layout.h_pad": 0.14,
    "figure.constrained_layout.w_pad": 0.25,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "ytick.left": False,
    "grid.color": "#e3e7ec",
}


def images(contents: Contents) -> Iterator[tuple[str, bytes]]:
    """Each chart's file name and PNG. An image travels without the page, so it says itself which reviews it is of."""
    taken: set[str] = set()
    for section in contents.sections:
        for chart in section.blocks:
            if isinstance(chart, Chart):
                notes = [f"{section.title}.", chart.note, section.caveat or contents.scope, contents.notice]
                name = _file_name(f"{section.title} {chart.title}", taken)
                taken.add(name)
                yield name, _image(chart, " ".join(filter(None, notes)))


def _file_name(title: str, taken: set[str]) -> str:
    stem = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:100]
    names = (f"{stem}-{number}.png" if number > 1 else f"{stem}.png" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _image(chart: Chart, note: str) -> bytes:
    # From the defaults, since a user's own style may send text through TeX.
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        image = io.BytesIO()
        draw(chart, note).savefig(image, format="png", dpi=DPI)
    return image.getvalue()


def draw(chart: Chart, note: str) -> Figure:
    figure = Figure(figsize=INCHES, layout="constrained")
    figure.suptitle(_line(chart.title, TITLE_CHARACTERS), x=0.025, ha="left", fontsize=16, fontweight="bold")
    footnote = textwrap.fill(_line(note, 4 * NOTE_CHARACTERS), NOTE_CHARACTERS)
    figure.supxlabel(footnote, x=0.025, ha="left", fontsize=9, color="#5b6673")
    axes = figure.subplots()
    match chart:
        case Bars():
            _draw_bars(axes, chart)
        case Series():
            _draw_series(axes, chart)
        case Grid():
            _draw_grid(axes, chart)
    return figure


def _line(text: str, length: int = LABEL_CHARACTERS) -> str:
    visible = "".join(character if character.isprintable() else " " for character in text)
    return visible if len(visible) <= length else visible[: length - 1] + "…"


def _draw_bars(axes: Axes, chart: Bars) -> None:
    labels, lengths, texts, colours = zip(*chart.bars, strict=True)
    axes.bar_label(axes.barh(range(len(labels)), lengths, height=0.7, color=colours), texts, padding=5)
    axes.set_yticks(range(len(labels)), map(_line, labels))
    axes.set(xlim=(0, 1.25 * chart.scale), xticks=[])
    axes.invert_yaxis()
    axes.spines["bottom"].set_visible(False)


def _draw_series(axes: Axes, chart: Series) -> None:
    values = np.array([point.value for point in chart.points], float)
    if chart.is_line:
        axes.plot(values, color=BLUE, marker="o", clip_on=False)
    else:
        axes.bar(range(len(values)), values, color=BLUE)
    axes.set_xticks(chart.ticks, [chart.points[number].label for number in chart.ticks])
    axes.set_yticks(list(chart.levels), chart.levels.values())
    axes.set_ylim(min(chart.levels), max(chart.levels))
    axes.grid(axis="y")


def _draw_grid(axes: Axes, chart: Grid) -> None:
    shades = [[cell.shade for cell in row] for row in chart.rows.values()]
    axes.imshow(shades, LinearSegmentedColormap.from_list("shade", ["white", BLUE]), vmin=0, vmax=1, aspect="auto")
    labelled = range(0, len(chart.columns), chart.label_every)
    axes.set_xticks(labelled, [_line(chart.columns[number], 60 // len(labelled)) for number in labelled])
    axes.set_yticks(range(len(chart.rows)), map(_line, chart.rows))
    axes.spines["bottom"].set_visible(False)
    for y, row in enumerate(chart.rows.values() if chart.label_every == 1 else []):
        for x, cell in enumerate(row):
            axes.text(x, y, cell.text, ha="center", va="center", color="white" if cell.is_dark else "black")
