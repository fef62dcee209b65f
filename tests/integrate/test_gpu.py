"""`--device gpu` against the CPU.

NVRTC compiles each kernel, and a simulated driver then runs the kernel's source on the host. With
PENDULA_REAL_GPU=1, as scripts/check-gpu sets it, the machine's own card runs larger grids instead.
"""

import os
import re
import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest

from cluster.launching import has_tiles, wait_until

REAL = bool(os.environ.get("PENDULA_REAL_GPU"))
TOLERANCE = 1e-5

simulated_only = pytest.mark.skipif(REAL, reason="it needs the simulated driver")

ROD = "rod = { mass_per_length = 0.033175, pivot_mass = 0.0018, tip_mass = 0.0018 }\nlength = 0.2"
LINKS = """length = [0.172, 0.143]
mass = [0.311, 0.111]
com = [0.079, 0.071]
inertia_com = [1.4e-3, 2.8e-4]"""

# The keys of [model], the rig, the true parameters, the releases, and each axis's range. Between
# them they use every kernel, and every way in which an axis enters a trajectory's inputs.
CASES = {
    "one link": (
        'damping = ["viscous", "quadratic", "added_inertia"]', ROD,
        "alpha1 = 0.01\nalpha2 = 0.004\nalpha_a = 0.01", "[1.0, 3.0]",
        {"alpha1": (0, 0.02), "c2": (0, 1e-6), "alpha_a": (0, 0.03)}),
    "one link that sticks": (
        'damping = ["viscous", "coulomb"]\nobjective = "sum_of_squares"', ROD,
        "alpha1 = 0.01\nalpha_c = 0.02", "[0.5, 2.0]",
        {"alpha_c": (0, 0.1), "omega0": (7, 9), "offset": (-0.1, 0.1)}),
    "one link that goes over the top": (
        'damping = ["quadratic"]', ROD, "alpha2 = 0.001", "[1.0]",
        {"rate0": (25, 40), "phi0": (-1, 1), "alpha2": (0, 0.002)}),
    "a rod of any length": (
        'damping = ["viscous", "quadratic", "added_inertia"]\ncoefficients = "per_unit_length"',
        ROD, "c1_hat = 5e-3\nc2_hat = 1e-3\nca_hat = 1e-3", "[1.5]",
        {"c1_hat": (0, 0.01), "length": (0.15, 0.25), "ca_hat": (0, 0.002)}),
    "a sum of laws": (
        'laws = ["pivot", "power"]', 'shape = "bob"\nlength = 0.3',
        "c1_ref = 0.05\nc2_ref = 0.02\nc1_pivot = 2e-3", "[1.5]",
        {"c1_pivot": (0, 4e-3), "p1": (1, 3), "c2_ref": (0, 0.04)}),
    "two links": (
        'kind = "double"\ndamping = ["viscous", "air"]', LINKS,
        "viscous1 = 1e-4\nviscous2 = 2e-5\nair1 = 1e-5\nair2 = 1e-5", "[[2.1, 3.0], [0.5, 0.2]]",
        {"viscous1": (0, 2e-4), "air2": (0, 2e-5), "g1_b": (470, 490)}),
    "two links that stick": (
        'kind = "double"\ndamping = ["quadratic", "coulomb"]', LINKS,
        "quadratic1 = 1e-5\nquadratic2 = 1e-6\ncoulomb1 = 2e-2\ncoulomb2 = 1e-3", "[[0.5, -0.4]]",
        {"coulomb1": (0, 4e-2), "coulomb2": (0, 2e-3), "quadratic2": (0, 1e-5)}),
    "two links on bearings": (
        'kind = "double"\ndamping = ["bearing"]', LINKS,
        "bearing1 = 4e-4\nbearing2 = 1e-4", "[[2.1, 3.0]]",
        {"bearing1": (0, 8e-4), "bearing2": (0, 2e-4), "g2_b": (88, 92)}),
    "a written term": (
        'damping = ["viscous"]\nterms = { magnet = "pull * phi * exp(-(phi / reach)^2)" }', ROD,
        "alpha1 = 0.01\npull = 12\nreach = 0.2", "[0.6, 1.0]",
        {"pull": (10, 14), "reach": (0.1, 0.3), "alpha1": (0, 0.02)}),
    "written equations that are driven and stick": (
        """kind = "custom"
        coordinates = ["x"]
        inputs = { u = { interpolation = "hold", delay = "lag" } }
        lagrangian = "x_dot^2 / 2 + w^2 * cos(x)"
        forces = { x = "8 * u - b * x_dot" }
        dry = { x = "fc" }""", "", "b = 0.5\nw = 6\nfc = 3\nlag = 0.013",
        '[0.3]\ninputs = { u = "sin(3 * t^2)" }',
        {"fc": (0, 6), "lag": (0, 0.05), "w": (5, 7)}),
    "written equations whose switch follows the time": (
        """kind = "custom"
        coordinates = ["x"]
        accelerations = { x = "5 * sin(3 * t) - w^2 * x - b * x_dot" }
        dry = { x = "fc" }""", "", "b = 0.5\nw = 6\nfc = 3", "[0.3]",
        {"fc": (0, 6), "b": (0, 1), "w": (5, 7)}),
    "written equations of a few nanometres": (
        """kind = "custom"
        coordinates = ["x"]
        accelerations = { x = "-w^2 * x - b * x_dot" }
        dry = { x = "fc" }
        outputs = { volts = "1e9 * x" }""", "", "b = 0.5\nw = 6\nfc = 3e-9", "[2e-9]",
        {"fc": (0, 6e-9), "b": (0, 1), "w": (5, 7)}),
}


