"""Written equations against closed forms, SciPy and the built-in pendulums."""

import h5py
import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from written import assert_covers, noisy, save, simulated, swing, values, write

TOLERANCE = 1e-5
BOTH_SOLVERS = pytest.mark.parametrize("solver", ["simd", "cvode"])


def release(angles, duration=10, rate=50):
    return f"[simulate]\nrelease_angles = [{angles}]\nduration = {duration}\nsample_rate = {rate}"


def motion(pendula, study, solver):
    return simulated(pendula, study, "--solver", solver, "--tolerance", TOLERANCE)


@BOTH_SOLVERS
@pytest.mark.parametrize("friction", ['dry = { x = "f" }\naccelerations = { x = "-w^2 * x" }',
                                      'accelerations = { x = "f * sign(-2 * x_dot) - w^2 * x" }'])
def test_a_block_on_a_spring_loses_equal_steps_and_sticks(pendula, solver, friction):
    study = write(pendula, f'coordinates = ["x"]\n{friction}', "w = 4\nf = 1.12", release(1))
    time, x = motion(pendula, study, solver)
    half = np.minimum(4 * time // np.pi, 7)  # 1 − 7 × 0.14 is within the friction's 0.07
    exact = (1 - 0.07 * (2 * half + 1)) * np.cos(4 * time) + 0.07 * (-1)**half
    assert np.abs(x - np.where(half < 7, exact, -0.02)).max() < TOLERANCE


@BOTH_SOLVERS
def test_a_stuck_joint_breaks_loose_when_a_rising_force_beats_its_friction(pendula, solver):
    study = write(pendula, 'coordinates = ["x"]\naccelerations = { x = "t" }\ndry = { x = "f" }',
                  "f = 2.013", release(0, duration=4))
    time, x = motion(pendula, study, solver)
    assert np.abs(x - np.maximum(time - 2.013, 0)**3 / 6).max() < TOLERANCE


SHAKEN = 'coordinates = ["x"]\naccelerations = { x = "9 * sin(3 * t)" }\ndry = { x = "9 * f" }'


def shaken_block(time, f):
    """With f above 0.54 it slips once in each half period, and each slip undoes the last."""
    start = np.arcsin(f)
    end = brentq(lambda s: np.cos(start) - np.cos(s) - f * (s - start), np.pi / 2, 1.5 * np.pi)

    def slip(phase):
        since = np.clip(phase, start, end) - start
        return np.cos(start) * since - np.sin(start + since) + f - f * since**2 / 2

    phase = 3 * time % (2 * np.pi)
    return slip(phase) - slip(phase - np.pi)


@BOTH_SOLVERS
@pytest.mark.parametrize("f", [0.7, 0.9, 0.98])
def test_a_stuck_joint_feels_a_force_that_comes_and_goes_between_samples(pendula, solver, f):
    study = write(pendula, SHAKEN, f"f = {f}", release(0, duration=20, rate=2))
    time, x = motion(pendula, study, solver)
    assert np.abs(x - shaken_block(time, f)).max() < TOLERANCE


def test_a_sweep_gets_through_ever_briefer_slips(pendula):
    time = np.arange(200) / 10
    x = shaken_block(time, 0.6)
    grid = 1 - np.geomspace(0.3, 1e-6, 500)
    study = write(pendula, SHAKEN, "f = 0.6\nx0 = 0\nx_dot0 = 0", f"[sweep]\nf = {grid.tolist()}",
                  rig=save(pendula, "run.csv", "time (s),x", time, x))
    pendula("sweep", study, "--out", "out")
    exact = [np.linalg.norm(shaken_block(time, f) - x) for f in grid]
    with h5py.File(pendula.folder / "out/sweep.h5") as file:
        np.testing.assert_allclose(file["sweep/objective"], exact, rtol=0,
                                   atol=TOLERANCE * np.ptp(x) * np.sqrt(len(time)))


@BOTH_SOLVERS
def test_a_joint_without_friction_turns_while_its_neighbour_is_held(pendula, solver):
    study = write(pendula, 'coordinates = ["x", "y"]\ndry = { x = "f", y = "50" }\nlagrangian = '
                  '"(x_dot^2 + y_dot^2) / 2 + 0.4 * x_dot * y_dot - 8 * x^2 + 20 * y"',
                  "f = 0", release([0.3, 0]))
    time, x, y = motion(pendula, study, solver)
    assert np.abs([x - 0.3 * np.cos(4 * time), y]).max() < TOLERANCE


@BOTH_SOLVERS
@pytest.mark.parametrize("text, force", [
    ("-400 * max(0, x - 0.5)^1.5", lambda t, x, v: -400 * max(0, x - 0.5)**1.5),
    ("min(0.3, -2 * x_dot)", lambda t, x, v: min(0.3, -2 * v)),
    ("-0.3 * sqrt(abs(x)) * x_dot", lambda t, x, v: -0.3 * np.sqrt(abs(x)) * v),
    ("2 * sign(sin(3 * t)) - sign(x - 0.2)",
     lambda t, x, v: 2 * np.sign(np.sin(3 * t)) - np.sign(x - 0.2)),
])
def test_kinks_and_jumps_do_not_cost_the_tolerance(pendula, solver, text, force):
    study = write(pendula, f'coordinates = ["x"]\naccelerations = {{ x = "{text} - 25 * x" }}', "",
                  release(-1, duration=6))
    time, x = motion(pendula, study, solver)
    exact = swing(lambda t, x, v: force(t, x, v) - 25 * x, time, [-1, 0], max_step=0.02)
    assert np.abs(x - exact).max() < TOLERANCE


@BOTH_SOLVERS
@pytest.mark.parametrize("how", ["hold", "linear", "cubic"])
def test_an_input_is_interpolated_and_delayed_as_asked(pendula, solver, how):
    random = np.random.default_rng(3)
    time = np.cumsum(random.uniform(0.05, 0.15, 40))
    time, u = time - time[0], random.normal(size=40)
    rig = save(pendula, "run.csv", "time (s),y,u", time, 0 * u, u)
    study = write(pendula, f'states = {{ y = "u" }}\n'
                  f'inputs = {{ u = {{ interpolation = "{how}", delay = "lag" }} }}',
                  "lag = 0.137\ny0 = 0", rig=rig)
    _, y, _ = motion(pendula, study, solver)
    before = np.maximum(time - 0.137, 0)
    last = np.searchsorted(time, before, "right") - 1
    height = {"hold": u[last], "linear": (u[last] + np.interp(before, time, u)) / 2}
    whole = np.diff(time) * (u[:-1] if how == "hold" else (u[:-1] + u[1:]) / 2)
    exact = (CubicSpline(time, u).antiderivative()(before) if how == "cubic"
             else np.r_[0, np.cumsum(whole)][last] + height[how] * (before - time[last]))
    assert np.abs(y - exact - u[0] * np.minimum(time, 0.137)).max() < TOLERANCE


@pytest.mark.parametrize("how", ["hold", "linear"])
def test_an_input_in_rows_of_its_own_keeps_its_times(pendula, how):
    random = np.random.default_rng(4)
    time = np.r_[0, np.sort(random.uniform(0, 4, 119)).round(6)]
    is_input = random.random(120) < 0.3
    is_input[[0, 1, -1]] = False, True, True
    u = np.where(is_input, random.normal(size=120), np.nan)
    rig = save(pendula, "run.csv", "time (s),y,u", time, np.where(is_input, np.nan, 0), u)
    study = write(pendula, f'states = {{ y = "u" }}\n'
                  f'inputs = {{ u = {{ interpolation = "{how}" }} }}', "y0 = 0", rig=rig)
    _, y, listed = simulated(pendula, study)
    last = np.maximum(np.cumsum(is_input) - 1, 0)
    full = u[is_input][last] if how == "hold" else np.interp(time, time[is_input], u[is_input])
    areas = np.diff(time) * (full[:-1] if how == "hold" else (full[:-1] + full[1:]) / 2)
    assert np.abs(y - np.r_[0, np.cumsum(areas)][~is_input]).max() < TOLERANCE
    assert np.abs(listed - full[~is_input]).max() < 1e-9


@pytest.mark.parametrize("smoothing, noise, error", [(0, 0, 1e-3), (0.25, 1e-4, 0.1)])
def test_a_position_gives_its_acceleration(pendula, smoothing, noise, error):
    time = np.arange(600) / 100
    rig = save(pendula, "run.csv", "time (s),y,a (mm)", time, 0 * time,
               1e3 * noisy(np.sin(2 * time), noise))
    study = write(pendula, f'states = {{ z = "0" }}\noutputs = {{ y = "a + z" }}\n'
                  f'inputs = {{ a = {{ derivative = 2, smoothing = {smoothing} }} }}', "z0 = 0",
                  rig=rig)
    _, y, _ = simulated(pendula, study)
    assert np.abs(y + 4 * np.sin(2 * time))[15:-15].max() < error


def test_a_stiff_motor_goes_to_bdf_with_a_message(pendula):
    time = np.arange(300) / 50
    # With so small an inductance, the current is −x_dot, and the damping is 0.3 + k.
    angle = swing(lambda t, x, v: -16 * x - 0.5 * v, time, [1, 0])
    study = write(pendula, 'coordinates = ["x"]\nstates = { i = "-(i + x_dot) / 1e-7" }\n'
                  'accelerations = { x = "-16 * x - 0.3 * x_dot + k * i" }',
                  "k = 0.1\ni0 = { value = 0, fixed = true }",
                  rig=save(pendula, "run.csv", "time (s),x", time, noisy(angle, 1e-3)))
    result = pendula.json("fit", study, "--starts", 0)
    assert "stiff" in {warning["code"] for warning in result["warnings"]}
    assert_covers(result["fits"][0], {"k": 0.2}, 3)


def test_a_sweep_of_a_written_term_reaches_a_stiff_node(pendula):
    time = np.arange(300) / 50
    angle = swing(lambda t, x, v: -25 * np.sin(x) - 0.05 * v, time, [0.3, 0])
    study = write(pendula, 'damping = ["viscous"]\nterms = { drag = "k * rate" }',
                  "k = 0\nomega0 = 5\nphi0 = 0.3\nrate0 = 0\noffset = 0",
                  "[sweep]\nalpha1 = [0.01, 1e5]",
                  rig=save(pendula, "run.csv", "time (s),angle (rad)", time, angle), kind="single")
    pendula("sweep", study, "--out", "out")
    creep = 2 * np.arctan(np.tan(0.15) * np.exp(-5 / 1e5 * time))
    with h5py.File(pendula.folder / "out/sweep.h5") as file:
        np.testing.assert_allclose(file["sweep/objective"], [0, np.linalg.norm(creep - angle)],
                                   atol=TOLERANCE * np.sqrt(300))


def test_the_exponent_of_a_drag_comes_back_within_two_sigma(pendula):
    time = np.arange(3000) / 100
    angle = swing(lambda t, x, v: -25 * np.sin(x) - 0.03 * abs(v)**1.5 * np.sign(v), time, [1.2, 0])
    study = write(pendula, 'damping = []\nterms = { power = "k * abs(rate)^n * sign(rate)" }',
                  "k = { value = 0.01, min = 0 }\nn = { value = 1.2, min = 0.5, max = 3 }",
                  rig=save(pendula, "run.csv", "time (s),angle (rad)", time, noisy(angle, 2e-3)),
                  kind="single")
    [fit] = pendula.json("fit", study)["fits"]
    assert (fit["verdict"], fit["damping"]) == ("good", ["power"])
    assert_covers(fit, {"n": 1.5, "k": 0.03, "omega0": 5}, 2)
    assert fit["parameters"]["n"]["sigma"] < 0.01


SINGLE = "omega0 = 6\nalpha1 = 0.01\nalpha2 = 0.02\nalpha_c = 0.012"
DRAG = "alpha1 * omega0 * rate + alpha2 * rate * abs(rate)"
AS_TERMS = f'damping = []\nterms = {{ drag = "{DRAG}", rub = "alpha_c * omega0^2 * sign(rate)" }}'
AS_CUSTOM = ('coordinates = ["phi"]\nlagrangian = "phi_dot^2 / 2 + omega0^2 * cos(phi)"\n'
             f'define = {{ rate = "phi_dot" }}\nforces = {{ phi = "-({DRAG})" }}\n'
             'dry = { phi = "alpha_c * omega0^2" }\noutputs = { angle = "phi + offset" }')


@pytest.mark.parametrize("kind, model, more", [("single", AS_TERMS, ""),
                                               ("custom", AS_CUSTOM, "\noffset = 0")])
def test_the_single_pendulum_written_out_gives_the_built_in_results(pendula, kind, model, more):
    plan = release(2.5, duration=25)
    time, angle = simulated(pendula, write(pendula, "", SINGLE, plan, kind="single"))
    assert angle[-1] == angle[-50]  # it has stuck
    written = motion(pendula, write(pendula, model, SINGLE + more, plan, kind=kind), "simd")[1]
    assert np.abs(written - angle).max() < TOLERANCE

    rig = save(pendula, "run.csv", "time (s),angle (rad)", time, noisy(angle, 2e-3))
    rig = rig.replace('"run.csv"', '{ file = "run.csv", from = 0, to = 25 }')
    starts = "omega0 = 5.5\nalpha1 = 0.02\nalpha2 = 0.01\nalpha_c = 0.01"
    [built_in] = pendula.json("fit", write(pendula, "", "", rig=rig, kind="single"))["fits"]
    [fit] = pendula.json("fit", write(pendula, model, starts + more, rig=rig, kind=kind))["fits"]
    assert fit["rms"] == pytest.approx(built_in["rms"], abs=TOLERANCE / 10)
    for name in ["omega0", "alpha1", "alpha2", "alpha_c"] + ["q"] * (kind == "single"):
        expected = built_in["parameters"][name]
        assert values(fit)[name] == pytest.approx(expected["value"], abs=0.05 * expected["sigma"])
        assert fit["parameters"][name]["sigma"] == pytest.approx(expected["sigma"], rel=0.05)


DOUBLE = ("a_b = 7.37\nc_b = 1.58\ng1_b = 485\ng2_b = 90.5\nviscous1 = 0.2\nviscous2 = 0.05\n"
          "coulomb1 = 9\ncoulomb2 = 2")
TWO_LINKS = '''coordinates = ["p", "r"]   # r counts from the upper link
define = { lower = "p_dot + r_dot" }
lagrangian = """a_b * p_dot^2 / 2 + lower^2 / 2 + c_b * cos(r) * p_dot * lower
  + g1_b * cos(p) + g2_b * cos(p + r)"""
forces = { p = "-viscous1 * p_dot", r = "-viscous2 * r_dot" }
dry = { p = "coulomb1", r = "coulomb2" }
outputs = { upper = "p", lower = "p + r" }'''


@BOTH_SOLVERS
@pytest.mark.parametrize("seed", range(4))
def test_the_double_pendulum_written_out_sticks_and_slips_as_the_built_in(pendula, solver, seed):
    upper, lower = np.random.default_rng(seed).uniform(-0.8, 0.8, 2).tolist()
    built_in = simulated(pendula, write(pendula, 'damping = ["viscous", "coulomb"]', DOUBLE,
                                        release([upper, lower], 12), kind="double"))
    assert np.ptp(built_in[1:, -20:], axis=1).max() < 1e-9  # both joints have stuck
    study = write(pendula, TWO_LINKS, DOUBLE, release([upper, lower - upper], 12))
    assert np.abs(motion(pendula, study, solver) - built_in).max() < TOLERANCE
