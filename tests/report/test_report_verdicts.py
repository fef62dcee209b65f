"""The verdict on the page, and its evidence against simulated swings whose truth is known."""

import math
from dataclasses import replace

import numpy as np
import pytest
from page_checks import Page, check_figure

from pendula import Notice, drawing, figures, load, measured
from pendula.answer import alerts
from pendula.notation import meaning
from pendula.page import Alert
from pendula.report import write_report

OMEGA0, ALPHA1, NOISE, INTERVAL = 5.0, 0.01, 0.002, 0.02


def write_swing(path, torque=0.0, samples=3000):
    """A viscous swing by the classical Runge-Kutta method, with a driving torque if given."""
    def slope(state):
        return complex(state.imag, -OMEGA0 * (OMEGA0 * math.sin(state.real) + ALPHA1 * state.imag))

    state, angles = 1 + 0j, []
    for sample in range(samples):
        angles.append(state.real)
        a = slope(state)
        b = slope(state + INTERVAL / 2 * a)
        c = slope(state + INTERVAL / 2 * b)
        state += INTERVAL / 6 * (a + 2 * b + 2 * c + slope(state + INTERVAL * c))
        state += 1j * INTERVAL * torque * math.sin(2.0 * INTERVAL * sample)
    noisy = angles + np.random.default_rng(1).normal(0, NOISE, samples)
    np.savetxt(path, np.column_stack([INTERVAL * np.arange(samples), noisy]), delimiter=",",
               header="time (s),angle (rad)", comments="")
    return path


@pytest.fixture
def free(pendula):
    return write_swing(pendula.folder / "free.csv")


@pytest.fixture
def driven(pendula):
    return write_swing(pendula.folder / "driven.csv", torque=4.0)


def fitted(pendula, *arguments, status=0):
    pendula("fit", *arguments, "--starts", 0, "--out", "out", status=status)
    return pendula.folder / "out/fit.h5"


@pytest.fixture
def page_of(monkeypatch):
    """Its pictures are empty files."""
    monkeypatch.setattr(drawing, "_draw", lambda index: drawing._jobs[index][1].touch() or 1)
    monkeypatch.setattr(drawing, "MOST_WORKERS", 1)
    return lambda path: Page(write_report([path]))


def pictures(page, prefix):
    return {path.stem.removeprefix(prefix) for path in page.folder.glob(f"{prefix}*.png")}


def test_a_refused_fit_shows_why_and_no_coefficient(pendula, driven, page_of, tmp_path):
    path = fitted(pendula, driven, status=2)
    page, fit = page_of(path), load(path).fits[0]
    assert fit.refused and fit.runs[0].verdict == "poor"
    assert f"The fit is refused, and no coefficient is given: {fit.reason}" in page.text
    assert pictures(page, "fit-") == {"swing-driven", "residuals"}
    assert set(page.tables) == {"fit-runs", "fit-readings", "fit-inputs"}
    check_figure(figures.residuals(fit.runs[0]), tmp_path / "residuals.png")


def test_a_refused_row_has_no_coefficient(pendula, free, driven, page_of):
    page = page_of(fitted(pendula, free, driven, "--each", status=4))
    assert "Verdicts: 1 good and 1 refused." in page.text
    good, refused = page.csv_rows("fit-fits")
    assert float(good["period (s)"]) == pytest.approx(2 * math.pi / OMEGA0, rel=1e-4)
    assert float(good["noise (mrad)"]) == pytest.approx(1e3 * NOISE, rel=0.1)
    assert {name for name, cell in refused.items() if cell} == {
        "name", "verdict", "rms (mrad)", "noise (mrad)"}
    assert pictures(page, "fit-driven-") == {"swing-driven", "residuals"}
    assert pictures(page, "fit-free-") >= {"damping", "periods", "residuals"}


def test_a_poor_holdout_is_said_and_is_the_worst_run(pendula, free, driven, page_of):
    (pendula.folder / "study.toml").write_text("""
        [[rig]]
        name = "rod"
        recordings = ["free.csv", { file = "driven.csv", holdout = true }]""")
    page = page_of(fitted(pendula, "study.toml"))
    assert "Verdict: good" in page.text
    assert "does not predict what was held out: the verdict is poor on driven" in page.text
    assert "The residuals of driven, the worst run" in page.text


def test_measured_points_follow_the_truth_and_not_the_model(pendula, free):
    """The model has the wrong kind of damping, and the points still find Q."""
    run = load(fitted(pendula, free, "--damping", "quadratic", "--accept-poor")).fits[0].runs[0]
    quality, periods = measured.quality_points(run, 12), measured.period_points(run, 12)
    assert len(quality) > 8 and len(periods) == 12
    # For a viscous swing, Q is (1 - A^2 / 32) / alpha1 to second order in the amplitude A.
    np.testing.assert_allclose(quality["value"], (1 - quality["amplitude"]**2 / 32) / ALPHA1,
                               rtol=0.08)
    for row in periods.rows():
        a, b = 1, math.cos(row["amplitude"] / 2)
        for _ in range(6):  # Gauss's arithmetic-geometric mean gives the exact period
            a, b = (a + b) / 2, math.sqrt(a * b)
        assert row["value"] == pytest.approx(2 * math.pi / OMEGA0 / a, rel=1e-3)
    noisy = replace(run, noise=1.0)
    assert len(measured.quality_points(noisy, 12)) == len(measured.period_points(noisy, 12)) == 0


