"""compare, plan and the trust in a fit, through the executable."""

from pathlib import Path

import h5py
import numpy as np
import pytest

RODS = """
[model]
damping = ["viscous", "quadratic"]
coefficients = "per_unit_length"

[[rig]]
name = "rod"
length = 0.1
rod = { mass_per_length = 0.033175, pivot_mass = 0.0018, tip_mass = 0.0018 }

[parameters]
c1_hat = { value = 5e-3 }
c2_hat = { value = 1.5e-3 }

[sweep]
length = { from = 0.1, to = 0.3, points = 3 }
phi0 = { from = 30, to = 150, points = 9, unit = "deg" }

[simulate]
lengths = [0.1, 0.2]
release_angles = [60, 120]
angle_unit = "deg"
duration = 10
sample_rate = 100
noise = 0.003
"""

TWO_LINKS = """
[model]
kind = "double"
damping = ["viscous", "air"]

[[rig]]
name = "bench"
length = [0.172, 0.143]
mass = [{ value = 0.311, sigma = 0.003 }, 0.111]
com = [0.079, 0.071]
inertia_com = [1.399e-3, 2.783e-4]

[parameters]
viscous1 = { value = 1e-4 }
viscous2 = { value = 2e-5 }

[simulate]
release_angles = [[8, -5], [4, 10]]
angle_unit = "deg"
duration = 10
sample_rate = 100
noise = 0.0005
"""


def by_name(summary):
    return {fit["name"]: fit for fit in summary["fits"]}


def value(fit, name):
    return fit["parameters"][name]["value"]


def warned(summary, code):
    return [warning["fit"] for warning in summary["warnings"] if warning["code"] == code]


def simulated(pendula, text, *flags, out="swings"):
    (pendula.folder / "truth.toml").write_text(text)
    pendula("simulate", "truth.toml", "--out", out, *flags)
    return pendula.folder / out / "study.toml"


def test_the_rods_call_for_the_papers_three_terms(pendula, recordings):
    summary = pendula.json("compare", recordings / "rods/published.toml", "--by", "damping")
    assert summary["best"] == "viscous+quadratic+added_inertia"
    references = {
        "viscous": 54.92,
        "quadratic": 34.24,
        "viscous+quadratic": 20.37,
        "viscous+quadratic+added_inertia": 0.654,
    }
    for name, objective in references.items():
        assert by_name(summary)[name]["objective"] <= 1.001 * objective


def test_eulers_error_is_taken_for_damping_and_flagged(pendula, recordings):
    study = recordings / "classical/study.toml"
    summary = pendula.json("compare", study, "--by", "solver", "--step", 0.01)
    fits = by_name(summary)
    assert value(fits["euler"], "c1") == pytest.approx(0.1925, abs=0.001)
    assert fits["euler"]["fit_percent"] == pytest.approx(97.9, abs=0.05)
    for solver in ("simd", "cvode"):
        assert value(fits[solver], "c1") == pytest.approx(0.1, abs=5e-5)
    assert warned(summary, "solver_bias") == ["euler", "rk23", "rk45"]


@pytest.mark.parametrize("solver", ["rk23", "rk45"])
def test_a_runge_kutta_solver_loses_its_bias_as_the_tolerance_falls(pendula, recordings, solver):
    errors = []
    for tolerance in (1e-3, 1e-5, 1e-7):
        flags = ["--solver", solver, "--tolerance", tolerance, "--starts", 0, "--force"]
        summary = pendula.json("fit", recordings / "classical/study.toml", *flags)
        errors.append(abs(value(summary["fits"][0], "c1") - 0.1))
    assert errors[0] > errors[1] > errors[2]
    assert errors[2] < 1e-5
    assert not warned(summary, "solver_bias")


@pytest.mark.parametrize(
    "file, flags, best",
    [
        ("kaheman-single/swing.csv", "--zero top", "quadratic+coulomb"),
        (
            "fusco/logged_angles.csv",
            "--time-column 2 --time-unit us --angle-column 3 --angle-unit counts:4000 --to 30",
            "viscous+quadratic+coulomb",
        ),
    ],
)
def test_measured_swings_get_the_reference_model(pendula, recordings, file, flags, best):
    summary = pendula.json("compare", recordings / file, "--by", "damping", *flags.split())
    assert summary["best"] == best


