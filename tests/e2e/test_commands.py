"""Each command as a user runs it, on simulated swings."""

import csv
import hashlib
import re
import shutil

import h5py
import numpy as np
import pytest
from examples import JOBS, SWING, SWING_TRUTH, values, write_study
from scipy.integrate import solve_ivp

TWO_TERMS = ["--damping", "viscous,quadratic"]

BARE_SWING = """
[model]
damping = ["viscous", "quadratic"]
[[rig]]
name = "bob"
[parameters]
omega0 = {omega0}
alpha1 = 0.004
alpha2 = 0.006
[simulate]
release_angles = {releases}
duration = 20
"""


def simulate(pendula, out, *flags, omega0=5.2, releases=(1.0,)):
    study = pendula.folder / "truth.toml"
    study.write_text(BARE_SWING.format(omega0=omega0, releases=list(releases)))
    pendula("simulate", study, "--out", out, *flags)
    return sorted((pendula.folder / out).glob("*.csv"))


def load(file):
    return np.loadtxt(file, delimiter=",", skiprows=1).T


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def test_fit_needs_nothing_but_a_file(pendula):
    (fit,) = pendula.json("fit", SWING)["fits"]
    assert {name: values(fit)[name] for name in SWING_TRUTH} == pytest.approx(SWING_TRUTH, rel=0.05)
    written = (pendula.folder / "results/swing").glob("[!.]*")
    assert {path.name for path in written} == {"fit.h5", "fit.csv", "fitted.toml"}


def test_the_result_holds_checksums_and_a_study_that_repeats_it(pendula):
    first = pendula.json("fit", SWING, *TWO_TERMS, "--to", 20)
    result = pendula.folder / "results/swing/fit.h5"
    with h5py.File(result) as file:
        assert hashlib.sha256(SWING.read_bytes()).hexdigest() in file.attrs["checksums"]
        (pendula.folder / "again.toml").write_text(file.attrs["resolved_study"])
    assert pendula.json("fit", "again.toml")["fits"] == first["fits"]


def test_only_force_replaces_another_study(pendula):
    study = write_study(pendula.folder)
    fit = ["fit", study, "--out", "out"]
    pendula(*fit)
    pendula(*fit, "--threads", 1)
    assert "--force" in pendula(*fit, "--seed", 2, status=2).stderr
    with open(pendula.folder / "swing.csv", "a") as file:
        file.write("30000,20.0\n")
    assert "--force" in pendula(*fit, status=2).stderr
    pendula(*fit, "--force")
    assert len(list(pendula.folder.glob("out/*.h5"))) == 1


def test_a_finished_sweep_is_summarised_and_not_computed_again(pendula):
    study = write_study(pendula.folder, "[sweep]\nalpha1 = [0.005, 0.006, 0.007]")
    first = pendula.json("sweep", study)
    result = pendula.folder / "results/s/sweep.h5"
    written = result.stat().st_mtime_ns
    assert first["warnings"]
    assert pendula.json("sweep", study) == pendula.json("sweep", study, ranks=2) == first
    assert result.stat().st_mtime_ns == written
    pendula("sweep", study, "--force")
    assert result.stat().st_mtime_ns > written


def test_results_among_the_recordings_are_not_taken_for_recordings(pendula):
    shutil.copy(SWING, pendula.folder)
    assert pendula.json("fit", ".", "--out", ".") == pendula.json("fit", ".", "--out", ".")


def test_each_finishes_the_rest_after_a_bad_file(pendula):
    lab = pendula.folder / "lab"
    lab.mkdir()
    shutil.copy(SWING, lab / "a.csv")
    (lab / "b.csv").write_text("no,numbers\nin,here\n")
    shutil.copy(simulate(pendula, "fast", omega0=8)[0], lab / "c.csv")
    fits = pendula.json("fit", lab, "--each", *TWO_TERMS, status=4)["fits"]
    omega0 = {fit["name"]: values(fit)["omega0"] for fit in fits if fit.get("parameters")}
    assert omega0 == pytest.approx({"a": 5.2, "c": 8}, rel=1e-3)
    with open(pendula.folder / "results/lab/fit.csv", encoding="utf-8-sig") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert rows["b"]["status"] != rows["a"]["status"] and "b.csv" in rows["b"]["message"]
    assert "b.csv" in pendula("inspect", lab, status=4).stdout


def test_different_pendulums_are_noticed_and_different_releases_are_not(pendula):
    narrow, wide = simulate(pendula, "slow", releases=(0.3, 2.8))
    (other,) = simulate(pendula, "fast", omega0=5.6, releases=(0.3,))
    assert "periods_differ" not in codes(pendula.json("inspect", narrow, wide))
    assert "--each" in pendula("inspect", narrow, other).stdout


def test_an_earlier_fit_is_scored_on_new_recordings(pendula):
    earlier = pendula.json("fit", SWING, *TWO_TERMS)["fits"][0]
    (new,) = simulate(pendula, "new", "--noise", 0.002)
    (fit,) = pendula.json("fit", new, "--parameters", "results/swing/fit.h5")["fits"]
    held = values(earlier).keys() - {"median_amplitude", "q", "decay_time"}  # the recording's own
    assert {"omega0", "alpha1", "alpha2"} <= held
    assert all(values(fit)[name] == values(earlier)[name] for name in held)
    assert fit["rms"] == pytest.approx(0.002, rel=0.1)


def test_a_holdout_is_scored_and_not_fitted_to(pendula):
    study = write_study(pendula.folder)
    alone = pendula.json("fit", study)["fits"][0]
    simulate(pendula, "other", omega0=5.25)
    held = '{ file = "other/bob_k1.csv", holdout = true }'
    study.write_text(study.read_text().replace('"swing.csv"', f'"swing.csv", {held}'))
    result = pendula("fit", study, "--force", "--json").stdout
    assert "bob_k1" in result and "poor_holdout" in result
    assert values(pendula.json("fit", study)["fits"][0]) == values(alone)


