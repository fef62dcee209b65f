"""Every command on a written model, the ready models, and the measured rigs."""

import csv
import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT
from written import assert_covers, noisy, save, simulated, swing, write

MODELS = ["cart", "driven", "elastic", "furuta", "shaken", "torsion", "triple"]
SWEEP = """[sweep]
b = { from = 0.5, to = 0.8, points = 9 }
fc = { from = 1, to = 1.5, points = 9 }
"""


def example(pendula, model):
    pendula("init", "--model", model, "--out", "model.toml")
    truth = pendula.json("simulate", "model.toml", "--out", "example")["truth"]
    return "example/study.toml", {row["parameter"]: row["value"] for row in truth}


@pytest.mark.parametrize("model", MODELS)
def test_a_ready_model_fits_its_simulated_example(pendula, model):
    assert sorted(file.stem for file in (ROOT / "jobs/models").iterdir()) == MODELS
    study, truth = example(pendula, model)
    [fit] = pendula.json("fit", study, "--starts", 2)["fits"]
    assert fit["verdict"] == "good"
    truth.pop("h3", None)
    assert_covers(fit, truth, 3)


@pytest.mark.parametrize("rig, fitted, checked", [
    ("disk", 17.4, 30.9), ("dfki-double", 17.2, 50.3), ("fusco-cart", 2.27, 2.19),
    ("kaheman-triple", 1.18, 0.71)])
def test_a_measured_rig_reaches_its_independent_fit(pendula, recordings, rig, fitted, checked):
    study = ROOT / f"tests/data/driven/{rig}.toml"
    for file in [*(recordings / "driven" / rig).glob("*.csv"), study]:
        shutil.copyfile(file, pendula.folder / file.name)
    [fit] = pendula.json("fit", f"{rig}.toml", "--starts", 1)["fits"]
    assert [1e3 * run["rms"] for run in fit["runs"]] == pytest.approx([fitted, checked], rel=0.01)


def test_a_driven_fit_is_stored_replayed_scored_and_drawn(pendula):
    study, _ = example(pendula, "driven")
    [fit] = pendula.json("fit", study, "--out", "fit", "--starts", 0, "--report")["fits"]
    assert "theta" in (pendula.folder / "fit/report.html").read_text()
    recorded = np.loadtxt(pendula.folder / "example/driven_k1.csv", delimiter=",", skiprows=1).T
    replayed = simulated(pendula, "fit/fitted.toml")
    assert np.array_equal(replayed[[0, 2]], recorded[[0, 2]])
    assert np.sqrt(np.mean((replayed[1] - recorded[1])**2)) == pytest.approx(fit["rms"], rel=1e-3)
    [score] = pendula.json("fit", "example/driven_k1.csv", "--parameters", "fit/fit.h5")["fits"]
    assert score["rms"] == pytest.approx(fit["rms"], rel=1e-4)


def test_a_users_parameter_takes_no_symbol_or_meaning_from_a_built_in_namesake(pendula):
    time = np.arange(400) / 50
    angle = noisy(swing(lambda t, x, v: -25 * x - 0.1 * v, time, [0.5, 0]), 1e-3)
    model = 'coordinates = ["x"]\naccelerations = { x = "-A * x - q * x_dot" }'
    study = write(pendula, model, "A = 25\nq = 0.12", "[sweep]\nq = [0.05, 0.1, 0.15]",
                  save(pendula, "run.csv", "time (s),x", time, angle))
    assert "the outputs are within" in pendula("sweep", study, "--out", "out", "--report").stdout
    page = (pendula.folder / "out/report.html").read_text()
    assert "quality factor" not in page and "upper joint" not in page
    assert "\nq & " in (pendula.folder / "out/report/sweep-best-node.tex").read_text()


def test_a_built_in_fit_is_replayed_too(pendula):
    time = np.arange(800) / 50
    angle = noisy(0.02 + swing(lambda t, x, v: -25 * np.sin(x) - 0.1 * v, time, [0.5, 2]), 1e-3)
    save(pendula, "run.csv", "time (s),angle (rad)", time, angle)
    [fit] = pendula.json("fit", "run.csv", "--from", 0, "--out", "fit")["fits"]
    replayed = simulated(pendula, "fit/fitted.toml")[1]
    assert np.sqrt(np.mean((replayed - angle)**2)) == pytest.approx(fit["rms"], rel=1e-3)


