"""What a report opens with: the numbers that were asked for, and what to beware of."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from .model import Fit, Notice, Result, Valleys
from .notation import counted, listed, meaning, number_text, quantity_text, term_name, thousandth
from .page import Alert, Item, Section
from .surface import Surface
from .table import Table
from .verdict import residual_text, verdict_cells, verdict_items

MOST_FITS_IN_FULL = 6
MOST_RIGS = 12  # of more, the answer leaves out what belongs to one rig
MOST_WARNINGS_OF_A_KIND = 2  # of more, all but the first are folded away

# Derived parameters that belong to the answer. Those of one rig among several do not.
_READINGS = ("omega0", "period", "equivalent_length", "q", "decay_time", "median_amplitude")

_STATES = {"free": "", "at_bound": "at its bound"}


def _errors(fit: Fit) -> str:
    if fit.failed:
        return "The fit failed: no start gave a trajectory that could be integrated."
    terms = listed([term_name(term) for term in fit.damping]) or "no damping"
    runs = counted(sum(not run.holdout for run in fit.runs), "run")
    runs += ", segment by segment," * ("segment" in fit.runs[0].tables.get("motion", ()))
    model = "The custom model" if fit.outputs else f"A model with {terms}"
    text = (f"{model} {'misses' if fit.verdict == 'poor' else 'follows'} {runs} "
            f"with an rms error of {residual_text(fit, fit.rms)}")
    if fit.rms_by_link:
        names = fit.outputs or ("the upper link", "the lower")
        text += " (" + listed([f"{residual_text(fit, rms)} for {name}"
                               for name, rms in zip(names, fit.rms_by_link)]) + ")"
    if fit.verdict:
        text += f", where the sensor's noise is {residual_text(fit, fit.noise)}"
    text += "."
    if "holdout_rms" in fit.measures:
        text += f" The held-out runs have {residual_text(fit, fit.measures['holdout_rms'])}."
    if fit.measures.get("energy_closure", 0) > 0:
        text += (f" Its terms account for {100 * fit.measures['energy_closure']:.1f}% of the "
                 "energy that the pendulum was seen to lose.")
    if fit.measures.get("starts", 0) > 1:
        text += (f" {fit.measures['reached']:.0f} of {fit.measures['starts']:.0f} starts reached "
                 "the best value.")
    return text


def parameter_table(fit: Fit, derived: bool) -> Table:
    """The derived parameters that the answer leaves out, or else all the others."""
    title = ("What follows from the coefficients." if derived else
             "The coefficients. Sigma is one standard deviation; scatter, where shown, is that "
             "between the runs' own fits.")
    many = len(fit.rigs) > MOST_RIGS

    def is_left_out(name: str, state: str) -> bool:
        return (state == "derived" and name not in (*_READINGS, "length_offset")
                or many and name.endswith("]"))

    fixed_last = sorted(fit.parameters.items(), key=lambda item: item[1].state == "fixed")
    return Table.from_rows("derived" if derived else "parameters", title, (
        {"parameter": name, "meaning": meaning(name, estimate.unit), "value": estimate.value,
         "sigma": estimate.sigma, "scatter": estimate.scatter, "unit": estimate.unit,
         "note": "" if derived else _STATES.get(estimate.state, estimate.state)}
        for name, estimate in fixed_last
        if is_left_out(name, estimate.state) == derived))


def fit_answer(fit: Fit) -> list[Item]:
    if fit.failed:
        return [_errors(fit)]
    laws = [fit.tables["law_ranking"].title] if "law_ranking" in fit.tables else []
    return [*verdict_items(fit), _errors(fit), *laws, parameter_table(fit, derived=False)]


def _fit_rows(fits: list[Fit]) -> Table:
    rows, units = [], dict.fromkeys(("rms", "noise"), thousandth(fits[0].residual_unit))
    for fit in fits:
        row: dict[str, float | str] = {"name": fit.name, **verdict_cells(fit)}
        for name in [*fit.estimated, *(name for name in _READINGS if name in fit.parameters)]:
            estimate = fit.parameters[name]
            row.update({name: estimate.value, f"{name}_sigma": estimate.sigma})
            units[name] = units[f"{name}_sigma"] = estimate.unit
        rows.append(row)
    return Table.from_rows("fits", "Each fit's coefficients, and their sigmas.", rows, units)


def _fit_verdicts(fits: list[Fit]) -> list[Item]:
    """How many fits have each verdict, and the reasons."""
    counts = Counter("refused" if fit.refused else fit.verdict for fit in fits if fit.verdict)
    tally = listed([f"{count:,} {verdict}" for verdict, count in counts.items()])
    reasons = [Notice("refused" if fit.refused else fit.verdict, fit.name, "", fit.reason)
               for fit in sorted(fits, key=lambda fit: fit.verdict != "poor") if fit.reason]
    return [f"Verdicts: {tally}.", *_grouped(reasons, several=True)] if counts else []


def answering(result: Result) -> list[Fit]:
    """The fits that a comparison did not pass over. It never chooses a refused one."""
    return [fit for fit in result.fits if fit.chosen or fit.refused]


def is_tabulated(result: Result) -> bool:
    """True if the answer gives the fits a row each, in place of a table each."""
    chosen = len(answering(result))
    return chosen > MOST_FITS_IN_FULL or (result.each and chosen > 1)


def _fits_answer(result: Result) -> list[Item]:
    items: list[Item] = []
    if result.compared_by:
        items.append(f"Compared by {result.compared_by}, the best is {result.best}."
                     if result.best else "Every fit of the comparison failed.")
    chosen = answering(result)
    if is_tabulated(result):
        return [*items, *_fit_verdicts(chosen), _fit_rows(chosen)]
    several = len(chosen) > 1
    return items + [Section(fit.name if several else "", fit_answer(fit), fit.name * several)
                    for fit in chosen]


def _kind_of_map(surface: Surface) -> list[Item]:
    items: list[Item] = []
    others = ", ".join(surface.free_others)
    if others and surface.others == "fit":
        items.append(f"This map is a profile: it fits {others} at each node.")
    elif others:
        items.append(f"This map is a slice: it holds {others}, so its valleys are narrower than "
                     "the data allow. --others fit fits them at each node.")
    if surface.evaluated is not None:
        items.append(f"It is adaptive: {counted(surface.evaluated, 'node')} were computed, and "
                     "the figures interpolate between them.")
    return items


def _surface_answer(surface: Surface) -> list[Item]:
    if not surface.best:
        return [f"No node of the surface {surface.name} could be integrated."]
    shape = " × ".join(f"{len(axis.values):,}" for axis in surface.axes)
    rows: list[dict[str, float | str]] = [
        {"parameter": axis.name, "meaning": meaning(axis.name, axis.unit),
         "value": surface.best[axis.name], "from": axis.values[0], "to": axis.values[-1],
         "unit": axis.unit, "note": ""}
        for axis in surface.axes]
    rows += [{"parameter": row["name"], "meaning": meaning(row["name"], row["unit"]),
              "value": row["value"], "unit": row["unit"], "note": "held"}
             for row in surface.held.rows()]
    return [f"Over {shape} nodes and {counted(len(surface.runs), 'run')} of {surface.name}, the "
            f"least objective is {quantity_text(surface.best_objective, surface.unit)}.",
            *_kind_of_map(surface),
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


def _grouped(notices: list[Notice], several: bool) -> list[Item]:
    """Each message once, after the places that it concerns; those of one code stand together."""
    codes: dict[str, dict[str, list[str]]] = {}
    for notice in notices:
        names = dict.fromkeys([notice.fit * several, notice.run])
        place = ": ".join(name for name in names if name and not notice.message.startswith(name))
        codes.setdefault(notice.code, {}).setdefault(notice.message, []).append(place)
    items: list[Item] = []
    for code, messages in codes.items():
        group: list[Item] = [Alert(f"{listed(places)}: " * any(places) + message, code)
                             for message, places in messages.items()]
        if len(group) > MOST_WARNINGS_OF_A_KIND:
            group[1:] = [Section(f"{len(group) - 1:,} more of this kind", group[1:], folded=True)]
        items += group
    return items


def alerts(result: Result, of_chosen: bool) -> list[Item]:
    """The warnings of the fits that a comparison passed over, or else all the others."""
    passed_over = {fit.name for fit in result.fits} - {fit.name for fit in answering(result)}
    several = len(result.fits) > 1 or len(result.surfaces) > 1
    return _grouped([notice for notice in result.warnings
                     if (notice.fit not in passed_over) == of_chosen], several)


def answer(result: Result) -> list[Item]:
    items: list[Item] = [] if result.surfaces else _fits_answer(result)
    if result.surfaces and any(fit.verdict for fit in result.fits):
        items += ["The map is made around a fit.", *_fit_verdicts(result.fits)]
    for surface in result.surfaces:
        items.append(Section("", _surface_answer(surface),
                             surface.name * (len(result.surfaces) > 1)))
    items += [_valleys_answer(valleys) for valleys in result.valleys]
    if result.plan:
        items.append("The releases below would determine the coefficients best. “Worst” is the "
                     "largest sigma, in per cent of its coefficient.")
        items += [table for table in result.plan.tables.values() if table.brief]
    if "gravity" in result.tables:
        items.append(result.tables["gravity"])
    if "failures" in result.tables:
        items.append(replace(result.tables["failures"], title="These recordings failed."))
    return items + alerts(result, of_chosen=True)
