"""The model against what was measured: the evidence for a verdict."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import measured
from ..model import Fit, Run
from ..notation import thousandth
from ..table import Table
from .style import (COLOURS, GREY, label_once, legend_above, log_ticks, new_figure, panels, plain,
                    styled, trace)

LONGEST_LAG = 5.0  # seconds: a few periods of a usual pendulum
POINTS_OF_A_RIG = 14  # more would hide the curve
_BAND = {"color": "#D4D4D4", "linewidth": 0, "zorder": 0, "label": "white noise (95%)"}


def _draw_pattern(left: Axes, right: Axes, run: Run) -> None:
    time, links = measured.residuals(run)
    end = measured.counted_samples(links)
    time, links = time[:end], [residual[:end] for residual in links]
    labels = run.recording.labels if run.recording else ()
    interval = float(np.median(np.diff(time)))
    lags = np.arange(1, min(len(time) // 2, max(round(LONGEST_LAG / interval), 20)) + 1)
    for link, residual in enumerate(links):
        style = {"color": COLOURS[link % len(COLOURS)], "linewidth": 0.8,
                 "label": "residuals" + f", {plain(labels[link])}" * (len(links) > 1)}
        left.plot(*trace(lags * interval, measured.autocorrelation(residual)[lags]), **style)
        frequency, density, counts = measured.spectrum(residual, interval)
        right.loglog(frequency, 1e3 * np.sqrt(density), **style)
    left.fill_between([0, lags[-1] * interval], *np.array([-2, 2]) / np.sqrt(len(time)), **_BAND)
    if run.noise > 0:
        level = 1e3 * run.noise * np.sqrt(2 * interval)
        # Wilson and Hilferty's quantiles of chi-square, with two degrees of freedom for a line.
        low, high = (level * (1 - 1 / (9 * counts) + sigmas / np.sqrt(9 * counts)) ** 1.5
                     for sigmas in (-2, 2))
        right.fill_between(frequency, low, high, **_BAND)
        right.plot(frequency[[0, -1]], [level, level], color=GREY, linewidth=0.6, zorder=1)
    unit = run.tables["motion"].unit("fitted" if len(links) == 1 else "fitted_1")
    left.set(xlabel="lag (s)", ylabel="autocorrelation", xlim=(0, lags[-1] * interval))
    right.set(xlabel="frequency (Hz)", ylabel=f"spectral density ({thousandth(unit)}/√Hz)")
    for axis in (right.xaxis, right.yaxis):
        log_ticks(axis, *axis.get_view_interval())


@styled
def residuals(run: Run) -> Figure:
    """The residuals' autocorrelation and spectrum, beside those of the sensor's white noise.

    For one link, also each swing's measured amplitude and period, beside the model's.
    """
    cycles = measured.clear_cycles(run)
    rows = 2 if len(cycles) > 1 else 1
    figure = new_figure(0.4 + 2.2 * rows)
    grid = figure.subplots(rows, 2, squeeze=False).ravel()
    _draw_pattern(grid[0], grid[1], run)
    for axes, name in zip(grid[2:], ("amplitude", "period")):
        axes.plot(cycles["time"], cycles[f"measured_{name}"], "o", color=COLOURS[1],
                  markersize=2.8, markeredgewidth=0, label="measured swings")
        axes.plot(cycles["time"], cycles[name], color="black", linewidth=0.8, label="model")
        axes.set(xlabel="time (s)", ylabel=f"{name} ({cycles.unit(name)})")
    legend_above(figure)
    return figure


def runs_by_rig(fit: Fit) -> dict[str, list[Run]]:
    """The fitted runs that have swings enough for a measured point."""
    rigs: dict[str, list[Run]] = {}
    for run in fit.runs:
        if not run.holdout and len(measured.clear_cycles(run)) >= measured.FEWEST_CYCLES:
            rigs.setdefault(run.rig, []).append(run)
    return rigs


def points_for_each(runs: list[Run]) -> int:
    return max(POINTS_OF_A_RIG // len(runs), 3)


def draw_points(axes: Axes, points: Table, colour: str) -> None:
    if len(points):
        axes.errorbar(points["amplitude"], points["value"], 2 * points["sigma"], fmt="o",
                      color=colour, markerfacecolor="white", markersize=3.5, elinewidth=0.7,
                      markeredgewidth=0.8, label="measured")


@styled
def periods(fit: Fit, most_rigs: int = 16) -> Figure:
    """One link's period against its amplitude: the model's of each run, and measured points."""
    rigs = list(runs_by_rig(fit).items())[:most_rigs]
    if not rigs:
        raise ValueError(f"the fit {fit.name} has no run of one link with enough whole swings")
    figure, grid = panels(len(rigs), most_columns=2 if len(rigs) <= 4 else 3)
    for axes, (rig, runs) in zip(grid, rigs):
        for run in runs:
            cycles = measured.clear_cycles(run)
            axes.plot(cycles["amplitude"], cycles["period"], color="black", linewidth=0.8,
                      label="model")
            draw_points(axes, measured.period_points(run, points_for_each(runs)), COLOURS[0])
        axes.set(title=plain(rig) * (len(rigs) > 1), xlabel="amplitude (rad)", ylabel="period (s)")
    label_once(grid)
    legend_above(figure)
    return figure