def test_white_residuals_lie_within_the_bands(pendula, free):
    left, right, *_ = figures.residuals(load(fitted(pendula, free)).fits[0].runs[0]).axes
    assert right.lines[1].get_ydata()[0] == pytest.approx(1e3 * NOISE * math.sqrt(2 * INTERVAL),
                                                          rel=0.1)
    for axes in (left, right):
        band, = axes.collections[0].get_paths()
        assert 0.85 < band.contains_points(axes.lines[0].get_xydata()[1:-1]).mean() < 1


@pytest.mark.parametrize("seed", range(5))
def test_the_autocorrelation_and_the_spectrum_are_those_of_their_definitions(seed):
    random = np.random.default_rng(seed)
    count, frequency = int(random.integers(2000, 4000)), random.uniform(1, 10)
    values = np.sin(2 * np.pi * frequency * INTERVAL * np.arange(count)) + random.normal(size=count)
    values[random.integers(count, size=20)] = np.nan
    products = np.correlate(*[np.nan_to_num(values)] * 2, "full")[count - 1:]
    np.testing.assert_allclose(measured.autocorrelation(values), products / products[0], atol=1e-12)
    frequencies, density, lines = measured.spectrum(values, INTERVAL)
    assert frequencies[density.argmax()] == pytest.approx(frequency, rel=0.05)
    assert density @ lines / (count * INTERVAL) == pytest.approx(np.nanvar(values), rel=0.03)


def test_repeated_warnings_are_grouped(pendula, free):
    result = load(fitted(pendula, free))
    result.warnings = [Notice("at_bound", "free", run, "same") for run in "abc"] + [
        Notice("inseparable", "free", "", f"message {number}") for number in range(4)]
    same, first, folded = alerts(result, of_chosen=True)
    assert (same, first.text) == (Alert("a, b and c: same", "at_bound"), "message 0")
    assert folded.folded and len(folded.items) == 3


def test_damping_without_a_rig_is_named_as_a_ratio():
    assert meaning("viscous1", "1/s") == "viscous damping over B, upper"
    assert meaning("viscous2", "N m s") == "viscous damping, lower"


def test_a_hold_that_was_left_out_is_shaded(pendula):
    time = np.arange(0, 15, 0.01)
    free = np.maximum(time - 0.05, 0)
    angle = 0.02 * np.exp(-0.05 * free) * np.cos(6 * free)
    angle += np.random.default_rng(1).normal(0, 2e-5, len(time))
    np.savetxt(pendula.folder / "held.csv", np.c_[time, angle], delimiter=",",
               header="time (s),angle (rad)", comments="")
    pendula("fit", "held.csv", "--out", "fitted")
    run = load(pendula.folder / "fitted/fit.h5").fits[0].runs[0]
    axes = figures.swing(run).axes[0]
    (patch,) = axes.patches
    edges = patch.get_extents().transformed(axes.transData.inverted()).intervalx
    assert edges == pytest.approx([0, 0.05 + np.pi / 12], abs=0.015)


def test_a_stop_that_was_left_out_is_shaded_and_is_no_part_of_the_residuals(pendula):
    (pendula.folder / "stop.toml").write_text("""
        [[rig]]
        name = "bob"
        [parameters]
        omega0 = { value = 6 }
        alpha1 = { value = 0.02 }
        alpha2 = { value = 0 }
        alpha_c = { value = 0.01 }
        [simulate]
        release_angles = [0.6]
        duration = 30
        noise = 0.001
    """)
    pendula("simulate", "stop.toml", "--out", "made")
    time, angle = np.loadtxt(next(pendula.folder.glob("made/*.csv")), delimiter=",", skiprows=1).T
    np.savetxt(pendula.folder / "creep.csv", np.c_[time, angle + 0.004 * (time > 15)],
               delimiter=",", header="time (s),angle (rad)", comments="")
    pendula("fit", "creep.csv", "--out", "fitted")
    run = load(pendula.folder / "fitted/fit.h5").fits[0].runs[0]
    _, (residual,) = measured.residuals(run)
    assert run.verdict == "good" and run.samples == len(time)
    assert np.isnan(residual[time > 15]).all() and np.isfinite(residual[time < 9]).all()
    assert np.sqrt(np.nanmean(residual**2)) == pytest.approx(run.rms)
    figure = figures.swing(run)
    assert [patch.get_label() for patch in figure.axes[0].patches] == ["left out"]
    check_figure(figure, pendula.folder / "swing.png")
