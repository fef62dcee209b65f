"""pendula.fit and pendula.sweep: their inputs, their numbers and their results."""

import pickle
import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray
from matplotlib import pyplot
from swings import BUILD, TERMS, TIME, TRUTH, measured, numbers, write

import pendula as pn

PHI = measured()
SWING = pn.Recording(time=TIME, angle=PHI)
GRID = {"alpha1": {"from": 0.005, "to": 0.015, "points": 11}, "alpha2": np.linspace(0.01, 0.03, 5)}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def result():
    return pn.fit(SWING, damping=TERMS)


def test_a_fit_of_arrays_finds_the_truth_and_writes_nothing(tmp_path):
    fit = pn.fit(SWING, damping=TERMS).fits[0]
    assert fit.verdict == "good" and fit.runs[0].samples == len(TIME)
    for name, truth in TRUTH.items():
        found = fit.parameters[name]
        assert abs(found.value - truth) < 4 * found.sigma < 0.2 * truth
    assert not list(tmp_path.iterdir())


def test_python_cpp_and_the_command_give_the_same_bits(pendula, tmp_path):
    options = {"damping": TERMS, "starts": 3}
    ours = numbers(pn.fit(SWING, **options))
    file = write(tmp_path / "swing.csv", TIME, PHI)
    assert numbers(pn.fit(file, threads=1, **options)) == ours
    pendula("fit", file, "--damping", "viscous,quadratic", "--starts", "3")
    assert numbers(pn.load("results/swing/fit.h5")) == ours

    samples = file.read_text().partition("\n")[2].replace(",", " ")
    printed = subprocess.run([BUILD / "tests/bin/library_user"], input=samples, text=True,
                             capture_output=True, check=True).stdout
    cpp = {name: [float.fromhex(word) for word in words]
           for name, *words in map(str.split, printed.splitlines())}
    assert {name: tuple(number.hex() for number in cpp[name]) for name in ours} == ours
    problem = pn.Problem(SWING, **options)
    assert cpp["objective"] == [problem.objective(problem.start)]
    assert cpp["simulated"] == list(pn.simulate(TIME, omega0=5, phi0=1, alpha1=0.01))
    study = {"rig": [{"recordings": [SWING]}], "sweep": {"alpha1": [0.009, 0.01, 0.011]}}
    assert cpp["surface"] == list(pn.sweep(study, **options).objective.values)
    assert "stopped" in cpp


@pytest.mark.parametrize("convert", [
    list, pd.Series, lambda a: np.repeat(a, 3)[::3], lambda a: a[::-1].copy()[::-1],
    lambda a: a.astype(">f8"), lambda a: a.astype(np.longdouble), lambda a: a.astype(object),
    lambda a: a[:, None], lambda a: pd.Series(a, dtype="Float64"), xarray.DataArray,
])
def test_the_kind_of_array_makes_no_difference(result, convert):
    again = pn.fit(pn.Recording(time=convert(TIME), angle=convert(PHI)), damping=TERMS)
    assert numbers(again) == numbers(result)


def test_clocks_frames_and_other_units_give_the_same_fit(result):
    milliseconds = np.arange(0, 10_000, 10, dtype=np.int32)
    durations = pd.to_timedelta(milliseconds, "ms")
    dates = pd.Timestamp("2024-03-01", tz="Europe/Oslo") + durations
    for samples, options in [
        (pn.Recording(time=durations, angle=PHI.astype(np.float32)), {}),
        (pn.Recording(time=pd.Series(dates), angle=PHI), {}),
        (pn.Recording(milliseconds, np.degrees(PHI)), {"time_unit": "ms", "angle_unit": "deg"}),
        (pn.Recording(angle=PHI), {"sample_rate": 100}),
        (pd.DataFrame({"who": "Ada", "t (ms)": milliseconds, "angle (deg)": np.degrees(PHI)}), {}),
        (pd.DataFrame({"angle (rad)": PHI}, index=dates), {}),
        (result.recordings[0], {}),
    ]:
        found = pn.fit(samples, damping=TERMS, **options).fits[0].parameters
        for name in TRUTH:
            assert found[name].value == pytest.approx(result.fits[0].parameters[name].value, 1e-4)


def outcome(source):
    try:
        return numbers(pn.fit(source, damping=TERMS))
    except pn.InputError:
        return "refused"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("time, angle", [
    (TIME, np.where(np.arange(1000) % 50 == 7, np.nan, PHI)),
    (np.where(np.arange(1000) == 300, np.nan, TIME), PHI),
    (TIME, np.where(np.arange(1000) == 300, np.inf, PHI)),
    (TIME[::-1], PHI[::-1]),
    (np.random.default_rng(1).permutation(TIME), PHI),
    (np.r_[TIME[:500], TIME[499:999]], PHI),
    (TIME, np.full(1000, np.nan)),
    (TIME, np.zeros(1000)),
    (TIME[:3], PHI[:3]),
    (TIME[:1], PHI[:1]),
])
def test_flawed_arrays_fare_as_the_same_file_does(tmp_path, time, angle):
    assert outcome(pn.Recording(time, angle)) == outcome(write(tmp_path / "swing.csv", time, angle))


