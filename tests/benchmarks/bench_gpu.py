"""`pendula sweep --device gpu` as a whole process, beside the card's peak, JAX and diffrax.

    bench_gpu.py BUILD_DIR [--quick]

The results go to a temporary folder, whose disk counts. CuPy measures the peak.
"""
import importlib.util
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_speed import HERE, MULTIPLIES_A_STEP, RODS, figures

DOUBLE = HERE.parents[1] / "jobs" / "double.toml"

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


def row(name, value):
    print(f"  {name:<64}{value:>10.3g}")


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


def seconds(pendula, study, *flags, runs=3, place=None):
    """The median wall time."""
    times = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory(dir=place) as out:
            start = time.perf_counter()
            subprocess.run([pendula, "sweep", study, "--out", out, *flags], check=True,
                           stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def one_link_study(folder, points):
    shutil.copytree(RODS, folder, dirs_exist_ok=True)
    text = (RODS / "surface.toml").read_text().replace("points = 301", f"points = {points}")
    study = folder / f"rods{points}.toml"
    study.write_text(text + "\n[output]\nper_run = false\n")
    return study


def two_link_study(pendula, folder, points):
    """Six segments of 1 s."""
    out = folder / f"double{points}"
    subprocess.run([pendula, "simulate", DOUBLE, "--out", out], check=True, capture_output=True)
    with open(out / "study.toml", "a") as study:
        study.write(f"\n[sweep]\nviscous1 = {{ from = 0, to = 2e-4, points = {points} }}\n"
                    f"coulomb1 = {{ from = 0, to = 5e-3, points = {points} }}\n"
                    "[output]\nper_run = false\n")
    return out / "study.toml"


def measure_sweeps(pendula, folder, points):
    """Returns the nanoseconds of a one-link trajectory."""
    gpu = ("--device", "gpu")
    smallest, large = one_link_study(folder, 2), one_link_study(folder, points)
    seconds(pendula, smallest, *gpu, runs=1)  # compiles the kernel
    row("One link, 2 × 2 nodes, s", seconds(pendula, smallest, *gpu))
    per_trajectory = 1e9 / (4 * points**2)
    cost = seconds(pendula, large, *gpu) * per_trajectory
    row(f"One link, {points} × {points} nodes, ns a trajectory", cost)
    row("  with the results in /dev/shm",
        seconds(pendula, large, *gpu, place="/dev/shm") * per_trajectory)
    for threads in ("4", "1"):
        row(f"  with --threads {threads}",
            seconds(pendula, large, *gpu, "--threads", threads, runs=1) * per_trajectory)
    row("  on one core of the CPU, 301 × 301 nodes",
        seconds(pendula, one_link_study(folder, 301), "--threads", "1") * 1e9 / (4 * 301**2))

    side = points * 2 // 5
    seconds(pendula, two_link_study(pendula, folder, 2), *gpu, runs=1)
    row(f"Two links, {side} × {side} nodes, ns a trajectory",
        seconds(pendula, two_link_study(pendula, folder, side), *gpu) * 1e9 / (6 * side**2))
    row("  on one core of the CPU, 200 × 200 nodes",
        seconds(pendula, two_link_study(pendula, folder, 200), "--threads", "1", runs=1)
        * 1e9 / (6 * 200**2))
    return cost


def main():
    build = Path(sys.argv[1]).resolve()
    if not shutil.which("nvidia-smi"):
        print("  Left out: this machine has no GPU")
        return
    with tempfile.TemporaryDirectory() as folder:
        points = 1000 if "--quick" in sys.argv else 10000
        cost = measure_sweeps(build / "bin" / "pendula", Path(folder), points)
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