def test_fits_and_surfaces_have_the_same_bits_on_any_ranks_and_threads(pendula):
    study, truth = example(pendula, "driven")
    with open(pendula.folder / study, "a") as file:
        file.write(SWEEP)
    fits, surfaces = [], []
    for out, ranks, threads in [("one", None, 1), ("many", 2, 2)]:
        flags = ["--out", out, "--threads", threads, "--starts", 2]
        fits.append(pendula.json("fit", study, *flags, ranks=ranks)["fits"])
        [surface] = pendula.json("sweep", study, *flags, ranks=ranks)["surfaces"]
        with h5py.File(pendula.folder / out / "sweep.h5") as file:
            surfaces.append(file["sweep/objective"][()].tobytes())
    assert fits[0] == fits[1] and surfaces[0] == surfaces[1]
    assert all(abs(surface["best"][name] - truth[name]) < 0.04 for name in ("b", "fc"))
    pendula("valleys", "one/sweep.h5")
    assert "--device cpu" in pendula("sweep", study, "--device", "gpu", status=2).stderr


def test_a_slice_names_the_bad_start_that_it_holds_and_a_profile_fits_it(pendula):
    t = np.arange(500) / 50
    noise = np.random.default_rng(1).normal(0, 1e-3, t.size)
    table = np.c_[t, np.exp(-0.1 * t) * np.cos(np.sqrt(25 - 0.01) * t) + noise]
    np.savetxt(pendula.folder / "x.csv", table, "%.6f", ",", header="time (s),x", comments="")
    (pendula.folder / "spring.toml").write_text("""
        [model]
        kind = "custom"
        coordinates = ["x"]
        accelerations = { x = "-k * x - b * x_dot" }
        [parameters]
        k = 22
        b = 0.1
        [[rig]]
        recordings = [{ file = "x.csv", columns = { x = "x" } }]
        [sweep]
        b = { from = 0.1, to = 0.3, points = 21 }
        """)
    assert "holds the study's values of k;" in pendula("sweep", "spring.toml", status=2).stderr
    [profile] = pendula.json("sweep", "spring.toml", "--others", "fit")["surfaces"]
    assert profile["best"]["b"] == pytest.approx(0.2)

    study = pendula.folder / "spring.toml"
    study.write_text(study.read_text().replace("k = 22", "k = { value = 25, min = 0 }")
                     + "[rig.parameters]\nk = 22\n")
    assert "holds the study's values of k;" in pendula("sweep", study, "--force", status=2).stderr


def test_a_smooth_term_gives_the_built_in_surface(pendula):
    shutil.copytree(ROOT / "tests/data/rods", pendula.folder, dirs_exist_ok=True)
    text = (pendula.folder / "surface.toml").read_text().replace("points = 301", "points = 21")
    term = 'terms = { drag = "alpha1 * omega0 * rate + alpha2 * rate * abs(rate)" }'
    written = text.replace('"viscous", "quadratic", "added_inertia"]', f'"added_inertia"]\n{term}')
    assert written != text
    surfaces = []
    for name, study in enumerate([text, written]):
        (pendula.folder / f"{name}.toml").write_text(study)
        pendula("sweep", f"{name}.toml", "--out", name)
        with h5py.File(pendula.folder / f"{name}/sweep.h5") as file:
            surfaces.append(file["sweep/objective"][()])
    assert np.abs(surfaces[1] - surfaces[0]).max() < 4 * np.sqrt(3000) * 1e-5


def test_a_plan_predicts_the_sigmas_of_a_fit(pendula):
    study, _ = example(pendula, "torsion")
    [fit] = pendula.json("fit", study, "--starts", 0)["fits"]
    with open(pendula.folder / "model.toml", "a") as file:
        file.write("[sweep]\ntheta0 = [0.5, 2.0]\n")
    best = pendula.json("plan", "model.toml")["releases"][0]
    assert best["theta0"] == 2
    assert best["sigma_fc"] == pytest.approx(fit["parameters"]["fc"]["sigma"], rel=0.1)


@pytest.mark.parametrize("kind, model, best", [
    ("single", 'damping = ["viscous"]\nterms = { cubic = "c * rate^3", rub = "f * tanh(rate)" }',
     "viscous+cubic"),
    ("custom", 'coordinates = ["angle"]\naccelerations = { angle = "-25 * sin(angle)'
     ' - 0.1 * angle_dot - c * angle_dot^3 - f * tanh(angle_dot)" }', "without f")])
def test_compare_leaves_out_what_is_not_there(pendula, kind, model, best):
    time = np.arange(1000) / 50
    angle = swing(lambda t, x, v: -25 * np.sin(x) - 0.1 * v - 0.01 * v**3, time, [1, 0])
    study = write(pendula, model, "c = { value = 0.02, min = 0 }\nf = { value = 0.01, min = 0 }",
                  rig=save(pendula, "run.csv", "time (s),angle (rad)", time, noisy(angle, 1e-3)),
                  kind=kind)
    assert pendula.json("compare", study, "--starts", 0)["best"] == best


