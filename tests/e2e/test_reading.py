"""Files that other libraries wrote, and measured recordings with as few flags as may be."""

import io
import re
import zipfile
from datetime import timedelta

import h5py
import numpy as np
import openpyxl
import pytest
from scipy.integrate import odeint
from scipy.io import netcdf_file, savemat

TIME = np.arange(400) / 50
ANGLE = odeint(lambda y, _: [y[1], -25 * np.sin(y[0]) - 0.2 * y[1]], [1, 0], TIME)[:, 0]
MATRIX = np.column_stack([TIME, ANGLE])
IMAGE = np.zeros((600, 800), "u1")
RECORDS = np.rec.fromarrays([TIME.astype(">f8"), np.degrees(ANGLE)], names="t,angle_deg")


def cells(*items):
    array = np.empty(len(items), dtype=object)
    for index, item in enumerate(items):
        array[index] = item
    return array


def save_hdf5(path, datasets, **options):
    with h5py.File(path, "w", **options) as file:
        file.update(datasets)


def save_packed(path):
    """As netCDF packs a variable: short integers, with a scale, an offset and a mark for gaps."""
    counts = np.round((np.append(ANGLE, 0) - 0.25) / 5e-5).astype("i2")
    counts[-1] = 77
    with h5py.File(path, "w") as file:
        file["time"] = np.append(TIME, 8) / 60
        file["time"].attrs["units"] = "minutes since 2024-01-01 00:00:00"
        file["angle"] = counts
        file["angle"].attrs.update(scale_factor=[5e-5], add_offset=[0.25], _FillValue=counts[-1:])


def structs(*elements):
    return np.array(list(elements), dtype=[("t", object), ("theta", object)])


def save_linked(path):
    save_hdf5(path.with_name("camera.h5"), {"angle": ANGLE})
    save_hdf5(path, {"t": TIME, "theta": h5py.ExternalLink("camera.h5", "angle")})


def save_prefixed_xlsx(path):
    """As .NET writes a sheet, with a namespace's prefix on every element."""
    save_xlsx(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            xml = source.read(name)
            if name.startswith(("xl/worksheets", "xl/workbook", "xl/sharedStrings")):
                xml = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")
            target.writestr(name, xml)


def save_mat73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in (("t", TIME), ("theta", ANGLE)):
            file[name] = values[None, :]
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def save_xlsx(path, header=("Time (s)", "Angle (rad)"), rows=MATRIX.tolist()):
    book = openpyxl.Workbook()
    book.active.append(["Length", 0.4])
    sheet = book.create_sheet("Swing")
    for row in [["Lab 3"], header, *rows]:
        sheet.append(row)
    book.save(path)


WRITERS = {
    "vectors.mat": lambda path: savemat(path, {"a": ANGLE, "b": TIME, "note": "x", "g": 9.8}),
    "matrix.mat": lambda path: savemat(path, {"data": MATRIX.T}, do_compression=True),
    "struct.mat": lambda path: savemat(path, {"run": {"t": TIME, "theta": ANGLE}}),
    "samples.mat": lambda path: savemat(path, {"s": structs(*zip(TIME, ANGLE))}),
    "pair.mat": lambda path: savemat(path, {"c": cells(TIME, ANGLE)}),
    "pieces.mat": lambda path: savemat(path, {"c": cells(MATRIX[:150], MATRIX[150:])}),
    "version73.mat": save_mat73,
    "rows.npy": lambda path: np.save(path, MATRIX),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(MATRIX)),
    "records.npy": lambda path: np.save(path, RECORDS),
    "archive.npz": lambda path: np.savez_compressed(path, t=TIME, angle=ANGLE),
    "groups.h5": lambda path: save_hdf5(path, {"lab/clock": TIME, "lab/signal": ANGLE}),
    "records.h5": lambda path: save_hdf5(path, {"log": RECORDS}),
    "packed.nc": save_packed,
    "link.h5": lambda path: save_hdf5(
        path, {"t": TIME, "theta": ANGLE, "film": h5py.ExternalLink("absent.h5", "frames")}),
    "book.xlsx": save_xlsx,
    "prefixed.xlsx": save_prefixed_xlsx,
    "durations.xlsx": lambda path: save_xlsx(
        path, ("Time", "Angle (rad)"), [(timedelta(seconds=t), angle) for t, angle in MATRIX]),
    "datenum.mat": lambda path: savemat(path, {"t": 739000 + TIME / 86400, "theta": ANGLE}),
    "block.h5": lambda path: save_hdf5(path, {"t": TIME, "theta": ANGLE}, userblock_size=1024),
    "image.h5": lambda path: save_hdf5(path, {"t": TIME, "theta": ANGLE, "a": IMAGE, "b": IMAGE}),
    "dates.npz": lambda path: np.savez(
        path, when=np.datetime64("2024-05-01", "ns") + np.arange(400) * 20_000_000, angle=ANGLE,
        settings={"gain": 2}),
}


