"""A sweep's memory and time against its size, its ranks and its threads; and the costs of rank 0
behind the scaling model of docs/cluster.md. The full size needs 3 GB of disk under TMPDIR.

usage: bench_scaling.py BUILD_DIR [--quick]
"""

import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MPIRUN = ["mpirun", "-n", "2", "--oversubscribe", "--bind-to", "none"]
ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
ENVIRONMENT = {**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
               "OMPI_MCA_pml": "ob1"}

STUDY = """
[model]
damping = ["viscous", "quadratic"]

[[rig]]
name = "rod"
recordings = ["swing.csv"]

[sweep]
alpha1 = {{ from = 0.0, to = 0.02, points = {rows} }}
alpha2 = {{ from = 0.0, to = 0.01, points = 10000 }}
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


def measure(command: list[str]) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, env=ENVIRONMENT, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read()}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


class Sweeps:
    """Over a simulated swing of 100 samples in 2 s."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder, self.out = str(program), folder, folder / "out"
        times = [sample / 50 for sample in range(100)]
        rows = [f"{t:.2f},{0.3 * math.exp(-0.03 * t) * math.cos(7 * t):.4f}\n" for t in times]
        (folder / "swing.csv").write_text("time_s,angle_rad\n" + "".join(rows))

    def run(self, label: str, points: int, flags: list[str], launcher: list[str]) -> Cost:
        shutil.rmtree(self.out, ignore_errors=True)
        os.sync()  # the last run's files are not this one's to pay for
        study = self.folder / "study.toml"
        study.write_text(STUDY.format(rows=points // 10000))
        command = [self.program, "sweep", str(study), "--out", str(self.out), *flags]
        return self.show(f"{points:.0e} points, {label}", launcher + command)

    def merge(self) -> None:
        cost = self.show("their merge", [self.program, "merge", str(self.out), "--threads", "1"])
        size = (self.out / "sweep.h5").stat().st_size / 1e6
        print(f"merge: {size / cost.seconds:.0f} MB/s, {size / cost.cpu_seconds:.0f} on the CPU")

    @staticmethod
    def show(label: str, command: list[str]) -> Cost:
        cost = measure(command)
        print(f"{label:<34}{cost.seconds:8.2f} s,{cost.cpu_seconds:8.2f} s of CPU,"
              f"{cost.megabytes:5.0f} MB a rank", flush=True)
        return cost


def main() -> None:
    build, quick = Path(sys.argv[1]).resolve(), "--quick" in sys.argv
    points = 10**6 if quick else 10**8
    one_thread = ["--threads", "1"]
    with tempfile.TemporaryDirectory() as folder:
        sweeps = Sweeps(build / "bin" / "pendula", Path(folder))
        # The ways take turns, since a shared machine's speed drifts, and the least time counts.
        ways = {"a tenth": (points // 10, one_thread, []),
                "one thread": (points, one_thread, []),
                "one core": (points, one_thread, ONE_CORE),
                "two threads": (points, ["--threads", "2"], []),
                "two ranks": (points, one_thread, MPIRUN)}
        least = dict.fromkeys(ways, math.inf)
        for _ in range(1 if quick else 3):
            for label, way in ways.items():
                least[label] = min(least[label], sweeps.run(label, *way).seconds)
        sweeps.run("into shards", points, ["--part", "1/1"], [])
        sweeps.merge()
        print(f"ten times the points: {least['one thread'] / least['a tenth']:.2f} times the time")
        for two in ("two threads", "two ranks"):
            print(f"{two}: {least['one core'] / least[two]:.2f} times as fast as one core, "
                  f"{least['one thread'] / least[two]:.2f} as one thread whose writer has the other",
                  flush=True)
        costs = [str(build / "tests/bin/bench_scaling"), folder, "500" if quick else "10000"]
        subprocess.run(MPIRUN + costs, env=ENVIRONMENT, check=True)


if __name__ == "__main__":
    main()
