"""Written equations in the lanes, against values and derivatives that owe nothing to them."""

import random

import numpy as np
import pendula
import pytest
import sympy
from scipy.linalg import expm

A, B, T = sympy.symbols("a b t", real=True)
TIME = np.linspace(0, 1.1, 12)
NAMES = {"a": A, "b": B, "t": T, "abs": sympy.Abs, "min": sympy.Min, "max": sympy.Max}
FORMS = ["{} + {}", "{} - {}", "({}) * {}", "({}) / (2 + sin({}))", "-({})^2", "(1.5 + cos({}))^-3",
         "(1.2 + tanh({}))^cos({})", "2^-cos({})^2", "tan(sin({}))", "atan({})", "exp(sin({}))",
         "atan2({}, cos({}) - 0.1)", "log(1 + ({})^2)", "sqrt(0.3 + abs({}))",
         "a * sign({} - 0.05)", "min({}, b * {} + 0.03)", "max(a * {} - 0.02, {})",
         "abs({} + 0.01)^1.5", "pi * {} / b / 3"]


def expression(choose, depth):
    if depth == 0:
        return choose.choice(["a", "b", "t", "(a * t + 0.4)", ".7", "2e-1"])
    form = choose.choice(FORMS)
    return form.format(*(expression(choose, depth - 1) for _ in range(form.count("{}"))))


@pytest.mark.parametrize("seed", range(40))
def test_values_and_derivatives_agree_with_sympy(seed):
    choose = random.Random(seed)
    text, point = f"a * b + {expression(choose, 3)}", {A: 0.37, B: -1.21}
    exact = sympy.sympify(text.replace("^", "**"), NAMES)
    problem = pendula.Problem({
        "model": {"kind": "custom", "states": {"z": "0"}, "outputs": {"y": text}},
        "parameters": {"a": point[A], "b": point[B], "z0": {"value": 0, "fixed": True}},
        "rig": [{"recordings": [pendula.Recording(time=TIME, y=0 * TIME)]}]})

    def along_time(formula):
        smooth = formula.replace(sympy.DiracDelta, lambda *_: 0)
        return [float(smooth.subs({**point, T: time})) for time in TIME]

    assert problem.names == ["a", "b"]
    assert problem.residuals(problem.start) == pytest.approx(along_time(exact), abs=1e-10)
    for name, column in zip((A, B), problem.jacobian(problem.start).T):
        assert column == pytest.approx(along_time(exact.diff(name)), abs=1e-9)


@pytest.mark.parametrize("how", ["hold", "linear", "cubic"])
def test_the_jacobian_through_sticking_and_a_delay_matches_differences(how):
    time = np.arange(200) / 40
    problem = pendula.Problem({
        "model": {"kind": "custom", "coordinates": ["x"], "tolerance": 1e-10,
                  "inputs": {"u": {"interpolation": how, "delay": "lag"}},
                  "accelerations": {"x": "u - w^2 * sin(x)"}, "dry": {"x": "f"}},
        "parameters": {"w": 4, "f": 1.5, "lag": 0.031, "x0": 0.3, "x_dot0": 0.2},
        "rig": [{"recordings": [pendula.Recording(time=time, x=0 * time,
                                                  u=3 * np.sin(1.7 * time))]}]})
    assert np.sum(np.abs(np.diff(problem.residuals(problem.start))) < 1e-9) > 20  # it sticks
    for column, nudge in zip(problem.jacobian(problem.start).T, 1e-5 * np.eye(5)):
        ahead, behind = (problem.residuals(problem.start + way * nudge) for way in (1, -1))
        assert column == pytest.approx((ahead - behind) / 2e-5, abs=1e-4)


@pytest.mark.parametrize("seed", range(24))
def test_the_jacobian_is_right_where_stability_limits_the_steps(seed):
    """A fast sensor of first or second order reads an oscillator, which expm solves."""
    choose = np.random.default_rng(seed)
    time = np.arange(400) / 50
    point = {"w": choose.uniform(3, 7), "b": 0.1, "tau": 10**choose.uniform(-3.3, -1.7),
             "x0": 0.7, "x_dot0": 0.1, "s0": 0.7}
    ringing = seed % 2
    states = {"s": "r / tau", "r": "(x - s - r) / tau"} if ringing else {"s": "(x - s) / tau"}
    problem = pendula.Problem({
        "model": {"kind": "custom", "coordinates": ["x"], "states": states, "outputs": {"y": "s"},
                  "accelerations": {"x": "-w^2 * x - b * x_dot"}},
        "parameters": {**point, **({"r0": {"value": 0, "fixed": True}} if ringing else {})},
        "rig": [{"recordings": [pendula.Recording(time=time, y=0 * time)]}]})

    def output(w, b, tau, x0, x_dot0, s0):
        sensor = [[0, 0, 0, 1], [1, 0, -1, -1]] if ringing else [[1, 0, -1, 0], [0, 0, 0, 0]]
        matrix = np.vstack([[[0, 1, 0, 0], [-w**2, -b, 0, 0]], np.array(sensor) / tau])
        step, motion = expm(matrix * time[1]), [np.array([x0, x_dot0, s0, 0])]
        for _ in time[1:]:
            motion.append(step @ motion[-1])
        return np.array(motion)[:, 2]

    jacobian = problem.jacobian([point[name] for name in problem.names])
    for name, column in zip(problem.names, jacobian.T):
        exact = output(**{**point, name: point[name] + 1e-20j}).imag / 1e-20  # the complex step
        assert np.abs(column - exact).max() < 1e-3 * np.abs(exact).max(), name


def test_every_very_fast_sensor_is_found_to_be_stiff():
    """None may fail. BDF errs erratically, and so can miss the tolerance a little."""
    time = np.arange(1000) / 50
    problem = pendula.Problem({
        "model": {"kind": "custom", "coordinates": ["x"], "states": {"s": "(x - s) / tau"},
                  "accelerations": {"x": "-36 * x"}, "outputs": {"y": "s"}},
        "parameters": {"tau": 1e-5, "x0": 0.7, "x_dot0": 0, "s0": 0.7},
        "rig": [{"recordings": [pendula.Recording(time=time, y=0 * time)]}]})
    for tau in np.geomspace(1e-7, 1.5e-5, 60):
        reading = problem.residuals([tau, 0.7, 0, 0.7])
        assert reading == pytest.approx(0.7 * np.cos(6 * (time - tau)), abs=3e-5), tau