def test_sigmas_scatter_and_profiles_are_the_same_on_any_ranks(pendula):
    study = simulated(pendula, RODS)
    alone = pendula.json("fit", study, "--profile", "--threads", 1, "--out", "one")
    spread = pendula.json("fit", study, "--profile", "--threads", 2, "--out", "four", ranks=2)
    assert alone["fits"] == spread["fits"]
    fit = alone["fits"][0]
    for name, truth in (("c1_hat", 5e-3), ("c2_hat", 1.5e-3)):
        estimate = fit["parameters"][name]
        assert abs(estimate["value"] - truth) < 3 * estimate["sigma"] < 3 * estimate["scatter"]
    assert {row["parameter"] for row in fit["profile_intervals"]} >= {"c1_hat", "c2_hat"}


def test_a_plan_is_the_same_on_any_ranks_and_ranks_its_own_map(pendula):
    (pendula.folder / "plan.toml").write_text(RODS)
    summary = pendula.json("plan", "plan.toml", "--threads", 1, "--out", "one")
    pendula("plan", "plan.toml", "--threads", 2, "--out", "four", ranks=2)
    with h5py.File(pendula.folder / "one/plan.h5") as one:
        sigma = one["plan/sigma"][()]
    with h5py.File(pendula.folder / "four/plan.h5") as four:
        assert np.array_equal(sigma, four["plan/sigma"][()])
    assert summary["parameters"] == ["omega0", "c1_hat", "c2_hat"]
    assert sigma.shape == (3, 3, 9)
    worst = np.maximum(sigma[1] / 5e-3, sigma[2] / 1.5e-3)
    assert summary["releases"][0]["worst"] == pytest.approx(100 * worst.min())


def test_coefficients_per_unit_length_predict_a_rod_of_a_new_length(pendula):
    pendula("fit", simulated(pendula, RODS), "--out", "earlier")
    longer = simulated(pendula, RODS.replace("[0.1, 0.2]", "[0.15]"), out="longer")
    fit = pendula.json("fit", longer, "--parameters", "earlier/fit.h5")["fits"][0]
    assert fit["parameters"]["c1_hat"]["state"] == "fixed"
    assert fit["rms"] == pytest.approx(0.003, rel=0.1)


def test_two_links_report_their_modes_closure_and_loose_coefficients(pendula):
    summary = pendula.json("fit", simulated(pendula, TWO_LINKS), "--starts", 0)
    fit = summary["fits"][0]
    assert fit["rms_by_link"] == pytest.approx([0.0005, 0.0005], rel=0.1)
    assert fit["energy_closure"] == pytest.approx(1, abs=0.1)
    for mode in fit["modes"]:
        assert mode["measured"] == pytest.approx(mode["rig"], rel=0.005)
        assert mode["fitted"] == pytest.approx(mode["rig"], rel=0.001)
    assert fit["parameters"]["G1"]["sigma"] == pytest.approx(9.81 * 0.079 * 0.003)
    assert warned(summary, "undetermined") + warned(summary, "at_bound")
    assert not warned(summary, "ratio_moved")


def test_two_links_are_compared_by_damping_and_by_the_methods_that_suit_them(pendula):
    study = simulated(pendula, TWO_LINKS)
    assert pendula.json("compare", study, "--by", "damping", "--starts", 0)["best"] == "viscous"
    summary = pendula.json("compare", study, "--by", "method", "--starts", 0)
    assert list(by_name(summary)) == ["lm", "energy"]


def test_a_wrong_rig_of_two_links_is_pointed_out(pendula):
    study = simulated(pendula, TWO_LINKS)
    study.write_text(study.read_text().replace("0.001399", "0.0017"))
    summary = pendula.json("fit", study, "--starts", 0, "--damping", "viscous")
    assert warned(summary, "ratio_moved") == ["bench"]


def test_segments_that_lose_the_path_even_when_halved_are_halved_again(pendula):
    study = Path(__file__).parents[1] / "data/cases/long-segments/study.toml"
    short = pendula.json("fit", study, "--starts", 0, "--segment", 0.5)["fits"][0]
    summary = pendula.json("fit", study, "--starts", 0, "--segment", 12, PENDULA_SIMD="baseline")
    assert warned(summary, "short_segments") == [short["name"]]
    assert summary["fits"][0]["rms"] == pytest.approx(short["rms"], rel=0.2)


def test_a_fit_on_shorter_segments_keeps_its_energy_tables_and_its_derivatives(pendula):
    study = Path(__file__).parents[1] / "data/cases/long-segments/study.toml"
    summary = pendula.json("fit", study, "--window", "9", "--starts", "0", "--segment", "4")
    fit = summary["fits"][0]
    assert warned(summary, "short_segments") == [fit["name"]]
    assert fit["smoothing_window"] == 9
    assert fit["loss_shares"][-1]["share"] == pytest.approx(100)
