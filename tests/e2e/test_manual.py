"""The commands that the README, the tutorial and the examples show, run as they are typed."""

import re
import shutil

import pytest
from examples import JOBS, ROOT, SWING


def shell_lines(page):
    blocks = re.findall(r"^```(?:sh|bash)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return "".join(blocks).splitlines()


@pytest.fixture
def clone(pendula):
    """A folder with what these commands use of a fresh clone."""
    shutil.copytree(JOBS, pendula.folder / "jobs")
    (pendula.folder / "scripts").mkdir()
    shutil.copy(ROOT / "scripts/demo", pendula.folder / "scripts")
    (pendula.folder / "build").mkdir()
    (pendula.folder / "build/bin").symlink_to(pendula.executable.parent)
    return pendula.folder


def test_the_tutorial_works_as_typed(pendula, clone):
    script = "\n".join(shell_lines(ROOT / "docs/tutorial.md"))
    pendula.start(["bash", "-e", "-c", script])
    assert list(clone.glob("lab/results/**/report.html"))
    assert list(clone.glob("lab/results/**/*.pdf"))


def test_the_demo_finds_the_truth_and_the_readme_works_after_it(pendula, clone):
    output = pendula.start(["scripts/demo"], PENDULA=str(pendula.executable)).stdout
    assert (clone / output.split()[-1]).is_file()
    assert float(re.search(r"c2_hat +([0-9.e-]+)", output)[1]) == pytest.approx(1.347e-3, rel=0.01)

    shutil.copy(SWING, clone)
    runs_here = re.compile(r"^(mpirun .*)?(build/bin/)?pendula (?!submit|track)")
    lines = list(filter(runs_here.match, shell_lines(ROOT / "README.md")))
    assert lines
    pendula.start(["bash", "-e", "-c", "\n".join(lines)])


@pytest.mark.parametrize("job", ["multistart", "plan"])
def test_an_example_runs_as_its_comment_says(pendula, clone, job):
    lines = re.findall(r"^#   (pendula .*)", (JOBS / f"{job}.toml").read_text(), re.MULTILINE)
    pendula.start(["bash", "-e", "-c", "\n".join(lines)])
    assert list(clone.glob(f"results/{job}/*.h5"))


def test_the_manual_shows_the_program_that_is_tested():
    program = (ROOT / "tests/e2e/library/fit_swing.cpp").read_text()
    assert program in (ROOT / "docs/install.md").read_text()


def test_the_manual_names_every_flag(pendula):
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for flag in set(re.findall(r"--([a-z][a-z0-9-]+)", pendula("completion").stdout)):
        assert f"--{flag}" in manual or f"`{flag.replace('-', '_')}`" in manual, flag
