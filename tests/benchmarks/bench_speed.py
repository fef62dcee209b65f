"""The engine beside CVODE, heyoka and SciPy, in CPU time on one core.

    bench_speed.py BUILD_DIR [--quick]

scripts/benchmark puts the peers in BUILD_DIR/conda, and a build against their SUNDIALS in
BUILD_DIR/peers. PENDULA_RECORDINGS supplies the measured swing that is fitted.
"""
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
RODS = HERE.parent / "data" / "rods"
DRY_TERMS = ("coulomb", "bearing")
TRAJECTORIES = 4 * 301 * 301
# The Störmer sums, the sine, the equation, and a fifth of the residuals at a knot.
MULTIPLIES_A_STEP = 10 + 9 + 3 + 21 / 5


def figures(*command):
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {name: float(value) for name, value in map(str.split, printed.splitlines())}


def process_seconds(*command, runs, **environment):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    least = float("inf")
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as out:
            before = used()
            subprocess.run([*command, "--threads", "1", "--out", out], check=True,
                           capture_output=True, env={**os.environ, **environment})
            least = min(least, used() - before)
    return least


def row(name, microseconds, error=None):
    shown = "" if error is None else f"{error:.1e}"
    print(f"  {name:<52}{microseconds:>10.1f}  {shown}")


def ratio(name, value):
    print(f"  {name:<52}{value:>10.3g}")


def print_solvers(own, conda, heyoka, targets):
    print(f"  {'One link, a trajectory of 3,000 samples':<52}{'µs':>10}  largest error, rad")
    for target in targets:
        row(f"simd, {target}", own[f"simd.{target}.us"],
            own["simd.error"] if target == targets[0] else None)
    for label, found in (("this build's", own), ("conda-forge's", conda)):
        for tolerance in ("1e-8", "1e-9") if found else ():
            key = f"cvode_{tolerance}"
            row(f"CVODE, {label}, tolerance {tolerance}", found[f"{key}.us"], found[f"{key}.error"])
    for key, label in (("events", "turns as events, sampled"), ("bare", "turns ignored")):
        if heyoka:
            row(f"heyoka, {label}", heyoka[f"{key}.us"], heyoka[f"{key}.error"])
    for solver in ("euler", "rk23", "rk45"):
        row(f"{solver}, default settings", own[f"{solver}.us"], own[f"{solver}.error"])
    for term in DRY_TERMS:
        key = f"two_links.{term}"
        print(f"  Two links with {term}, a segment of 1 s")
        row("simd", own[f"{key}.simd.us"], own[f"{key}.simd.error"])
        for label, found in (("this build's", own), ("conda-forge's", conda)):
            if found:
                row(f"CVODE, {label}, tolerance 1e-8", found[f"{key}.cvode.us"],
                    found[f"{key}.cvode.error"])


def print_ratios(own, conda, heyoka, sweeps, best):
    print("  Ratios")
    for target, cost in sweeps.items():
        row(f"whole `pendula sweep`, {target}, µs a trajectory", cost)
        ratio("  times as fast as this build's CVODE at 1e-9", own["cvode_1e-9.us"] / cost)
        if conda:
            ratio("  times as fast as conda-forge's at 1e-8", conda["cvode_1e-8.us"] / cost)
        if heyoka and target == best:
            ratio("  times as fast as heyoka's bare integration", heyoka["bare.us"] / cost)
    plain = own[f"simd.{best}.us"]
    ratio("cost with Coulomb friction, over without", own["coulomb.us"] / plain)
    ratio("cost at 1 kHz, over 250 Hz", own["1000_hz.us"] / own["250_hz.us"])
    ratio("an iteration with 3 coefficients, in trajectories", own["iteration.trajectories"])
    for term in DRY_TERMS if conda else ():
        ratio(f"two links with {term}, over conda-forge's CVODE",
              conda[f"two_links.{term}.cvode.us"] / own[f"two_links.{term}.simd.us"])
    multiplies = own["simd.steps"] * MULTIPLIES_A_STEP
    ratio("steps of a one-link trajectory", own["simd.steps"])
    ratio("peak, 1e9 fused multiply-adds a second", own[f"peak.{best}"] / 1e3)
    ratio("share of it that the sweep reaches", multiplies / plain / own[f"peak.{best}"])


def print_fit(pendula, quick):
    swing = Path(os.environ.get("PENDULA_RECORDINGS", "")) / "kaheman-single" / "swing.csv"
    if quick or not swing.exists():
        print("  The fit is left out: it needs PENDULA_RECORDINGS and a full run")
        return
    seconds = process_seconds(pendula, "fit", swing, "--damping", "viscous,quadratic", runs=15)
    ratio("whole `pendula fit` of kaheman-single, s", seconds)
    for method in ("RK45", "DOP853"):
        scipy = figures(sys.executable, HERE / "peer_scipy.py", swing, method)
        ratio(f"SciPy, {method}, to {scipy['rms'] * 1e3:.2f} mrad, s", scipy["seconds"])
        ratio("  times as fast", scipy["seconds"] / seconds)


def main():
    build = Path(sys.argv[1])
    flags = sys.argv[2:]
    quick = "--quick" in flags
    pendula = build / "bin" / "pendula"
    engine = Path("tests", "bin", "bench_engine")
    own = figures(build / "tests" / "bin" / "bench_peak")
    for part in ("cvode", "lanes", "errors"):
        own.update(figures(build / engine, RODS, part, *flags))
    conda = heyoka = None
    if (build / "peers" / engine).exists():
        conda = figures(build / "peers" / engine, RODS, "cvode", *flags)
    python = build / "conda" / "heyoka.py" / "bin" / "python"
    if python.exists():
        heyoka = figures(python, HERE / "peer_heyoka.py", RODS)
    targets = [name for name in ("avx512", "avx2", "baseline") if f"simd.{name}.us" in own]
    sweeps = {
        target: process_seconds(pendula, "sweep", RODS / "surface.toml", runs=1 if quick else 9,
                                PENDULA_SIMD=target) * 1e6 / TRAJECTORIES
        for target in targets[:-1] or targets
    }
    print_solvers(own, conda, heyoka, targets)
    print_ratios(own, conda, heyoka, sweeps, targets[0])
    print_fit(pendula, quick)


if __name__ == "__main__":
    main()
