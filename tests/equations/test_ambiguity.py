"""Fits of simulated swings that more than one solution describes."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from written import EXACT, assert_covers, noisy, save, swing, values, write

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
    def rates(t, state):
        return state[1], -25 * np.sin(state[0]) - 0.1 * state[1]
    state = solve_ivp(rates, TIME[[0, -1]], [0.3, 0], t_eval=TIME, **EXACT).y
    reading = radius * rates(0, state)[1] + 9.81 * np.sin(state[0])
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


@pytest.mark.parametrize("seed", range(6))
def test_a_drive_has_the_sign_and_the_turn_of_the_users_values(pendula, seed):
    phase = 0.5 + 0.4 * seed

    def driven(t, angle, rate):
        return -25 * np.sin(angle) - 0.2 * rate - 0.6 * np.sin(8 * t + phase)
    angle = noisy(swing(driven, TIME, [0.8, 0]), 2e-3, seed)
    rig = save(pendula, "run.csv", "time (s),angle (rad)", TIME, angle)
    model = 'damping = ["viscous"]\nterms = { drive = "a * sin(w * t + phase)" }'
    study = write(pendula, model, f"a = 0.5\nw = 8.2\nphase = {1.2 * phase}", rig=rig, kind="single")
    fit, codes = fitted(pendula, study)
    assert "ambiguous" not in codes
    assert_covers(fit, {"a": 0.6, "w": 8, "phase": phase}, 3.5)
