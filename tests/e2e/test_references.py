"""Results against those of independent SciPy and C programs, on recordings kept outside."""

import h5py
import numpy as np
import pytest
import xarray
from examples import values

MODELS = ["viscous", "viscous,quadratic", "viscous,quadratic,coulomb"]

# The flags with which each file was read, and its rms in mrad under each model.
MEASURED = {
    "kaheman-single/swing.csv": ("--zero top", [27.87, 27.87, 7.639]),
    "fusco/logged_angles.csv": (
        "--time-column 2 --time-unit us --angle-column 3 --angle-unit counts:4000 --to 30",
        [55.76, 3.715, 3.577],
    ),
    "yyz/pendulum_data_from_tracker.txt": ("--angle-unit deg", [115.3, 38.40, 38.40]),
    "lefebvre/q2_data.csv": ("--time-column 1 --angle-column 2", [65.89, 18.50, 15.45]),
    "tian/lab1_data.txt": ("--time-column 1 --angle-column 2", [15.10, 8.057, 8.057]),
}

ROD_TRUTH = {"c1_hat": 5.118e-3, "c2_hat": 1.347e-3, "ca_hat": 1.113e-3}


@pytest.mark.parametrize("model", range(3))
@pytest.mark.parametrize("file", MEASURED)
def test_fit_reaches_the_reference_rms_unaided(pendula, recordings, file, model):
    flags, rms = MEASURED[file]
    result = pendula.json("fit", recordings / file, *flags.split(), "--damping", MODELS[model])
    assert 1000 * result["fits"][0]["rms"] == pytest.approx(rms[model], rel=0.01)


def test_cvode_finds_what_simd_finds(pendula, recordings):
    file = recordings / "kaheman-single/swing.csv"
    simd, cvode = (
        pendula.json("fit", file, "--solver", solver, "--starts", 0, "--out", solver)["fits"][0]
        for solver in ("simd", "cvode")
    )
    assert cvode["rms"] == pytest.approx(simd["rms"], rel=1e-3)
    assert values(cvode) == pytest.approx(values(simd), rel=1e-3, abs=1e-6)


def test_each_rod_gives_its_true_coefficients_back(pendula, recordings):
    fits = pendula.json("fit", recordings / "rods/per_rig.toml")["fits"]
    assert [fit["name"] for fit in fits] == ["L100", "L150", "L200", "L300"]
    for fit in fits:
        length = int(fit["name"][1:]) / 1000
        truth = {
            "c1": ROD_TRUTH["c1_hat"] * length**3 / 3,
            "c2": ROD_TRUTH["c2_hat"] * length**4 / 4,
            "c_a": ROD_TRUTH["ca_hat"] * length**3 / 3,
        }
        assert {name: values(fit)[name] for name in truth} == pytest.approx(truth, rel=0.01)


def test_the_overall_fit_gives_the_true_coefficients_back(pendula, recordings):
    (fit,) = pendula.json("fit", recordings / "rods/overall.toml")["fits"]
    assert fit["name"] == "overall"
    assert {name: values(fit)[name] for name in ROD_TRUTH} == pytest.approx(ROD_TRUTH, rel=0.01)


def test_the_surface_matches_the_reference_and_opens_in_xarray(pendula, recordings):
    pendula("sweep", recordings / "rods/surface.toml")
    nodes = np.genfromtxt(recordings / "rods/surface_reference.csv", delimiter=",", names=True)
    assert len(nodes) == 16
    with xarray.open_dataset(pendula.folder / "results/surface/sweep.h5", group="sweep") as sweep:
        assert sweep.objective.dims == ("alpha1", "alpha2")
        assert sweep.distance.dims == ("run", "alpha1", "alpha2")
        for node in nodes:
            at = sweep.sel(alpha1=node["alpha1"], alpha2=node["alpha2"], method="nearest")
            assert float(at.objective) == pytest.approx(node["objective"], abs=0.005)
            assert float(at.distance.sel(run="L100_k4")) == pytest.approx(
                node["L100_k4"], abs=0.005
            )


def test_the_two_solvers_give_the_same_surface(pendula, recordings):
    text = (recordings / "rods/surface.toml").read_text()
    coarse = text.replace("points = 301", "points = 5")
    coarse = coarse.replace('"L100_', f'"{recordings}/rods/L100_')
    (pendula.folder / "coarse.toml").write_text(coarse)
    surfaces = []
    for solver in ("simd", "cvode"):
        pendula("sweep", "coarse.toml", "--solver", solver, "--out", solver)
        with h5py.File(pendula.folder / solver / "sweep.h5") as file:
            surfaces.append(file["sweep/objective"][:])
    np.testing.assert_allclose(*surfaces, rtol=0, atol=0.005, equal_nan=False)


def test_myers_encoder_agrees_with_the_video(pendula, recordings):
    trial = recordings / "myers-double/trial1"
    (pendula.folder / "s.toml").write_text(f"""
        [[rig]]
        [[rig.recordings]]
        file = "{trial}/DPmean_data_RB0.csv"
        angle_unit = "deg"
        [[rig.recordings]]
        file = "{trial}/encoder_data_trial1.mat"
        time_file = "{trial}/encoder_time_trial1.mat"
        calibration = "{trial}/calibration"
    """)
    result = pendula.json("inspect", "s.toml", "--align")
    assert result["calibrations"][0]["per_turn"] == pytest.approx(0.6240, abs=1e-4)
    assert abs(result["alignment"][0]["lag"]) == pytest.approx(1.14, abs=0.005)
    assert result["alignment"][0]["rms_deg"] <= 1.5
