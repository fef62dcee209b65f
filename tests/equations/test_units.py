"""A written model gives the same answers in units that make its numbers tiny."""

import h5py
import numpy as np
import pytest
from written import assert_covers, noisy, save, simulated, swing, write

TIME = np.arange(500) / 25
OSCILLATOR = 'coordinates = ["x"]\naccelerations = { x = "-w^2 * x - b * x_dot" }\n'
STARTS = "w = 5.2\nb = 0.15\n"
TRUTH = {"w": 5, "b": 0.1}
UNITS = [1e-4, 1e-9, 1e-15]


def decay(friction=0.0):
    """The closed form from x = 1. Dry friction moves the centre of each half cycle."""
    frequency = np.sqrt(25 - 0.1**2 / 4)
    half = np.pi / frequency
    x, peak = np.empty_like(TIME), 1.0
    for start in np.arange(0, TIME[-1], half):
        centre = np.clip(peak, -friction / 25, friction / 25)
        t = TIME[TIME >= start] - start
        shape = np.cos(frequency * t) + 0.05 / frequency * np.sin(frequency * t)
        x[TIME >= start] = centre + (peak - centre) * np.exp(-0.05 * t) * shape
        peak = centre - (peak - centre) * np.exp(-0.05 * half)
    return x


def fit_of(pendula, study, *flags):
    summary = pendula.json("fit", study, "--force", *flags)
    assert "tolerance" not in {warning["code"] for warning in summary["warnings"]}
    [fit] = summary["fits"]
    return fit


def assert_same_fit(fit, usual):
    assert fit["verdict"] == usual["verdict"] == "good"
    for name in TRUTH:
        ours, theirs = fit["parameters"][name], usual["parameters"][name]
        assert ours["value"] == pytest.approx(theirs["value"], abs=0.2 * theirs["sigma"])
        assert ours["sigma"] == pytest.approx(theirs["sigma"], rel=0.05)


@pytest.mark.parametrize("solver", ["simd", "cvode"])
@pytest.mark.parametrize("unit", UNITS)
def test_a_tiny_swing_that_sticks_gives_the_usual_fit(pendula, unit, solver):
    def fitted(size):
        rig = save(pendula, "run.csv", "time (s),x", TIME, size * noisy(decay(1.0), 1e-3))
        study = write(pendula, OSCILLATOR + 'dry = { x = "c" }', f"{STARTS}c = {size * 1.3}",
                      rig=rig)
        return fit_of(pendula, study, "--solver", solver)
    fit = fitted(unit)
    assert_covers(fit, {**TRUTH, "c": unit}, 3.5)
    assert_same_fit(fit, fitted(1))


@pytest.mark.parametrize("unit", UNITS)
def test_tiny_states_behind_a_sensors_gain_give_the_usual_fit_from_rest(pendula, unit):
    def driven(t, x, rate):
        return np.sin(0.2 * t**2) * 5 - 25 * x - 0.1 * rate
    volts = noisy(swing(driven, TIME, [0, 0]), 1e-3)
    rig = save(pendula, "run.csv", "time (s),y,u", TIME, volts, np.sin(0.2 * TIME**2))

    def fitted(size):
        model = OSCILLATOR.replace("-w^2", f"{5 * size} * u - w^2")
        model += f'inputs = {{ u = {{ interpolation = "cubic" }} }}\noutputs.y = "x / {size}"'
        return fit_of(pendula, write(pendula, model, STARTS, rig=rig))
    assert_same_fit(fitted(unit), fitted(1))


@pytest.mark.parametrize("unit", [1, *UNITS])
def test_a_slightly_wrong_model_is_never_good(pendula, unit):
    rig = save(pendula, "run.csv", "time (s),x", TIME, unit * noisy(decay(0.003), 1e-5))
    assert fit_of(pendula, write(pendula, OSCILLATOR, STARTS, rig=rig))["verdict"] == "approximate"


def test_a_tiny_output_that_the_model_misses_makes_the_fit_poor(pendula):
    other = 1e-9 * noisy(np.sin(3 * TIME), 1e-3, 2)
    rig = save(pendula, "run.csv", "time (s),y,z", TIME, noisy(decay(), 1e-3), other)
    study = write(pendula, OSCILLATOR + 'outputs = { y = "x", z = "1e-9 * x" }', STARTS, rig=rig)
    assert fit_of(pendula, study, "--accept-poor")["verdict"] == "poor"


@pytest.mark.parametrize("unit", UNITS)
def test_a_tiny_swing_is_simulated_and_swept_to_a_share_of_its_range(pendula, unit):
    release = f"[simulate]\nrelease_angles = [{unit}]\nduration = 20\nsample_rate = 25\nnoise = 0"
    _, x = simulated(pendula, write(pendula, OSCILLATOR, "w = 5\nb = 0.1", release))
    np.testing.assert_allclose(x / unit, decay(), rtol=0, atol=1e-7)

    rig = save(pendula, "run.csv", "time (s),x", TIME, unit * decay())
    held = f"w = 5\nb = 0.1\nx0 = {{ value = {unit}, fixed = true }}\n"
    held += "x_dot0 = { value = 0, fixed = true }"
    study = write(pendula, OSCILLATOR + 'dry = { x = "c" }', f"{held}\nc = {unit}",
                  f"[sweep]\nw = [5]\nb = [0.1]\nc = [0, {0.5 * unit}, {unit}]", rig)
    pendula("sweep", study, "--out", "sweep")
    with h5py.File(pendula.folder / "sweep/sweep.h5") as file:
        distances = file["sweep/objective"][()].ravel() / unit
    expected = [np.linalg.norm(decay(friction) - decay()) for friction in (0, 0.5, 1)]
    np.testing.assert_allclose(distances, expected, rtol=0, atol=2e-5 * np.sqrt(len(TIME)))


def test_a_window_of_a_fast_record_holds_just_its_samples(pendula):
    time = TIME * 5e-6
    save(pendula, "run.csv", "time (s),x", time, noisy(decay(), 1e-3))
    rig = 'recordings = [{ file = "run.csv", from = 2e-5, to = 7.5e-5 }]'
    fit = fit_of(pendula, write(pendula, OSCILLATOR, "w = 1.04e6\nb = 3e4", rig=rig))
    assert fit["runs"][0]["samples"] == np.count_nonzero((TIME >= 4) & (TIME <= 15))
    assert_covers(fit, {"w": 1e6, "b": 2e4}, 3.5)
