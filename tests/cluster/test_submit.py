"""`pendula submit` and the scripts of jobs/, on a real SLURM of two nodes."""

import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from launching import (MAPS, PENDULA, ROOT, has_tiles, numbers, run, shards, surface, wait_until,
                       write_map, write_study)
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


@pytest.fixture(scope="module", params=["slice"])
def study(tmp_path_factory, request):
    return write_map(tmp_path_factory.mktemp("study") / AWKWARD, request.param, 1000)


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("quick"), points=8)


def submit(slurm, study, out, *flags):
    done = slurm.run(PENDULA, "submit", "sweep", study.name, "--out", out, "--checkpoint", 0.02,
                     *flags, cwd=study.parent)
    return re.findall(r"Submitted batch job (\d+)", done.stdout)


def wait_for_tiles(out):
    wait_until(lambda: has_tiles(out), seconds=90)


def logs(out, pattern="*.log"):
    return "".join(path.read_text() for path in sorted(out.glob(pattern)))


@pytest.mark.parametrize("study", MAPS, indirect=True)
def test_a_hybrid_job_requeues_itself_when_warned_and_gives_the_local_surface(
        slurm, study, tmp_path):
    out = tmp_path / AWKWARD
    [job] = submit(slurm, study, out, "--nodes", 2, "--ranks", 2, "--threads", 2, "--time", 30)
    wait_for_tiles(out)
    slurm.run("scancel", "--signal=USR1", job)
    slurm.wait_for_jobs()
    assert "stopped by SIGUSR1" in logs(out) and "resuming" in logs(out)
    record = slurm.run("scontrol", "show", "job", job).stdout
    assert all(fact in record for fact in ["Restarts=1", "JobState=COMPLETED", "NumNodes=2"])
    assert numbers(out / "sweep.h5") == surface(study)


def test_an_array_with_one_element_warned_and_one_lost_gives_the_local_surface(
        slurm, study, tmp_path):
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
    assert numbers(tmp_path / "sweep.h5") == surface(study)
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
    done = slurm.run(PENDULA, "submit", "sweep", study, "--out", tmp_path, "--array", 3,
                     "--extra=--hold", "--extra=--array=nonsense", check=False)
    assert done.returncode == 1 and "sbatch refused" in done.stderr
    assert not slurm.run("squeue", "--noheader").stdout


def test_an_array_past_the_clusters_limit_is_told_the_limit(slurm, quick, tmp_path):
    done = slurm.run(PENDULA, "submit", "sweep", quick, "--out", tmp_path, "--array", 11,
                     "--extra=--hold", check=False)
    assert done.returncode == 2 and "MaxArraySize allows 10 elements, not 11" in done.stderr
    assert not slurm.run("squeue", "--noheader").stdout


def test_flags_outrank_the_shell_whose_other_defaults_remain(slurm, quick, tmp_path):
    shell = dict(
        SBATCH_PARTITION="closed", SBATCH_TIMELIMIT="1", SBATCH_MEM_PER_CPU="9G",
        SBATCH_OUTPUT="/dev/null", SBATCH_ERROR="/dev/null", SBATCH_NO_REQUEUE="1",
        SBATCH_ARRAY_INX="1-2", SBATCH_EXPORT="NONE", SBATCH_ACCOUNT="lab")
    # The program refuses this value, so its complaint shows that `setup` reached it.
    done = slurm.run(PENDULA, "submit", "sweep", quick, "--out", tmp_path, "--partition", "all",
                     "--time", 30, "--memory", "1G", "--extra=--comment a 'b' $c",
                     "--setup", "export PENDULA_SIMD=from_setup", **shell)
    slurm.wait_for_jobs()
    record = slurm.run("scontrol", "show", "job", done.stdout.split()[3]).stdout
    for fact in ["Partition=all", "TimeLimit=00:30:00", "MinMemoryNode=1G", "Requeue=1",
                 "Account=lab", "Comment=a 'b' $c"]:
        assert fact in record
    assert "ArrayJobId" not in record and "from_setup" in logs(tmp_path)


