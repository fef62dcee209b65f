"""Ranks, their balance, their errors and their signals, on a toy that fails as it is told."""

import json
import os
import resource
import signal
import subprocess
import time

import pytest

from launching import (BUILD, ENVIRONMENT, PENDULA, finish, kill, launched, ranks_of, run, running,
                       shards, wait_until, write_study)


def toy(**settings):
    """It checks its own surface against a serial run."""
    return [BUILD / "tests" / "bin" / "toy_job", *(f"{k}={v}" for k, v in settings.items())]


def tiles_by_rank(done):
    return [int(line.split()[1]) for line in sorted(done.stdout.splitlines())]


@pytest.mark.parametrize("ranks, threads, tiles, width", [
    (0, 2, 40, 8), (1, 1, 40, 8), (3, 2, 5000, 8), (4, 1, 2, 8), (2, 1, 0, 8), (3, 1, 60, 100000)])
def test_each_task_runs_once_and_gives_the_serial_surface(tmp_path, ranks, threads, tiles, width):
    done = run(toy(out=tmp_path, threads=threads, tiles=tiles, width=width), ranks)
    assert sum(tiles_by_rank(done)) == tiles
    assert not list(tmp_path.iterdir())


def test_other_ranks_are_fed_while_rank_0_is_deep_in_a_task():
    root, *others = tiles_by_rank(run(toy(tiles=100, ms=1, root_ms=2000), ranks=3))
    assert root <= 2 and min(others) > 10


def test_a_few_long_tasks_go_to_a_rank_each():
    assert tiles_by_rank(run(toy(tiles=3, ms=1000), ranks=3)) == [1, 1, 1]


def test_waiting_ranks_sleep():
    def cpu_seconds(pause_ms):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run(toy(tiles=1, ms=pause_ms), ranks=3)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    assert cpu_seconds(2000) - cpu_seconds(0) < 1  # spinning would take 4 or more


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("at, fault, status", [
    ("start", "input", 2), ("tile", "input", 2), ("tile", "error", 1), ("end", "error", 1)])
def test_an_error_on_one_rank_ends_all_with_its_status_and_one_message(rank, at, fault, status):
    tiles = 10 if at == "end" else 1000000
    done = run(toy(rank=rank, at=at, fault=fault, tiles=tiles, ms=5), ranks=3, status=status)
    assert done.stderr.count("toy: ") == 1
    assert ("toy: rank 2: the toy" if rank else "toy: the toy") in done.stderr


def test_an_error_does_not_wait_for_another_ranks_long_task():
    run(toy(rank=1, at="tile", fault="input", root_ms=10**7), ranks=2, status=2)


def test_a_rank_that_dies_takes_the_job_with_it():
    with running(toy(rank=1, at="tile", fault="crash", tiles=1000000, ms=5), ranks=2) as process:
        # Open MPI reports the signal as a shell does, and MPICH by its number.
        assert finish(process).returncode in (128 + signal.SIGKILL, signal.SIGKILL)


def test_the_status_of_rank_0_is_that_of_the_job():
    run(toy(status=4), ranks=2, status=4)


def test_ranks_that_read_different_studies_are_refused():
    assert "rank 1 has another study" in run(toy(rank=1, at="study"), ranks=2, status=2).stderr


def test_all_ranks_take_the_instruction_set_of_the_least():
    script = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || export PENDULA_SIMD=baseline; "$0"'
    done = run(["sh", "-c", script, *toy()], ranks=2)
    assert [line.split()[2] for line in done.stdout.splitlines()] == ["baseline"] * 2


@pytest.mark.parametrize("rank", [0, 1])
def test_a_signal_to_any_one_rank_saves_and_stops_all(tmp_path, rank):
    done = run(toy(out=tmp_path, rank=rank, at="tile", fault="signal", tiles=1000000, ms=5), 2, 3)
    assert done.stderr.count("stopped by SIGUSR1") == 1
    assert shards(tmp_path)


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_signal_does_not_wait_for_a_long_task_and_may_come_twice(tmp_path, ranks):
    with running(toy(out=tmp_path, ms=10**7, checkpoint=0), ranks) as process:
        wait_until(lambda: shards(tmp_path))
        for _ in range(2):
            kill(ranks_of(process) if ranks else [process.pid], signal.SIGTERM)
            time.sleep(0.05)
        assert finish(process).returncode == 3


def test_the_shares_of_an_array_may_each_have_ranks(tmp_path):
    for part, ranks in [("prepare", 2), ("2/2", 3), ("1/2", 0)]:
        run(toy(out=tmp_path, part=part), ranks)
    assert tiles_by_rank(run(toy(out=tmp_path), ranks=2)) == [0, 0]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_message_never_breaks_into_a_long_summary(tmp_path, ranks):
    rows = write_study(tmp_path, 3).with_name("swing.csv").read_text().splitlines(True)
    copies = [tmp_path / f"copy{i}.csv" for i in range(100)]
    for copy in copies:
        copy.write_text("".join(rows[:400]))
    command = launched([PENDULA, "inspect", *copies, "--json", "--out", tmp_path, "--force"], ranks)
    for _ in range(5):
        lines = subprocess.run(list(map(str, command)), env=ENVIRONMENT, text=True, check=True,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout.splitlines()
        summary = "".join(line for line in lines if not line.startswith("Wrote "))
        assert len(summary) > 65536 and json.loads(summary)


CORES = os.sched_getaffinity(0)
needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="there is only one core")


@needs_two_cores
@pytest.mark.parametrize("bound", [False, True])
def test_any_number_of_ranks_bound_to_too_few_cores_are_warned(tmp_path, bound):
    binding = ["taskset", "-c", min(CORES)] if bound else []
    done = run([*binding, PENDULA, "sweep", write_study(tmp_path, points=8), "--out", tmp_path], 3)
    assert (f"leaves this job 1 of {len(CORES)} cores" in done.stderr) == bound


@needs_two_cores
def test_openmp_does_not_bind_ranks_that_share_their_cores_to_the_same_one(tmp_path):
    def threads_are_free():
        # The workers are the newest. MPI's own threads, which mostly sleep, stay bound.
        tasks = [sorted(map(int, os.listdir(f"/proc/{rank}/task"))) for rank in ranks_of(process)]
        return [os.sched_getaffinity(thread) for ids in tasks for thread in ids[-2:]] == [CORES] * 4

    command = ["env", "OMP_PROC_BIND=true", *toy(out=tmp_path, threads=2, ms=10**7, checkpoint=0)]
    with running(command, ranks=2) as process:
        wait_until(lambda: shards(tmp_path))
        wait_until(threads_are_free, seconds=10, pause=0.1)


def test_merge_says_who_can_finish_shards_that_no_command_left(tmp_path):
    run(toy(out=tmp_path, part="1/2"))
    assert "Python or C++" in run([PENDULA, "merge", tmp_path], status=2).stderr
