"""No command loses a file: see "Where results go" in docs/commands.md."""

import os
import shutil
import sys
from pathlib import Path

import h5py
import pytest
from small import STUDY, contents, simulate

JOBS = Path(__file__).resolve().parents[2] / "jobs"

# Each command, and the folder that it writes into without --out.
COMMANDS = {
    "fit": (["fit", STUDY], "results/lab"),
    "fit-two-links": (["fit", "two/study.toml", "--starts", 0, "--damping", "viscous"],
                      "results/two"),
    "compare": (["compare", STUDY], "results/lab"),
    "sweep": (["sweep", STUDY], "results/lab"),
    "plan": (["plan", JOBS / "plan.toml", "--duration", 1], "results/plan"),
    "inspect": (["inspect", STUDY], "results/lab"),
    "simulate": (["simulate", "truth.toml"], "results/truth"),
    "valleys": (["valleys", "earlier/sweep.h5"], "earlier"),
    "report": (["report", "earlier/inspect.h5"], "earlier"),
    "init": (["init", "lab/bob_k1.csv"], None),
}


@pytest.fixture
def lab(pendula):
    simulate(pendula)
    return pendula


def plant(folder, names):
    files = {name: f"my own {name} in {folder}\n".encode() for name in names}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return files


def survive(files, folder):
    return set(files.values()) <= set(contents(folder).values())


@pytest.mark.parametrize("case", COMMANDS)
def test_a_strangers_file_survives_under_every_name(lab, case):
    command, default = COMMANDS[case]
    if case == "fit-two-links":
        lab("simulate", JOBS / "double.toml", "--duration", 3, "--release-angles", "30,40",
            "--out", "two")
    if case in ("valleys", "report"):
        lab("sweep" if case == "valleys" else "inspect", STUDY, "--out", "earlier")
    lab(*command, "--out", "clean")
    names = list(contents(lab.folder / "clean"))
    assert case != "fit-two-links" or "fitted.toml" in names
    visible = [name for name in names if not name.startswith(".")]

    # With --out, any one of them is a reason to refuse, and nothing changes.
    for number, name in enumerate(visible[:1] if case == "report" else names):
        planted = plant(lab.folder / f"out{number}", [name])
        assert name in lab(*command, "--out", f"out{number}", status=2).stderr
        assert contents(lab.folder / f"out{number}") == planted

    drafts = [f"{name}{ending}" for name in visible for ending in (".partial", ".tmp")]
    others = [*drafts, f"{command[0]}.shards/notes.txt"]
    for folder, flags in [("forced", ["--out", "forced", "--force"]), (default, [])]:
        if folder is not None:
            planted = plant(lab.folder / folder, names + others)
            assert "aside" in lab(*command, *flags).stderr
            assert survive(planted, lab.folder / folder)
            now = contents(lab.folder / folder)
            assert all(now[name] != planted[name] for name in names)


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_an_input_is_never_replaced_or_moved(lab, flags):
    lab("fit", STUDY, "--out", "results/bob_k1")
    lab("inspect", STUDY, "--out", "page")
    os.rename(lab.folder / "page/inspect.h5", lab.folder / "page/report.html")
    plant(lab.folder, ["results/bob/fit.csv"])  # not even a recording that can be read
    shutil.copy(lab.folder / "lab/bob_k1.csv", lab.folder / "results/bob/a.csv")
    shutil.copy(lab.folder / "lab/bob_k1.csv", lab.folder / "fit.csv")
    (lab.folder / "link.csv").symlink_to("fit.csv")
    shutil.copy(lab.folder / "truth.toml", lab.folder / "study.toml")
    before = contents(lab.folder)
    for command in [["fit", "fit.csv", "--out", "."],
                    ["fit", "link.csv", "--out", "."],
                    ["fit", "results/bob", "--each"],
                    ["fit", "lab/bob_k1.csv", "--parameters", "results/bob_k1/fit.h5"],
                    ["simulate", "study.toml", "--out", "."],
                    ["report", "page/report.html"]]:
        assert "is an input" in lab(*command, *flags, status=2).stderr
        assert contents(lab.folder) == before


def test_an_earlier_result_is_moved_aside_whole_and_the_same_one_is_replaced(lab):
    folder = lab.folder / "results/lab"
    lab("fit", STUDY)
    assert "aside" not in lab("fit", STUDY, "--threads", 1).stderr
    for number in (1, 2):
        before = contents(folder)
        assert f"fit.{number}.h5" in lab("fit", STUDY, "--seed", 1 + number).stderr
        after = contents(folder)
        assert all(after[f"fit.{number}.{end}"] == before[f"fit.{end}"] for end in ("h5", "csv"))
    lab("fit", STUDY, "--force")
    assert contents(folder).keys() == after.keys()


def test_an_edited_result_is_the_users(lab):
    folder = lab.folder / "out"
    lab("fit", STUDY, "--out", "out")
    with open(folder / "fit.csv", "a") as file:
        file.write("my note\n")
    assert "fit.csv" in lab("fit", STUDY, "--out", "out", status=2).stderr
    with h5py.File(folder / "fit.h5", "r+") as file:
        file.attrs["note"] = "mine"
    lab("fit", STUDY, "--parameters", "out/fit.h5")
    edited = {name: (folder / name).read_bytes() for name in ("fit.h5", "fit.csv")}
    lab("fit", STUDY, "--out", "out", "--force")
    assert survive(edited, folder)


def test_other_flags_are_no_reason_to_refuse_inspect_but_another_recording_is(lab):
    lab("inspect", "lab/bob_k1.csv", "--out", "out")
    assert "inspect.1.h5" in lab("inspect", "lab/bob_k1.csv", "--to", 6, "--out", "out").stderr
    lab("inspect", "lab/bob_k2.csv", "--out", "out", status=2)


def test_an_earlier_simulation_stays_a_study_of_one_truth(lab):
    folder = lab.folder / "results/truth"
    lab("simulate", "truth.toml")
    first = contents(folder)
    lab("simulate", "truth.toml", "--release-angles", 1)
    assert contents(folder / "study.1") == {
        name: first[name] for name in ("study.toml", "bob_k1.csv", "bob_k2.csv")}
    assert not (folder / "bob_k2.csv").exists()


def test_a_place_that_cannot_be_written_is_bad_input(lab):
    for name in ("fit.h5", "fit.csv"):
        (lab.folder / name / name).mkdir(parents=True)
        assert "is a folder" in lab("fit", STUDY, "--out", name, "--force", status=2).stderr
    plant(lab.folder, ["out/fit.shards"])
    assert "is a file" in lab("fit", STUDY, "--out", "out", "--force", status=2).stderr
    for command in ("fit", "sweep", "inspect"):
        assert "cannot write" in lab(command, STUDY, "--out", "truth.toml/in", status=2).stderr
    if sys.platform == "linux":
        assert "cannot" in lab("fit", STUDY, "--out", "/proc", status=2).stderr


def test_a_plan_for_another_simulated_length_is_another_study(pendula):
    text = (JOBS / "plan.toml").read_text().replace("\nlength = ", "\n# ")
    for length, status in [(0.1, 0), (0.1, 0), (0.2, 2)]:
        (pendula.folder / "rod.toml").write_text(f"{text}lengths = [{length}]\n")
        done = pendula("plan", "rod.toml", "--duration", 1, "--out", "out", status=status)
    assert "different study" in done.stderr
