"""The catalogue of diagnostics: its page, and simulated inputs that raise its codes.

Most other codes are raised by the tests of their modules.
"""

import re
import shutil

import numpy as np
import pytest
from conftest import ROOT
from examples import JOBS

TIME = np.arange(1000) / 50
NOISE = np.random.default_rng(1).normal(0, 0.001, TIME.size)
ANGLE = 0.3 * np.exp(-0.05 * TIME) * np.cos(5 * TIME) + NOISE
HEADER = "time (s),angle (rad)"


def table(*columns, header=HEADER):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns))]) + "\n"


def codes(result):
    return {warning["code"] for warning in result["warnings"]}


def test_the_page_lists_the_catalogue_in_its_order():
    source = (ROOT / "src/support/diagnostics.def").read_text()
    catalogue = re.findall(r'^DIAGNOSTIC\((\w+), (\w+), \w+, "(.+)"\)$', source, re.M)
    assert len(catalogue) == source.count("\nDIAGNOSTIC(") > 0
    page = (ROOT / "docs/diagnostics.md").read_text()
    assert re.findall(r"^\| `(\w+)` \| (\w+) \| [^|]+ \| ([^|]+) \|$", page, re.M) == catalogue


def arc(angle):
    wobble = np.random.default_rng(2).normal(0, 0.001, (2, angle.size))
    return np.array([np.sin(angle), -np.cos(angle)]) + wobble


CLEAN = table(TIME, ANGLE)
SWAPPED = np.r_[:500, 501, 500, 502:1000]
DOUBLED = np.r_[:501, 500:1000]
READINGS = {
    "skipped_rows": (CLEAN + "end of the record\n", []),
    "sorted": (table(TIME[SWAPPED], ANGLE[SWAPPED]), []),
    "restart": (table(np.r_[TIME, TIME], np.r_[ANGLE, ANGLE]), []),
    "repeated_times": (table(TIME[DOUBLED], ANGLE[DOUBLED]), []),
    "overflow": (
        table((60000 + 20 * np.arange(1000)) % 2**16, ANGLE, header="time (ms),angle (rad)"), []),
    "time_ignored": (CLEAN, ["--sample-rate", 50]),
    "time_unit": (table(50 * TIME, ANGLE), []),
    "zero": (table(TIME, ANGLE + 1), ["--zero", "bottom"]),
    "sigma": (table(TIME, ANGLE, 0.001 * (np.arange(1000) != 500), header=HEADER + ",sd"),
              ["--sigma-column", "sd"]),
    "pivot": (table(TIME, *arc(ANGLE / 3), header="time (s),x,y"), []),
    "swings": (table(np.r_[TIME, TIME + 20], np.r_[ANGLE, ANGLE]), ["--from", 0]),
    "no_swing": (table(TIME[:75], ANGLE[:75]), []),
}


@pytest.mark.parametrize("code", READINGS)
def test_a_flaw_in_a_recording_raises_its_code(pendula, code):
    text, flags = READINGS[code]
    (pendula.folder / "flawed.csv").write_text(text)
    assert code in codes(pendula.json("inspect", "flawed.csv", *flags))


def test_the_recording_without_those_flaws_raises_none(pendula):
    (pendula.folder / "clean.csv").write_text(CLEAN)
    assert codes(pendula.json("inspect", "clean.csv")) == set()


def test_a_calibration_is_noted(pendula):
    (pendula.folder / "volts.csv").write_text(table(TIME, 2 + ANGLE, header="time (s),angle"))
    (pendula.folder / "line.csv").write_text(table([0, 1, 2], [2, 8, 14], header="turns,reading"))
    assert "calibration" in codes(pendula.json("inspect", "volts.csv", "--calibration", "line.csv"))


def test_runs_whose_frequencies_differ_are_told_so(pendula):
    for name, stretch in (("a.csv", 1), ("b.csv", 1.01)):
        (pendula.folder / name).write_text(table(stretch * TIME, ANGLE / 10))
    assert "own_frequencies" in codes(pendula.json("fit", "a.csv", "b.csv", "--starts", 0))