def with_term(pendula, name):
    """A study whose one term has a parameter of this name, which is also its axis."""
    return write(pendula, f'damping = []\nterms = {{ drag = "{name} * rate" }}',
                 f"{name} = {{ value = 0.05, min = 0 }}", f"[sweep]\n{name} = [0.01, 0.1]",
                 f'recordings = ["{ROOT}/jobs/swing.csv"]', kind="single")


@pytest.mark.parametrize("name", ["noise", "starts"])
def test_a_parameter_with_the_name_of_a_column_keeps_its_value_in_the_csv(pendula, name):
    [fit] = pendula.json("fit", with_term(pendula, name), "--accept-poor", "--out", "fit")["fits"]
    [row] = csv.DictReader((pendula.folder / "fit/fit.csv").read_text().splitlines())
    assert float(row[f"parameter_{name}"]) == fit["parameters"][name]["value"]
    assert float(row[f"parameter_{name}_sigma"]) == fit["parameters"][name]["sigma"]
    assert float(row[name]) == fit[name]


@pytest.mark.parametrize("command, name", [("sweep", "distance"), ("plan", "sigma")])
def test_an_axis_with_the_name_of_a_dataset_is_refused_before_the_work(pendula, command, name):
    errors = pendula(command, with_term(pendula, name), status=2).stderr
    assert f"'{name}' cannot be an axis" in errors


def test_the_samples_of_named_columns_are_called_outputs(pendula):
    study, _ = example(pendula, "driven")
    assert pendula.json("inspect", study)["recordings"][0]["quantity"] == "output"


def test_a_model_that_lacks_a_force_is_refused(pendula):
    study, _ = example(pendula, "driven")
    text = (pendula.folder / study).read_text().replace("gain * u", "gain * abs(u)")
    (pendula.folder / study).write_text(text)
    done = pendula("fit", study, "--starts", 0, status=2)
    assert "--accept-poor" in done.stderr and "gain" not in done.stdout


@pytest.mark.parametrize("noise", [1e-6, 1e-2])
@pytest.mark.parametrize("model, hidden, shown", [
    ('damping = []\nterms = { drag = "(a + b) * rate + c * rate^3" }', "ab", "c"),
    ('damping = []\nterms = { drag = "a * b * rate + c * rate^3" }', "ab", "c"),
    ('kind = "custom"\ncoordinates = ["x"]\nforces = { x = "-b * x_dot" }\n'
     'lagrangian = "a * x_dot^2 / 2 + 200 * c * cos(x)"', "abc", ""),
    ('kind = "custom"\ncoordinates = ["x"]\noutputs = { y = "5 * a * x" }\n'
     'accelerations = { x = "-100 * b * x - c * x_dot" }', "a", "bc"),  # as the initial state does
], ids=["sum", "product", "scale of a lagrangian", "gain"])
def test_parameters_that_stand_in_for_others_have_no_sigma(pendula, model, hidden, shown, noise):
    truth = {"a": 0.2, "b": 0.3, "c": 0.02}
    (pendula.folder / "truth.toml").write_text(
        f"[model]\n{model}\n[[rig]]\n[parameters]\n" + "omega0 = 5\n" * ("terms" in model)
        + "".join(f"{name} = {value}\n" for name, value in truth.items())
        + f"[simulate]\nrelease_angles = [0.5, 1]\nduration = 5\nnoise = {noise}\n")
    pendula("simulate", "truth.toml", "--out", "swings")
    [fit] = pendula.json("fit", "swings/study.toml", "--starts", 1)["fits"]
    assert [name for name in truth if fit["parameters"][name]["sigma"] is None] == list(hidden)
    assert_covers(fit, {name: truth[name] for name in shown}, 4)


def test_a_link_that_rebounds_from_a_stop_is_fitted_as_its_refusal_advises(pendula):
    time = np.arange(1500) / 100
    motion = swing(lambda t, x, v: -25 * np.sin(x) - 0.1 * v - 2000 * max(x - 0.05, 0), time,
                   [-0.8, 0], max_step=0.01)
    save(pendula, "run.csv", "time (s),angle (rad)", time, noisy(motion, 1e-3))
    assert "`columns`" in pendula("fit", "run.csv", status=2).stderr
    rig = 'recordings = [{ file = "run.csv", columns = { angle = "angle (rad)" } }]'
    study = write(pendula, 'damping = ["viscous"]\nterms = { stop = "k * max(phi - 0.05, 0)" }',
                  "k = { value = 1500, min = 0 }", rig=rig, kind="single")
    [fit] = pendula.json("fit", study)["fits"]
    assert_covers(fit, {"omega0": 5, "alpha1": 0.02, "k": 2000}, 4)