def test_simulate_follows_an_independent_integrator(pendula):
    time, angle = load(simulate(pendula, "clean")[0])

    def equation(_, y):
        return y[1], -0.004 * 5.2 * y[1] - 0.006 * y[1] * abs(y[1]) - 5.2**2 * np.sin(y[0])

    exact = solve_ivp(equation, (0, 20), (1, 0), "DOP853", time, rtol=1e-11, atol=1e-12)
    assert len(time) == 2000
    assert abs(angle - exact.y[0]).max() < 1e-6


def test_a_long_swing_has_no_seam_where_its_parts_meet(pendula):
    dense = load(simulate(pendula, "dense", "--sample-rate", 15000)[0])
    sparse = load(simulate(pendula, "sparse")[0])
    assert (dense[0] == np.arange(300_000) / 15000).all()
    assert abs(dense[1, ::150] - sparse[1]).max() < 1e-7


def test_noise_is_white_of_the_size_asked_and_follows_the_seed(pendula):
    clean = load(simulate(pendula, "clean")[0])[1]

    def noise(out, seed):
        files = simulate(pendula, out, "--noise", 0.01, "--seed", seed, releases=(1.0, 1.0))
        return [load(file)[1] - clean for file in files]

    (first, second), (again, _), (other, _) = noise("a", 1), noise("b", 1), noise("c", 2)
    assert first.std() == pytest.approx(0.01, rel=0.05)
    assert (first == again).all()
    for unrelated in (second, other, np.roll(first, 1)):
        assert abs(np.corrcoef(first, unrelated)[0, 1]) < 0.08


def test_simulate_and_init_overwrite_nothing_unasked(pendula):
    mine = pendula.folder / "study.toml"
    mine.write_text("# mine")
    assert "--force" in pendula("init", SWING, status=2).stderr
    assert "--force" in pendula("simulate", JOBS / "rods.toml", "--out", ".", status=2).stderr
    assert [path.name for path in pendula.folder.iterdir()] == ["study.toml"]
    assert mine.read_text() == "# mine"


def test_the_study_from_init_fits_as_the_bare_file_does(pendula):
    pendula("init", SWING, "--to", 20, "--out", "lab/first.toml")
    bare = pendula.json("fit", SWING, "--to", 20)
    assert pendula.json("fit", "lab/first.toml")["fits"] == bare["fits"]


def test_a_double_pendulum_goes_from_parts_to_a_fit_and_back(pendula):
    pendula("simulate", JOBS / "double.toml")
    (fit,) = pendula.json("fit", "results/double/study.toml", "--starts", 0)["fits"]
    assert values(fit)["coulomb1"] == pytest.approx(2.5e-3, rel=0.05)
    flags = ["--release-angles", "120,170", "--duration", 0.5, "--out", "again"]
    pendula("simulate", "results/double/fitted.toml", *flags)
    again = load(pendula.folder / "again/bench_k1.csv")
    first = load(pendula.folder / "results/double/bench_k1.csv")
    assert abs(again - first[:, :250]).max() < 0.01


def test_init_takes_a_file_for_each_link(pendula):
    pendula("simulate", JOBS / "double.toml", "--duration", 5)
    time, *angles = load(pendula.folder / "results/double/bench_k1.csv")
    for name, angle in zip(["up.csv", "down.csv"], angles):
        np.savetxt(pendula.folder / name, np.c_[time, angle], header="t(s) angle(rad)")
    pendula("init", "up.csv", "down.csv", "--kind", "double")
    assert 'file = ["up.csv", "down.csv"]' in (pendula.folder / "study.toml").read_text()


def test_simulate_draws_its_swings_on_request(pendula):
    simulate(pendula, "drawn", "--report")
    assert "bob_k1" in (pendula.folder / "drawn/report.html").read_text()


def test_every_command_has_an_example_in_its_help(pendula):
    commands = re.findall(r"^  (\w+)  ", pendula("--help").stdout, re.MULTILINE)
    assert {"fit", "sweep", "simulate", "submit", "report"} <= set(commands)
    if not pendula.executable.with_name("pendula-track").exists():
        commands.remove("track")
    for command in commands:
        examples = pendula(command, "--help").stdout.partition("Example")[2]
        assert re.search(f"pendula[ -]{command}", examples), command


@pytest.mark.parametrize(
    "words, offered",
    [("sw", "sweep"), ("fit --damp", "--damping"), ("fit --solver cv", "cvode"), ("fit sw", "")],
)
def test_bash_completes_commands_flags_and_choices(pendula, words, offered):
    script = f"""eval "$(pendula completion)"
        COMP_WORDS=(pendula {words}) COMP_CWORD={len(words.split())}
        _pendula; echo "${{COMPREPLY[*]}}" """
    assert pendula.start(["bash", "-c", script]).stdout.strip() == offered


def test_a_copied_executable_says_why_it_draws_no_report(pendula):
    copy = shutil.copy(pendula.executable, pendula.folder)
    done = pendula.start([copy, "fit", SWING, "--report"], status=1, PYTHONPATH="")
    assert "copied out of its installation" in done.stderr and "Traceback" not in done.stderr


def test_report_says_what_to_install(pendula):
    done = pendula("fit", SWING, "--report", status=1, PENDULA_PYTHON="no-such-python")
    assert "h5py" in done.stderr and "matplotlib" in done.stderr
    assert (pendula.folder / "results/swing/fit.h5").exists()
