"""Fits whose sensors read the state indirectly, unequally or in small numbers."""

import numpy as np
import pytest
from written import assert_covers, noisy, save, states, write

TIME = np.arange(2000) / 100
LINK = """coordinates = ["p"]
define = { acc = "-w^2 * sin(p) - b * p_dot" }
accelerations = { p = "acc" }
"""
SPRING = 'coordinates = ["x"]\naccelerations = { x = "-w^2 * x - b * x_dot" }'
TRUTH = {"w": 5, "b": 0.08}
STARTS = "w = { value = 5.4, min = 0 }\nb = { value = 0.05, min = 0 }\n"


def motion(acceleration, start, time=TIME):
    return states(acceleration, time, start)


def free(t, angle, rate):
    return -25 * np.sin(angle) - 0.08 * rate


def good_fit(pendula, study, truth):
    [fit] = pendula.json("fit", study)["fits"]
    assert [run["verdict"] for run in fit["runs"]] == ["good"] * len(fit["runs"])
    assert_covers(fit, truth, 4)
    return fit


@pytest.mark.parametrize("axes", [["radial"], ["tangential", "radial"]])
def test_an_accelerometer_shows_the_swings_of_several_runs_and_a_holdout(pendula, axes):
    formulas = {"radial": "r * p_dot^2 + 9.81 * cos(p)", "tangential": "r * acc + 9.81 * sin(p)"}
    recordings = []
    for run, start in enumerate([(1.2, 0), (-0.3, 4), (-0.9, -2), (0.2, -5)]):
        angle, rate = motion(free, start)
        readings = {"radial": 0.5 * rate**2 + 9.81 * np.cos(angle),
                    "tangential": 0.5 * free(0, angle, rate) + 9.81 * np.sin(angle)}
        columns = noisy(np.array([readings[axis] for axis in axes]), 0.03, run)
        save(pendula, f"{run}.csv", ",".join(["time (s)", *axes]), TIME, *columns)
        recordings.append(f'{{ file = "{run}.csv", holdout = {str(run == 3).lower()} }}')
    outputs = ", ".join(f'{axis} = "{formulas[axis]}"' for axis in axes)
    study = write(pendula, LINK + f"outputs = {{ {outputs} }}", STARTS + "r = 0.35",
                  rig=f"recordings = [{', '.join(recordings)}]")
    good_fit(pendula, study, {**TRUTH, "r": 0.5})


@pytest.mark.parametrize("start", [(2.8, 14), (-2, -12)])
def test_positions_show_a_link_that_spins(pendula, start):
    angle, _ = motion(free, start)
    rig = save(pendula, "run.csv", "time (s),x,y", TIME,
               *noisy(0.4 * np.array([np.sin(angle), -np.cos(angle)]), 5e-4))
    model = LINK + 'outputs = { x = "l * sin(p)", y = "-l * cos(p)" }'
    good_fit(pendula, write(pendula, model, STARTS + "l = 0.6", rig=rig), {**TRUTH, "l": 0.4})


@pytest.mark.parametrize("guess", [9, 10.7])
def test_a_drives_frequency_is_found_from_a_tenth_off(pendula, guess):
    def pumped(t, angle, rate):
        return -25 * (1 + 0.2 * np.cos(9.8 * t)) * np.sin(angle) - 0.2 * rate
    rig = save(pendula, "run.csv", "time (s),p", TIME, noisy(motion(pumped, [0.1, 0])[0], 1e-3))
    model = """coordinates = ["p"]
accelerations = { p = "-w^2 * (1 + h * cos(drive * t)) * sin(p) - b * p_dot" }"""
    parameters = STARTS + f"h = {{ value = 0.15, min = 0 }}\ndrive = {{ value = {guess}, min = 0 }}"
    good_fit(pendula, write(pendula, model, parameters, rig=rig), {"h": 0.2, "drive": 9.8})


def test_a_parameter_that_enters_squared_does_not_stick_at_zero(pendula):
    def shaken(t, angle, rate):
        return -(16 + 0.24 * 92**2 * np.cos(92 * t + 1.4)) * np.sin(angle) - 0.5 * rate
    time = np.arange(4000) / 500
    rig = save(pendula, "run.csv", "time (s),p", time,
               noisy(motion(shaken, [2.8, 0], time)[0], 5e-4))
    model = """coordinates = ["p"]
accelerations = { p = "-(w^2 + a * drive^2 * cos(drive * t + phase)) * sin(p) - b * p_dot" }"""
    parameters = "w = { value = 3.7, min = 0 }\nb = 0.7\na = 0.21\ndrive = 92.2\nphase = 0"
    good_fit(pendula, write(pendula, model, parameters, rig=rig), {"w": 4, "a": 0.24})


def test_sensors_with_different_noise_get_the_sigmas_of_weighted_least_squares(pendula):
    angle, rate = motion(free, [1, 0])
    rig = save(pendula, "run.csv", "time (s),angle,gyro", TIME, noisy(angle, 1e-3, 1),
               noisy(rate, 5e-2, 2))
    study = write(pendula, LINK + 'outputs = { angle = "p", gyro = "p_dot" }', STARTS, rig=rig)
    fit = good_fit(pendula, study, TRUTH)

    def weighted(w, b, *start):
        states = motion(lambda t, angle, rate: -w * w * np.sin(angle) - b * rate, start)
        return (states / [[1e-3], [5e-2]]).ravel()
    point = np.array([5, 0.08, 1, 0])
    slopes = np.array([(weighted(*point + step) - weighted(*point - step)) / 2e-5
                       for step in 1e-5 * np.eye(4)])
    expected = np.sqrt(np.diag(np.linalg.inv(slopes @ slopes.T)))[:2]
    assert [fit["parameters"][name]["sigma"] for name in TRUTH] == pytest.approx(expected, rel=0.1)
    assert [warning["code"] for warning in pendula.json("fit", study)["warnings"]] == ["weighted"]
    assert not pendula.json("fit", study, "--corrections", "none")["warnings"]


def test_a_motion_of_a_millimetre_has_the_sigmas_of_a_large_one(pendula):
    position = noisy(motion(lambda t, x, v: -25 * x - 0.08 * v, [1, 0])[0], 3e-3)
    sigmas = []
    for size in (1, 1e-3):
        rig = save(pendula, "run.csv", "time (s),x (m)", TIME, size * position)
        fit = good_fit(pendula, write(pendula, SPRING, STARTS, rig=rig), TRUTH)
        sigmas.append(fit["parameters"]["b"]["sigma"])
    assert sigmas[1] == pytest.approx(sigmas[0], rel=0.02)


@pytest.mark.parametrize("size", [1, 1e-4, 1e-6])
def test_a_wrong_model_is_poor_however_small_the_motion(pendula, size):
    position = noisy(motion(lambda t, x, v: -25 * x - 0.5 * v * abs(v), [1, 0])[0], 3e-3)
    rig = save(pendula, "run.csv", "time (s),x (m)", TIME, size * position)
    [fit] = pendula.json("fit", write(pendula, SPRING, STARTS, rig=rig), "--accept-poor")["fits"]
    assert fit["verdict"] == "poor"
