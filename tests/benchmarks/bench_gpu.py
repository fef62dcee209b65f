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


def measure_sweep(pendula, name, study_of, trajectories, side, runs=1):
    """Returns the GPU's nanoseconds for each trajectory, of which a node has so many."""
    sweep = partial(seconds, pendula, "sweep", "--starts", "0")
    smallest = study_of(2)
    row(f"{name}, 2 × 2 nodes, s: with the kernel's compilation", sweep(smallest, *GPU))
    row("  once it is kept", sweep(smallest, *GPU), sweep(smallest))
    cost = sweep(study_of(side), *GPU, runs=runs) * 1e9 / (trajectories * side**2)
    row(f"  {side} × {side} nodes, ns a trajectory", cost,
        sweep(study_of(side // 4)) * 1e9 / (trajectories * (side // 4)**2))
    return cost


def measure_peers(build, cost):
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
            row(f"JAX, {name}, to {peers[name + '.error']:.1e} rad: ns, and times as long",
                peers[name + ".ns"], peers[name + ".ns"] / cost)


def measure(build, folder, shrink):
    pendula = build / "bin" / "pendula"
    rods = partial(rods_study, folder)
    double = partial(simulated_study, pendula, folder, "double.toml",
                     {"viscous1": (0, 2e-4), "coulomb1": (0, 5e-3)})
    triple = partial(simulated_study, pendula, folder, "models/triple.toml",
                     {"k1": (1e-3, 2e-3), "k2": (2e-4, 3e-4)})
    print(f"  On the GPU, and on {len(os.sched_getaffinity(0))} cores with 1/16 of the nodes")
    side = 10000 // shrink
    cost = measure_sweep(pendula, "One link", rods, 4, side, runs=3)
    for threads in ("4", "1"):
        row(f"  with --threads {threads}",
            seconds(pendula, "sweep", rods(side), *GPU, "--threads", threads) * 1e9 / (4 * side**2))
    measure_peers(build, cost)
    measure_sweep(pendula, "Two links", double, 6, 5000 // shrink)
    measure_sweep(pendula, "A written term", partial(rods, written=True), 4, 2000 // shrink)
    measure_sweep(pendula, "Written equations", triple, 8, 1600 // shrink)

    for name, study, starts in (("one link", folder / "rods2.toml", 20000 // shrink),
                                ("two links", folder / "double2/study.toml", 2000 // shrink),
                                ("equations", folder / "triple2/study.toml", 200 // shrink)):
        fit = partial(seconds, pendula, "fit", study, "--starts")
        row(f"A fit of {name}, s: with the kernel's compilation", fit("0", *GPU))
        row(f"  from {starts} starts", fit(str(starts), *GPU), fit(str(starts)))


def main():
    if not shutil.which("nvidia-smi"):
        print("  Left out: this machine has no GPU")
        return
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        measure(Path(sys.argv[1]).resolve(), Path(folder), 10 if "--quick" in sys.argv else 1)


if __name__ == "__main__":
    main()