@pytest.mark.parametrize("tasks, mpi", [(1, "pmix"), (2, "pmix"), (2, "pmi2")])
def test_commands_work_in_the_shell_of_an_interactive_job(slurm, quick, tmp_path, tasks, mpi):
    fit = shlex.join([str(PENDULA), "fit", str(quick), "--threads", "1", "--out", "fit"])
    queue = shlex.join([str(PENDULA), "submit", "sweep", str(quick), "--out", "job", "--ranks", "3",
                        "--setup", "env >variables"])
    # Only the first task gets the terminal.
    (tmp_path / "typed").write_text(f"""[ -t 0 ] || exit 0
        export SLURM_CPU_BIND=mask_cpu:0x8000 SLURM_NTASKS_PER_NODE=1
        export OMP_NUM_THREADS=1 OMP_THREAD_LIMIT=1
        {fit} && {queue} && echo 'both worked'""")
    done = slurm.run("script", "-qec", f"srun --pty -n {tasks} --mpi={mpi} bash typed", "/dev/null",
                     cwd=tmp_path)
    assert "both worked" in done.stdout and "alone" not in done.stdout
    slurm.wait_for_jobs()
    assert (tmp_path / "job/sweep.h5").exists(), logs(tmp_path / "job")
    inherited = r"^(?:PMIX?_RANK|SLURM_CPU_BIND|SLURM_STEP_|OMP_NUM_THREADS|OMP_THREAD_LIMIT).*"
    assert not re.findall(inherited, (tmp_path / "variables").read_text(), re.MULTILINE)


def test_an_array_stays_on_the_cluster_that_took_its_first_job(quick, tmp_path):
    # Several clusters need an accounting database, so a script stands in for sbatch.
    sbatch = tmp_path / "sbatch"
    sbatch.write_text('#!/bin/sh\necho "$*" >>calls\necho "$(wc -l <calls);north"\n')
    sbatch.chmod(0o755)
    done = run(["env", f"PATH={tmp_path}:/usr/bin:/bin", PENDULA, "submit", "sweep", quick,
                "--array", 2, "--extra=--clusters=south,north"], cwd=tmp_path)
    _, array, merge = (tmp_path / "calls").read_text().splitlines()
    assert "afterok:1,afterany:2" in merge
    assert all(re.findall(r"--clusters=(\S+)", call)[-1] == "north" for call in [array, merge])
    assert "scancel --clusters=north 1 2 3" in done.stderr


@pytest.mark.parametrize("table, flags, seconds", [
    ("", [], 30),
    ('extra = ["-t 4"]', [], 60),
    ('extra = ["-t 4"]', ["--time", 6], 90),
    ('time = "4"', ["--extra=--time=1"], 15)])
def test_the_signal_suits_the_limit_that_counts(tmp_path, table, flags, seconds):
    study = write_study(tmp_path, points=8)
    study.write_text(f"{study.read_text()}[slurm]\n{table}\n")
    script = run(["env", "SBATCH_TIMELIMIT=2", PENDULA, "submit", "sweep", study, "--dry-run",
                  *flags]).stdout
    assert f"USR1@{seconds}\n" in script
    assert re.findall(r"#SBATCH (?:--time=|-t )(\d+)", script) == [str(seconds // 15)]


def test_a_repeated_flag_replaces_the_studys_list_with_each_of_its_values_once(tmp_path):
    study = write_study(tmp_path, points=8)
    shouted = study.with_suffix(".TOML")
    shouted.write_text(study.read_text()
                       + '[slurm]\naccount = "lab"\nsetup = ["old"]\nmodules = ["old"]\n')
    script = run([PENDULA, "submit", "sweep", shouted, "--dry-run", "--modules", "a,b",
                  "--modules", "c", "--setup", "one", "--setup", "two"], cwd=tmp_path).stdout
    assert "AFFINITY\none\ntwo\nmodule load a b c ||" in script
    assert "--account=lab" in script


@pytest.mark.parametrize("flags, device", [
    ([], "--device gpu"), (["--device=gpu"], "--device=gpu"), (["--device", "cpu"], None)])
def test_a_sweep_takes_gpus_unless_its_flag_declines_them(quick, tmp_path, flags, device):
    script = run([PENDULA, "submit", "sweep", quick, "--dry-run", "--gpus", 2, *flags],
                 cwd=tmp_path).stdout
    assert ("--gpus-per-task=1" in script) == bool(device)
    assert script.count("--device") == 1 and (device or "--device cpu") in script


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
    (["sweep", "study.toml", "--part", "1/2"], "--array"),
    (["sweep", "study.toml", "--nodes", "0"], "--nodes"),
    (["sweep", "study.toml", "--dampng", "viscous"], "--damping"),
])
def test_bad_input_is_refused_before_anything_is_queued(study, arguments, words):
    done = run([PENDULA, "submit", *arguments, "--dry-run"], status=2, cwd=study.parent)
    assert words in done.stderr
