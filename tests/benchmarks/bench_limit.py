"""The time of a two-link trajectory, beside the least that the processor's limits allow.

    bench_limit.py BUILD_DIR [--quick]
"""
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from bench_speed import DRY_TERMS, figures

LANES = {"avx512": 8, "avx2": 4}
STAGES = 7
KINDS = {
    "multiplications": r"v(mul|fn?m(add|sub)\d+)pd ",
    "stores": r"vmov\w+ +%[yz]mm\d+,.*\)",
}


def kinds_by_address(program):
    """The first instruction of the stages counts the steps."""
    listing = subprocess.run(["objdump", "-dC", "--no-show-raw-insn", program], check=True,
                             stdout=subprocess.PIPE, text=True).stdout
    kinds = dict.fromkeys(re.findall(r"^0*(\w+) <.*>::stages<.*>:$", listing, re.M), "steps")
    for kind, pattern in KINDS.items():
        kinds.update((found[1], kind) for found in re.finditer(rf"^ +(\w+):\t{pattern}", listing,
                                                               re.M))
    return kinds


def row(name, cells, form):
    print(f"  {name:<20}" + "".join(f"{cell:>17{form}}" for cell in cells))


def main():
    programs = Path(sys.argv[1], "tests", "bin")
    own = figures(programs / "bench_peak") | figures(programs / "bench_limit", *sys.argv[2:])
    kinds = kinds_by_address(programs / "bench_limit")
    row("µs a trajectory", ["multiplications", "with the stores", "latency", "measured"], "")
    for target, lanes in LANES.items():
        for term in DRY_TERMS if f"peak.{target}" in own else ():
            key = f"{term}.{target}"
            counts = Counter()
            for address, kind in kinds.items():
                counts[kind] += own.get(f"{key}.{address}", 0)
            multiplication = lanes / own[f"peak.{target}"]
            store = 4 * (lanes / own[f"peak_with_stores.{target}"] - multiplication)
            alone = counts["multiplications"] * multiplication
            latency = counts["steps"] * STAGES * own[f"{term}.latency.us"]
            row(f"{term}, {target}",
                [alone, alone + counts["stores"] * store, latency, own[f"{key}.us"]], ".2f")


if __name__ == "__main__":
    main()