@pytest.mark.filterwarnings("ignore")
def test_masked_and_missing_values_are_left_out():
    lost = np.arange(1000) % 50 == 7
    expected = outcome(pn.Recording(TIME, np.where(lost, np.nan, PHI)))
    assert expected != "refused"
    assert outcome(pn.Recording(TIME, np.ma.array(np.where(lost, 9, PHI), mask=lost))) == expected
    assert outcome(pn.Recording(TIME, pd.Series(PHI, dtype="Float64").mask(lost))) == expected


@pytest.mark.parametrize("call, words", [
    (lambda: pn.fit(pn.Recording(TIME, PHI[1:])), "1000 values.*999"),
    (lambda: pn.fit(pn.Recording([], [])), "empty"),
    (lambda: pn.fit(pn.Recording()), "no columns"),
    (lambda: pn.fit(pn.Recording(TIME, PHI + 0j)), "complex"),
    (lambda: pn.fit(pn.Recording(TIME, ["a"] * 1000)), "real numbers"),
    (lambda: pn.fit(pn.Recording(TIME, np.zeros((9, 1000)))), "shape"),
    (lambda: pn.fit(TIME, PHI), "pendula.Recording"),
    (lambda: pn.fit(), "name a study"),
    (lambda: pn.fit("lost.csv"), "no such file"),
    (lambda: pn.fit("caf\udce9.csv"), "caf.*no such file"),
    (lambda: pn.fit(SWING, each="no"), "True or False"),
    (lambda: pn.fit(SWING, "lost.csv"), "beside"),
    (lambda: pn.fit(SWING, dampng=TERMS), "did you mean 'damping'"),
    (lambda: pn.fit(SWING, damping="viscus"), "viscous"),
    (lambda: pn.fit(SWING, starts=-1), "whole number"),
    (lambda: pn.fit(SWING, threads=0), "whole number"),
    (lambda: pn.fit(SWING, starts=object()), "not a number"),
    (lambda: pn.fit(SWING, adaptive=True), "for a sweep"),
    (lambda: pn.fit({"modle": {}}), "^unknown key 'modle'; did you mean 'model'"),
    (lambda: pn.fit({"rig": [{"mass": -1, "recordings": [SWING]}]}), "^mass = -1"),
    (lambda: pn.sweep({"rig": [{"recordings": [SWING]}]}), "no .sweep."),
])
def test_bad_input_raises_and_names_the_cause(call, words):
    with pytest.raises(pn.InputError, match=words) as raised:
        call()
    assert isinstance(raised.value, ValueError)


def test_a_poor_fit_raises_unless_it_is_accepted():
    beats = pn.Recording(TIME, PHI + 0.4 * np.sin(7.3 * TIME))
    with pytest.raises(pn.InputError, match="keyword accept_poor"):
        pn.fit(beats, from_=0, to=10)
    with pytest.warns(pn.PendulaWarning):
        assert pn.fit(beats, from_=0, to=10, accept_poor=True).fits[0].verdict == "poor"


def test_warnings_are_pythons_and_point_at_the_callers_line():
    with pytest.warns(pn.PendulaWarning) as caught:
        result = pn.fit(pn.Recording(TIME, np.where(np.arange(1000) == 300, np.nan, PHI)))
    assert [warning.filename for warning in caught] == [__file__] * len(result.warnings)
    assert str(caught[0].message).endswith(f"[{result.warnings[0].code}]")


def test_a_dict_gives_what_its_study_file_gives(pendula, tmp_path):
    write(tmp_path / "a.csv", TIME, PHI)
    write(tmp_path / "b.csv", TIME, measured(2, 0.5))
    (tmp_path / "s.toml").write_text("""
        model = { damping = ["viscous", "quadratic"], allow_negative = true }
        parameters = { alpha2 = { value = 0.02, fixed = true } }
        [[rig]]
        name = 'a "bob"'
        recordings = ["a.csv", { file = "b.csv", to = 8 }]""")
    other = pn.Recording(TIME, measured(2, 0.5))
    study = {"model": {"damping": ("viscous", "quadratic"), "allow_negative": np.True_},
             "parameters": {"alpha2": {"value": np.float64(0.02), "fixed": True, "min": None}},
             "rig": [{"name": 'a "bob"', "recordings": [SWING, {"file": other, "to": 8}]}]}
    result = pn.fit(study)
    assert numbers(result) == numbers(pn.fit("s.toml"))
    assert [run.name for run in result.fits[0].runs] == ["swing", "swing_2"]
    assert result.fits[0].name == 'a "bob"'


