"""Fits of simulated swings that more than one solution describes."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from written import assert_covers, noisy, save, states, swing, values, write

TIME = np.arange(1000) / 50
ACCELEROMETER = """coordinates = ["p"]
define = { acc = "-w^2 * sin(p) - b * p_dot" }
accelerations = { p = "acc" }
outputs = { a = "r * acc + 9.81 * sin(p)" }"""
CENTRE_OF_PERCUSSION = 9.81 / 25


def fitted(pendula, study):
    summary = pendula.json("fit", study, "--force")
    [fit] = summary["fits"]
    assert fit["verdict"] == "good"
    return fit, {warning["code"] for warning in summary["warnings"]}


def accelerometer(pendula, radius, seed, bounds):
    def free(t, angle, rate):
        return -25 * np.sin(angle) - 0.1 * rate
    angle, rate = states(free, TIME, [0.3, 0])
    reading = radius * free(0, angle, rate) + 9.81 * np.sin(angle)
    rig = save(pendula, "run.csv", "time (s),a", TIME, noisy(reading, 0.02, seed))
    return write(pendula, ACCELEROMETER, f"w = 5.2\nb = 0.12\nr = {{ {bounds} }}", rig=rig)


@pytest.mark.parametrize("seed", range(4))
def test_sigma_covers_an_accelerometer_on_either_side_of_the_centre_of_percussion(pendula, seed):
    fit, codes = fitted(pendula, accelerometer(pendula, 0.55, seed, "min = 0, max = 0.8"))
    assert "ambiguous" in codes
    assert_covers(fit, {"r": 0.55, "w": 5, "b": 0.1}, 3.5)
    assert_covers(fit, {"r": 2 * CENTRE_OF_PERCUSSION - 0.55}, 3.5)


def test_a_bound_that_excludes_one_side_gives_the_other_a_small_sigma(pendula):
    fit, codes = fitted(pendula, accelerometer(pendula, 0.55, 1, "min = 0.4, max = 0.8"))
    assert "ambiguous" not in codes
    assert_covers(fit, {"r": 0.55}, 3.5)
    assert fit["parameters"]["r"]["sigma"] < 0.02  # the other side is 0.3 away


@pytest.mark.parametrize("seed", range(8))
def test_sigma_covers_the_exponent_of_a_drag_that_hardly_shows(pendula, seed):
    def dragged(t, angle, rate):
        return -16 * np.sin(angle) - 0.15 * rate - 1e-3 * rate * abs(rate)
    angle = noisy(swing(dragged, TIME, [0.8, 0]), 2e-3, seed)
    rig = save(pendula, "run.csv", "time (s),angle (rad)", TIME, angle)
    model = 'damping = ["viscous"]\nterms = { power = "k * abs(rate)^n * sign(rate)" }'
    parameters = "k = { value = 0.02, min = 0 }\nn = { value = 2, min = 0.5, max = 4 }"
    fit, _ = fitted(pendula, write(pendula, model, parameters, rig=rig, kind="single"))
    assert_covers(fit, {"alpha1": 0.15 / 4, "k": 1e-3, "n": 2}, 3.5)


@pytest.mark.parametrize("phase", [0.5, 2, 3.5, 5])
def test_a_phase_and_that_plus_a_turn_are_one_solution(pendula, phase):
    def driven(t, angle, rate):
        return -36 * np.sin(angle) - 0.2 * rate + np.cos(9.9 * t + phase)
    rig = save(pendula, "run.csv", "time (s),p", TIME, noisy(swing(driven, TIME, [0.8, 0]), 2e-3))
    model = """coordinates = ["p"]
accelerations = { p = "-w^2 * sin(p) - b * p_dot + a * cos(drive * t + phase)" }"""
    parameters = """w = 6.2
