"""The overall fit, on series that NumPy has simulated."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from series import Series, swing

LENGTHS = np.array([0.25, 0.4, 0.55, 0.7])
BOB = {"c1_bob": 2e-3, "c2_bob": 2e-3}
ROD = {"c1_hat": 3e-3, "c2_hat": 5e-3}
ADDED = 'damping = ["viscous", "quadratic", "added_inertia"]\n'
SERIES = {
    "bob": Series(BOB, LENGTHS),
    "rod": Series(ROD, LENGTHS, "rod", 0.1 * LENGTHS),
    "rod+bob": Series(BOB | {"c1_hat": 1e-2, "c2_hat": 1e-2}, LENGTHS),
    "bob+pivot": Series(BOB | {"c1_pivot": 1e-4, "c_c": 5e-5}, LENGTHS),
    "bob+load": Series(BOB | {"bearing": 1e-4}, np.full(4, 0.5),
                       masses=np.array([0.05, 0.1, 0.2, 0.4])),
    "power": Series({"c1_ref": 1e-3, "p1": 1.2, "c2_ref": 3e-3, "p2": 4.8}, LENGTHS, noise=0.001),
    "long strings": Series(BOB, LENGTHS, error=0.02, gravity=9.78),
    "added mass": Series(BOB | {"ca_bob": 1e-3}, LENGTHS, error=0.02),
    "uneven strings": Series(BOB, LENGTHS, error=np.array([0.01, -0.015, 0.02, 0])),
}


@pytest.fixture(scope="module")
def series():
    swing(list(SERIES.values()), 1200, seed=1)
    return SERIES


@pytest.fixture
def study(pendula, series):
    def write(name, *model, more="", **keywords):
        path = series[name].write(pendula.folder / "lab", *model, **keywords)
        path.write_text(path.read_text() + more)
        return path

    return write


def fit_of(pendula, *arguments):
    return pendula.json("fit", *arguments, "--threads", 1, "--force")["fits"][0]


def assert_true(fit, truth, share=0.2):
    """Within three sigma, and with a sigma below this share of the truth."""
    for name, value in truth.items():
        estimate = fit["parameters"][name]
        assert abs(estimate["value"] - value) < 3 * estimate["sigma"] < 3 * share * value, name


@pytest.mark.parametrize("laws", ["bob", "rod", "rod+bob", "bob+pivot", "bob+load", "power"])
def test_the_default_finds_the_true_laws_and_their_coefficients(pendula, study, laws):
    fit = fit_of(pendula, study(laws))
    assert (fit["laws"], fit["verdict"]) == (laws.split("+"), "good")
    assert fit["law_ranking"][0]["status"] == "chosen"
    assert_true(fit, SERIES[laws].truth, share=0.6)
    for row, c1, c2 in zip(fit["rigs"], *SERIES[laws].torques()[:2], strict=True):
        assert abs(row["c1"] - c1) < 4 * row["c1_sigma"]
        assert abs(row["c2"] - c2) < 4 * row["c2_sigma"]
        assert row["c1_law"] == pytest.approx(c1, rel=0.05)


def test_rigs_without_masses_have_coefficients_per_kilogram(pendula, study):
    path = study("bob", with_masses=False)
    fit = fit_of(pendula, path)
    assert_true(fit, {name: value / 0.1 for name, value in BOB.items()})
    assert fit["parameters"]["c1_bob"]["unit"] == "N s/(m kg)"
    assert fit["damping"] == ["viscous", "quadratic"]
    path.write_text(path.read_text() + "mass = 0.1\n")
    assert "only one has a mass" in pendula("fit", path, status=2).stderr


def test_the_law_of_rods_on_bobs_is_called_poor_and_the_right_one_is_named(pendula):
    study = Path(__file__).parents[1] / "data/cases/bobs-as-rods/study.toml"
    fit = fit_of(pendula, study, "--out", "out")
    assert fit["verdict"] == "poor" and "The law bob would do" in fit["reason"]
    for name in ("c1_hat", "c2_hat", "c_c"):
        assert fit["parameters"][name]["sigma"] > 0.9 * fit["parameters"][name]["value"]
    text = pendula("fit", study, "--out", "out", "--laws", "bob", "--force").stdout
    assert "Verdict: good" in text and "Laws: bob, as given" in text


def test_compare_ranks_the_laws_as_their_whole_fits_do(pendula, study):
    found = pendula.json("compare", study("bob+pivot"), "--by", "law", "--starts", 0)
    first, *others = found["comparison"]
    assert found["best"] == first["fit"] == "bob+pivot"
    assert [fit["name"] for fit in found["fits"]] == [row["fit"] for row in found["comparison"]]
    assert {"rod", "bob", "rod+bob+pivot"} < {row["fit"] for row in others}
    for row in others:
        assert (row["note"] == "ruled out") == (row["rms"] > 1.002 * first["rms"]), row


def test_a_common_error_of_the_lengths_is_fitted_and_gives_gravity(pendula, study):
    found = pendula.json("fit", study("long strings"), "--find-gravity")
    fit, gravity = found["fits"][0], found["gravity"]
    assert (fit["laws"], fit["verdict"], fit["gravity"]) == (["bob"], "good", gravity)
    assert_true(fit, BOB | {"length_offset": 0.02})
    assert abs(gravity["value"] - 9.78) < 3 * gravity["sigma"] < 0.01
    assert gravity["length_offset"] == pytest.approx(0.02, abs=2e-4)


def test_gravity_takes_a_bare_length_for_a_bob_and_two_lengths_give_no_offset(pendula, study):
    path = study("bob", "", with_masses=False)
    parts = path.read_text().replace('shape = "bob"', "").split("[[rig]]")
    path.write_text("[[rig]]".join(parts[:3]))
    gravity = pendula.json("fit", path, "--find-gravity")["gravity"]
    assert gravity["value"] == pytest.approx(9.81, abs=0.002) and gravity["length_offset"] is None
    assert "`length`" in pendula("fit", "lab/swing1.csv", "--find-gravity", status=2).stderr


def test_gravity_from_one_period_without_a_sigma_has_none(pendula, study):
    path = study("bob", "")
    path.write_text("[[rig]]".join(path.read_text().split("[[rig]]")[:2]))
    gravity = pendula.json("fit", path, "--find-gravity", "--method", "energy")["gravity"]
    assert gravity["value"] == pytest.approx(9.81, abs=0.01) and gravity["sigma"] is None


def test_a_command_that_finds_no_gravity_refuses_to_be_asked_for_it(pendula, study):
    path = study("bob", "")
    for command in (["compare", path], ["fit", path, "--parameters", "fit.h5"]):
        assert "--find-gravity" in pendula(*command, "--find-gravity", status=2).stderr


def test_gravity_does_not_take_a_users_parameter_for_the_period(pendula, study):
    term = 'terms = { faint = "1e-9 * rate / period" }'
    path = study("bob", term, more="[parameters]\nperiod = { value = 3, fixed = true }\n")
    assert "rename" in pendula("fit", path, "--find-gravity", status=2).stderr


@pytest.mark.parametrize("torque", ["1e-9 * sin(3 * t)", "1e-9 * phi * rate"])
def test_gravity_is_refused_where_the_model_has_no_free_period(pendula, study, torque):
    path = study("bob", f'terms = {{ faint = "{torque}" }}')
    assert "free swing" in pendula("fit", path, "--find-gravity", status=2).stderr


def test_an_overall_fit_that_is_poor_for_its_chosen_term_keeps_its_numbers(pendula, study):
    fit = pendula.json("fit", study("bob"), "--damping", "coulomb")["fits"][0]
    assert fit["verdict"] == "poor" and fit["parameters"] and "full model" in fit["reason"]


def test_laws_are_chosen_for_a_model_that_has_no_q(pendula, study):
    term = 'terms = { faint = "1e-9 * phi * rate" }'
    fit = fit_of(pendula, study("bob", f'{term}\ncoefficients = "overall"'))
    assert fit["laws"] == ["bob"] and {rig["q"] for rig in fit["rigs"]} == {None}
    assert_true(fit, BOB)


@pytest.mark.parametrize("laws", ["", 'laws = ["bob"]'])
def test_wrong_lengths_do_not_pass_for_added_inertia(pendula, study, laws):
    fit = fit_of(pendula, study("added mass", f'{ADDED}coefficients = "overall"\n{laws}'))
    assert (fit["laws"], fit["verdict"]) == (["bob"], "good")
    assert_true(fit, SERIES["added mass"].truth | {"length_offset": 0.02})


def test_a_length_that_is_not_fixed_is_fitted(pendula, study):
    path = study("uneven strings", more="[parameters]\nlength = { fixed = false }\n")
    fit = fit_of(pendula, path)
    lengths = LENGTHS + SERIES["uneven strings"].error
    assert_true(fit, {f"length[rig{i + 1}]": length for i, length in enumerate(lengths)}, 1e-3)
    assert_true(fit, BOB)


def test_the_profile_of_a_fitted_length_is_the_parabola_of_its_sigma(pendula, study):
    path = study("uneven strings", more="[parameters]\nlength = { fixed = false }\n")
    fit = fit_of(pendula, path, "--profile")
    rows = [row for row in fit["profile_intervals"] if row["parameter"].startswith("length")]
    assert len(rows) == len(LENGTHS)
    for row in rows:
        sigma = fit["parameters"][row["parameter"]]["sigma"]
        assert (row["minus"], row["plus"]) == pytest.approx((2 * sigma, 2 * sigma), rel=0.02)


def test_a_rig_that_is_held_out_has_its_own_frequency_fitted(pendula, study):
    path = study("uneven strings", 'laws = ["bob"]')
    holdout = '{ file = "swing2.csv", holdout = true }'
    path.write_text(path.read_text().replace('"swing2.csv"', holdout))
    fit = fit_of(pendula, path)
    assert fit["holdout_rms"] < 0.004
    omega0 = fit["parameters"]["omega0[rig2]"]["value"]
    assert omega0 == pytest.approx((9.81 / 0.385)**0.5, rel=1e-3)


def test_init_writes_a_rig_for_each_length_and_asks_for_it(pendula, study):
    study("bob").unlink()
    shutil.copy(pendula.folder / "lab/swing2.csv", pendula.folder / "lab/again.csv")
    assert "4 rigs. Measure the length" in pendula("init", "lab").stderr
    assert "needs the length of rig" in pendula("fit", "study.toml", status=2).stderr
    path = pendula.folder / "study.toml"
    assert list(map(float, re.findall(r"# length = (\S+)", path.read_text()))) == pytest.approx(
        LENGTHS, abs=0.002)
    path.write_text(path.read_text().replace("# length =", "length ="))
    fit = fit_of(pendula, path)
    assert fit["laws"] == ["bob"] and len(fit["runs"]) == 5 and len(fit["rigs"]) == 4


@pytest.mark.parametrize("laws", ["rod+bob", "bob+load", "power"])
def test_simulate_agrees_with_numpy_under_any_law(pendula, laws):
    exact, = swing([replace(SERIES[laws], noise=0)], 150, seed=1, substeps=30)
    path = exact.write(pendula.folder / "lab")
    path.write_text(path.read_text() + "[simulate]\nrelease_angles = [0.5]\nduration = 5\n"
                    "sample_rate = 30\n[parameters]\n"
                    + "".join(f"{name} = {value}\n" for name, value in exact.truth.items()))
    pendula("simulate", path, "--out", "out")
    for rig, angles in enumerate(exact.angles):
        made = np.loadtxt(pendula.folder / f"out/rig{rig + 1}_k1.csv", delimiter=",", skiprows=1)
        np.testing.assert_allclose(made[:, 1], angles, atol=1e-5)


def test_a_sweep_and_its_valleys_find_two_sources_of_one_term(pendula, study):
    path = study("bob+pivot", more="[sweep]\nc1_bob = { from = 1e-3, to = 3e-3, points = 21 }\n"
                                   "c1_pivot = { from = 0, to = 2e-4, points = 21 }\n")
    best = pendula.json("sweep", path, "--out", "out")["best"]
    crossing = pendula.json("valleys", "out/sweep.h5")["best"]
    for found in (best, crossing):
        assert (found["c1_bob"], found["c1_pivot"]) == pytest.approx((2e-3, 1e-4), rel=0.1)


def test_a_plan_needs_two_lengths_to_tell_two_sources_apart(pendula):
    (pendula.folder / "plan.toml").write_text("""
        model = { laws = ["bob", "pivot"], damping = ["viscous"] }
        rig = [{ shape = "bob", length = 0.5, mass = 0.1 }]
        parameters = { c1_bob = 2e-3, c1_pivot = 1e-4 }
        sweep = { length = [0.2, 0.5, 0.8], phi0 = [0.5] }
        simulate = { duration = 30, sample_rate = 30, noise = 0.003 }""")
    one, *two = pendula.json("plan", "plan.toml")["best_sets"][:3]
    assert one["worst"] is None or one["worst"] > 100
    assert [(row["length"], row["worst"] < 5) for row in two] == [(0.2, True), (0.8, True)]


def test_the_rods_of_the_paper_s_design_follow_the_rod_s_law(pendula, recordings):
    fit = fit_of(pendula, recordings / "rods/overall.toml", "--coefficients", "overall")
    assert (fit["laws"], fit["verdict"]) == (["rod"], "good")
    assert_true(fit, {"c1_hat": 5.118e-3, "c2_hat": 1.347e-3, "ca_hat": 1.113e-3}, share=0.02)