@pytest.fixture
def gpu(pendula, request):
    """The executable, with a driver and NVRTC in its reach."""
    if not REAL:
        pendula.environment.update(request.getfixturevalue("simulated_gpu"))
    return pendula


def write_case(pendula, case, points):
    """Simulates the case's swings. Returns their study, with so many points on each axis."""
    model, rig, truth, releases, axes = CASES[case]
    (pendula.folder / "truth.toml").write_text(
        f"[model]\n{model}\n[[rig]]\n{rig}\n[parameters]\n{truth}\n[simulate]\n"
        f"release_angles = {releases}\nduration = 3\nsample_rate = 100\nnoise = 0.001\n")
    pendula("simulate", "truth.toml", "--out", "swings")
    study = pendula.folder / "swings/study.toml"
    lines = [f"{name} = {{ from = {low}, to = {high}, points = {count} }}\n"
             for (name, (low, high)), count in zip(axes.items(), points)]
    study.write_text(study.read_text() + "\n[sweep]\n" + "".join(lines))
    return study


def write_tiled_study(folder, rows):
    """A slow and long swing, which has small tiles that cost little. None ends with a row."""
    t = np.arange(0, 500, 4.0)
    table = np.c_[t, 0.3 * np.exp(-0.002 * t) * np.cos(0.2 * t)]
    np.savetxt(folder / "slow.csv", table, "%.6f", ",", header="time_s,angle_rad", comments="")
    (folder / "slow.toml").write_text(f"""
        [model]
        damping = ["viscous", "quadratic"]
        initial_state = "first_sample"
        [[rig]]
        recordings = ["slow.csv"]
        [parameters]
        omega0 = 0.2
        [sweep]
        alpha1 = {{ from = 0, to = 0.04, points = {rows} }}
        alpha2 = {{ from = 0, to = 0.01, points = 331 }}
        [map]
        device = "gpu"
        """)
    return "slow.toml"


def surfaces(pendula, out):
    with h5py.File(pendula.folder / out / "sweep.h5") as file:
        return file["sweep/objective"][()], file["sweep/distance"][()]


def sweep(pendula, study, out, *flags, **options):
    pendula("sweep", study, "--out", out, *flags, **options)
    return surfaces(pendula, out)


def same_bits(a, b):
    return all(x.tobytes() == y.tobytes() for x, y in zip(a, b))


@pytest.mark.parametrize("case", CASES)
def test_the_same_steps_give_the_cpus_surface_but_for_rounding(gpu, case):
    study = write_case(gpu, case, (7, 5, 4))  # one tile on either device, and two blocks
    assert "gave NaN" not in gpu("sweep", study, "--out", "gpu", "--device", "gpu").stderr
    # The CPU takes a written term by another method.
    bound = {"atol": TOLERANCE * np.sqrt(300)} if case == "a written term" else {"rtol": 1e-8}
    for ours, theirs in zip(surfaces(gpu, "gpu"), sweep(gpu, study, "cpu")):
        np.testing.assert_allclose(ours, theirs, equal_nan=False, **bound)


@pytest.mark.parametrize("case", ["one link that sticks", "two links",
                                  "written equations that are driven and stick"])
