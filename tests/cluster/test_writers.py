"""Ranks write their own tiles where that is safe, and the result does not depend on who wrote."""

import os
import random
import shlex

import pytest
import xarray

from launching import PENDULA, numbers, on, run, shards, surface, write_study


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study"), points=250)


def sweep(study, out, *flags):
    return [PENDULA, "sweep", study, "--out", out, "--threads", 1, *flags]


@pytest.mark.parametrize("first, others, least, most", [
    ("local", "local", 0, 0.1), ("lustre", "lustre", 0, 0.1),
    ("nfs", "nfs", 1, 1.1), ("local", "nfs", 0.1, 1.1)])
def test_tiles_pass_through_rank_0_only_where_they_must(study, tmp_path, first, others,
                                                        least, most):
    share = sweep(study, tmp_path, "--part", "1/1")
    # Debian 13's mpirun crashes if it is given a command for each rank.
    by_rank = (f'[ "${{PMIX_RANK:-$PMI_RANK}}" = 0 ] && exec {shlex.join(on(first))} "$@"; '
               f'exec {shlex.join(on(others))} "$@"')
    run(["sh", "-c", by_rank, "sh", *share], ranks=3)
    saved = sum(map(os.path.getsize, shards(tmp_path)))
    assert least < saved / len(surface(study)["sweep/objective"]) < most
    assert "remain" not in run([*on(first), PENDULA, "merge", tmp_path], ranks=2).stderr
    assert numbers(tmp_path / "sweep.h5") == surface(study)
    assert {path.name for path in tmp_path.iterdir()} == {"sweep.h5", ".sweep.h5.record"}
    with xarray.open_dataset(tmp_path / "sweep.h5", group="sweep") as result:
        assert result.objective.dims == ("alpha1", "alpha2")


@pytest.mark.parametrize("damage", ["a bit", "a block of zeros", "cut short", "removed"])
def test_damaged_tiles_are_noticed_and_computed_again(study, tmp_path, damage):
    run([*on("local"), *sweep(study, tmp_path, "--part", "1/1")])
    path = tmp_path / "sweep.shards/surface.partial"
    data = bytearray(path.read_bytes())
    at = random.Random(damage).randrange(len(data) // 10, len(data) - 4096)
    if damage == "a bit":
        data[at] ^= 1
    elif damage == "a block of zeros":
        data[at:at + 4096] = bytes(4096)
    path.write_bytes(data[:at] if damage == "cut short" else data)
    if damage == "removed":
        path.unlink()
    errors = run([PENDULA, "merge", tmp_path], ranks=2).stderr
    assert errors.count("surface.partial: a checksum does not match") == 1
    assert numbers(tmp_path / "sweep.h5") == surface(study)


def test_bytes_that_no_shard_vouches_for_never_reach_the_result(study, tmp_path):
    (tmp_path / "sweep.shards").mkdir()
    (tmp_path / "sweep.shards/surface.partial").write_bytes(random.Random(1).randbytes(5 << 20))
    run(sweep(study, tmp_path))
    assert numbers(tmp_path / "sweep.h5") == surface(study)
    assert "finished already" in run(sweep(study, tmp_path)).stderr  # so its checksum holds
