"""Recordings, and the model beside them."""

from __future__ import annotations

from typing import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..measured import counted_samples, residuals
from ..model import Recording, Run
from ..notation import JOINTS, number_text, thousandth
from ..table import Array
from .style import (COLOURS, GREY, WIDTH, label_once, legend_above, new_figure, panels, plain,
                    styled, trace, with_unit)

CLOSE_UP = 2.0  # seconds, or a quarter of a record that is too short for that


def _colour(link: int) -> str:
    return COLOURS[link % len(COLOURS)]


def _value_label(recording: Recording, link: int, links: int) -> str:
    name = recording.quantity if links == 1 else f"{JOINTS[link % 2]}\n{recording.quantity}"
    return with_unit(plain(recording.outputs[link]) if recording.outputs else name,
                     recording.units[link])


def _shade(axes: Axes, start: float, end: float) -> None:
    axes.axvspan(start, end, color="#E8E8E8", linewidth=0, zorder=0,
                 label="" if axes.patches else "left out")


def _shade_left_out(axes: Axes, recording: Recording, link: int | None) -> None:
    """With the samples of one link, or without any."""
    if len(recording.left_out) == 0:
        return
    used, time = recording.used["time"], recording.left_out["time"]
    for side, edge in ((time < used[0], used[0]), (time > used[-1], used[-1])):
        if side.any():
            _shade(axes, min(time[side][0], edge), max(time[side][-1], edge))
            if link is not None:
                values = recording.left_out.per_link(recording.quantity)[link]
                axes.plot(*trace(time[side], values[side]), color=GREY, linewidth=0.6)


def _draw_link(axes: Axes, time: Array, measured: Array, fitted: Array, link: int, label: str,
               close: bool) -> None:
    if len(time) <= 150:
        axes.plot(time, measured, "o", color=GREY, markersize=2.8, markeredgewidth=0,
                  label="measured")
    else:
        axes.plot(*trace(time, measured), color="#B4B4B4", linewidth=3 if close else 1.7,
                  label="measured")
    axes.plot(*trace(time, fitted), color=_colour(link), linewidth=1 if close else 0.6,
              label=label)


def _draw_window(column: Sequence[Axes], run: Run, recording: Recording, keep: Array,
                 close: bool) -> None:
    """A panel for each link, and the residuals below them."""
    used, motion = recording.used, run.tables["motion"]
    time = used["time"][keep]
    measured, (_, errors) = used.per_link(recording.quantity), residuals(run)
    below = column[-1]
    for link, fitted in enumerate(motion.per_link("fitted")):
        label = "model" if len(measured) == 1 else f"model, {plain(recording.labels[link])}"
        _draw_link(column[link], time, measured[link][keep], fitted[keep], link, label, close)
        column[link].sharex(below)
        column[link].tick_params(labelbottom=False)
        residual = errors[link][keep]
        counts = ~np.isnan(residual)
        below.plot(*trace(time[counts], 1e3 * residual[counts]), color=_colour(link),
                   linewidth=0.5, alpha=0.8 ** link)
    below.axhline(0, color="black", linewidth=0.4)
    below.set_xlabel("time (s)")
    below.locator_params(axis="x", nbins=5 if close else 10)
    for axes in column:
        axes.margins(x=0)


@styled
def swing(run: Run, ax: Axes | None = None) -> Figure:
    """Data, model and residuals: over the whole run, and over its first and last moments.

    Into `ax` go the data and the model alone.
    """
    if ax is not None:
        return run.plot(ax).figure
    recording = run.recording
    if recording is None:
        raise ValueError(f"the result holds no recording of the run {run.name}")
    time, errors = residuals(run)
    links = len(errors)
    counted = time[:counted_samples(errors)]
    figure = new_figure(2.7 + 2.3 * links)
    grid = figure.add_gridspec(2 * links + 2, 2,
                               height_ratios=[*[2] * links, 1, *[1.5] * links, 1])
    whole = [figure.add_subplot(grid[row, :]) for row in range(links + 1)]
    first, last = ([figure.add_subplot(grid[links + 1 + row, side]) for row in range(links + 1)]
                   for side in range(2))

    _draw_window(whole, run, recording, np.full(len(time), True), close=False)
    span = min(CLOSE_UP, (counted[-1] - time[0]) / 4)
    _draw_window(first, run, recording, time <= max(time[0] + span, time[1]), close=True)
    ending = (time >= min(counted[-1] - span, counted[-2])) & (time <= counted[-1])
    _draw_window(last, run, recording, ending, close=True)
    for link in range(links):
        _shade_left_out(whole[link], recording, link)
    _shade_left_out(whole[-1], recording, None)
    begin = time[np.isfinite(errors).any(axis=0).argmax()]
    for start, end, shaded in ((time[0], begin, whole + first), (counted[-1], time[-1], whole)):
        if start < end:
            for axes in shaded:
                _shade(axes, start, end)

    unit = recording.units[0] * (len(set(recording.units)) == 1)
    shown = "two seconds" if span == CLOSE_UP else f"{number_text(span, 2)} s"
    first[0].set_title(f"first {shown}")
    last[0].set_title(f"last {shown}")
    for column in (whole, first):
        for link in range(links):
            column[link].set_ylabel(_value_label(recording, link, links))
        column[-1].set_ylabel(f"residual\n({thousandth(unit)})")
    figure.align_ylabels(whole + first)
    legend_above(figure)
    return figure


