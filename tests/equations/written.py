"""Studies with equations of their own, and motions that SciPy simulates for them."""

import numpy as np
from scipy.integrate import solve_ivp

EXACT = {"method": "DOP853", "rtol": 1e-11, "atol": 1e-12}


def write(pendula, model, parameters, rest="", rig="", kind="custom", name="study.toml"):
    (pendula.folder / name).write_text(
        f'[model]\nkind = "{kind}"\n{model}\n[parameters]\n{parameters}\n{rest}\n[[rig]]\n{rig}\n')
    return name


def save(pendula, name, header, *columns):
    np.savetxt(pendula.folder / name, np.column_stack(columns), "%.12g", ",", header=header,
               comments="")
    return f'recordings = ["{name}"]'


def simulated(pendula, study, *flags):
    """The columns that `simulate` writes."""
    pendula("simulate", study, "--out", "simulated", "--force", *flags)
    [file] = (pendula.folder / "simulated").glob("*.csv")
    return np.loadtxt(file, delimiter=",", skiprows=1).T


def states(acceleration, time, start, **options):
    """The angles and the rates."""
    def rates(t, state):
        return state[1], acceleration(t, *state)
    return solve_ivp(rates, time[[0, -1]], start, t_eval=time, **{**EXACT, **options}).y


def swing(acceleration, time, start, **options):
    return states(acceleration, time, start, **options)[0]


def noisy(values, sigma, seed=1):
    return values + np.random.default_rng(seed).normal(0, sigma, values.shape)


def values(fit):
    return {name: estimate["value"] for name, estimate in fit["parameters"].items()}


def assert_covers(fit, truth, sigmas):
    for name, value in truth.items():
        estimate = fit["parameters"][name]
        assert abs(estimate["value"] - value) < sigmas * estimate["sigma"], (name, estimate)
