"""Opening against closing time, for each day, as an image."""

import hashlib
import json
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from yelpfe.business.hours import DAYS
from yelpfe.compiled import Array
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import Location, PathLike
from yelpfe.store.view import View
from yelpfe.studies.moments import as_floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FOLDER = "derived/hours"
SUFFIXES = (".png", ".svg", ".pdf")
COLOURS = ("#E69F00", "#0072B2")  # Okabe and Ito's, which the colour-blind tell apart
JITTER_HOURS = 0.22  # nearly all times are on the half hour, and their clouds must not touch


def chart_file(view: View, output: PathLike | None, question: list[Any]) -> Location:
    """By default it is named for the store's contents and for what was asked, so no study replaces another's."""
    if output is None:
        asked = json.dumps([question, [one.to_json() for one in view.scan.filters], len(view.pieces)])
        digest = hashlib.sha256(asked.encode()).hexdigest()[:8]
        return view.location / FOLDER / f"{view.manifest.fingerprint}-{digest}.png"
    file = Location.of(output)
    if not file.name.lower().endswith(SUFFIXES) or file.is_folder():
        raise UsageError(f"-o takes a file that ends in {' or '.join(SUFFIXES)}, not {file.name!r}.")
    return file


def save_chart(
    hours: pa.Table, sides: Array, names: tuple[tuple[str, ...], ...], file: Location, fingerprint: str, seed: int
) -> None:
    """`sides` has a 0 or 1 for each row of `hours`, and `names` the categories of each."""
    figure = _draw(hours, sides, names, np.random.default_rng(seed))
    stamp = {"Title": f"Opening hours in the yelpfe store {fingerprint}"}
    try:
        file.parent.make_folder()
        with file.create() as stream:
            figure.savefig(stream, format=file.name.lower().rpartition(".")[2], dpi=120, metadata=stamp)
    except OSError as error:
        raise YelpfeError(f"Can't write {file}: {error.strerror or error}. Choose another place with -o.") from error


def _draw(hours: pa.Table, sides: Array, names: tuple[tuple[str, ...], ...], random: np.random.Generator) -> "Figure":
    from matplotlib.figure import Figure  # not pyplot, which would choose a backend for the caller

    figure = Figure(figsize=(14, 7.5), layout="constrained")
    *panels, corner = figure.subplots(2, 4, sharex=True, sharey=True).flat
    order = random.permutation(len(sides))  # or the group drawn last would hide the other
    for day, panel in zip(DAYS, panels, strict=True):
        times = as_floats(hours.select([f"{day}_open", f"{day}_close"]))[order]
        _draw_day(panel, day, times + random.uniform(-JITTER_HOURS, JITTER_HOURS, times.shape), sides[order])
    has_hours = hours["has_hours"].to_numpy()
    _draw_legend(corner, names, np.bincount(sides[has_hours]))
    figure.suptitle("Opening against closing time: a dot for each business, moved a little at random")
    figure.supxlabel("Opens")
    figure.supylabel("Closes (above the line: the next day)")
    return figure


def _draw_day(panel: "Axes", day: str, times: Array, sides: Array) -> None:
    from matplotlib.ticker import MultipleLocator

    opacity = float(np.clip(20 / np.sqrt(len(sides)), 0.15, 0.8))
    panel.scatter(
        times[:, 0], times[:, 1], s=9, c=np.take(COLOURS, sides), alpha=opacity, linewidths=0, rasterized=True
    )
    panel.axhline(24, color="grey", linewidth=0.6)
    panel.set_title(day.title())
    panel.spines[["top", "right"]].set_visible(False)
    panel.tick_params(labelbottom=True)
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_locator(MultipleLocator(4))
        axis.set_major_formatter(lambda hour, _: f"{hour % 24:.0f}:00")


def _draw_legend(corner: "Axes", names: tuple[tuple[str, ...], ...], sizes: Array) -> None:
    from matplotlib.lines import Line2D

    dots = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in COLOURS]
    labels = [
        textwrap.fill(f"{' or '.join(one)} ({size:,})", 30, max_lines=8) for one, size in zip(names, sizes, strict=True)
    ]
    legend = corner.legend(dots[::-1], labels[::-1], loc="center", frameon=False, title="Businesses with hours")
    for text in legend.get_texts():
        text.set_parse_math(False)  # a category's dollar signs are text
    corner.set_axis_off()
