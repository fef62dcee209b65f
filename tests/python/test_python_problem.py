"""pendula.simulate and pendula.Problem, against SciPy."""

import pickle

import numpy as np
import pytest
from scipy.optimize import least_squares
from swings import ROOT, TERMS, TIME, exact, measured

import pendula

SWING = pendula.Recording(time=TIME, angle=measured())
LINKS = {"model": {"kind": "double", "damping": ["viscous"]},
         "rig": [{"length": [0.172, 0.143], "mass": [0.311, 0.111], "com": [0.079, 0.071],
                  "inertia_com": [1.4e-3, 2.8e-4]}]}


@pytest.fixture(scope="module")
def problem():
    return pendula.Problem(SWING, damping=TERMS)


def test_simulated_swings_agree_with_scipy_at_uneven_times():
    time = 3 + np.sort(np.random.default_rng(1).uniform(0, 5, 200))
    releases, drags = np.array([[0.2], [3.0]]), [0, 0.01, 0.05]
    swings = pendula.simulate(time, omega0=5, phi0=releases, rate0=-0.5, alpha1=0.01, alpha2=drags)
    assert swings.shape == (2, 3, 200)
    for row, column in np.ndindex(2, 3):
        truth = exact(time, 5, releases[row, 0], 0.01, drags[column], rate0=-0.5)
        assert np.abs(swings[row, column] - truth).max() < 1e-6
    assert pendula.simulate([0, 1], omega0=5, phi0=1).shape == (2,)


@pytest.mark.parametrize("time, keywords, words", [
    (TIME, {"phi0": 1}, "omega0"),
    (TIME, {"omega0": 5, "alpah1": 1}, "did you mean 'alpha1'"),
    (TIME, {"omega0": 5, "alpha2": 1, "damping": ["viscous"]}, "no 'alpha2'"),
    (TIME, {"omega0": np.nan}, "finite"),
    (TIME, {"omega0": -5}, "omega0"),
    (TIME, {"omega0": [4, 5], "phi0": [1, 2, 3]}, "broadcast"),
    (TIME, {"omega0": []}, "empty"),
    (TIME[::-1], {"omega0": 5}, "rise"),
    ([0, np.nan], {"omega0": 5}, "finite"),
    ([], {"omega0": 5}, "two times"),
    ([0, 1e12], {"omega0": 5, "phi0": 1}, "limit"),
])
def test_simulate_refuses_bad_input(time, keywords, words):
    with pytest.raises(pendula.InputError, match=words):
        pendula.simulate(time, **keywords)


def test_the_objective_and_the_residuals_are_scipys_also_far_from_the_start(problem):
    assert problem.names == ["omega0", "alpha1", "alpha2", "phi0", "rate0", "offset"]
    low, high = [2, 0, 0, -2, -1, -1], [20, 0.1, 0.1, 2, 1, 1]
    points = np.random.default_rng(2).uniform(low, high, (9000, 6))
    objectives = problem.objective(points)
    for index in (0, 4000, 8999, np.argmax(points[:, 0])):
        errors = exact(TIME, **dict(zip(problem.names, points[index]))) - measured()
        assert np.abs(problem.residuals(points[index]) - errors).max() < 1e-5
        assert objectives[index] == pytest.approx(np.linalg.norm(errors), abs=1e-5 * 1000**0.5)
    alone = pendula.Problem(SWING, damping=TERMS, threads=1)
    assert np.array_equal(alone.objective(np.asfortranarray(points)), objectives)


@pytest.mark.parametrize("seed", [1, 2])
def test_points_that_barely_clear_the_top_meet_the_tolerance(problem, seed):
    low, high = [5, 0, 0, 2.9, 0, 0], [5, 0.05, 0, 2.9, 4, 0]
    points = np.random.default_rng(seed).uniform(low, high, (8000, 6))
    objectives = problem.objective(points)
    tight = pendula.Problem(SWING, damping=TERMS, tolerance=1e-7).objective(points)
    for index in np.argsort(np.abs(objectives - tight))[-3:]:
        errors = exact(TIME, **dict(zip(problem.names, points[index]))) - measured()
        assert objectives[index] == pytest.approx(np.linalg.norm(errors), abs=1e-6 * 1000**0.5)


