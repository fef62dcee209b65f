"""Values over a grid: a sweep's objective, and a plan's sigmas."""

from __future__ import annotations

import itertools
from typing import Any, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.tri import LinearTriInterpolator, Triangulation

from ..floors import floors
from ..model import Plan, Valleys
from ..surface import CELLS, Axis, Pool, Projection, Surface
from ..table import Array
from .style import (COLOURS, DASHES, label_once, legend_above, log_if_wide, log_ticks, new_figure,
                    panels, parameter_label, plain, styled, with_unit)

# Light in the trough and darker in one direction, so that it reads in grey and lines stand out.
_SHADES = ListedColormap(matplotlib.colormaps["YlGnBu"](np.linspace(0, 0.8, 256)))
_LINE_COLOURS = ["#D55E00", "#000000", "#882255", "#CC79A7", "#E69F00"]
_HALO = [withStroke(linewidth=2.1, foreground="white", alpha=0.6)]
_MOST_NAMED_LINES = 12
_SMALL_REGION = 0.2  # of the map's width and height


def _norm(values: Array) -> Normalize:
    """The linear, square-root or logarithmic scale that spreads the values best over the shades."""
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
    if high == low:
        return Normalize(low, low + 1)
    # Runaway swings, far from the trough, must not take all the shades.
    ceiling = 1e4 * np.percentile(finite, 10)
    high = min(high, ceiling) if ceiling > low else high
    finite = finite.clip(max=high)
    norms = [Normalize(low, high), PowerNorm(0.5, low, high)]
    if high > 5 * low >= 0:
        norms.append(LogNorm(max(low, 1e-6 * high), high))
    return min(norms, key=lambda norm: abs(float(norm(finite.clip(norm.vmin)).mean()) - 0.6))


def _label_axis(axes: Axes, which: str, axis: Axis) -> None:
    axes.set(**{f"{which}label": parameter_label(axis.name, axis.unit)})
    if not (axis.logarithmic and log_if_wide(axes, which, axis.values)):
        axes.locator_params(axis=which, nbins=(6, 4, 3)[axes.get_gridspec().ncols - 1])


def _interpolated(values: Array, known: Array) -> Array:
    if known.all():
        return values
    between = LinearTriInterpolator(Triangulation(*np.nonzero(known)), values[known])
    return np.where(known, values, between(*np.indices(values.shape)).filled(np.nan))


def _filled(view: Projection) -> Array:
    """Interpolates the cells that an adaptive map left out.

    A cell that has only part of the other axes may lack their least, and counts only where it is
    lower than the whole cells around it.
    """
    known = ~np.isinf(view.values)
    if view.partial is not None and (known & view.partial).any():
        known &= ~(view.values > _interpolated(view.values, ~view.partial))
    return _interpolated(view.values, known)


def _draw_map(axes: Axes, view: Projection, norm: Normalize) -> None:
    """Filled contours; a grid too coarse for them shows its cells. Failed nodes are grey."""
    x, y = view.axes
    values = np.clip(_filled(view).T, norm.vmin, norm.vmax)
    axes.set_facecolor("#CCCCCC")
    if min(values.shape) < 5 or np.isnan(values).all():
        axes.pcolormesh(x.values, y.values, values, norm=norm, cmap=_SHADES, shading="nearest")
    else:
        levels = np.array(norm.inverse(np.linspace(0, 1 + 1e-9, 25)))
        levels[0] = norm.vmin
        axes.contourf(x.values, y.values, values, levels, norm=norm, cmap=_SHADES, zorder=-1)
        axes.contour(x.values, y.values, values, levels[2:-1:2], colors="#1B2A49",
                     linewidths=0.25, alpha=0.5)
        axes.set_rasterization_zorder(0)  # viewers draw seams between a PDF's filled bands
    _label_axis(axes, "x", x)
    _label_axis(axes, "y", y)
    axes.set(xlim=axes.dataLim.intervalx, ylim=axes.dataLim.intervaly)


def _colour_bar(figure: Figure, axes: Any, norm: Normalize, label: str, **options: Any) -> None:
    bar = figure.colorbar(ScalarMappable(norm, _SHADES), ax=axes, label=label, **options)
    bar.outline.set_linewidth(0.5)
    if isinstance(norm, LogNorm):
        log_ticks(bar.ax.yaxis, norm.vmin, norm.vmax)
    else:  # a square-root scale would draw a tick below its range at its foot
        bar.set_ticks([tick for tick in bar.get_ticks() if norm.vmin <= tick <= norm.vmax])


