"""Coverage of sigma, the choice of model, and the plan's predictions, on simulated swings."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    program = Path(sys.argv[1]) / "tests" / "bin" / "bench_trust"
    trials = "5" if "--quick" in sys.argv else "100"
    sys.exit(subprocess.run([program, trials], check=False).returncode)
