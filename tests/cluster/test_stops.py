"""A stop at any moment, a closed pipe or a second copy of a command loses nothing."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from launching import (ENVIRONMENT, PENDULA, children, finish, numbers, run, running, shards,
                       wait_until, write_study)

TRUTH = """
[model]
damping = ["viscous", "quadratic"]
[[rig]]
name = "bob"
[parameters]
omega0 = 5.0
alpha1 = {alpha1}
alpha2 = 0.02
[simulate]
release_angles = {releases}
duration = 6
sample_rate = 25
noise = 0.002
[sweep]
alpha1 = {{ from = 0.005, to = 0.015, points = 11 }}
alpha2 = {{ from = 0.01, to = 0.03, points = 11 }}
"""


def simulate(folder, out, swings, alpha1=0.01):
    releases = [0.4 + 2 * swing / swings for swing in range(swings)]
    (folder / "truth.toml").write_text(TRUTH.format(alpha1=alpha1, releases=releases))
    return [PENDULA, "simulate", folder / "truth.toml", "--out", folder / out, "--force"]


def swings(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("moment", ["while it writes", "while it renames"])
def test_a_killed_simulation_leaves_one_truth(tmp_path, moment):
    out = tmp_path / "out"
    run(simulate(tmp_path, "out", 200))
    old = swings(out)
    with running(simulate(tmp_path, "out", 200, alpha1=0.02)) as process:
        due = {"while it writes": lambda: any(out.glob("*.partial/bob_k9.csv")),
               "while it renames": lambda: not (out / "study.toml").exists()}[moment]
        wait_until(lambda: due() or process.poll() is not None, pause=0)
        process.kill()
    left = swings(out)
    assert len({left[name] == old[name] for name in left}) <= 1
    assert len(left) == 200 or not (out / "study.toml").exists()
    run(simulate(tmp_path, "out", 200, alpha1=0.02))
    assert len(list(out.glob("[!.]*"))) == 201


def test_each_saves_its_fits_before_it_writes(tmp_path):
    run(simulate(tmp_path, "lab", 150))
    out = tmp_path / "out"
    fit = [PENDULA, "fit", tmp_path / "lab", "--each", "--out", out, "--threads", 1]
    with running(fit) as process:
        wait_until(lambda: any(out.glob("fit.h5.*.partial")))
        process.kill()
    assert "resuming" in run(fit).stderr


def test_valleys_resumes(tmp_path):
    run(simulate(tmp_path, "lab", 40))
    run([PENDULA, "sweep", tmp_path / "lab/study.toml", "--out", tmp_path])
    valleys = [PENDULA, "valleys", tmp_path / "sweep.h5", "--threads", 1, "--checkpoint", 0]
    run([*valleys, "--out", tmp_path / "whole"])
    with running(valleys) as process:
        wait_until(lambda: shards(tmp_path) or process.poll() is not None, pause=0)
        process.terminate()
        stopped = finish(process).returncode == 3
    assert ("resuming" in run(valleys).stderr) == stopped
    assert numbers(tmp_path / "valleys.h5") == numbers(tmp_path / "whole/valleys.h5")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_report_takes_its_python_with_it(tmp_path, number):
    run([PENDULA, "fit", write_study(tmp_path, 3), "--out", tmp_path])
    with running([PENDULA, "report", tmp_path / "fit.h5"]) as process:
        wait_until(lambda: any(tmp_path.glob("*.partial/report/*")))
        (python,) = children(process.pid)
        process.send_signal(number)
        finish(process)  # which waits for all that share its standard error, the workers too
    wait_until(lambda: not is_alive(python))
    assert not any(tmp_path.rglob("report.html"))
    assert number == signal.SIGKILL or not any(tmp_path.glob("*.partial"))


def test_a_closed_pipe_does_not_skip_the_report(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([PENDULA, "inspect", write_study(tmp_path, 3), "--out", tmp_path, "--report"],
                   env=ENVIRONMENT, stdout=writer, stderr=writer, check=True)
    os.close(writer)
    assert (tmp_path / "report.html").exists()


def test_a_second_copy_of_a_command_waits_or_is_refused(tmp_path):
    study, out = write_study(tmp_path, 150), tmp_path / "out"
    sweep = [PENDULA, "sweep", study, "--out", out, "--checkpoint", 0, "--threads", 1, "--force"]
    with running(sweep) as first:
        wait_until(lambda: shards(out))
        first.send_signal(signal.SIGSTOP)
        assert "another pendula" in run(sweep, status=2).stderr
        with running(sweep) as second:
            first.send_signal(signal.SIGCONT)
            assert finish(first).returncode == 0
            whole = numbers(out / "sweep.h5")
            done = finish(second)
    assert done.returncode == 0 or "another pendula" in done.stderr
    assert numbers(out / "sweep.h5") == whole
