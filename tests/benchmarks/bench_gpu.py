"""`--device gpu` as a whole process, beside the CPU, the card's peak, JAX and diffrax.

    bench_gpu.py BUILD_DIR [--quick]

The results go to a temporary folder, whose disk counts. CuPy measures the peak.
"""
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from bench_speed import HERE, MULTIPLIES_A_STEP, RODS, figures

JOBS = HERE.parents[1] / "jobs"
GPU = ("--device", "gpu")

PEAK_KERNEL = """
extern "C" __global__ void peak(double* out, double factor, int rounds) {
  double sums[8];
  for (int i = 0; i < 8; ++i) sums[i] = (threadIdx.x + i) * factor;
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) {
    for (double& sum : sums) sum = sum * factor + factor;
  }
  for (double sum : sums) out[blockIdx.x * blockDim.x + threadIdx.x] += sum;
}"""


def row(name, *values):
    print(f"  {name:<64}" + "".join(f"{value:>10.3g}" for value in values), flush=True)


def peak_per_nanosecond():
    """Fused multiply-adds in double precision, outside the tensor cores."""
    import cupy
    blocks, threads, rounds = 1 << 14, 256, 1 << 16
    kernel, out = cupy.RawKernel(PEAK_KERNEL, "peak"), cupy.zeros(blocks * threads)
    least = float("inf")
    for _ in range(4):
        start = time.perf_counter()
        kernel((blocks,), (threads,), (out, cupy.float64(-0.9999), cupy.int32(rounds)))
        cupy.cuda.Device().synchronize()
        least = min(least, time.perf_counter() - start)
    return blocks * threads * rounds * 8 / least / 1e9


def seconds(pendula, *arguments, runs=1):
    """The median wall time."""
    times = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as out:
            start = time.perf_counter()
            subprocess.run([pendula, *arguments, "--out", out], check=True, capture_output=True)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def rods_study(folder, points, written=False):
    shutil.copytree(RODS, folder, dirs_exist_ok=True)
    text = (RODS / "surface.toml").read_text().replace("points = 301", f"points = {points}")
    if written:
        term = 'terms = { drag = "alpha1 * omega0 * rate + alpha2 * rate * abs(rate)" }'
        text = text.replace('"viscous", "quadratic", "added_inertia"]', f'"added_inertia"]\n{term}')
    study = folder / f"{'term' if written else 'rods'}{points}.toml"
    study.write_text(text + "\n[output]\nper_run = false\n")
    return study


def simulated_study(pendula, folder, job, axes, points):
    out = folder / f"{Path(job).stem}{points}"
    subprocess.run([pendula, "simulate", JOBS / job, "--out", out], check=True, capture_output=True)
    with open(out / "study.toml", "a") as study:
        study.write("\n[output]\nper_run = false\n[sweep]\n")
        for name, (low, high) in axes.items():
            study.write(f"{name} = {{ from = {low}, to = {high}, points = {points} }}\n")
    return out / "study.toml"


def sweeps(pendula, folder):
    """What makes each study, its trajectories at a node, and the points on each of its axes."""
    simulated = partial(simulated_study, pendula, folder)
    return {
        "One link": (partial(rods_study, folder), 4, 10000),
        "Two links": (partial(simulated, "double.toml",
                              {"viscous1": (0, 2e-4), "coulomb1": (0, 5e-3)}), 6, 5000),
        "A written term": (partial(rods_study, folder, written=True), 4, 2000),
        "Written equations": (partial(simulated, "models/triple.toml",
                                      {"k1": (1e-3, 2e-3), "k2": (2e-4, 3e-4)}), 8, 2000)}


def measure_processes(pendula, folder, shrink):
    """Returns the nanoseconds of a one-link trajectory."""
    costs = {}
    print(f"  On the GPU, and on {len(os.sched_getaffinity(0))} cores with a sixteenth of the nodes")
    sweep = partial(seconds, pendula, "sweep", "--starts", "0")
    for name, (study_of, trajectories, points) in sweeps(pendula, folder).items():
        smallest, side = study_of(2), points // shrink
        row(f"{name}, 2 × 2 nodes, s: with the kernel's compilation", sweep(smallest, *GPU))
        row("  once it is kept", sweep(smallest, *GPU), sweep(smallest))
        costs[name] = sweep(study_of(side), *GPU, runs=3) * 1e9 / (trajectories * side**2)
        row(f"  {side} × {side} nodes, ns a trajectory", costs[name],
            sweep(study_of(side // 4)) * 1e9 / (trajectories * (side // 4)**2))
    side = 10000 // shrink
    for threads in ("4", "1"):
        row(f"One link with --threads {threads}, ns a trajectory",
            sweep(rods_study(folder, side), *GPU, "--threads", threads) * 1e9 / (4 * side**2))

    for name, study, starts in (("one link", folder / "rods2.toml", 20000),
                                ("two links", folder / "double2/study.toml", 2000),
                                ("written equations", folder / "triple2/study.toml", 500)):
        fit = partial(seconds, pendula, "fit", study, "--starts")
        fit("0", *GPU)  # compiles the kernel
        row(f"A fit of {name} from {starts // shrink} starts, s", fit(str(starts // shrink), *GPU),
            fit(str(starts // shrink)))
    return costs["One link"]


def main():
    build = Path(sys.argv[1]).resolve()
    if not shutil.which("nvidia-smi"):
        print("  Left out: this machine has no GPU")
        return
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        cost = measure_processes(build / "bin" / "pendula", Path(folder),
                                 10 if "--quick" in sys.argv else 1)
    if importlib.util.find_spec("cupy"):
        peak = peak_per_nanosecond()
        steps = figures(build / "tests" / "bin" / "bench_engine", RODS, "gpu")["gpu.steps"]
        multiplies = steps * MULTIPLIES_A_STEP
        row("The card's peak, 1e12 fused multiply-adds a second", peak / 1e3)
        row("Multiplications in a one-link trajectory", multiplies)
        row("Share of the peak that the whole process reaches", multiplies / cost / peak)
    if importlib.util.find_spec("diffrax"):
        peers = figures(sys.executable, HERE / "peer_jax.py", RODS)
        for name in (key.removesuffix(".ns") for key in peers if key.endswith(".ns")):
            row(f"JAX, {name}, to {peers[name + '.error']:.1e} rad, ns a trajectory",
                peers[name + ".ns"])
            row("  times as long as Pendula's whole process", peers[name + ".ns"] / cost)


if __name__ == "__main__":
    main()
