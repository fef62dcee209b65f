"""Two simulated links, read by sensors whose errors follow the motion."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

TRUTH = {"a_b": 7.38, "c_b": 1.58, "g1_b": 486, "g2_b": 90.5, "viscous1": 0.8, "viscous2": 0.05}
TIME = 0.05 + np.arange(1600) / 100
WRITTEN = """
[model]
kind = "custom"
segment = 1
coordinates = ["theta1", "theta2"]

[model.define]
coupling = "c * cos(theta1 - theta2)"
centrifugal = "c * sin(theta1 - theta2)"
moment = "v2 * (theta2_dot - theta1_dot)"
upper = "moment - v1 * theta1_dot - centrifugal * theta2_dot^2 - g1 * sin(theta1)"
lower = "centrifugal * theta1_dot^2 - g2 * sin(theta2) - moment"

[model.accelerations]
theta1 = "(upper - coupling * lower) / (a - coupling^2)"
theta2 = "(a * lower - coupling * upper) / (a - coupling^2)"

[parameters]
a = 7.3
c = 1.6
g1 = 480
g2 = 90
v1 = 1
v2 = 0.04

[[rig]]
recordings = ["drop.csv"]
"""
MODELS = {"built in": "drop.csv --kind double --damping viscous --angles absolute",
          "written": "written.toml"}


def rates(_, state):
    a, c, g1, g2, viscous1, viscous2 = TRUTH.values()
    phi, rate = state[:2], state[2:]
    coupling, centrifugal = c * np.cos(phi[0] - phi[1]), c * np.sin(phi[0] - phi[1])
    moment = viscous2 * (rate[1] - rate[0])
    force = [moment - viscous1 * rate[0] - centrifugal * rate[1]**2 - g1 * np.sin(phi[0]),
             centrifugal * rate[0]**2 - g2 * np.sin(phi[1]) - moment]
    return [*rate, *np.linalg.solve([[a, coupling], [coupling, 1]], force)]


@pytest.fixture(scope="module", params=[(1.0, 0.6), (1.9, 2.3)], ids=["swings", "whirls"])
def angles(request):
    """A function of time."""
    motion = solve_ivp(rates, (0, 17), [*request.param, 0, 0], "DOP853", dense_output=True,
                       rtol=1e-10, atol=1e-10).sol
    return lambda time: motion(time)[:2]


def seen(angles, project):
    """The angles between the joints as `project` shows them, with the pivot at zero."""
    true = angles(TIME)
    links = np.exp(1j * true) * [[0.17], [0.14]]
    joint, tip = project(links[0]), project(links.sum(0))
    return true + np.angle(np.array([joint, tip - joint]) / links)


FAULTS = {
    "delay": lambda angles: np.array([angles(TIME)[0], angles(TIME + 0.002)[1]]),
    "moving average": lambda angles: np.mean([angles(TIME + k / 100) for k in range(-2, 3)], 0),
    "camera askew": lambda angles: seen(angles, lambda z: z.real + 0.98j * z.imag),
    "wrong pivot": lambda angles: seen(angles, lambda z: z + 0.003),
}


def fit_of(pendula, model, readings, sigma=0.002):
    noise = np.random.default_rng(1).normal(0, sigma, readings.shape)
    np.savetxt(pendula.folder / "drop.csv", np.column_stack([TIME, *(readings + noise)]), "%.6f",
               ",", comments="", header="time (s),theta1 (rad),theta2 (rad)")
    (pendula.folder / "written.toml").write_text(WRITTEN)
    [fit] = pendula.json("fit", *MODELS[model].split())["fits"]
    return fit, list(fit["parameters"].values())[:len(TRUTH)]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("fault", FAULTS)
def test_the_sigmas_cover_what_a_fault_does_and_are_no_wider(pendula, model, angles, fault):
    fit, estimates = fit_of(pendula, model, FAULTS[fault](angles))
    assert fit["verdict"] == "approximate"
    errors = [abs(estimate["value"] - truth) / estimate["sigma"]
              for estimate, truth in zip(estimates, TRUTH.values())]
    assert 0.5 < max(errors) < 3, errors


@pytest.mark.parametrize("model", MODELS)
def test_sound_sensors_give_a_good_fit(pendula, model, angles):
    fit, estimates = fit_of(pendula, model, angles(TIME))
    assert fit["verdict"] == "good"
    for estimate, truth in zip(estimates, TRUTH.values()):
        assert estimate["value"] == pytest.approx(truth, abs=3 * estimate["sigma"])


@pytest.mark.parametrize("angles", [(1.0, 0.6)], indirect=True)
@pytest.mark.parametrize("delay, verdict", [(0, "good"), (0.0002, "approximate")])
def test_an_encoders_rounding_does_not_excuse_a_delay(pendula, angles, delay, verdict):
    count = 2 * np.pi / 1024
    readings = np.array([angles(TIME)[0], angles(TIME + delay)[1]])
    fit, _ = fit_of(pendula, "built in", np.round(readings / count) * count, sigma=0)
    assert fit["verdict"] == verdict
