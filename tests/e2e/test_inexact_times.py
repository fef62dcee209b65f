"""Simulated swings whose times have too few digits, say when each row reached a computer, or are
those of a converted video."""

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


def save(folder, stamps, angle, digits="%.6f"):
    np.savetxt(folder / "swing.csv", np.column_stack([stamps, angle]), [digits, "%.6f"], ",",
               comments="", header="time (s),angle (rad)")


def save_swing(folder, time, stamps, digits="%.6f"):
    """The samples are taken at `time`, and the file gives them the `stamps`."""
    def rates(state, _):
        return [state[1], -OMEGA0**2 * np.sin(state[0]) - ALPHA1 * OMEGA0 * state[1]]

    angle = odeint(rates, [0.8, 0], time, rtol=1e-10, atol=1e-10)[:, 0]
    noise = np.random.default_rng(1).normal(0, 0.001, time.size)
    save(folder, stamps, angle + noise, digits)


def even_times(rate, seconds):
    return np.arange(int(rate * seconds)) / rate


def delayed(time, packet, stall):
    """Rows wait for the next packet, and thrice for a busy computer. None overtakes another."""
    random = np.random.default_rng(2)
    due = np.ceil(time / packet) * packet + random.exponential(3e-4, time.size)
    due[random.integers(0, time.size, 3)] += stall
    handling = 5e-5 * np.arange(time.size)
    return np.maximum.accumulate(due - handling) + handling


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
    time = even_times(rate, seconds)
    save_swing(tmp_path, time, time, digits)
    [fit] = pendula.json("fit", "swing.csv")["fits"]
    assert fit["verdict"] == "good"
    assert_covers_truth(fit, 1 / time.size)


def test_the_sigmas_of_a_written_model_cover_it_too(pendula, tmp_path):
    time = even_times(30.025, 30)
    save_swing(tmp_path, time, time, "%.1f")
    (tmp_path / "study.toml").write_text(WRITTEN)
    [fit] = pendula.json("fit", "study.toml")["fits"]
    assert_covers_truth(fit, 1 / time.size)


@pytest.mark.parametrize("rate", [25, 29.97, 60])
def test_rows_may_be_lost_as_well(pendula, tmp_path, rate):
    time = even_times(rate, 110)
    time = time[np.random.default_rng(1).random(time.size) > 0.004]
    save_swing(tmp_path, time, time, "%.2E")
    [fit] = pendula.json("fit", "swing.csv")["fits"]
    assert_covers_truth(fit, 0.004)


@pytest.mark.parametrize("window", [[], ["--from", "2", "--to", "14"]], ids=["whole", "window"])
@pytest.mark.parametrize("filmed", [29.94, 30.06], ids=["repeated", "dropped"])
def test_sigma_covers_the_clock_of_a_converted_video(pendula, tmp_path, filmed, window):
    stamps = even_times(30, 45)
    frames = np.floor(stamps * filmed + (0.99 if filmed < 30 else 0))
    save_swing(tmp_path, frames / filmed, stamps)
    [fit] = pendula.json("fit", "swing.csv", *window)["fits"]
    assert_covers_truth(fit, 0.002)


def test_a_sound_clock_keeps_its_small_sigma(pendula, tmp_path):
    save_swing(tmp_path, even_times(30, 45), even_times(30, 45))
    [fit] = pendula.json("fit", "swing.csv")["fits"]
    assert_covers_truth(fit, 1e-5)


@pytest.mark.parametrize("counts", [6, 8])
def test_a_swing_of_a_few_counts_is_no_converted_video(pendula, tmp_path, counts):
    """Its rounded angles pass the middle at a sample's time, until that slips by a whole one."""
    time = even_times(30, 200)
    amplitude = 150 * np.exp(-time / 12) + counts * np.exp(-time / 300)
    save(tmp_path, time, np.round(amplitude * np.cos(9.3 * time)) / 1000)
    assert "frame_rate" not in str(pendula.json("inspect", "swing.csv"))


DELAYS = [(50, 0.03, 0), (200, 0.016, 0), (100, 0.001, 0.8), (60, 0.1, 0.5)]


@pytest.mark.parametrize("digits", ["%.6f", "%.3f"])
@pytest.mark.parametrize("rate, packet, stall", DELAYS)
def test_rows_that_arrive_late_are_spaced_evenly(pendula, tmp_path, rate, packet, stall, digits):
    time = even_times(rate, 30)
    save_swing(tmp_path, time, delayed(time, packet, stall), digits)
    [fit] = pendula.json("fit", "swing.csv")["fits"]
    assert fit["verdict"] == "good" and fit["rms"] == pytest.approx(0.001, rel=0.1)
    assert_covers_truth(fit, 1 / time.size)


@pytest.mark.parametrize("rate, packet, stall", DELAYS)
def test_samples_that_were_taken_late_keep_their_times(pendula, tmp_path, rate, packet, stall):
    time = delayed(even_times(rate, 30), packet, stall)
    save_swing(tmp_path, time, time)
    summary = pendula.json("inspect", "swing.csv")
    assert "repeated_times" not in str(summary)