def _draw_curve(axes: Axes, view: Projection, label: str) -> None:
    axis = view.axes[0]
    known = ~np.isinf(view.values)
    axes.plot(axis.values[known], view.values[known], "o-" if len(axis.values) <= 30 else "-",
              color=COLOURS[0])
    _label_axis(axes, "x", axis)
    axes.set_ylabel(label)
    log_if_wide(axes, "y", view.values)


def _mark_best(axes: Axes, surface: Surface, names: Sequence[str]) -> None:
    at = [*(surface.best[name] for name in names), surface.best_objective]
    axes.plot(at[0], at[1], "s", color="black", markerfacecolor="none", markersize=9,
              markeredgewidth=0.9, zorder=6, clip_on=False, label="best node")


def _draw_line(axes: Axes, valleys: Valleys, index: int, named: bool) -> None:
    low, high = axes.get_xlim()
    x = np.geomspace(low, high, 200) if axes.get_xscale() == "log" else np.linspace(low, high, 200)
    lines = valleys.lines
    axes.plot(x, lines["slope"][index] * x + lines["intercept"][index], path_effects=_HALO,
              color=_LINE_COLOURS[index % len(_LINE_COLOURS)], linewidth=1.3,
              linestyle=DASHES[index % len(DASHES)],
              label=plain(lines["run"][index]) if named else None)


def _within(axes: Axes, x: Array, y: Array) -> Array:
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    return np.asarray((left <= x) & (x <= right) & (bottom <= y) & (y <= top))


def _draw_valleys(axes: Axes, valleys: Valleys) -> None:
    for index in range(len(valleys.lines)):
        _draw_line(axes, valleys, index, len(valleys.lines) <= _MOST_NAMED_LINES)
    if len(valleys.crossings):
        x, y = valleys.crossings[valleys.x], valleys.crossings[valleys.y]
        shown = _within(axes, x, y)
        if shown.any():
            axes.plot(x[shown], y[shown], "o", color="black", markerfacecolor="white",
                      markersize=3.5, markeredgewidth=0.7, zorder=5, label="crossings")
        if shown[0]:
            axes.plot(x[0], y[0], "*", color="black", markerfacecolor="#F0E442", markersize=10,
                      markeredgewidth=0.6, zorder=7, label="best crossing")


def _draw_region(axes: Axes, surface: Surface, names: Sequence[str], inset: bool = False) -> None:
    """With `inset`, a region too small to see is drawn again, enlarged, in an upper corner."""
    region = surface.region(*names)
    if region is None:
        return
    x, y = (region[name] for name in names)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    if x.max() < left or x.min() > right or y.max() < bottom or y.min() > top:
        return
    style: dict[str, Any] = {"facecolor": "#D55E0060", "edgecolor": "#7A2E00", "linewidth": 0.9}
    axes.fill(x, y, zorder=4, label="95% confidence region", **style)
    if inset and max(np.ptp(x) / (right - left), np.ptp(y) / (top - bottom)) < _SMALL_REGION:
        in_the_way = x.mean() > (left + right) / 2 and y.mean() > (bottom + top) / 2
        enlarged = axes.inset_axes((0.18 if in_the_way else 0.66, 0.66, 0.3, 0.3), zorder=8)
        enlarged.fill(x, y, **style)
        enlarged.locator_params(nbins=2)
        enlarged.ticklabel_format(style="plain")
        enlarged.spines[:].set_visible(True)
        enlarged.tick_params(labelsize=6.5)
        for label in enlarged.get_xticklabels() + enlarged.get_yticklabels():
            label.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 1, "alpha": 0.85})


def _plane(surface: Surface, valleys: Valleys | None) -> list[str]:
    return [valleys.x, valleys.y] if valleys else surface.varied[:2]


@styled
def contour(surface: Surface | None, valleys: Valleys | None = None) -> Figure:
    """The objective over two axes, minimised over any others, with the valleys if given.

    Without a surface, the valleys' floors stand in its place.
    """
    figure = new_figure(4.4, 6.2)
    axes = figure.subplots()
    if surface:
        names = _plane(surface, valleys)
        view, = surface.project(names)
        norm = _norm(view.values)
        _draw_map(axes, view, norm)
        _colour_bar(figure, axes, norm, with_unit("objective", surface.unit), aspect=28)
    elif valleys:
        points = valleys.floors
        axes.plot(points[valleys.x], points[valleys.y], ".", color="#B4B4B4", label="floors")
        axes.set(xlabel=parameter_label(valleys.x, points.unit(valleys.x)),
                 ylabel=parameter_label(valleys.y, points.unit(valleys.y)))
        axes.autoscale_view()
        axes.autoscale(False)
    if valleys:
        _draw_valleys(axes, valleys)
    if surface:
        _draw_region(axes, surface, names, inset=True)
        _mark_best(axes, surface, names)
    legend_above(figure)
    return figure