def test_a_missing_numpy_time_leaves_out_its_row(pendula):
    when = np.datetime64("2024-05-01", "ms") + np.arange(400) * 20
    when[200] = np.datetime64("NaT")
    np.savez(pendula.folder / "swing.npz", when=when, angle=ANGLE)
    assert "399 samples from 0 to 7.98 s" in pendula("inspect", "swing.npz").stdout


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_simulated_swing(pendula, name):
    WRITERS[name](pendula.folder / name)
    [fit] = pendula.json("fit", name, "--damping", "viscous")["fits"]
    assert fit["runs"][0]["samples"] == 400
    assert fit["parameters"]["omega0"]["value"] == pytest.approx(5, rel=1e-5)
    assert fit["parameters"]["alpha1"]["value"] == pytest.approx(0.04, rel=1e-4)


@pytest.mark.parametrize("name", ["matrix.mat", "rows.npy", "groups.h5", "book.xlsx"])
def test_a_file_cut_short_is_refused(pendula, name):
    path = pendula.folder / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[:-500])
    assert name in pendula("fit", name, status=2).stderr


@pytest.mark.parametrize("name, write, cause", [
    ("old.nc", lambda path: netcdf_file(path, "w").close(), "netCDF-3"),
    ("linked.h5", save_linked, "'theta' is a link to another file"),
    ("nested.npy", lambda path: np.save(path, np.zeros(9, [("t", "f8"), ("xy", "f8", 2)])),
     "nested records"),
    ("half.npy", lambda path: np.save(path, MATRIX.astype("f2")), "float16"),
    ("formulas.xlsx", lambda path: save_xlsx(path, rows=[(t, f"={a}") for t, a in MATRIX]),
     "formula"),
    ("endings.csv", lambda path: path.write_bytes(b"t,angle\r\r\n0,1\r\r\n1,x\r\r\n2,3\r\r\n"),
     "line 3"),
    ("lzf.h5", lambda path: h5py.File(path, "w").create_dataset(
        "log", data=np.round(MATRIX, 1), compression="lzf").file.close(), "lzf"),
])
def test_a_file_that_cannot_be_read_names_its_cause(pendula, name, write, cause):
    write(pendula.folder / name)
    assert cause in pendula("fit", name, status=2).stderr.replace(name, "")


def test_each_element_of_a_struct_array_is_a_run(pendula):
    savemat(pendula.folder / "runs.mat", {"s": structs((TIME, ANGLE), (TIME[:300], -ANGLE[:300]))})
    [fit] = pendula.json("fit", "runs.mat", "--damping", "viscous")["fits"]
    assert [run["samples"] for run in fit["runs"]] == [400, 300]
    assert fit["parameters"]["alpha1"]["value"] == pytest.approx(0.04, rel=1e-4)


def test_deep_nesting_is_refused(pendula):
    nested = MATRIX
    for _ in range(30):
        nested = {"inner": nested}
    savemat(pendula.folder / "deep.mat", nested)
    assert "limit of 16" in pendula("fit", "deep.mat", status=2).stderr


@pytest.mark.parametrize("file, flags, reference", [
    ("kaheman-single/swing.csv", "", 7.639),
    ("kaheman-single/SinglePendulumDataForParameterEstimation.mat",
     "--time-column Time_id,Time_vad --angle-column Y_id,Y_vad", 7.639),
    ("fusco/logged_angles.csv", "--angle-unit counts:4000 --to 30", 3.577),
    ("yyz/pendulum_data_from_tracker.txt", "", 38.40),
    ("lefebvre/q2_data.csv", "", 15.45),
    ("tian/lab1_data.txt", "", 8.057),
    ("benard/pendulum_free_swing_data_01.txt", "--sample-rate 1000", 5.980),
])
def test_measured_swings_need_next_to_no_flags(pendula, recordings, file, flags, reference):
    [fit] = pendula.json("fit", recordings / file, *flags.split())["fits"]
    assert 0.95 * reference < 1e3 * fit["rms"] < 1.05 * reference


def test_an_opaque_matlab_object_is_refused(pendula, recordings):
    file = recordings / "kaheman-single/SinglePendulumArm_RawData_1.mat"
    assert "opaque" in pendula("fit", file, status=2).stderr
