"""What the samples themselves say: the residuals' pattern, and Q and the period, swing by swing."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from .model import Run
from .table import Array, Table

FEWEST_CYCLES = 3  # in a bin: a slope, and a scatter about it
LEAST_OVER_NOISE = 10  # what is drawn as a point is known to a tenth, or better
BAND_WIDTH = 0.07  # of its frequency: narrow enough to show a swing's harmonics
TAPER = 0.05  # of the run, at each end: a step between the ends would leak over the noise


def residuals(run: Run) -> tuple[Array, list[Array]]:
    """The times, and each link's measured less fitted values. What did not count is NaN."""
    if run.recording is None:
        raise ValueError(f"the result holds no recording of the run {run.name}")
    used, motion = run.recording.used, run.tables["motion"]
    fitted = motion.per_link("fitted")
    weights = (motion.per_link("weight") or used.per_link("weight")
               or [np.ones(len(used))] * len(fitted))
    return used["time"], [np.where(weight > 0, values - model, np.nan) for values, model, weight
                          in zip(used.per_link(run.recording.quantity), fitted, weights)]


def counted_samples(errors: list[Array]) -> int:
    """How many samples there are up to the last that counted."""
    return int(np.flatnonzero(np.isfinite(errors).any(axis=0))[-1]) + 1


def autocorrelation(residual: Array) -> Array:
    """At lags of 0, 1, 2, ... samples."""
    power = np.abs(np.fft.rfft(np.nan_to_num(residual), 2 * len(residual))) ** 2
    products = np.fft.irfft(power)[:len(residual)]
    return np.asarray(products / (products[0] or 1))


def spectrum(residual: Array, interval: float) -> tuple[Array, Array, Array]:
    """The one-sided periodogram in bands: the frequency, the density and the count of lines."""
    lines = np.arange(1, (len(residual) + 1) // 2)
    from_end = 0.5 - np.abs((np.arange(len(residual)) + 0.5) / len(residual) - 0.5)
    window = np.sin(np.pi / 2 * np.minimum(from_end / TAPER, 1)) ** 2 * np.isfinite(residual)
    power = np.abs(np.fft.rfft(window * np.nan_to_num(residual))[lines]) ** 2
    firsts = np.ones(1, int)
    while (following := math.ceil(firsts[-1] * (1 + BAND_WIDTH))) * (1 + BAND_WIDTH) <= len(lines):
        firsts = np.append(firsts, following)
    counts = np.diff(firsts, append=len(lines) + 1)
    density = 2 * interval * np.add.reduceat(power, firsts - 1) / counts
    frequency = (firsts + (counts - 1) / 2) / (len(residual) * interval)
    return frequency, density / (window @ window), counts


def _amplitude_noise(run: Run, cycles: Table) -> Array:
    """Of each cycle's amplitude, in rad: a sine's, fitted to the cycle's samples."""
    interval = np.median(np.diff(run.tables["motion"]["time"]))
    by_rate = run.recording is not None and run.recording.quantity == "rate"
    noise: Array = run.noise * np.sqrt(2 * interval / cycles["period"])
    return noise * cycles["period"] / (2 * np.pi) if by_rate else noise


def clear_cycles(run: Run) -> Table:
    """The whole swings that stand above the noise, and do not go over the top.

    The file has the parts of a swing in phase and in quadrature with the model's, which are its
    amplitude and delay only while the delay is small. Here they are taken together.
    """
    cycles = run.tables.get("cycles", Table("cycles"))
    if len(cycles) < 2:
        return Table("cycles")
    omega = 2 * np.pi / cycles["period"]
    phasor = cycles["measured_amplitude"] + 1j * cycles["amplitude"] * omega * cycles["delay"]
    delay = np.unwrap(np.angle(phasor)) / omega
    cycles = replace(cycles, columns={
        **cycles.columns, "measured_amplitude": np.abs(phasor), "delay": delay,
        "measured_period": cycles["period"] * (1 + np.gradient(delay, cycles["time"]))})
    least = np.minimum(cycles["amplitude"], cycles["measured_amplitude"])
    return cycles.where((least > LEAST_OVER_NOISE * _amplitude_noise(run, cycles))
                        & (cycles["amplitude"] < np.pi))


def _line(time: Array, values: Array, noise: Array) -> tuple[float, float, float]:
    """A straight line's slope; its standard error; and the least one, of the noise alone."""
    time, values = time - time.mean(), values - values.mean()
    slope = float(time @ values / (time @ time))
    scatter, least = np.sum((values - slope * time) ** 2) / (len(time) - 2), np.mean(noise**2)
    return slope, math.sqrt(max(scatter, least) / (time @ time)), math.sqrt(least / (time @ time))


def _log_energy(amplitude: Array) -> Array:
    return np.asarray(2 * np.log(np.sin(np.minimum(amplitude, np.pi) / 2)))


def quality_points(run: Run, most: int) -> Table:
    """Q = 2π E / (loss in a cycle), from the slope of ln E over bins of measured cycles.

    A bin grows until the model's loss over it stands above the noise. The measured loss has no
    say in that, which would favour the bins in which noise adds to it.
    """
    cycles, rows, first = clear_cycles(run), [], 0
    if len(cycles) == 0:
        return Table("quality")
    time, amplitude = cycles["time"], cycles["measured_amplitude"]
    model = _log_energy(cycles["amplitude"])
    excess = _log_energy(amplitude) - model
    noise = _amplitude_noise(run, cycles) / np.tan(cycles["amplitude"] / 2)  # of ln E
    for end in range(len(cycles) + 1):
        if end - first < max(FEWEST_CYCLES, round(len(cycles) / most)):
            continue
        part = slice(first, end)
        slope, _, least_error = _line(time[part], model[part], noise[part])
        if -slope <= LEAST_OVER_NOISE * least_error:
            continue
        excess_slope, error, _ = _line(time[part], excess[part], noise[part])
        first, loss = end, -slope - excess_slope
        if loss > 2 * error:  # or else Q has no upper limit
            quality = 2 * np.pi / (loss * cycles["period"][part].mean())
            rows.append({"amplitude": np.exp(np.log(amplitude[part]).mean()), "value": quality,
                         "sigma": quality * error / loss})
    return Table.from_rows("quality", "", rows)


def period_points(run: Run, most: int) -> Table:
    """The period of each bin's middle cycle: the model's, and the slope of the measured delay."""
    cycles, rows = clear_cycles(run), []
    bins = min(most, len(cycles) // FEWEST_CYCLES)
    for indices in np.array_split(np.arange(len(cycles)), bins) if bins else []:
        part, middle = cycles.where(indices), indices[len(indices) // 2]
        noise = _amplitude_noise(run, part) / part["amplitude"] * part["period"] / (2 * np.pi)
        slope, error, _ = _line(part["time"], part["delay"], noise)
        period, ratios = cycles["period"][middle], part["measured_amplitude"] / part["amplitude"]
        rows.append({"amplitude": cycles["amplitude"][middle] * ratios.mean(),
                     "value": period * (1 + slope), "sigma": period * error})
    return Table.from_rows("period", "", rows)
