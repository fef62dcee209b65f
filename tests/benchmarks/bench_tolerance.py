"""How often some node of a random simulated sweep of two links misses the default tolerance."""

import subprocess
import sys
from pathlib import Path

FIRST_SEED = "2001"  # the margins were chosen on the seeds below it

if __name__ == "__main__":
    program = Path(sys.argv[1]) / "tests" / "bin" / "bench_tolerance"
    sweeps = "20" if "--quick" in sys.argv else "2000"
    for scale, *terms in (("1", "quadratic", "coulomb", "bearing"), ("6", "coulomb", "bearing")):
        print(f"Dry friction times {scale}", flush=True)
        subprocess.run([program, FIRST_SEED, sweeps, scale, *terms], check=True)
