"""python3 -m pendula RESULT.h5... [--out DIR]"""

import argparse
import sys
from pathlib import Path

from .reader import ResultError
from .report import write_report


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="pendula report",
        description="Draws result files as one self-contained HTML page, with each figure as PNG "
                    "and PDF, and each table as CSV and LaTeX.",
        epilog="Example: pendula report results/swing/fit.h5")
    parser.add_argument("results", nargs="+", type=Path, metavar="RESULT.h5")
    parser.add_argument("--out", type=Path, metavar="DIR",
                        help="where report.html and report/ go; by default beside the first result")
    arguments = parser.parse_args()
    try:
        print(write_report(arguments.results, arguments.out))
    except (ResultError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, ResultError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