def test_a_fits_starts_descend_as_on_the_cpu(gpu, case):
    study = write_case(gpu, case, ())
    ends = {}
    for device in ("cpu", "gpu"):
        errors = gpu("fit", study, "--out", device, "--device", device, "--starts", 0).stderr
        assert "gave NaN" not in errors
        assert REAL or ("took simulated" in errors) == (device == "gpu")
        with h5py.File(gpu.folder / device / "fit.h5") as file:
            [fit] = file["fit"].values()
            ends[device] = fit["starts/objective"][()], fit["starts/iterations"][()]
    assert ends["cpu"][1].min() > 1
    np.testing.assert_allclose(ends["gpu"], ends["cpu"], rtol=1e-6, equal_nan=False)


def test_a_written_term_reads_each_run_by_its_own_kind_of_sensor(gpu):
    t = np.arange(200) / 50
    decay = np.exp(-0.05 * t)
    for name, column, values in [("a", "angle (rad)", 0.3 * decay * np.cos(5 * t)),
                                 ("b", "rate (rad/s)", -1.5 * decay * np.sin(5 * t)),
                                 ("c", "angle (rad)", 0.3 * decay * np.cos(5 * t))]:
        np.savetxt(gpu.folder / f"{name}.csv", np.c_[t, values], "%.6f", ",",
                   header=f"time (s),{column}", comments="")
    (gpu.folder / "study.toml").write_text("""
        [model]
        damping = []
        terms = { drag = "k * rate" }
        [[rig]]
        recordings = ["a.csv", "b.csv", "c.csv"]
        [parameters]
        omega0 = 5
        phi0 = 0.3
        rate0 = 0
        offset = 0
        [sweep]
        k = { from = 0, to = 0.2, points = 20 }
        """)
    np.testing.assert_allclose(sweep(gpu, "study.toml", "gpu", "--device", "gpu")[1],
                               sweep(gpu, "study.toml", "cpu")[1],
                               atol=TOLERANCE * np.sqrt(200), equal_nan=False)


def test_a_node_that_is_too_stiff_for_the_card_goes_to_the_cpu(gpu):
    study = write_case(gpu, "written equations that are driven and stick", ())
    study.write_text(study.read_text() + "b = [0.4, 0.5, 1e6]\n")
    done = gpu("sweep", study, "--out", "gpu", "--device", "gpu")
    assert REAL or "gave NaN" in done.stderr
    np.testing.assert_allclose(surfaces(gpu, "gpu")[1], sweep(gpu, study, "cpu")[1],
                               atol=TOLERANCE * np.sqrt(300), equal_nan=False)


@pytest.mark.skipif(not REAL, reason="it needs a card")
@pytest.mark.parametrize("case", CASES)
def test_a_large_surface_agrees_to_the_tolerance_and_repeats_to_the_bit(gpu, case):
    costly = "two" in case or "written" in case
    study = write_case(gpu, case, (61, 53, 47) if costly else (151, 131, 127))
    first = sweep(gpu, study, "first", "--device", "gpu")
    assert same_bits(first, sweep(gpu, study, "second", "--device", "gpu", "--threads", 1))
    samples = 300 * (2 if "two" in case else 1)
    gap = np.abs(first[1] - sweep(gpu, study, "cpu")[1]).max() / np.sqrt(samples)
    print(f"\n{case}: the rms residuals differ by at most {gap:.1e} rad")
    assert gap < TOLERANCE


@pytest.mark.skipif(not REAL or not shutil.which("compute-sanitizer"),
                    reason="it needs a card and compute-sanitizer")
@pytest.mark.parametrize("command", ["sweep", "fit"])
@pytest.mark.parametrize("tool", ["memcheck", "initcheck"])
@pytest.mark.parametrize("case", CASES)
def test_compute_sanitizer_finds_nothing(gpu, case, tool, command):
    study = write_case(gpu, case, (7, 5, 4))
    # One heavily damped start among the usual eight would take most of the test's time.
    done = gpu.start(["compute-sanitizer", "--tool", tool, "--target-processes", "all",
                      gpu.executable, command, study, "--device", "gpu", "--starts", 2])
    assert "ERROR SUMMARY: 0 errors" in done.stdout and f"{command}.h5" in done.stderr


def test_tiles_that_end_within_a_row_survive_a_stop(gpu):
    study = write_tiled_study(gpu.folder, 30011 if REAL else 201)
    whole = sweep(gpu, study, "whole")
    gap = np.abs(whole[1] - sweep(gpu, study, "cpu", "--device", "cpu")[1]).max() / np.sqrt(125)
    assert gap < TOLERANCE

    command = [gpu.executable, "sweep", study, "--out", "stopped", "--checkpoint", "0"]
    with subprocess.Popen([*command, "--threads", "1"], cwd=gpu.folder,
                          env=gpu.environment) as process:
        wait_until(lambda: has_tiles(gpu.folder / "stopped") or process.poll() is not None)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 3
    refusal = gpu("sweep", study, "--out", "stopped", "--device", "cpu", status=2).stderr
    assert "--device" in refusal
    assert re.search(r"sweep: \d+ of \d+ tasks remain", gpu.start(command).stderr)
    assert same_bits(whole, surfaces(gpu, "stopped"))