@styled
def run_contours(surface: Surface, valleys: Valleys | None = None, most_runs: int = 16) -> Figure:
    """Each run's distance over two axes, with its valley's line if given."""
    runs = surface.runs[:most_runs]
    views = [surface.project(_plane(surface, valleys), run=run, cells=200)[0] for run in runs]
    norm = _norm(np.array([view.values for view in views]))
    figure, grid = panels(len(runs), *((2, 2.6) if len(runs) <= 4 else (3, 1.9)))
    for axes, run, view in zip(grid, runs, views):
        _draw_map(axes, view, norm)
        axes.set_title(plain(run, 18), loc="right")
        if valleys and len(valleys.lines):
            for index in np.flatnonzero(valleys.lines["run"] == run):
                _draw_line(axes, valleys, index, named=False)
    label_once(grid)
    _colour_bar(figure, grid, norm, with_unit("distance", surface.distance_unit or ""), aspect=40)
    return figure


@styled
def relief(surface: Surface, valleys: Valleys | None = None) -> Figure:
    """The objective as a landscape."""
    view, = surface.project(_plane(surface, valleys), cells=76)
    figure = Figure(figsize=(6.2, 4.4))
    axes = figure.add_axes((0.02, 0.06, 0.9, 0.96), projection="3d")
    places, labels = [], []
    for axis in view.axes:  # three-dimensional axes have no logarithmic scale
        label = parameter_label(axis.name, axis.unit)
        places.append(np.log10(axis.values) if axis.logarithmic else axis.values)
        labels.append(rf"$\log_{{10}}$ {label}" if axis.logarithmic else label)
    norm = _norm(view.values)
    heights = np.minimum(_filled(view).T, norm.vmax)
    axes.plot_surface(*np.meshgrid(*places), heights, rcount=76, ccount=76, cmap=_SHADES,
                      norm=norm, linewidth=0.08, edgecolor="#1B2A49",
                      rasterized=True)
    axes.set(xlabel=labels[0], ylabel=labels[1], zlabel=with_unit("objective", surface.unit))
    axes.ticklabel_format(style="plain")
    axes.locator_params(nbins=4)
    axes.view_init(elev=32, azim=-38)
    for wall in (axes.xaxis, axes.yaxis, axes.zaxis):
        wall.set_pane_color((1, 1, 1, 0))
    return figure


def _pair_maps(surface: Surface, views: list[Projection], regions: bool = False) -> Figure:
    norm = _norm(np.concatenate([view.values.ravel() for view in views]))
    figure, grid = panels(len(views))
    for axes, view in zip(grid, views):
        _draw_map(axes, view, norm)
        if regions:
            _draw_region(axes, surface, [axis.name for axis in view.axes])
        _mark_best(axes, surface, [axis.name for axis in view.axes])
    _colour_bar(figure, grid, norm, with_unit("objective", surface.unit), aspect=30)
    return figure


@styled
def projections(surface: Surface, dimensions: int = 2) -> Figure:
    """The objective over each pair of axes, or over each axis, minimised over the rest."""
    if dimensions == 2:
        return _pair_maps(surface, surface.project(*itertools.combinations(surface.varied, 2)),
                          regions=True)
    views = floors(surface)
    figure, grid = panels(len(views))
    for axes, view in zip(grid, views):
        _draw_curve(axes, view, with_unit("least objective", surface.unit))
        _mark_best(axes, surface, [view.axes[0].name])
    return figure


@styled
def slices(surface: Surface) -> Figure:
    """The objective over each pair of axes, with the rest at the best node."""
    return _pair_maps(surface, [surface.project(pair, through_best=True)[0]
                                for pair in itertools.combinations(surface.varied, 2)])


@styled
def plan_maps(plan: Plan) -> Figure:
    """Each coefficient's predicted sigma, and the strongest correlation, over the first two axes.

    Both are minimised over any further axes.
    """
    fields = {f"sigma of {parameter_label(name, plan.units[name])}": sigma
              for name, sigma in plan.sigma.items()}
    if len(fields) > 1:
        pairs = plan.correlation[np.triu_indices(len(fields), 1)]
        fields["strongest correlation"] = np.abs(pairs).max(axis=0)
    kept = [index for index, axis in enumerate(plan.axes) if len(axis.values) > 1][:2]
    figure, grid = panels(len(fields), most_columns=2, height=2.5)
    for axes, (label, values) in zip(grid, fields.items()):
        pool = Pool(plan.axes, kept, CELLS)
        pool.add([slice(0, length) for length in values.shape], values)
        view = pool.projection()
        if len(kept) == 1:
            _draw_curve(axes, view, label)
        else:
            norm = _norm(view.values)
            _draw_map(axes, view, norm)
            _colour_bar(figure, axes, norm, label)
    return figure
