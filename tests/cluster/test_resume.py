"""Whatever ends a run, the same command then gives the result of an unbroken one, bit for bit.

PENDULA_KILLS=100 runs the long form, and PENDULA_KILL_SEED picks other moments.
"""

import contextlib
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from launching import (MAPS, PENDULA, finish, has_tiles, kill, numbers, on, ranks_of, run, running,
                       shards, surface, wait_until, write_map, write_study)

KILLS = int(os.environ.get("PENDULA_KILLS", 6))

every_map = pytest.mark.parametrize("study", MAPS, indirect=True)


@pytest.fixture(scope="module", params=["slice"])
def study(tmp_path_factory, request):
    return write_map(tmp_path_factory.mktemp("study"), request.param, 400 if KILLS < 20 else 800)


def sweep(study, out, *flags):
    return [PENDULA, "sweep", study, "--out", out, "--checkpoint", 0.01, *flags]


def wait_for_tiles(process, out):
    wait_until(lambda: has_tiles(out))
    assert process.poll() is None


@every_map
def test_kills_at_random_moments_with_changing_ranks_change_nothing(study, tmp_path):
    chance = random.Random(int(os.environ.get("PENDULA_KILL_SEED", 1)))
    result, kills, ranks = tmp_path / "sweep.h5", 0, 0
    while kills < KILLS:
        ranks = chance.choice([count for count in range(5) if count != ranks])
        saved = len(shards(tmp_path))
        command = sweep(study, tmp_path, "--threads", chance.choice([1, 2]))
        with running([*on(chance.choice(["local", "local", "nfs"])), *command], ranks) as process:
            # Most kills come amid the work, however slow the machine is; the rest as it starts.
            if chance.random() < 0.8:
                wait_until(lambda: len(shards(tmp_path)) > saved or process.poll() is not None)
            time.sleep(chance.uniform(0, 0.1))
            victims = ranks_of(process)
            one_rank = victims and chance.random() < 0.5
            kill([chance.choice(victims)] if one_rank else victims + [process.pid])
            done = finish(process)
        kills += done.returncode != 0
        assert "error:" not in done.stderr and "damaged" not in done.stderr
        if result.exists():
            assert numbers(result) == surface(study)
            # A late kill leaves shards whose tiles are now in the result, and would go with it.
            for path in [result, *shards(tmp_path)]:
                path.unlink()
    run(sweep(study, tmp_path), ranks=2)
    assert numbers(result) == surface(study)
    assert {path.name for path in tmp_path.iterdir()} == {"sweep.h5", ".sweep.h5.record"}


@pytest.fixture(scope="module")
def long_sweep(tmp_path_factory):
    """Tiles must remain after the first save, however slow the disk is."""
    return write_study(tmp_path_factory.mktemp("long"), 1000)


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_a_sweep_with_status_3(long_sweep, tmp_path, number):
    study = long_sweep
    with running(sweep(study, tmp_path, "--threads", 1)) as process:
        wait_for_tiles(process, tmp_path)
        process.send_signal(number)
        done = finish(process)
    assert done.returncode == 3 and "resume" in done.stderr
    assert not (tmp_path / "sweep.h5").exists()
    left, tasks = re.findall(r"(\d+) of (\d+) tasks remain", run(sweep(study, tmp_path)).stderr)[-1]
    assert int(left) < int(tasks)
    assert numbers(tmp_path / "sweep.h5") == surface(study)


def test_a_killed_fit_resumes_on_other_ranks(study, tmp_path):
    def fit(out):
        return [PENDULA, "fit", study, "--starts", 256, "--out", tmp_path / out, "--threads", 1]

    run(fit("whole"))
    with running([*fit("broken"), "--checkpoint", 0]) as process:
        wait_until(lambda: len(shards(tmp_path / "broken")) >= 2)
        process.kill()
    assert "resuming" in run(fit("broken"), ranks=3).stderr
    assert numbers(tmp_path / "broken" / "fit.h5") == numbers(tmp_path / "whole" / "fit.h5")


