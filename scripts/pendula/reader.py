"""From a result file to a Result."""

from __future__ import annotations

import os
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

from .model import Estimate, Fit, Notice, Plan, Recording, Result, Run, Valleys
from .surface import Axis, Surface
from .table import Array, Table

FORMAT = 1

# The line that ends a result, and HDF5's own note of where it ends: see docs/results.md.
_CHECKSUM_MARK = b"\npendula crc32 "
_CHECKSUM_SIZE = len(_CHECKSUM_MARK) + 9
_SUPERBLOCK_2 = b"\x89HDF\r\n\x1a\n\x02\x08"
_END_OF_FILE = slice(28, 36)


class ResultError(Exception):
    """The file is missing, damaged, not a result, or of a later format."""


class DamageError(ResultError):
    """The file's checksum does not match."""


def load(path: str | os.PathLike[str]) -> Result:
    """Reads all but a sweep's surfaces, which stay on the disk until they are asked for."""
    path = Path(path)
    if path.is_dir():
        raise ResultError(f"{path}: this is a folder; name a result in it, such as fit.h5")
    if not path.exists():
        raise ResultError(f"{path}: there is no such file")
    try:
        _verify(path)
        return read(path, path)
    except (OSError, KeyError, RuntimeError) as error:
        raise ResultError(f"{path}: cannot read it as a result: {error}") from error


def read(path: Path, source: Path | BinaryIO) -> Result:
    """Without a check for damage. `path` names the source in messages."""
    with h5py.File(source, "r") as file:
        _check_format(path, file)
        return _result(path, file)


def _verify(path: Path) -> None:
    """Comes before HDF5, which may crash on damage. A file without a checksum passes."""
    end = max(0, path.stat().st_size - _CHECKSUM_SIZE)
    with open(path, "rb") as file:
        superblock = file.read(_END_OF_FILE.stop)
        file.seek(end)
        line = file.read()
        if not line.startswith(_CHECKSUM_MARK) and not (
                superblock.startswith(_SUPERBLOCK_2)
                and int.from_bytes(superblock[_END_OF_FILE], "little") == end):
            return
        file.seek(0)
        crc = 0
        while block := file.read(min(1 << 20, end - file.tell())):
            crc = zlib.crc32(block, crc)
    if line != _CHECKSUM_MARK + b"%08x\n" % crc:
        raise DamageError(f"{path}: this file is damaged: its checksum does not match. Restore it "
                          "from a copy, or run its command again")


def _check_format(path: Path, file: h5py.File) -> None:
    if "format_version" not in file.attrs or "command" not in file.attrs:
        raise ResultError(f"{path}: this is not a result of pendula")
    if file.attrs["format_version"] > FORMAT:
        raise ResultError(f"{path}: its format is {file.attrs['format_version']}, and this "
                          f"release reads up to {FORMAT}: update pendula")
    if not file.attrs.get("complete"):
        raise ResultError(f"{path}: this result is not complete: run its command again")


def _text(value: Any) -> str:
    """A name from a file system need not be UTF-8."""
    raw = value if isinstance(value, bytes) else str(value).encode(errors="surrogateescape")
    return raw.decode(errors="replace")


def _attribute(item: h5py.HLObject, name: str) -> str:
    return _text(item.attrs.get(name, ""))


def _column(dataset: h5py.Dataset) -> Array:
    if dataset.dtype.kind == "O":
        return np.array([_text(cell) for cell in dataset[()]], dtype=object)
    return np.asarray(dataset[()])


def _table(parent: h5py.Group, name: str) -> Table:
    """Empty if there is none: a table without rows is not written."""
    if name not in parent:
        return Table(name)
    group = parent[name]
    table = Table(name, _attribute(group, "title"), brief=_attribute(group, "reach") != "file")
    for member, dataset in group.items():
        column = _attribute(dataset, "long_name") or _text(member)
        table.columns[column] = _column(dataset)
        table.units[column] = _attribute(dataset, "units")
    return table


def _tables(parent: h5py.Group, *but: str) -> dict[str, Table]:
    return {name: _table(parent, name) for name, member in parent.items()
            if "reach" in member.attrs and name not in but}


def _values(table: Table) -> dict[str, float]:
    return {row["name"]: float(row["value"]) for row in table.rows()}


def _members(parent: h5py.Group, name: str) -> list[h5py.Group]:
    return list(parent[name].values()) if name in parent else []


def _names(group: h5py.Group, attribute: str) -> tuple[str, ...]:
    return tuple(name for name in _attribute(group, attribute).split(",") if name)


def _recording(group: h5py.Group) -> Recording:
    recording = Recording(name=_attribute(group, "name"))
    recording.rig = _attribute(group, "rig")
    recording.description = _attribute(group, "description")
    recording.used, recording.left_out = _table(group, "used"), _table(group, "left_out")
    recording.decisions = _table(group, "decisions")
    recording.outputs = _names(group, "outputs")
    return recording


def _link_lengths(fit: h5py.Group) -> dict[str, list[float]]:
    """By the rig's name."""
    spec = {row["key"]: row["value"] for row in _table(fit, "problem/spec").rows()}
    lengths: dict[str, list[float]] = {}
    rig = 0
    while f"rigs.{rig}.name" in spec:
        keys = [f"rigs.{rig}.links.{link}.length.value" for link in range(fit.attrs["links"])]
        if all(key in spec for key in keys):
            lengths[spec[f"rigs.{rig}.name"]] = [float(spec[key]) for key in keys]
        rig += 1
    return lengths


