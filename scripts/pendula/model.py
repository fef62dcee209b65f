"""What a result file holds, as plain data. Numbers are in SI units, and angles in radians."""

from __future__ import annotations

import html
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Mapping

from .arrays import columns_table
from .errors import InputError
from .notation import counted, digits_beside, listed, unit_text
from .surface import Axis, Surface
from .table import Array, Table

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

SHOWN = 8  # parameters of a fit, and fits of a result, in a repr

# A user's parameter may have one of these names, and its column then has a prefix.
_FIT_COLUMNS = {"name", "status", "objective", "rms", "avg", "noise", "verdict", "message"}


@dataclass
class Estimate:
    value: float
    sigma: float  # NaN where there is none
    scatter: float  # between the runs' own fits
    unit: str
    state: str  # free, fixed, at_bound or derived

    def __str__(self) -> str:
        sigma = "" if math.isnan(self.sigma) else f" ± {self.sigma:.2g}"
        value = f"{self.value:.{digits_beside(self.value, self.sigma)}g}"
        return f"{value}{sigma} {unit_text(self.unit)}".rstrip()


@dataclass
class Notice:
    """A warning. `fit` and `run` are empty if it concerns no one of them."""

    code: str
    fit: str
    run: str
    message: str


@dataclass(init=False, repr=False)
class Recording:
    """Samples in memory, to be fitted; also a recording as a result holds it.

        Recording(time=t, angle=phi)                     # seconds and radians
        Recording(time=t, angle=[upper, lower])          # two links
        Recording(time=t, rate=omega, name="gyroscope")  # rad/s
        Recording(time=t, angle=phi, u=voltage)          # with an input of a custom model
        Recording(columns={"t (ms)": t, "angle (deg)": phi})

    A column is anything that NumPy makes real numbers of, or dates or durations. The samples are
    read exactly as a file with these columns would be.
    """

    name: str
    rig: str
    description: str
    used: Table  # time, and angle or rate
    left_out: Table
    decisions: Table
    outputs: tuple[str, ...] = ()  # the names of the columns, if a study's equations give them

    def __init__(self, time: Any = None, angle: Any = None, *, name: str = "swing",
                 columns: Mapping[str, Any] | None = None, **others: Any) -> None:
        given = {"time": time, "angle": angle, **others, **(columns or {})}
        self.used = columns_table({key: cells for key, cells in given.items() if cells is not None})
        self.name, self.rig, self.description = str(name), "", ""
        self.left_out, self.decisions = Table("left_out"), Table("decisions")

    def __repr__(self) -> str:
        return (f"<Recording {self.name}: {counted(len(self.used), 'sample')} of "
                f"{listed(list(self.used.columns))}>")

    @property
    def quantity(self) -> str:
        """What the sensor measured: "angle", "rate" or "output"."""
        return "output" if self.outputs else "angle" if self.used.per_link("angle") else "rate"

    @property
    def units(self) -> list[str]:
        """Of each link or output."""
        return [self.used.unit(name) for name in self.used.columns
                if name.startswith(self.quantity)]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.outputs or (("upper link", "lower link") if len(self.units) > 1 else ("",))


@dataclass(repr=False)
class Run:
    name: str
    rig: str
    samples: int
    holdout: bool
    rms: float
    avg: float
    measures: dict[str, float]
    tables: dict[str, Table]  # `motion` has the model at each sample
    recording: Recording | None
    lengths: list[float]  # of the rig's links; empty if the study does not say
    verdict: str = ""  # good, approximate or poor; empty in a file that has none
    noise: float = math.nan  # the sensor's, estimated without the model
    label: str = ""  # its name; in a fit of several rigs, after its rig's

    def __repr__(self) -> str:
        return (f"<Run {self.name}: {counted(self.samples, 'sample')}, "
                f"{self.verdict or 'no verdict'}, rms {self.rms:.3g}>")

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws the samples and the model, into `ax` or else into a new figure of pyplot."""
        from .figures.single import draw_swing
        return draw_swing([self], ax)

    def plot_residuals(self, ax: Axes | None = None) -> Axes:
        """Draws the samples less the model."""
        from .figures.single import draw_residuals
        return draw_residuals([self], ax)


@dataclass(repr=False)
class Fit:
    name: str
    links: int
    damping: list[str]
    chosen: bool  # false if a comparison passed it over
    objective: float
    objective_unit: str
    rms: float
    avg: float
    residual_unit: str
    rms_by_link: list[float]
    parameters: dict[str, Estimate]
    runs: list[Run]
    measures: dict[str, float]
    tables: dict[str, Table]
    verdict: str = ""  # as for a run
    noise: float = math.nan  # the mean over the fitted runs
    reason: str = ""  # what is amiss; empty if the fit is good
    refused: bool = False  # it is poor, and has no parameters
    outputs: tuple[str, ...] = ()  # of a custom model

    def __post_init__(self) -> None:
        several = len(self.rigs) > 1
        for run in self.runs:
            told = not several or run.name.startswith(run.rig)
            run.label = run.name if told else f"{run.rig}: {run.name}"

    @property
    def rigs(self) -> list[str]:
        return list(dict.fromkeys(run.rig for run in self.runs))

    @property
    def failed(self) -> bool:
        return math.isnan(self.objective)

    @property
    def estimated(self) -> list[str]:
        """The parameters that were neither fixed nor derived."""
        return [name for name, estimate in self.parameters.items()
                if estimate.state in ("free", "at_bound")]

    def _headline(self) -> str:
        return f"{self.name}: {self.verdict or 'no verdict'}, rms {self.rms:.3g}"

    def __repr__(self) -> str:
        lines = [f"  {name} = {self.parameters[name]}" for name in self.estimated]
        if len(lines) > SHOWN:
            lines[SHOWN:] = [f"  and {len(lines) - SHOWN:,} more"]
        return "\n".join([f"Fit {self._headline()}", *lines])

    def _repr_html_(self) -> str:
        rows = [{"parameter": name, "value": f"{e.value:.{digits_beside(e.value, e.sigma)}g}",
                 "sigma": "" if math.isnan(e.sigma) else f"{e.sigma:.2g}",
                 "unit": unit_text(e.unit), "state": e.state}
                for name, e in self.parameters.items()]
        words = html.escape(f"{self._headline()}. {self.reason}")
        return f"<p>{words}</p>{Table.from_rows('parameters', '', rows)._repr_html_()}"

    def to_dataframe(self) -> pandas.DataFrame:
        """A row for each parameter, under its name: value, sigma, scatter, unit and state."""
        import pandas
        return pandas.DataFrame([vars(estimate) for estimate in self.parameters.values()],
                                index=pandas.Index(list(self.parameters), name="parameter"))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws each run's samples and the model, into `ax` or else into a new figure of pyplot."""
        from .figures.single import draw_swing
        return draw_swing(self.runs, ax)

    def plot_residuals(self, ax: Axes | None = None) -> Axes:
        """Draws each run's samples less the model."""
        from .figures.single import draw_residuals
        return draw_residuals(self.runs, ax)


