"""What a report opens with: the numbers that were asked for, and what to beware of."""

from __future__ import annotations

from dataclasses import replace

from .model import Fit, Result, Valleys
from .notation import counted, listed, meaning, number_text, quantity_text, term_name
from .page import Alert, Item, Section
from .surface import Surface
from .table import Table

MOST_FITS_IN_FULL = 6

_STATES = {"free": "", "at_bound": "at its bound"}


def _residual(fit: Fit, value: float) -> str:
    return quantity_text(1e3 * value, "m" + fit.residual_unit)


def _verdict(fit: Fit) -> str:
    if fit.failed:
        return "The fit failed: no start gave a trajectory that could be integrated."
    terms = listed([term_name(term) for term in fit.damping]) or "no damping"
    runs = counted(sum(not run.holdout for run in fit.runs), "run")
    runs += ", segment by segment," if fit.links == 2 else ""
    text = f"A model with {terms} follows {runs} with an rms error of {_residual(fit, fit.rms)}"
    if fit.rms_by_link:
        upper, lower = (_residual(fit, rms) for rms in fit.rms_by_link)
        text += f" ({upper} for the upper link and {lower} for the lower)"
    if "holdout_rms" in fit.measures:
        text += f", and the held-out runs with {_residual(fit, fit.measures['holdout_rms'])}"
    text += "."
    if fit.measures.get("energy_closure", 0) > 0:
        text += (f" Its terms account for {100 * fit.measures['energy_closure']:.1f}% of the "
                 "energy that the pendulum was seen to lose.")
    if fit.measures.get("starts", 0) > 1:
        text += (f" {fit.measures['reached']:.0f} of {fit.measures['starts']:.0f} starts reached "
                 "the best value.")
    return text


def parameter_table(fit: Fit, derived: bool) -> Table:
    """The derived parameters, or else all the others."""
    title = ("What follows from the coefficients." if derived else
             "The coefficients. Sigma is one standard deviation; scatter, where shown, is that "
             "between the runs' own fits.")
    fixed_last = sorted(fit.parameters.items(), key=lambda item: item[1].state == "fixed")
    return Table.from_rows("derived" if derived else "parameters", title, (
        {"parameter": name, "meaning": meaning(name), "value": estimate.value,
         "sigma": estimate.sigma, "scatter": estimate.scatter, "unit": estimate.unit,
         "note": "" if derived else _STATES.get(estimate.state, estimate.state)}
        for name, estimate in fixed_last if (estimate.state == "derived") == derived))


def fit_answer(fit: Fit) -> list[Item]:
    return [_verdict(fit)] if fit.failed else [_verdict(fit), parameter_table(fit, derived=False)]


def _fit_rows(fits: list[Fit]) -> Table:
    rows, units = [], {"rms": "m" + fits[0].residual_unit}
    for fit in fits:
        row: dict[str, float | str] = {"name": fit.name, "rms": 1e3 * fit.rms}
        for name in fit.estimated:
            estimate = fit.parameters[name]
            row.update({name: estimate.value, f"{name}_sigma": estimate.sigma})
            units[name] = units[f"{name}_sigma"] = estimate.unit
        rows.append(row)
    return Table.from_rows("fits", "Each fit's coefficients, and their sigmas.", rows, units)


def is_tabulated(result: Result) -> bool:
    """True if the answer gives the fits a row each, in place of a table each."""
    chosen = sum(fit.chosen for fit in result.fits)
    return chosen > MOST_FITS_IN_FULL or (result.each and chosen > 1)


def _fits_answer(result: Result) -> list[Item]:
    items: list[Item] = []
    if result.compared_by:
        items.append(f"Compared by {result.compared_by}, the best is {result.best}."
                     if result.best else "Every fit of the comparison failed.")
    chosen = [fit for fit in result.fits if fit.chosen]
    if is_tabulated(result):
        return [*items, _fit_rows(chosen)]
    several = len(chosen) > 1
    return items + [Section(fit.name if several else "", fit_answer(fit), fit.name * several)
                    for fit in chosen]


def _surface_answer(surface: Surface) -> list[Item]:
    if not surface.best:
        return [f"No node of the surface {surface.name} could be integrated."]
    shape = " × ".join(f"{len(axis.values):,}" for axis in surface.axes)
    rows: list[dict[str, float | str]] = [
        {"parameter": axis.name, "meaning": meaning(axis.name), "value": surface.best[axis.name],
         "from": axis.values[0], "to": axis.values[-1], "unit": axis.unit, "note": ""}
        for axis in surface.axes]
    rows += [{"parameter": row["name"], "meaning": meaning(row["name"]), "value": row["value"],
              "unit": row["unit"], "note": "held"} for row in surface.held.rows()]
    return [f"Over {shape} nodes and {counted(len(surface.runs), 'run')} of {surface.name}, the "
            f"least objective is {quantity_text(surface.best_objective, surface.unit)}.",
            Table.from_rows("best-node", "The best node, and the grid's extent.", rows)]


def _valleys_answer(valleys: Valleys) -> str:
    found = f"{counted(len(valleys.lines), 'valley')} of {valleys.surface}"
    if len(valleys.crossings) == 0:
        return f"There is no crossing among the {found}."
    best = next(valleys.crossings.rows())
    where = " and ".join(f"{name} = {quantity_text(best[name], valleys.crossings.unit(name))}"
                         for name in (valleys.x, valleys.y))
    return (f"The {found} cross best at {where}, where the objective is "
            f"{number_text(best['objective'])}.")


def alerts(result: Result, of_chosen: bool) -> list[Item]:
    """The warnings of the fits that a comparison passed over, or else all the others."""
    passed_over = {fit.name for fit in result.fits if not fit.chosen}
    several = len(result.fits) > 1 or len(result.surfaces) > 1
    items: list[Item] = []
    for notice in result.warnings:
        if (notice.fit not in passed_over) == of_chosen:
            places = dict.fromkeys([notice.fit * several, notice.run])
            prefix = "".join(f"{place}: " for place in places
                             if place and not notice.message.startswith(place))
            items.append(Alert(prefix + notice.message, notice.code))
    return items


def answer(result: Result) -> list[Item]:
    items: list[Item] = [] if result.surfaces else _fits_answer(result)
    for surface in result.surfaces:
        items.append(Section("", _surface_answer(surface),
                             surface.name * (len(result.surfaces) > 1)))
    items += [_valleys_answer(valleys) for valleys in result.valleys]
    if result.plan:
        items.append("The releases below would determine the coefficients best. “Worst” is the "
                     "largest sigma, in per cent of its coefficient.")
        items += [table for table in result.plan.tables.values() if table.brief]
    if "failures" in result.tables:
        items.append(replace(result.tables["failures"], title="These recordings failed."))
    return items + alerts(result, of_chosen=True)