@every_map
def test_merge_redoes_a_truncated_shard_and_a_missing_share(study, tmp_path):
    for part in ["prepare", "1/3", "3/3"]:
        run(sweep(study.name, tmp_path, "--part", part), cwd=study.parent)
    largest = max(shards(tmp_path), key=os.path.getsize)
    os.truncate(largest, largest.stat().st_size // 2)
    errors = run([PENDULA, "merge", "."], cwd=tmp_path).stderr
    assert largest.name in errors and "damaged" in errors
    assert numbers(tmp_path / "sweep.h5") == surface(study)
    assert "no shards" in run([PENDULA, "merge", tmp_path], status=2).stderr


def test_merge_finishes_a_command_whose_flags_end_with_two_dashes(tmp_path):
    study = write_study(tmp_path, points=5)
    run([PENDULA, "sweep", "--out", tmp_path / "out", "--part", "1/2", "--", study])
    run([PENDULA, "merge", tmp_path / "out", "--threads", 1])
    assert numbers(tmp_path / "out/sweep.h5") == surface(study)


def test_shards_of_another_recording_or_flag_are_refused_with_the_reason(tmp_path):
    study, out = write_study(tmp_path, points=5), tmp_path / "out"
    run(sweep(study, out, "--part", "1/2"))
    assert "--tolerance is new" in run(sweep(study, out, "--tolerance", 1e-4), status=2).stderr
    with open(tmp_path / "swing.csv", "a") as recording:
        recording.write("15.0,-0.047\n")
    assert "recording swing has changed" in run(sweep(study, out), ranks=2, status=2).stderr
    run([PENDULA, "merge", out], status=2)
    run(sweep(study, out, "--force"))


def test_more_threads_than_cores_draw_a_warning(study, tmp_path):
    one_core = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    command = [*one_core, *sweep(study, tmp_path, "--part", "prepare")]
    assert "3 threads share 1 core" in run([*command, "--threads", 3]).stderr
    assert "threads" not in run(command).stderr


@pytest.fixture
def small_disk(tmp_path):
    """A file system in memory, mounted where only its holder sees it, and reached through that."""
    script = 'mount -t tmpfs -o size=96m none "$0" && echo mounted && read -r _'
    with subprocess.Popen(["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        if holder.stdout.readline() != "mounted\n":
            pytest.skip("no file system can be mounted here")
        yield Path(f"/proc/{holder.pid}/root{tmp_path}")


@pytest.mark.parametrize("study, ranks", [("slice", 0), *((kind, 2) for kind in MAPS)],
                         indirect=["study"])
def test_a_full_disk_is_an_error_and_costs_nothing_once_freed(study, small_disk, ranks):
    out, ballast = small_disk / "out", small_disk / "ballast"
    # All but a little is taken beforehand, so that the rest is taken in a moment.
    ballast.write_bytes(bytes((96 << 20) - 2 * sum(map(len, surface(study).values())) - (4 << 20)))
    with running(sweep(study, out, "--threads", 1), ranks) as process:
        wait_for_tiles(process, out)
        with open(ballast, "ab", buffering=0) as file, contextlib.suppress(OSError):
            while True:
                file.write(bytes(1 << 20))
        done = finish(process)
    assert done.returncode == 1 and "No space left" in done.stderr
    assert not (out / "sweep.h5").exists()
    ballast.unlink()
    errors = run(sweep(study, out)).stderr
    assert "resuming" in errors and "damaged" not in errors
    assert numbers(out / "sweep.h5") == surface(study)


@every_map
def test_damage_to_a_finished_map_is_noticed(study, tmp_path):
    surface(study)  # which writes the map
    whole, chance = (study.parent / "sweep.h5").read_bytes(), random.Random(1)
    for at in chance.sample(range(len(whole)), 5):
        (tmp_path / "sweep.h5").write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1:])
        assert "damaged" in run([PENDULA, "valleys", tmp_path / "sweep.h5"], status=2).stderr
