"""Starts, watches and kills runs, alone or under mpirun."""

import contextlib
import functools
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PENDULA_BUILD", ROOT / "build"))
PENDULA = BUILD / "bin" / "pendula"
ENVIRONMENT = {
    **os.environ,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",  # as a flag, MPICH would refuse it
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_pml": "ob1",  # starts ten times as fast
    "OMPI_MCA_btl": "^tcp",  # one machine needs no network, of which Open MPI 5 may complain
    "OMPI_MCA_plm_rsh_agent": "false",  # there may be no ssh
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # mpirun lingers for seconds after a failure
    "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0",  # Open MPI leaks; see on()
}
MPIRUN = [os.environ.get("PENDULA_MPIEXEC", "mpirun"), "--bind-to", "none"]

STUDY = """
[model]
damping = ["viscous", "quadratic"]

[[rig]]
name = "rod"
recordings = ["swing.csv"]

[sweep]
alpha1 = {{ from = 0.0, to = 0.02, points = {points} }}
alpha2 = {{ from = 0.0, to = 0.01, points = {points} }}
"""


MAPS = {"slice": "", "profiled": '[map]\nothers = "fit"\n', "adaptive": "[map]\nadaptive = true\n"}


def write_map(folder, kind, work):
    """A study of one of the MAPS, which takes about as long as a slice of `work` points an axis."""
    points = {"slice": work, "profiled": work // 5, "adaptive": work * work // 25}[kind]
    study = write_study(folder, points)
    study.write_text(study.read_text() + MAPS[kind])
    return study


def write_study(folder, points):
    """A sweep over a simulated swing. It fits the frequency and the initial state first."""
    folder.mkdir(parents=True, exist_ok=True)
    t = np.arange(1500) / 100
    noise = np.random.default_rng(1).normal(0, 1e-3, t.size)
    table = np.c_[t, 0.3 * np.exp(-0.03 * t) * np.cos(7 * t) + noise]
    np.savetxt(folder / "swing.csv", table, "%.6f", ",", header="time_s,angle_rad", comments="")
    (folder / "study.toml").write_text(STUDY.format(points=points))
    return folder / "study.toml"


def on(file_system):
    """Goes before a command, to which every folder then seems to be on that file system."""
    number = {"local": "ef53", "lustre": "0bd00bd0", "nfs": "6969"}[file_system]
    return ["env", f"LD_PRELOAD={BUILD}/tests/lib/libpretend_file_system.so",
            f"PRETENDED_FILE_SYSTEM={number}"]


def launched(command, ranks):
    """With no ranks, there is no launcher."""
    return [*MPIRUN, "-n", ranks, *command] if ranks else command


@contextlib.contextmanager
def running(command, ranks=0, **options):
    process = subprocess.Popen(
        [str(word) for word in launched(command, ranks)], env=ENVIRONMENT, text=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            kill(ranks_of(process) + children(process.pid) + [process.pid])
        process.communicate()


def finish(process):
    output, errors = process.communicate(timeout=300)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def run(command, ranks=0, status=0, **options):
    with running(command, ranks, **options) as process:
        done = finish(process)
    assert done.returncode == status, done.stderr
    return done


def children(parent):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        threads = Path(f"/proc/{parent}/task").iterdir()
        return [int(pid) for thread in threads for pid in (thread / "children").read_text().split()]
    return []


def ranks_of(process):
    """MPICH's launcher starts them through a further process."""
    return [rank for child in children(process.pid) for rank in children(child) or [child]]


def kill(pids, number=signal.SIGKILL):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def wait_until(condition, seconds=200, pause=0.002):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)


def shards(out):
    """The oldest first."""
    with contextlib.suppress(FileNotFoundError):
        return sorted(out.glob("*.shards/*.h5"))
    return []


def has_tiles(out):
    """Whether the newest shard holds a task of a stage of tiles, and has not merely begun one."""
    for path in shards(out)[-1:]:
        with contextlib.suppress(OSError), h5py.File(path, locking=False) as shard:
            stages, keys = shard["stages"][()].tobytes(), set(shard["tasks"][::5])
            # A stage is stored as numbers: its key, the length of its name, and the letters.
            return any(np.array([key, len(name), *name], float).tobytes() in stages
                       for key in keys for name in (b"sweep", b"refine"))
    return False


def numbers(path):
    """The bytes of every numeric dataset of a result."""
    found = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset) and item.dtype.kind == "f":
            found[name] = item[()].tobytes()

    with h5py.File(path) as file:
        file.visititems(keep)
    assert any(name.startswith(Path(path).stem) for name in found)
    return found


@functools.cache
def surface(study):
    """The numbers of the study's sweep, from one thread that nothing disturbs."""
    run([PENDULA, "sweep", study, "--out", study.parent, "--threads", 1])
    return numbers(study.parent / "sweep.h5")