b = 0.25
a = { value = 1, min = 0 }
drive = { value = 10, min = 9, max = 11 }
phase = { min = -1, max = 14 }"""
    fit, codes = fitted(pendula, write(pendula, model, parameters, rig=rig))
    assert "ambiguous" not in codes
    assert_covers(fit, {"drive": 9.9, "a": 1}, 3.5)
    assert fit["parameters"]["phase"]["sigma"] < 0.1


@pytest.mark.parametrize("seed", range(12))
def test_a_magnet_that_is_absent_becomes_no_spike_that_the_steps_miss(pendula, seed):
    def free(t, angle, rate):
        return -11 * np.sin(angle) - 0.14 * rate
    angle = noisy(swing(free, TIME, [0.7, 0]), 1e-3, seed)
    rig = save(pendula, "run.csv", "time (s),angle (rad)", TIME, angle)
    model = 'damping = ["viscous"]\nterms = { magnet = "pull * phi * exp(-(phi / reach)^2)" }'
    study = write(pendula, model, "pull = 2\nreach = 0.12", rig=rig, kind="single")
    fit, codes = fitted(pendula, study)
    assert "tolerance" not in codes
    # A wide magnet acts as gravity does, and leaves only this product determined.
    assert values(fit)["alpha1"] * values(fit)["omega0"] == pytest.approx(0.14, rel=0.005)


def fitted_term(pendula, torque, term, parameters, release=0.8, seed=1):
    """The fit of a swing with an omega0 of 5.5, a decay rate of 0.1 and one more torque."""
    def acceleration(t, angle, rate):
        return -5.5**2 * np.sin(angle) - 0.1 * rate - torque(t, angle, rate)
    angle = noisy(swing(acceleration, TIME, [release, 0]), 2e-3, seed)
    rig = save(pendula, "run.csv", "time (s),angle (rad)", TIME, angle)
    model = f'damping = ["viscous"]\nterms = {{ own = "{term}" }}'
    return fitted(pendula, write(pendula, model, parameters, rig=rig, kind="single"))


@pytest.mark.parametrize("phase", [0.5, 1, 1.5, 2, 2.5])
@pytest.mark.parametrize("guess", [11.2, 12])
def test_a_drive_has_the_sign_and_the_turn_of_the_users_values(pendula, phase, guess):
    starts = f"a = 0.7\nw = {guess}\nphase = {1.2 * phase}"
    fit, codes = fitted_term(pendula, lambda t, angle, rate: 0.9 * np.sin(11.6 * t + phase),
                             "a * sin(w * t + phase)", starts)
    assert "ambiguous" not in codes
    assert_covers(fit, {"a": 0.9, "w": 11.6, "phase": phase}, 3.5)


# At the last five seeds, a search that may change signs misses the brake.
@pytest.mark.parametrize("seed", [*range(5), 11, 21, 39, 41, 103])
def test_a_brake_near_the_bottom_is_found_and_sigma_covers_its_strength(pendula, seed):
    draw = np.random.default_rng(seed).uniform
    truth = {"c": draw(0.08, 0.18), "at": draw(-0.06, 0.06), "width": draw(0.12, 0.25)}

    def brake(t, angle, rate):
        return truth["c"] * rate * np.exp(-((angle - truth["at"]) / truth["width"])**2)
    starts = "\n".join(f"{name} = {value * draw(0.7, 1.3)}" for name, value in truth.items())
    fit, _ = fitted_term(pendula, brake, "c * rate * exp(-((phi - at) / width)^2)", starts,
                         draw(0.4, 1.2), seed)
    assert_covers(fit, {**truth, "alpha1": 0.1 / 5.5}, 4)


# At these seeds the brake seems to be at the bottom, where the valley of its strength turns back.
@pytest.mark.parametrize("seed", [23, 139, 167])
def test_sigma_covers_the_strength_of_a_brake_along_a_valley_that_bends(pendula, seed):
    def brake(t, angle, rate):
        return 0.15 * rate + 0.12 * rate * np.exp(-((angle - 0.04) / 0.12)**2)
    fit, _ = fitted_term(pendula, brake, "c * rate * exp(-((phi - at) / width)^2)",
                         "c = 0.11\nat = 0.03\nwidth = 0.13", seed=seed)
    assert abs(values(fit)["at"]) < 0.01
    assert_covers(fit, {"c": 0.12, "at": 0.04}, 3)


@pytest.mark.parametrize("seed", range(6))
def test_sigma_covers_the_lag_of_a_fast_sensor(pendula, seed):
    lag = 0.004 + 0.002 * seed

    def rates(t, state):
        angle, rate, reading = state
        return rate, -35 * np.sin(angle) - 0.1 * rate, (angle - reading) / lag
    reading = solve_ivp(rates, TIME[[0, -1]], [0.8, 0, 0.8], "LSODA", TIME, rtol=1e-10,
                        atol=1e-12).y[2]
    rig = save(pendula, "run.csv", "time (s),y", TIME, noisy(reading, 1e-3, seed))
    model = """coordinates = ["p"]
        accelerations = { p = "-k * sin(p) - b * p_dot" }
        states = { s = "(p - s) / tau" }
        outputs = { y = "s" }"""
    fit, _ = fitted(pendula, write(pendula, model, f"k = 36\nb = 0.12\ntau = {1.2 * lag}", rig=rig))
    assert_covers(fit, {"k": 35, "b": 0.1, "tau": lag}, 3.5)