@dataclass
class Valleys:
    """The valleys of one surface. A line is y = slope · x + intercept."""

    surface: str
    x: str
    y: str
    lines: Table
    floors: Table
    crossings: Table  # the best first


@dataclass(repr=False)
class Plan:
    axes: list[Axis]
    sigma: dict[str, Array]  # for each parameter, over the axes
    units: dict[str, str]
    correlation: Array  # parameter × parameter × the axes
    tables: dict[str, Table]

    def __repr__(self) -> str:
        return f"<Plan for {listed(list(self.sigma))} over {listed([a.name for a in self.axes])}>"


@dataclass(repr=False)
class Result:
    """What `fit` returns, and what `load` reads from the result file of any command."""

    path: Path
    name: str
    command: str
    attributes: dict[str, str]  # the root's: version, command_line, identity, study, ...
    warnings: list[Notice]
    recordings: list[Recording]
    fits: list[Fit]
    each: bool
    compared_by: str
    best: str
    surfaces: list[Surface]
    valleys: list[Valleys]
    sweep_file: str  # of valleys: the sweep that they were found in, and its identity
    sweep_identity: str
    plan: Plan | None
    tables: dict[str, Table]  # comparison, failures, inputs
    failures: Table  # the name and the message of each recording that could not be read

    def __repr__(self) -> str:
        if len(self.fits) == 1 and self.command == "fit" and not self.failures:
            return repr(self.fits[0])
        counts = {"fit": len(self.fits), "surface": len(self.surfaces),
                  "failure": len(self.failures), "warning": len(self.warnings)}
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        lines = [f"  {fit._headline()}" for fit in self.fits[:SHOWN]]
        return "\n".join([f"Result of {self.command}: {listed(parts) or self.name}", *lines,
                          *["  ..."] * (len(self.fits) > SHOWN)])

    def _repr_html_(self) -> str | None:
        if len(self.fits) == 1 and not self.failures:
            return self.fits[0]._repr_html_()
        return self._rows(brief=True)._repr_html_() if self.fits else None

    def _rows(self, brief: bool) -> Table:
        rows: list[dict[str, float | str]] = []
        units = {}
        unconverged = {notice.fit for notice in self.warnings if notice.code == "not_converged"}
        for fit in self.fits:
            failed = fit.refused or fit.failed
            status = "failed" if failed else "not_converged" if fit.name in unconverged else "ok"
            rows.append({"name": fit.name, "status": status})
            for name in fit.estimated if brief else fit.parameters:
                estimate = fit.parameters[name]
                if name in _FIT_COLUMNS or name in fit.measures:
                    name = f"parameter_{name}"
                rows[-1].update({name: estimate.value, f"{name}_sigma": estimate.sigma})
                units[name] = units[f"{name}_sigma"] = estimate.unit
            rows[-1].update(objective=fit.objective, rms=fit.rms, avg=fit.avg, noise=fit.noise,
                            verdict=fit.verdict)
            if not brief:
                rows[-1].update(fit.measures)
            rows[-1]["message"] = fit.reason if failed else ""
        rows += [{**failure, "status": "failed"} for failure in self.failures]
        return Table.from_rows("fits", "", rows, units)

    def to_dataframe(self) -> pandas.DataFrame:
        """A row for each fit and each failed recording, with the columns of fit.csv."""
        return self._rows(brief=False).to_dataframe()

    def _runs(self) -> list[Run]:
        return [run for fit in self.fits if fit.chosen for run in fit.runs]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws each run's samples and the model, into `ax` or else into a new figure of pyplot."""
        from .figures.single import draw_swing
        return draw_swing(self._runs(), ax)

    def plot_residuals(self, ax: Axes | None = None) -> Axes:
        """Draws each run's samples less the model."""
        from .figures.single import draw_residuals
        return draw_residuals(self._runs(), ax)

    def _contents(self) -> bytes:
        return self.path.read_bytes()

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Writes the usual result file, for `load` and `pendula report`. Only `force` replaces."""
        target, contents = Path(path), self._contents()
        if target.is_dir():
            target /= f"{self.command}.h5"
        if target.exists() and not force:
            raise InputError(f"{target}: the file exists already; force=True replaces it")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f"{target.name}.{os.getpid()}.partial")
        try:
            draft.write_bytes(contents)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
