"""Simulated swings whose times were saved with too few digits, as Tracker saves them by default."""

import numpy as np
import pytest
from scipy.integrate import odeint

OMEGA0, ALPHA1 = 6.0, 0.008
WRITTEN = """
[model]
kind = "custom"
coordinates = ["angle"]
accelerations = { angle = "-omega0^2 * sin(angle) - alpha1 * omega0 * angle_dot" }

[parameters]
omega0 = 5.9
alpha1 = 0.01

[[rig]]
recordings = ["swing.csv"]
"""


def save_swing(folder, rate, seconds, digits, lost=0.0):
    """Returns the number of rows. Each is lost by the chance `lost`."""
    random = np.random.default_rng(1)
    time = np.arange(int(rate * seconds)) / rate

    def rates(state, _):
        return [state[1], -OMEGA0**2 * np.sin(state[0]) - ALPHA1 * OMEGA0 * state[1]]

    angle = odeint(rates, [0.8, 0], time, rtol=1e-10, atol=1e-10)[:, 0]
    table = np.column_stack([time, angle + random.normal(0, 0.001, time.size)])
    table = table[random.random(time.size) >= lost]
    np.savetxt(folder / "swing.csv", table, [digits, "%.6f"], ",", comments="",
               header="time (s),angle (rad)")
    return len(table)


def assert_covers_truth(fit, largest_share):
    """The sigma of ω0 must stay within this share of it, since a large one covers anything."""
    for name, truth in ("omega0", OMEGA0), ("alpha1", ALPHA1):
        estimate = fit["parameters"][name]
        assert estimate["value"] == pytest.approx(truth, abs=3 * estimate["sigma"]), name
    assert fit["parameters"]["omega0"]["sigma"] < largest_share * OMEGA0


# The first two rates take the same rounded times as 30 Hz would for much of the record.
@pytest.mark.parametrize("rate, seconds, digits", [
    (29.97, 25, "%.2E"), (30.025, 30, "%.1f"), (60, 58, "%.2E"), (49.98, 40, "%.0f")])
def test_sigma_covers_the_rate_that_the_times_leave_open(pendula, tmp_path, rate, seconds, digits):
    rows = save_swing(tmp_path, rate, seconds, digits)
    [fit] = pendula.json("fit", "swing.csv")["fits"]
    assert fit["verdict"] == "good"
    assert_covers_truth(fit, 1 / rows)


def test_the_sigmas_of_a_written_model_cover_it_too(pendula, tmp_path):
    rows = save_swing(tmp_path, 30.025, 30, "%.1f")
    (tmp_path / "study.toml").write_text(WRITTEN)
    [fit] = pendula.json("fit", "study.toml")["fits"]
    assert_covers_truth(fit, 1 / rows)


@pytest.mark.parametrize("rate", [25, 29.97, 60])
def test_rows_may_be_lost_as_well(pendula, tmp_path, rate):
    save_swing(tmp_path, rate, 110, "%.2E", lost=0.004)
    [fit] = pendula.json("fit", "swing.csv")["fits"]
    assert_covers_truth(fit, 0.004)
