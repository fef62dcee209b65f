"""A written model that misses its recording is refused, by the cause that the recording shows."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from written import EXACT, assert_covers, noisy, save, write

TIME = np.arange(1500) / 100
LINK = 'coordinates = ["p"]\naccelerations = { p = "-w^2 * sin(p) - b * p_dot" }\n'
STARTS = "w = 5.2\nb = 0.1\n"
TRUTH = {"w": 5, "b": 0.15}


def motion(start):
    return solve_ivp(lambda t, s: (s[1], -25 * np.sin(s[0]) - 0.15 * s[1]), TIME[[0, -1]], start,
                     t_eval=TIME, **EXACT).y


def refusal(pendula, study):
    return " ".join(pendula("fit", study, status=2).stderr.split())


def test_an_output_in_small_numbers_must_be_followed_too(pendula):
    angle, rate = motion([1.2, 0])
    rig = save(pendula, "run.csv", "time (s),p,force", TIME, noisy(angle, 2e-3),
               noisy(1e-4 * rate**2, 1e-5, 2))

    def study(force):
        return write(pendula, LINK + f'outputs = {{ p = "p", force = "{force}" }}',
                     STARTS + "k = 2e-4", rig=rig)

    [fit] = pendula.json("fit", study("k * p_dot^2"))["fits"]
    assert fit["verdict"] == "good"
    assert_covers(fit, {**TRUTH, "k": 1e-4}, 4)
    assert "the residuals of force are" in refusal(pendula, study("k * abs(p_dot)"))


def test_an_output_that_shows_only_noise_spoils_no_fit(pendula):
    angle, _ = motion([1.2, 0])
    rig = save(pendula, "run.csv", "time (s),p,still", TIME, noisy(angle, 2e-3),
               noisy(0 * TIME + 0.3, 1e-3, 2))
    study = write(pendula, LINK + 'outputs = { p = "p", still = "zero" }', STARTS + "zero = 0.1",
                  rig=rig)
    [fit] = pendula.json("fit", study)["fits"]
    assert fit["verdict"] == "good"
    assert_covers(fit, {**TRUTH, "zero": 0.3}, 4)


@pytest.mark.parametrize("header, turn", [("p", 2 * np.pi), ("p (deg)", 360)])
def test_an_angle_that_wraps_is_named_and_fits_once_unwrapped(pendula, header, turn):
    angle = noisy(motion([0, 14])[0], 2e-3) / (2 * np.pi)
    assert angle.max() > 2
    rig = save(pendula, "run.csv", f"time (s),{header}", TIME, turn * ((angle + 0.5) % 1 - 0.5))
    assert 'unwrap = "on"' in refusal(pendula, write(pendula, LINK, STARTS, rig=rig))
    rig = 'recordings = [{ file = "run.csv", unwrap = "on" }]'
    [fit] = pendula.json("fit", write(pendula, LINK, STARTS, rig=rig))["fits"]
    assert fit["verdict"] == "good"
    assert_covers(fit, TRUTH, 4)


def test_a_constant_output_is_named(pendula):
    rig = save(pendula, "run.csv", "time (s),p", TIME, 0 * TIME + 0.2)
    assert "the outputs are constant" in refusal(pendula, write(pendula, LINK, STARTS, rig=rig))


def test_outliers_are_named_with_the_loss_that_withstands_them(pendula):
    angle = noisy(motion([0.5, 0])[0], 2e-3)
    angle[np.random.default_rng(5).choice(len(TIME), 12, replace=False)] = 2
    study = write(pendula, LINK, STARTS, rig=save(pendula, "run.csv", "time (s),p", TIME, angle))
    assert "--loss cauchy" in refusal(pendula, study)
    [fit] = pendula.json("fit", study, "--loss", "cauchy")["fits"]
    assert_covers(fit, TRUTH, 4)