def differences(problem, point, step=1e-6):
    return np.transpose([(problem.residuals(point + shift) - problem.residuals(point - shift))
                         for shift in step * np.eye(len(point))]) / (2 * step)


def test_the_jacobian_of_several_runs_is_the_residuals_derivative():
    other = pendula.Recording(TIME[:500], measured(2, 0.5)[:500], name="small")
    problem = pendula.Problem({"rig": [{"recordings": [SWING, other]}],
                               "parameters": {"alpha_c": {"value": 0, "fixed": True}}})
    assert "phi0[small]" in problem.names and "alpha_c" not in problem.names
    jacobian = problem.jacobian(problem.start)
    assert jacobian.shape == (1500, 9)
    assert np.allclose(jacobian, differences(problem, problem.start), atol=1e-4)
    parts = np.split(problem.residuals(problem.start), [1000])
    assert problem.objective(problem.start) == pytest.approx(sum(map(np.linalg.norm, parts)))


def test_scipy_finds_the_fits_optimum_from_the_start(problem):
    found = least_squares(problem.residuals, problem.start, problem.jacobian, problem.bounds.T)
    fit = pendula.fit(SWING, damping=TERMS).fits[0]
    for name, value in zip(problem.names[:3], found.x):
        assert abs(value - fit.parameters[name].value) < 0.05 * fit.parameters[name].sigma


def test_two_links_are_simulated_fitted_and_linearised():
    time = TIME[:300]
    angles = pendula.simulate(time, LINKS, phi0_1=1.0, phi0_2=1.5, viscous1=1e-3, viscous2=1e-4)
    assert angles.shape == (2, 300)
    swing = pendula.Recording(time, angles + np.random.default_rng(1).normal(0, 1e-3, (2, 300)))
    study = {**LINKS, "rig": [{**LINKS["rig"][0], "recordings": [swing]}]}
    result = pendula.fit(study)
    assert result.fits[0].parameters["viscous1"].value == pytest.approx(1e-3, rel=0.1)
    assert len(result.plot().lines) == 4
    problem = pendula.Problem(study)
    assert len(set(problem.names)) == len(problem.names)
    assert np.allclose(problem.jacobian(problem.start), differences(problem, problem.start, 1e-7),
                       rtol=0.01, atol=0.01)


@pytest.mark.filterwarnings("ignore")
def test_points_that_fail_give_nan_and_spoil_no_other(problem):
    points = np.tile(problem.start, (4, 1))
    points[1, 0], points[2, 3] = np.nan, np.inf
    found = problem.objective(points)
    assert np.isnan(found[1:3]).all()
    assert found[[0, 3]] == pytest.approx(problem.objective(problem.start), rel=1e-3)
    assert np.isnan(problem.residuals(points[1])).any()
    assert problem.objective(np.empty((0, 6))).shape == (0,)


def test_a_problem_refuses_what_it_cannot_be(problem):
    for call in (problem.objective, problem.residuals, problem.jacobian):
        with pytest.raises(pendula.InputError, match="6 values"):
            call(np.zeros((6, 2)))
    with pytest.raises(pendula.InputError, match="one set of coefficients"):
        pendula.Problem([SWING, SWING], coefficients="per_run")
    with pytest.raises(pendula.InputError, match="robust"):
        pendula.Problem(ROOT / "jobs/swing.csv", loss="huber")


def test_a_problem_can_be_sent_to_another_process(problem):
    copy = pickle.loads(pickle.dumps(problem))
    assert copy.objective(problem.start) == problem.objective(problem.start)
