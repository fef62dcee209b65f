"""Terms whose parameters are exponents and widths, on swings that SciPy simulates."""

import numpy as np
import pytest
from written import assert_covers, noisy, save, simulated, swing, write

TIME = np.arange(1200) / 40
MAGNET = "b * rate + pull * phi * exp(-(phi / reach)^2)"


def fit_term(pendula, term, torque, starts, seed=1):
    angle = swing(lambda t, x, v: -20 * np.sin(x) - torque(x, v), TIME, [1.2, 0], rtol=1e-9)
    rig = save(pendula, "run.csv", "time (s),angle (rad)", TIME, noisy(angle, 2e-3, seed))
    parameters = "\n".join(f"{name} = {{ value = {value}, min = 0 }}"
                           for name, value in starts.items())
    study = write(pendula, f'damping = []\nterms = {{ mine = "{term}" }}', parameters, rig=rig,
                  kind="single")
    [fit] = pendula.json("fit", study)["fits"]
    assert fit["verdict"] == "good"
    return fit


@pytest.mark.parametrize("n", [0.3, 0.75])
def test_a_power_below_one_has_an_infinite_slope_at_each_turn_and_is_still_found(pendula, n):
    fit = fit_term(pendula, "k * abs(rate)^n * sign(rate)",
                   lambda x, v: 0.08 * abs(v)**n * np.sign(v), {"k": 0.1, "n": 1.2})
    assert_covers(fit, {"k": 0.08, "n": n}, 4)
    assert fit["parameters"]["n"]["sigma"] < 0.01


def test_a_small_power_ends_in_the_creep_that_an_implicit_method_follows(pendula):
    model = 'damping = []\nterms = { mine = "k * abs(rate)^n * sign(rate)" }'
    study = write(pendula, model, "omega0 = 5\nk = 0.8\nn = 0.4",
                  "[simulate]\nrelease_angles = [0.5]\nduration = 20\nnoise = 0", kind="single")
    time, angle = simulated(pendula, study)
    exact = swing(lambda t, x, v: -25 * np.sin(x) - 0.8 * abs(v)**0.4 * np.sign(v), time, [0.5, 0],
                  method="LSODA")
    assert np.ptp(exact[time > 15]) < 1e-3 and np.abs(angle - exact).max() < 1e-5


@pytest.mark.parametrize("pull, reach", [(2.3, 0.11), (8, 0.09), (2.5, 0.3)])
def test_a_magnets_reach_does_not_collapse(pendula, pull, reach):
    fit = fit_term(pendula, MAGNET, lambda x, v: 0.12 * v + 4.3 * x * np.exp(-(x / 0.17)**2),
                   {"b": 0.15, "pull": pull, "reach": reach})
    assert_covers(fit, {"pull": 4.3, "reach": 0.17}, 4)
    assert fit["parameters"]["reach"]["sigma"] < 0.01


@pytest.mark.parametrize("seed", range(6))
def test_sigmas_cover_the_valley_of_a_magnet_that_the_link_only_rushes_past(pendula, seed):
    fit = fit_term(pendula, MAGNET, lambda x, v: 0.05 * v + 8 * x * np.exp(-(x / 0.09)**2),
                   {"b": 0.06, "pull": 14, "reach": 0.08}, seed)
    assert_covers(fit, {"pull": 8, "reach": 0.09}, 4)
