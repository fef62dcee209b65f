"""The papers' methods through the executable, against independent reference results."""

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

ALPHA1, ALPHA2 = 0.005433, 0.001159  # the truth of the simulated rods
ADDED_INERTIA_HELD = "alpha_a = { value = 0.0127674, fixed = true }\n"
TABLE_3 = {
    "viscous1": 1.76e-5,
    "quadratic1": 1.43e-5,
    "bearing1": 1.91e-4,
    "viscous2": 5.08e-6,
    "quadratic2": 0.0,
    "bearing2": 4.44e-5,
}


def extended(study, folder, text):
    """A copy of a study in `folder`, with `text` at its end."""
    for entry in study.parent.iterdir():
        (folder / entry.name).symlink_to(entry)
    copy = folder / "extended.toml"
    copy.write_text(study.read_text() + text)
    return copy


def values(summary):
    return {name: it["value"] for name, it in summary["fits"][0]["parameters"].items()}


def codes(summary):
    return {warning["code"] for warning in summary["warnings"]}


def test_the_rods_valleys_have_the_reference_slopes_and_cross_at_the_truth(pendula, recordings):
    pendula("sweep", recordings / "rods/surface.toml", "--out", "out")
    valleys = pendula.json("valleys", "out/sweep.h5")
    slopes = [line["slope"] for line in valleys["lines"]]
    assert slopes == approx([-1.31, -0.93, -0.72, -0.67], rel=0.03)
    assert valleys["best"]["alpha1"] == approx(ALPHA1, rel=0.01)
    assert valleys["best"]["alpha2"] == approx(ALPHA2, rel=0.01)
    assert not valleys["warnings"]


def test_gradient_agrees_with_lm_from_ten_percent_off(pendula, recordings, tmp_path):
    starts = f"alpha1 = {{ value = {1.1 * ALPHA1} }}\nalpha2 = {{ value = {0.9 * ALPHA2} }}\n"
    study = extended(recordings / "rods/published.toml", tmp_path, ADDED_INERTIA_HELD + starts)
    flags = "--method gradient --w1 0.9 --w2 0.5 --starts 0 --out gradient".split()
    gradient = pendula.json("fit", study, *flags)
    assert values(gradient) == approx(values(pendula.json("fit", study)), rel=0.01)
    assert gradient["fits"][0]["iterations"] < 5000
    assert "not_converged" not in codes(gradient)


def test_gradient_says_that_it_has_not_found_the_added_inertia(pendula, recordings):
    study = recordings / "rods/published.toml"
    summary = pendula.json("fit", study, "--method", "gradient", "--starts", "0")
    assert "not_converged" in codes(summary)
    assert "runs_disagree" not in codes(summary)


@pytest.fixture
def viscous_swing(tmp_path):
    time = np.arange(3000) / 250

    def slope(_, state):
        return [state[1], -0.008 * 8 * state[1] - 64 * np.sin(state[0])]

    angle = solve_ivp(slope, (0, 12), [1.2, 0], "DOP853", time, rtol=1e-10, atol=1e-12).y[0]
    angle += np.random.default_rng(1).normal(0, 0.003, time.size)
    path = tmp_path / "swing.csv"
    np.savetxt(path, np.c_[time, angle], delimiter=",", header="time (s),angle (rad)", comments="")
    return path


@pytest.mark.parametrize("method, within", [("bisection", 0.01), ("finite_difference", 0.05)])
def test_a_viscous_swing_gives_what_lm_does(pendula, viscous_swing, method, within):
    lm = values(pendula.json("fit", viscous_swing, "--damping", "viscous", "--out", "lm"))
    found = values(pendula.json("fit", viscous_swing, "--method", method))
    assert lm["alpha1"] == approx(0.008, rel=0.01)
    assert found["alpha1"] == approx(lm["alpha1"], rel=within)


def test_a_method_that_cannot_serve_is_bad_input(pendula, viscous_swing):
    refused = pendula("fit", viscous_swing, "--method", "intersection", status=2)
    assert "two runs" in refused.stderr


def test_the_energy_of_myers_drops_goes_to_the_upper_bearing(pendula, recordings):
    summary = pendula.json("fit", recordings / "myers-double/study.toml", "--method", "energy")
    fit = summary["fits"][0]
    assert values(summary)["bearing1"] == approx(6.0e-4, rel=0.1)
    own = [trial["bearing1"] for trial in fit["energy_trials"]]
    assert own == approx([6.09e-4, 5.98e-4, 5.57e-4], rel=0.02)
    shares = {(row["term"], row["joint"]): row["share"] for row in fit["loss_shares"]}
    assert shares["bearing", "all"] == approx(93, abs=3)
    assert fit["rms"] < 0.02


@pytest.mark.parametrize("derivatives, closure", [("plain", 1.0), ("smoothed", 0.67)])
def test_myers_table_3_closes_only_with_plain_differences(
    pendula, recordings, tmp_path, derivatives, closure
):
    held = "".join(f"{name} = {{ value = {it}, fixed = true }}\n" for name, it in TABLE_3.items())
    study = extended(recordings / "myers-double/study.toml", tmp_path, "\n[parameters]\n" + held)
    flags = ["--method", "energy", "--derivatives", derivatives]
    fit = pendula.json("fit", study, *flags)["fits"][0]
    assert fit["energy_closure"] == approx(closure, rel=0.05)