@styled
def recordings(shown: Sequence[Recording]) -> Figure:
    """The samples alone, with the part that was left out shaded."""
    figure, grid = panels(len(shown), most_columns=2, height=1.7)
    for axes, recording in zip(grid, shown):
        for link, values in enumerate(recording.used.per_link(recording.quantity)):
            axes.plot(*trace(recording.used["time"], values), color=_colour(link),
                      linewidth=0.6)
            _shade_left_out(axes, recording, link)
        axes.set(title=plain(recording.name), xlabel="time (s)",
                 ylabel=_value_label(recording, 0, 1))
        axes.margins(x=0)
    label_once(grid)
    return figure


@styled
def envelopes(runs: Sequence[Run]) -> Figure:
    """Each run's maxima, and A·exp(−βt) + B through the measured and the modelled ones."""
    figure, grid = panels(len(runs), most_columns=2 if len(runs) <= 4 else 4, height=1.8)
    for axes, run in zip(grid, runs):
        table = run.tables["envelope"]
        axes.plot(table["time"], table["peak"], "o", color=GREY, markersize=2.8,
                  markeredgewidth=0, label="measured maxima")
        axes.plot(table["time"], table["measured"], color=COLOURS[1], label="their envelope")
        axes.plot(table["time"], table["model"], "--", color=COLOURS[0], label="the model's")
        axes.set(title=plain(run.label, 18), xlabel="time (s)",
                 ylabel=with_unit("amplitude", table.unit("peak")))
    label_once(grid)
    legend_above(figure)
    return figure


def _joints(run: Run, times: Array) -> Array:
    """The pivot and each link's end, as time × joint × (x, y)."""
    motion = run.tables["motion"]
    angles = motion.per_link("angle")
    points = [np.zeros((len(times), 2))]
    for angle, length in zip(angles, run.lengths or [1.0] * len(angles)):
        at = np.interp(times, motion["time"], angle)
        points.append(points[-1] + length * np.column_stack([np.sin(at), -np.cos(at)]))
    return np.stack(points, axis=1)


def _half_swing(run: Run, start: float) -> tuple[float, float]:
    """From the first turn after `start` to the next; 0.7 s, if it is chaotic or never turns."""
    motion = run.tables["motion"]
    time, rate = motion["time"], motion.per_link("rate")[0]
    turns = time[1:][rate[1:] * rate[:-1] < 0]
    if abs(rate[0]) < 0.05 * np.abs(rate).max():  # released from rest
        turns = np.concatenate([time[:1], turns[turns > time[0] + 0.1]])
    turns = turns[turns >= start]
    if len(turns) > 1 and "rate" in motion:
        return turns[0], turns[1]
    return start, min(start + 0.7, time[-1])


@styled
def poses(run: Run, flashes: int = 21) -> Figure:
    """The model under a stroboscope, for half a swing: early, a third and two thirds through."""
    time = run.tables["motion"]["time"]
    spans = [_half_swing(run, time[0] + third / 3 * (time[-1] - time[0])) for third in range(3)]
    paths = [_joints(run, np.linspace(*span, 200)) for span in spans]
    reach = sum(run.lengths) or paths[0].shape[1] - 1
    side, top = 1.1 * reach, max(path[..., 1].max() for path in paths) + 0.1 * reach

    # Placed by hand, in inches: the automatic layout misjudges panels of a fixed shape.
    size = 2.0
    height = size * (top + side) / (2 * side)
    figure = Figure(figsize=(WIDTH, height + 1.15))
    inches = np.tile(figure.get_size_inches(), 2)
    share, unit = np.linspace(0, 1, flashes), "m" if run.lengths else "lengths"
    for index, ((first, last), path) in enumerate(zip(spans, paths)):
        axes = figure.add_axes(np.array([0.7 + index * (size + 0.12), 0.9, size, height]) / inches)
        joints = _joints(run, np.linspace(first, last, flashes))
        links = LineCollection(joints, array=share, cmap="cividis", linewidths=1)
        axes.plot(*path[:, -1].T, color=GREY, linewidth=0.5, zorder=1)
        axes.add_collection(links)
        for joint in range(1, joints.shape[1]):
            axes.scatter(*joints[:, joint].T, c=share, cmap="cividis", s=9, zorder=3)
        axes.plot(0, 0, "o", color="black", zorder=4)
        axes.set(title=f"{first:.2f} to {last:.2f} s", xlabel=f"x ({unit})", xlim=(-side, side),
                 ylabel="" if index else f"y ({unit})", ylim=(-side, top))
        axes.xaxis.set_major_locator(MaxNLocator(4, prune="both"))
        axes.tick_params(labelleft=index == 0)
    bar = figure.colorbar(links, figure.add_axes(np.array([3.07, 0.27, 1.5, 0.08]) / inches),
                          orientation="horizontal", ticks=[0, 1])
    bar.set_ticklabels(["first flash", "last flash"])
    return figure