def test_a_weak_term_makes_a_close_choice(pendula):
    (pendula.folder / "short.csv").write_text(table(TIME[:200], ANGLE[:200]))
    assert "close_choice" in codes(pendula.json("compare", "short.csv", "--starts", 0))


def test_chaos_defeats_the_tolerance_of_a_simulation(pendula):
    study = (JOBS / "double.toml").read_text()
    study = re.sub(r"(?m)^((?:viscous|coulomb)\d) = .*", r"\1 = { value = 0 }", study)
    (pendula.folder / "chaos.toml").write_text(study)
    assert "inexact" in codes(pendula.json("simulate", "chaos.toml", "--duration", 15))


def test_a_few_samples_are_too_short_to_forecast(pendula):
    (pendula.folder / "few.csv").write_text(table(TIME[:114:6], ANGLE[:114:6]))
    assert "no_forecast" in codes(pendula.json("compare", "few.csv", "--starts", 0))


def write_study(pendula, tables, recordings='recordings = ["clean.csv"]'):
    (pendula.folder / "clean.csv").write_text(CLEAN)
    rig = f'[model]\ndamping = ["viscous"]\n[[rig]]\nname = "bob"\n{recordings}\n'
    (pendula.folder / "study.toml").write_text(rig + tables)
    return pendula.folder / "study.toml"


def test_a_plan_counts_the_swings_that_explode(pendula):
    study = write_study(pendula, """
        [parameters]
        omega0 = { value = 5 }
        alpha1 = { value = 0.01, min = -1000 }
        [sweep]
        alpha1 = { from = -500, to = 0.01, points = 2 }
        phi0 = { from = 0.5, to = 1, points = 2 }
        [simulate]
        duration = 2
        noise = 0.001
    """, recordings="")
    assert "failed_nodes" in codes(pendula.json("plan", study))


def test_a_swing_that_gains_energy_misses_the_tolerance(pendula):
    study = write_study(pendula, """
        [parameters]
        alpha1 = { min = -1 }
        [sweep]
        alpha1 = { from = -0.1, to = -0.05, points = 8 }
    """)
    assert "tolerance" in codes(pendula.json("sweep", study, "--tolerance", 1e-12))


def test_a_job_is_told_of_cores_and_gpus_that_would_idle(pendula):
    study = write_study(pendula, "[slurm]\ngpus = 1\n")
    errors = pendula("submit", "--dry-run", "--array", 1000, "fit", study).stderr
    assert "warning: the job asks for no GPU" in errors
    assert "too few for 1000 cores" in errors


def test_a_merge_says_that_the_folder_of_the_command_is_gone(pendula):
    study = write_study(pendula, "[sweep]\nalpha1 = { from = 0, to = 0.1, points = 5 }\n")
    home = pendula.folder
    pendula.folder = home / "gone"
    pendula.folder.mkdir()
    pendula("sweep", study, "--out", home / "out", "--part", "prepare")
    shutil.rmtree(pendula.folder)
    pendula.folder = home
    assert "warning: the shards' command was run in" in pendula("merge", "out").stderr


@pytest.mark.parametrize("given", ["", "a_b = { value = 7 }"])
def test_two_links_are_not_simulated_without_all_their_ratios(pendula, given):
    (pendula.folder / "blank.toml").write_text(f"""
        [model]
        kind = "double"
        [[rig]]
        name = "blank"
        [parameters]
        {given}
        [simulate]
        release_angles = [[0.5, 0.5]]
    """)
    assert "'blank' has no known ratios" in pendula("simulate", "blank.toml", status=2).stderr


@pytest.mark.parametrize("code, arguments", [
    ("short_segments", "long-segments/study.toml --segment 4"),
    ("side_trough", "overdamped/swing.csv --method bisection --damping viscous"),
])
def test_a_fit_that_changes_course_says_so(pendula, code, arguments):
    file, *flags = arguments.split()
    assert code in codes(pendula.json("fit", ROOT / "tests/data/cases" / file, *flags))
