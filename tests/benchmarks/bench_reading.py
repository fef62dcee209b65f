"""CPU time and peak memory of reading a long simulated recording, at two sizes."""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def write_swing(path: Path, rows: int) -> None:
    with path.open("w") as file:
        file.write("time (s),angle (rad)\n")
        file.writelines(
            f"{i / 1e4:.4f},{math.exp(-2 * i / rows) * math.cos(5e-4 * i):.7f}\n"
            for i in range(rows)
        )


def main() -> None:
    pendula = Path(sys.argv[1]) / "bin" / "pendula"
    for rows in (20_000, 200_000) if "--quick" in sys.argv else (1_000_000, 10_000_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "swing.csv"
            write_swing(path, rows)
            child = subprocess.Popen([pendula, "inspect", path, "--out", folder],
                                     stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit("pendula inspect failed")
        seconds = usage.ru_utime + usage.ru_stime
        print(f"{rows:>10,} rows: {seconds:.2f} s of CPU, {1e9 * seconds / rows:.0f} ns a row, "
              f"{usage.ru_maxrss / 1024:.0f} MiB")


if __name__ == "__main__":
    main()
