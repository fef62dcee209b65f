"""`pendula submit` and the scripts of jobs/, on a real SLURM of two nodes."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from launching import PENDULA, ROOT, numbers, run, shards, wait_until, write_study
from scratch_slurm import Slurm, Unavailable

AWKWARD = "it's a \"rod\" $HOME; 100%j #1"


@pytest.fixture(scope="module")
def scratch_cluster():
    # pytest's own folders have names too long for a socket.
    with tempfile.TemporaryDirectory(prefix="slurm-") as home, Slurm(Path(home)) as cluster:
        try:
            cluster.start()
        except Unavailable as reason:
            pytest.skip(f"SLURM cannot start: {reason}")
        yield cluster


@pytest.fixture
def slurm(scratch_cluster):
    yield scratch_cluster
    scratch_cluster.cancel_all()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study") / AWKWARD, points=600)


@pytest.fixture(scope="module")
def surface(study):
    run([PENDULA, "sweep", study, "--out", study.parent])
    return numbers(study.parent / "sweep.h5")


def submit(slurm, study, out, *flags):
    done = slurm.run(PENDULA, "submit", "sweep", study.name, "--out", out, "--checkpoint", 0.02,
                     *flags, cwd=study.parent)
    return re.findall(r"Submitted batch job (\d+)", done.stdout)


def wait_for_tiles(out):
    wait_until(lambda: any(path.stat().st_size > 32000 for path in shards(out)), seconds=90)


def logs(out, pattern="*.log"):
    return "".join(path.read_text() for path in sorted(out.glob(pattern)))


def test_a_hybrid_job_requeues_itself_when_warned_and_gives_the_local_surface(
        slurm, study, surface, tmp_path):
    out = tmp_path / AWKWARD
    [job] = submit(slurm, study, out, "--nodes", 2, "--ranks", 2, "--threads", 2, "--time", 30)
    wait_for_tiles(out)
    slurm.run("scancel", "--signal=USR1", job)
    slurm.wait_for_jobs()
    assert "stopped by SIGUSR1" in logs(out) and "resuming" in logs(out)
    record = slurm.run("scontrol", "show", "job", job).stdout
    assert all(fact in record for fact in ["Restarts=1", "JobState=COMPLETED", "NumNodes=2"])
    assert numbers(out / "sweep.h5") == surface


def test_an_array_with_one_element_warned_and_one_lost_gives_the_local_surface(
        slurm, study, surface, tmp_path):
    # One element at a time, so that the test knows which is running.
    _, array, merge = submit(slurm, study, tmp_path, "--array", 3, "--extra=--array=1-3%1")
    slurm.run("scancel", f"{array}_2")
    wait_for_tiles(tmp_path)
    slurm.run("scancel", "--signal=USR1", f"{array}_1")
    slurm.wait_for_jobs()
    assert "Restarts=1" in slurm.run("scontrol", "show", "job", f"{array}_1").stdout
    left, tasks = re.search(r"(\d+) of (\d+) tasks remain",
                            (tmp_path / f"sweep-merge-{merge}.log").read_text()).groups()
    assert int(left) / int(tasks) == pytest.approx(1 / 3, abs=0.03)
    assert numbers(tmp_path / "sweep.h5") == surface
    assert not shards(tmp_path)


def test_a_cancelled_job_stays_cancelled(slurm, study, tmp_path):
    out = tmp_path / "back\\slash%j"
    [job] = submit(slurm, study, out)
    wait_for_tiles(out)
    slurm.run("scancel", job)
    slurm.wait_for_jobs()
    assert "JobState=CANCELLED" in slurm.run("scontrol", "show", "job", job).stdout
    assert shards(out) and "CANCELLED" in logs(out)


def test_tasks_of_srun_without_mpi_warn_that_they_share_nothing(slurm, study, tmp_path):
    done = slurm.run("srun", "--ntasks=2", "--mpi=none", PENDULA, "sweep", study, "--out", tmp_path,
                     "--part", "prepare", "--threads", 1)
    assert done.stderr.count("--mpi=pmix") == 2


def test_nothing_stays_queued_if_sbatch_refuses_a_part(slurm, study, tmp_path):
    done = slurm.run(PENDULA, "submit", "sweep", study, "--out", tmp_path, "--array", 5000,
                     "--extra=--hold", check=False)
    assert done.returncode == 1 and "sbatch refused" in done.stderr
    assert not slurm.run("squeue", "--noheader").stdout


@pytest.mark.parametrize("script", sorted(path.name for path in ROOT.glob("jobs/*.sbatch")))
def test_an_example_script_runs(slurm, script, tmp_path):
    shutil.copytree(ROOT / "jobs", tmp_path / "jobs")
    slurm.run("sbatch", "--cpus-per-task=1", f"jobs/{script}", cwd=tmp_path,
              PATH=f"{PENDULA.parent}:{slurm.environment['PATH']}")
    slurm.wait_for_jobs()
    assert list(tmp_path.glob(f"results/{Path(script).stem}/*.h5")), logs(tmp_path, "*.out")


def test_a_dry_run_prints_a_sound_script_and_estimates_and_writes_nothing(tmp_path):
    study = write_study(tmp_path / AWKWARD, points=10000)
    with open(study, "a") as file:
        file.write('[slurm]\nnodes = 3\nthreads = 4\ntime = "1-0"\nextra = ["--qos=long"]\n')
    script = run([PENDULA, "submit", "sweep", study, "--threads", 8, "--seed", 7, "--dry-run",
                  "--setup", "one", "--setup", "two"], cwd=tmp_path).stdout
    for words in ["--nodes=3", "--cpus-per-task=8", "--time=1-0", "--qos=long", "--seed 7",
                  "one\ntwo\n"]:
        assert words in script
    assert re.search(r"about [\d.]+ core-hours", script) and "1.6 GB for the result" in script
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    assert [path.name for path in tmp_path.iterdir()] == [AWKWARD]


@pytest.mark.parametrize("arguments, words", [
    (["report"], "not 'report'"),
    (["sweep", "absent.toml"], "absent.toml"),
    (["sweep", "study.toml", "--time", "2h"], "'2h'"),
    (["sweep", "study.toml", "--nodes", "0"], "--nodes"),
    (["sweep", "study.toml", "--dampng", "viscous"], "--damping"),
])
def test_bad_input_is_refused_before_anything_is_queued(study, arguments, words):
    done = run([PENDULA, "submit", *arguments, "--dry-run"], status=2, cwd=study.parent)
    assert words in done.stderr