@simulated_only
def test_each_rank_takes_its_own_card_and_the_bits_stay(gpu):
    study = write_tiled_study(gpu.folder, 101)
    done = gpu("sweep", study, "--out", "ranks", "--threads", 1, ranks=2, SIMULATED_CARDS="2")
    assert sorted(re.findall(r"took simulated card (\d)", done.stderr)) == ["0", "1"]
    assert same_bits(surfaces(gpu, "ranks"), sweep(gpu, study, "alone"))


@pytest.mark.parametrize("column", ["angle (rad)", "rate (rad/s)"])
def test_corrections_that_are_held_apply_and_those_that_vary_are_refused(gpu, column):
    t = np.arange(400) / 50
    np.savetxt(gpu.folder / "swing.csv", np.c_[t, np.exp(-0.05 * t) * np.cos(5 * t)], "%.6f", ",",
               header=f"time (s),{column}", comments="")
    study = gpu.folder / "study.toml"
    text = """
        [model]
        damping = ["viscous"]
        [[rig]]
        recordings = ["swing.csv"]
        [parameters]
        omega0 = 5
        phi0 = 0.5
        rate0 = 0.3
        offset = 0.02
        drift = 0.002
        scale = 1.1
        zero_drift = 0.01
        precession = 0.001
        [sweep]
        alpha1 = { from = 0, to = 0.04, points = 20 }
        """
    study.write_text(text)
    np.testing.assert_allclose(sweep(gpu, study, "gpu", "--device", "gpu")[0],
                               sweep(gpu, study, "cpu")[0], rtol=1e-8, equal_nan=False)
    for axis in ("scale", "offset"):
        study.write_text(text + f"{axis} = [0.9, 1.0]")
        errors = gpu("sweep", study, "--device", "gpu", status=2).stderr
        assert f"'{axis}' cannot be an axis; use --device cpu" in errors


def test_a_runaway_node_holds_nan_while_its_neighbours_finish(gpu):
    study = write_case(gpu, "one link that goes over the top", ())
    study.write_text(study.read_text() + "alpha2 = [-5, 0.001, 0.002]\n")
    objective, _ = sweep(gpu, study, "out", "--device", "gpu")
    assert np.isnan(objective).tolist() == [True, False, False]


@simulated_only
@pytest.mark.parametrize("environment, flags, status, cause", [
    ({"SIMULATED_CARDS": "0"}, [], 2, "no CUDA-capable device"),
    ({"SIMULATED_BYTES": "1000"}, [], 2, "too little free memory"),
    ({"SIMULATED_FAULT": "1"}, [], 1, "where the CPU gives"),
    ({}, ["--solver", "cvode"], 2, "only the solver simd"),
])
def test_a_failure_names_its_cause_and_the_way_out(gpu, environment, flags, status, cause):
    study = write_tiled_study(gpu.folder, 2)
    errors = gpu("sweep", study, "--out", "out", *flags, status=status, **environment).stderr
    assert cause in errors and "--device cpu" in errors
    sweep(gpu, study, "out", "--device", "cpu")


def test_with_no_card_a_sweep_is_refused_but_can_be_submitted(pendula):
    study = write_tiled_study(pendula.folder, 2)
    pendula.environment["CUDA_VISIBLE_DEVICES"] = ""
    errors = pendula("sweep", study, status=2).stderr
    assert "no GPU" in errors and "--device cpu" in errors
    assert "--gpus-per-task=1" in pendula("submit", "sweep", study, "--dry-run").stdout
    assert "no GPU" in pendula("fit", study, "--device", "gpu", status=2).stderr


def test_a_kernel_is_compiled_once_and_again_if_its_file_is_damaged(gpu):
    study = write_tiled_study(gpu.folder, 2)
    gpu.environment["XDG_CACHE_HOME"] = str(gpu.folder / "cache")
    first = sweep(gpu, study, "first")
    [kernel] = (gpu.folder / "cache/pendula").iterdir()
    code, written = kernel.read_bytes(), kernel.stat().st_mtime_ns
    sweep(gpu, study, "second")
    assert kernel.stat().st_mtime_ns == written
    kernel.write_bytes(code[:1000])
    assert same_bits(first, sweep(gpu, study, "third"))
    assert len(kernel.read_bytes()) == len(code)