def _run(group: h5py.Group, recordings: list[Recording], lengths: dict[str, list[float]]) -> Run:
    name, rig = _attribute(group, "name"), _attribute(group, "rig")
    named = [recording for recording in recordings if recording.name == name]
    if len(named) > 1:
        named = [recording for recording in named if recording.rig == rig]
    return Run(name=name, rig=rig, samples=int(group.attrs["samples"]),
               holdout=bool(group.attrs["holdout"]), rms=float(group.attrs["rms"]),
               avg=float(group.attrs["avg"]), measures=_values(_table(group, "measures")),
               tables=_tables(group, "measures"), recording=named[0] if named else None,
               lengths=lengths.get(rig, []), verdict=_attribute(group, "verdict"),
               noise=float(group.attrs.get("noise", np.nan)))


def _fit(group: h5py.Group, recordings: list[Recording]) -> Fit:
    attrs = group.attrs
    lengths = _link_lengths(group)
    return Fit(
        name=_attribute(group, "name"), links=int(attrs["links"]),
        damping=list(_names(group, "damping")),
        chosen=bool(attrs["chosen"]), objective=float(attrs["objective"]),
        objective_unit=_attribute(group, "objective_unit"), rms=float(attrs["rms"]),
        avg=float(attrs["avg"]), residual_unit=_attribute(group, "residual_unit"),
        rms_by_link=[float(attrs[f"rms_{link + 1}"]) for link in range(attrs["links"])
                     if f"rms_{link + 1}" in attrs],
        parameters={row["parameter"]: Estimate(float(row["value"]), float(row["sigma"]),
                                               float(row["scatter"]), row["unit"], row["state"])
                    for row in _table(group, "parameters").rows()},
        runs=[_run(run, recordings, lengths) for run in _members(group, "runs")],
        measures=_values(_table(group, "measures")),
        tables=_tables(group, "measures", "parameters"), verdict=_attribute(group, "verdict"),
        noise=float(attrs.get("noise", np.nan)), reason=_attribute(group, "reason"),
        refused=bool(attrs.get("refused", False)), outputs=_names(group, "outputs"))


def _axes(group: h5py.Group) -> list[Axis]:
    names = sorted((name for name, member in group.items() if "axis_index" in member.attrs),
                   key=lambda name: int(group[name].attrs["axis_index"]))
    return [Axis(name, _attribute(group[name], "units"), group[name][()]) for name in names]


def _surfaces(path: Path, file: h5py.File, fits: list[Fit]) -> list[Surface]:
    groups = _members(file, "sweep/surfaces")
    surfaces: list[Surface] = []
    for index, group in enumerate(groups):
        sweep = file["sweep"]
        surfaces.append(Surface(
            path=path.resolve(), name=_attribute(group, "name"), axes=_axes(sweep),
            unit=_attribute(sweep["objective"], "units"),
            runs=list(_column(group["problem/runs/run"])),
            distance_unit=_attribute(sweep["distance"], "units") if "distance" in sweep else None,
            best=_values(_table(group, "best")),
            best_objective=float(group.attrs["best_objective"]), held=_table(group, "held"),
            failed=int(group.attrs["failed"]), inexact=int(group.attrs["inexact"]),
            solver_error=float(group.attrs["solver_error"]),
            row=index if len(groups) > 1 else None,
            first_run=sum(len(earlier.runs) for earlier in surfaces),
            others=_attribute(group, "others") or "held",
            free_others=[name for name in _attribute(group, "free_others").split(",") if name],
            evaluated=int(group.attrs["evaluated"]) if "node" in sweep else None,
            regions={name: table for fit in fits if fit.name == _attribute(group, "name")
                     for name, table in fit.tables.items() if name.startswith("region_")}))
    return surfaces


def _valleys(group: h5py.Group) -> Valleys:
    return Valleys(_attribute(group, "name"), _attribute(group, "x"), _attribute(group, "y"),
                   _table(group, "valley_lines"), _table(group, "valley_floors"),
                   _table(group, "crossings"))


def _plan(group: h5py.Group) -> Plan:
    parameters = _column(group["parameter"])
    return Plan(_axes(group), dict(zip(parameters, group["sigma"][()])),
                dict(zip(parameters, _column(group["unit"]))), group["correlation"][()],
                _tables(group, "measures"))


def _result(path: Path, file: h5py.File) -> Result:
    def of_part(part: str, name: str) -> str:
        return _attribute(file[part], name) if part in file else ""

    recordings = [_recording(group) for group in _members(file, "recordings")]
    fits = [_fit(group, recordings) for group in _members(file, "fit")]
    return Result(
        path=path, name=_attribute(file, "name"), command=_attribute(file, "command"),
        attributes={name: _attribute(file, name) for name in file.attrs},
        warnings=[Notice(row["code"], row["fit"], row["run"], row["message"])
                  for row in _table(file, "warnings").rows()],
        recordings=recordings, fits=fits,
        each=of_part("fit", "each") == "1", compared_by=of_part("fit", "compared_by"),
        best=of_part("fit", "best"), surfaces=_surfaces(path, file, fits),
        valleys=[_valleys(group) for group in _members(file, "valleys")],
        sweep_file=of_part("valleys", "sweep_file"),
        sweep_identity=of_part("valleys", "sweep_identity"),
        plan=_plan(file["plan"]) if "plan" in file else None, tables=_tables(file, "warnings"),
        failures=_table(file, "failures"))
