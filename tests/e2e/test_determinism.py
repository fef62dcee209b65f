"""Ranks and threads change the time that a result takes, and no bit of it."""

import h5py
import pytest
from examples import write_study

GRID = """
[sweep]
alpha1 = { from = 0, to = 0.01, points = 41 }
alpha2 = { from = 0, to = 0.01, points = 53 }
"""


def numbers(path):
    """The bytes of every numeric dataset."""
    found = {}

    def collect(name, item):
        if isinstance(item, h5py.Dataset) and item.dtype.kind in "fiu":
            found[name] = item[()].tobytes()

    with h5py.File(path) as file:
        file.visititems(collect)
    return found


@pytest.mark.parametrize("command", ["fit", "sweep"])
def test_one_rank_three_ranks_and_two_threads_agree_to_the_bit(pendula, command):
    study = write_study(pendula.folder, GRID)
    results = []
    for ranks, threads in [(None, 1), (3, 1), (None, 2)]:
        out = pendula.folder / f"{ranks}-{threads}"
        summary = pendula.json(
            command, study, "--starts", 40, "--threads", threads, "--out", out, ranks=ranks
        )
        results.append((summary["fits"], numbers(out / f"{command}.h5")))
    assert len(results[0][1]) > 10
    assert results[1] == results[0]
    assert results[2] == results[0]
