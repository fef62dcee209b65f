"""How the optimum was reached, and how sharply it is defined."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..model import Fit
from .style import (COLOURS, GREY, legend_above, log_if_wide, new_figure, panels, parameter_label,
                    styled, with_unit)


def _plane(fit: Fit, available: list[str]) -> list[str]:
    """The two parameters in which to draw a search: the best determined of the damping."""
    def rank(name: str) -> tuple[bool, float]:
        estimate = fit.parameters[name]
        certainty = abs(estimate.value) / estimate.sigma if estimate.sigma > 0 else 0
        return name.startswith("omega0") or name.endswith("_b"), -certainty

    names = [name for name in fit.estimated if name in available]
    return sorted(sorted(names, key=rank)[:2], key=names.index)


def _label(fit: Fit, name: str) -> str:
    return parameter_label(name, fit.parameters[name].unit)


@styled
def starts(fit: Fit) -> Figure:
    """The sorted objectives of all starts, and where each began and ended."""
    table = fit.tables["starts"]
    table = table.where(np.argsort(table["objective"]))
    plane = _plane(fit, [name.removeprefix("last_") for name in table.columns])
    figure, grid = panels(2 if len(plane) == 2 else 1)
    rank = np.arange(1, len(table) + 1)
    best = rank <= fit.measures.get("reached", 1)
    for keep, marker, colour, label in ((best, "o", COLOURS[0], "reached the best"),
                                        (~best, "s", COLOURS[1], "ended elsewhere")):
        if keep.any():
            grid[0].plot(rank[keep], table["objective"][keep], marker, color=colour, label=label)
    grid[0].set(xlabel="start, by its result", ylabel=with_unit("objective", fit.objective_unit))
    grid[0].xaxis.set_major_locator(MaxNLocator(integer=True))
    if not log_if_wide(grid[0], "y", table["objective"]) and np.nanmax(table["objective"]) > 0:
        grid[0].set_ylim(0, 1.15 * np.nanmax(table["objective"]))

    if len(plane) == 2:
        x, y = (np.array([table[f"first_{name}"], table[f"last_{name}"]]) for name in plane)
        grid[1].plot(x, y, color="#C8C8C8", linewidth=0.6)
        grid[1].plot(x[0], y[0], "o", color=GREY, markerfacecolor="white", label="first point")
        grid[1].plot(x[1, ~best], y[1, ~best], "s", color=COLOURS[1])
        grid[1].plot(x[1, best], y[1, best], "o", color=COLOURS[0])
        grid[1].locator_params(axis="x", nbins=5)
        grid[1].set(xlabel=_label(fit, plane[0]), ylabel=_label(fit, plane[1]))
    legend_above(figure)
    return figure


@styled
def paths(fit: Fit) -> Figure:
    """Each search's objective, and its path in two parameters or against the iterations."""
    table = fit.tables["search_path"]
    plane = _plane(fit, list(table.columns))
    x, y = plane if len(plane) == 2 else ("iteration", plane[0])
    figure = new_figure(3.0)
    left, right = figure.subplots(1, 2)
    for index, path in enumerate(table.split("start").values()):
        style = {"color": COLOURS[index % len(COLOURS)], "linewidth": 0.8}
        left.plot(path["iteration"], path["objective"], **style)
        right.plot(path[x], path[y], **style)
        right.plot(path[x][0], path[y][0], "o", markerfacecolor="white", **style,
                   label="first point" if index == 0 else None)
    end = fit.parameters[x].value if len(plane) == 2 else table["iteration"].max()
    right.plot(end, fit.parameters[y].value, "*", color="black", markersize=9, label="estimate")
    left.set(xlabel="iteration", ylabel=with_unit("objective", fit.objective_unit))
    log_if_wide(left, "y", table["objective"])
    right.locator_params(axis="x", nbins=4)
    right.set(xlabel=_label(fit, x) if len(plane) == 2 else x, ylabel=_label(fit, y))
    legend_above(figure)
    return figure


@styled
def profiles(fit: Fit) -> Figure:
    """The rise of the objective as one parameter is moved and the others are fitted again."""
    curves = fit.tables["profiles"].split("parameter")
    figure, grid = panels(len(curves), most_columns=2 if len(curves) == 4 else 3)
    for axes, (name, curve) in zip(grid, curves.items()):
        curve = curve.where(np.argsort(curve["value"]))
        axes.plot(curve["value"], curve["deviance"], "o-", color=COLOURS[0], markersize=3)
        for sigmas in (1, 2):
            axes.axhline(sigmas**2, color=GREY, linewidth=0.6, linestyle=":")
            axes.annotate(f"{sigmas}σ", (0.5, sigmas**2), xycoords=("axes fraction", "data"),
                          ha="center", va="bottom", color="#555555", fontsize=7)
        axes.set(xlabel=_label(fit, name), ylabel="deviance")
        # Up to a little over three sigma, since a steep side would flatten the rest.
        axes.set_ylim(min(0, np.nanmin(curve["deviance"])) - 0.5, 10)
        axes.locator_params(axis="x", nbins=3)
    return figure
