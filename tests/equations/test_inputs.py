"""The sigmas of a driven fit cover what the samples of its input leave open."""

import numpy as np
import pytest
from scipy import signal
from written import assert_covers, noisy, save, swing, values, write

TRUTH = {"w": 5, "b": 0.6, "gain": 8}
STARTS = "w = 5.3\nb = 0.4\ngain = 6"
FREQUENCIES = np.array([2.1, 4.4, 5.7, 8.3, 11.9])  # rad/s


def drive(time, derivative=0):
    """A sum of waves, or its second derivative."""
    waves = np.sin(np.multiply.outer(time, FREQUENCIES) + np.arange(5)**2)
    return waves @ (-FREQUENCIES**2 if derivative else np.ones(5)) / 10


def response(time, force):
    return swing(lambda t, x, v: 8 * force(t) - 25 * x - 0.6 * v, time, [0, 0])


def fit_of(pendula, time, x, u, keys):
    model = ('coordinates = ["x"]\naccelerations = { x = "gain * u - w^2 * x - b * x_dot" }\n'
             f'inputs = {{ u = {{ {keys} }} }}')
    rig = save(pendula, "run.csv", "time (s),x,u", time, x, u)
    [fit] = pendula.json("fit", write(pendula, model, STARTS, rig=rig))["fits"]
    return fit


@pytest.mark.parametrize("rate", [25, 50])
def test_straight_lines_between_few_samples_widen_the_sigma_of_a_gain(pendula, rate):
    time = np.arange(40 * rate) / rate
    x = noisy(response(time, drive), 2e-4)
    chords, spline = (fit_of(pendula, time, x, drive(time), f'interpolation = "{how}"')
                      for how in ["linear", "cubic"])
    assert_covers(spline, TRUTH, 3)
    assert_covers(chords, TRUTH, 3)
    # Straight lines weaken a wave by (ωh)² / 12, and the motion is mostly near resonance.
    bias = 8 * (5 / rate)**2 / 12
    assert values(chords)["gain"] - 8 == pytest.approx(bias, rel=0.3)
    assert 5 * spline["parameters"]["gain"]["sigma"] < chords["parameters"]["gain"]["sigma"]
    assert chords["parameters"]["gain"]["sigma"] < 1.5 * bias


@pytest.mark.parametrize("lags", [[0.005], [-0.03, -0.01, 0.01, 0.03]], ids=["delay", "average"])
def test_the_sigmas_cover_a_sensor_that_lags_or_smooths_and_are_no_wider(pendula, lags):
    time = np.arange(3000) / 100
    x = np.mean([response(time, lambda t: drive(t - lag) * (t > 1 + lag)) for lag in lags], 0)
    fit = fit_of(pendula, time[200:], noisy(x, 1e-4)[200:], drive(time[200:]),
                 'interpolation = "cubic"')
    errors = [abs(values(fit)[name] - truth) / fit["parameters"][name]["sigma"]
              for name, truth in TRUTH.items()]
    assert fit["verdict"] == "approximate" and 0.5 < max(errors) < 3, errors


def test_a_controller_s_steps_read_as_straight_lines_are_named_and_covered(pendula):
    time = np.arange(2000) / 50
    u = drive(time)
    _, x, _ = signal.lsim(([8], [1, 0.6, 25]), u, time, interp=False)
    x = noisy(x, 1e-3)
    chords = fit_of(pendula, time, x, u, 'interpolation = "linear"')
    assert chords["verdict"] == "approximate" and 'interpolation = "hold"' in chords["reason"]
    assert_covers(chords, TRUTH, 3)
    held = fit_of(pendula, time, x, u, 'interpolation = "hold"')
    assert held["verdict"] == "good"
    assert_covers(held, TRUTH, 3)


@pytest.mark.parametrize("points", [21, 51])
def test_smoothing_biases_a_gain_as_a_quintic_filter_does_and_sigma_covers_it(pendula, points):
    time = np.arange(3000) / 100
    x = noisy(response(time, lambda t: drive(t, 2) / 100), 1e-4)
    position = drive(time) / 100
    fit = fit_of(pendula, time, x, position, f"derivative = 2, smoothing = {points / 100}")
    assert_covers(fit, TRUTH, 3)
    filtered = signal.savgol_filter(position, points, 5, deriv=2, delta=0.01)
    assert values(fit) == pytest.approx(values(fit_of(pendula, time, x, filtered, "")), rel=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_sigmas_cover_the_noise_of_a_position_that_drives(pendula, seed):
    time = np.arange(3000) / 100
    x = noisy(response(time, lambda t: drive(t, 2) / 100), 1e-4, seed)
    position = noisy(drive(time) / 100, 5e-5, 10 + seed)
    fit = fit_of(pendula, time, x, position, "derivative = 2, smoothing = 0.2")
    assert_covers(fit, TRUTH, 4)
    assert fit["parameters"]["gain"]["sigma"] < 0.08