def test_the_dataframe_is_the_commands_csv_with_its_failures(tmp_path):
    swings = [pn.Recording(TIME, measured(seed), name=f"run {seed}") for seed in (1, 2)]
    with pytest.warns(pn.PendulaWarning, match="flat failed"):
        result = pn.fit([*swings, pn.Recording(TIME, 0 * PHI, name="flat")], each=True, out="lab")
    written = pd.read_csv("lab/fit.csv", float_precision="round_trip")
    for frame in (result.to_dataframe(), pn.load("lab/fit.h5").to_dataframe()):
        pd.testing.assert_frame_equal(frame.replace("", np.nan), written, check_dtype=False,
                                      check_exact=True)
    assert list(written["status"]) == ["ok", "ok", "failed"]


def test_results_are_short_to_print_and_tables_to_pandas(result):
    fit = result.fits[0]
    assert "alpha1 = 0.01" in repr(result) and "±" in repr(fit)
    for shown in (result, fit, fit.runs[0], fit.runs[0].recording, fit.runs[0].tables["motion"]):
        assert len(repr(shown)) < 300
    motion = fit.runs[0].tables["motion"]
    pd.testing.assert_frame_equal(pd.DataFrame(motion), motion.to_dataframe())
    assert fit.to_dataframe().loc["omega0", "sigma"] == fit.parameters["omega0"].sigma
    page = pn.fit(pn.Recording(TIME, PHI, name="<b>x</b>"), damping=TERMS)._repr_html_()
    assert "<td>alpha1</td>" in page and "<b>" not in page


def test_a_result_survives_pickling_and_saves_as_the_usual_file(pendula, result, tmp_path):
    copy = pickle.loads(pickle.dumps(result))
    copy.save("kept.h5")
    loaded = pickle.loads(pickle.dumps(pn.load("kept.h5")))
    assert numbers(loaded) == numbers(copy) == numbers(result)
    assert np.array_equal(loaded.recordings[0].used["angle"], PHI)
    with pytest.raises(pn.InputError, match="exists"):
        result.save("kept.h5")
    result.save("kept.h5", force=True)
    write(tmp_path / "b.csv", TIME, measured(2))
    scored = pendula.json("fit", "b.csv", "--parameters", "kept.h5")
    assert scored["fits"][0]["rms"] == pn.fit("b.csv", parameters="kept.h5").fits[0].rms < 0.0022
    for ignored in ({"damping": "coulomb"}, {"method": "energy"}, {"find_gravity": True}):
        with pytest.raises(pn.InputError, match="holds the earlier fit's"):
            pn.fit("b.csv", parameters="kept.h5", **ignored)


def test_plots_go_into_the_axes_that_are_given(result):
    figure, (upper, lower) = pyplot.subplots(2)
    assert result.plot(ax=upper) is upper and result.fits[0].plot_residuals(ax=lower) is lower
    samples, model = (line.get_ydata() for line in upper.lines)
    assert np.array_equal(samples, PHI)
    assert np.allclose(lower.lines[0].get_ydata(), PHI - model)
    assert pn.figures.swing(result.fits[0].runs[0], ax=upper) is figure
    assert result.plot().figure is not figure


def test_a_sweep_is_the_result_files_group_and_writes_only_when_told(tmp_path):
    study = {"model": {"damping": TERMS}, "sweep": GRID,
             "rig": [{"name": name, "recordings": [SWING]} for name in ("a", "b")]}
    surface = pn.sweep(study)
    assert not list(tmp_path.iterdir())
    assert surface.objective.dims == ("rig", "alpha1", "alpha2")
    best = surface.objective.sel(rig="b").argmin(...)
    assert surface.alpha1[best["alpha1"]] == pytest.approx(0.01)
    assert surface.alpha2[best["alpha2"]] == pytest.approx(0.02)
    pn.sweep(study, out="map")
    with xarray.open_dataset("map/sweep.h5", group="sweep", engine="h5netcdf") as written:
        xarray.testing.assert_identical(surface, written)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{"others": "fit"}, {"adaptive": True}])
def test_profiles_and_adaptive_maps_are_their_files_groups_too(options):
    study = {"model": {"damping": TERMS}, "sweep": GRID, "rig": [{"recordings": [SWING]}]}
    surface = pn.sweep(study, out="map", **options)
    with xarray.open_dataset("map/sweep.h5", group="sweep", engine="h5netcdf") as written:
        xarray.testing.assert_identical(surface, written)
    assert surface.objective.min() == pytest.approx(0.002 * len(TIME) ** 0.5, rel=0.1)
    with pytest.raises(pn.InputError, match="for a sweep"):
        pn.fit(SWING, **options)


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_file_that_h5py_holds_open_can_be_fitted(result, mode):
    with h5py.File("swing.h5", "w") as file:
        file["time (s)"], file["angle (rad)"] = TIME, PHI
    with h5py.File("swing.h5", mode) as file:
        assert numbers(pn.fit("swing.h5", damping=TERMS)) == numbers(result)
        assert np.array_equal(file["time (s)"], TIME)
        with pytest.raises(KeyError):
            file["lost"]
