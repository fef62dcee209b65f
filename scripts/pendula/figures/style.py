"""What all figures share: the look, labels, panels and legends."""

from __future__ import annotations

import contextlib
import functools
import math
import os
from typing import Any, Callable, Iterator, TypeVar, cast

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import (FuncFormatter, LogFormatterSciNotation, LogLocator, NullFormatter,
                               ScalarFormatter)

from ..notation import split_label, symbol, unit_text
from ..table import Array

WIDTH = 7.0  # inches: the two columns of a journal's page

# Okabe and Ito's palette, which colour-blind readers can tell apart. Dashes differ as well.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
DASHES = ["-", (0, (5, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (1.2, 1.2))]
GREY = "#8C8C8C"

# matplotlib's settings while a figure is made and saved. Change them to restyle every figure.
STYLE: dict[str, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 5),
    "axes.formatter.useoffset": False,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "grid.color": "#E0E0E0",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.columnspacing": 1.4,
    "text.usetex": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 200,
}

Drawing = TypeVar("Drawing", bound=Callable[..., Figure])


def _settle(axis: Any) -> None:
    axis.get_major_ticks(1)  # ticks are made on demand, in the style of the first
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ScalarFormatter):
        # Typeset labels are slow, so only an axis with a power of ten gets them.
        formatter.set_locs(axis.get_majorticklocs())
        formatter.set_useMathText(bool(formatter.get_offset()))


def styled(draw: Drawing) -> Drawing:
    @functools.wraps(draw)
    def with_style(*args: Any, **kwargs: Any) -> Figure:
        with matplotlib.rc_context(STYLE):
            figure = draw(*args, **kwargs)
            for axes in figure.axes:
                _settle(axes.xaxis)
                _settle(axes.yaxis)
            return figure

    return cast(Drawing, with_style)


@contextlib.contextmanager
def _laid_out(figure: Figure) -> Iterator[None]:
    """Lays the figure out once, where matplotlib would do so again for each file."""
    engine = figure.get_layout_engine() if hasattr(figure, "get_layout_engine") else None
    if engine is None:
        yield
        return
    engine.execute(figure)
    figure.set_layout_engine("none")
    try:
        yield
    finally:
        figure.set_layout_engine(engine)


def save(figure: Figure, *paths: str | os.PathLike[str]) -> None:
    """In the format of each path's extension."""
    with matplotlib.rc_context(STYLE), _laid_out(figure):
        for path in paths:
            undated = {"CreationDate": None} if os.fspath(path).endswith(".pdf") else None
            figure.savefig(path, metadata=undated)


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), constrained_layout=True)


def panels(count: int, most_columns: int = 3, height: float = 2.1) -> tuple[Figure, list[Axes]]:
    """Rows of panels, as evenly filled as may be. A lone panel is larger."""
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    figure = new_figure(max(rows * height, 2.8), WIDTH if count > 1 else 5.2)
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def label_once(grid: list[Axes]) -> None:
    """Drops a panel's label where the panel to its left, or below it, says the same."""
    columns = grid[0].get_gridspec().ncols
    labels = [(axes.get_xlabel(), axes.get_ylabel()) for axes in grid]
    for index, axes in enumerate(grid):
        if index % columns and labels[index - 1][1] == labels[index][1]:
            axes.set_ylabel("")
        if index + columns < len(grid) and labels[index + columns][0] == labels[index][0]:
            axes.set_xlabel("")


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def plain(name: str, longest: int = 26) -> str:
    """A user's name as a label: of bounded length, never mathematics, never hidden by a `_`."""
    text = "".join(letter if letter.isprintable() else " " for letter in name)
    if len(text) > longest:
        text = text[:longest // 2] + "…" + text[-(longest // 2 - 1):]
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({plain(unit_text(unit))})" if unit_text(unit) else label


def parameter_label(label: str, unit: str) -> str:
    name, rig = split_label(label)
    text = f"${symbol(name, unit)}$" if symbol(name, unit) else plain(name)
    return with_unit(f"{text}, {plain(rig, 14)}" if rig else text, unit)


def legend_above(figure: Figure) -> None:
    """One legend for all panels, clear of the data, in as few rows as its labels allow."""
    entries = {label: handle for axes in figure.axes
               for handle, label in zip(*axes.get_legend_handles_labels())}
    if not entries:
        return
    widths = [len(label) + 7 for label in entries]  # in letters, with the symbol and the gap
    for rows in range(1, len(entries) + 1):
        columns = math.ceil(len(entries) / rows)
        if sum(max(part) for part in np.array_split(widths, columns)) <= 15 * figure.get_figwidth():
            break
    figure.legend(entries.values(), entries.keys(), loc="upper center", ncol=columns,
                  borderpad=0, borderaxespad=0.4, labelspacing=0.3)
    # The layout makes room for a title, but not for a figure's legend.
    figure.suptitle("\n".join(" " * rows), fontsize=matplotlib.rcParams["legend.fontsize"],
                    linespacing=1.8)


def log_ticks(axis: Any, low: float, high: float) -> None:
    """Plain numbers on a logarithmic axis, and enough of them however short it is."""
    decades = math.log10(high / low)
    steps = [1] if decades > 2.5 else [1, 2, 5] if decades > 0.7 else range(1, 10)
    axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axis.set_minor_formatter(NullFormatter())
    if 1e-4 <= low and high < 1e5:
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    elif decades <= 2.5:
        axis.set_major_formatter(LogFormatterSciNotation(minor_thresholds=(math.inf, math.inf)))


def log_if_wide(axes: Axes, which: str, values: Array) -> bool:
    """Makes the axis "x" or "y" logarithmic if the values are positive and span a decade."""
    finite = values[np.isfinite(values)]
    if finite.size == 0 or finite.min() <= 0 or finite.max() < 10 * finite.min():
        return False
    axes.set(**{f"{which}scale": "log"})
    log_ticks(getattr(axes, f"{which}axis"), finite.min(), finite.max())
    return True


def trace(time: Array, values: Array, most: int = 6000) -> tuple[Array, Array]:
    """A signal to draw as a line: broken at its gaps, and thinned to each stretch's extremes."""
    keep = np.arange(len(time))
    intervals = np.diff(time)
    gaps = np.flatnonzero(intervals > 20 * np.median(intervals)) if len(time) > 2 else keep[:0]
    if len(time) > most:
        width = math.ceil(2 * len(time) / most)
        whole = len(time) // width * width
        stretches, firsts = values[:whole].reshape(-1, width), keep[:whole:width]
        gaps = gaps[np.argsort(intervals[gaps])[-most:]]
        keep = np.unique(np.concatenate([firsts + stretches.argmin(axis=1),
                                         firsts + stretches.argmax(axis=1),
                                         keep[whole:], keep[:1], keep[-1:], gaps, gaps + 1]))
    breaks = np.searchsorted(keep, gaps) + 1
    return np.insert(time[keep], breaks, np.nan), np.insert(values[keep], breaks, np.nan)
