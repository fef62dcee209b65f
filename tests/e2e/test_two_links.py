"""Two links on measured drops, and their fitted model in an independent integrator."""

import h5py
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from conftest import ROOT

RATIOS = ("a_b", "c_b", "g1_b", "g2_b")


def values_of(fit):
    return {name: entry["value"] for name, entry in fit["parameters"].items()}


def equations_of_the_manual(fit):
    """docs/models.md, with the loads iterated until they settle."""
    p = values_of(fit)
    m1, m2, l1, d2, g = (fit["constants"][name] for name in ("m1", "m2", "l1", "d2", "g"))
    viscous, quadratic, coulomb, bearing, air = (
        np.array([p.get(f"{term}{joint}", 0) for joint in (1, 2)])
        for term in ("viscous", "quadratic", "coulomb", "bearing", "air")
    )

    def rates(_, state):
        phi, rate = state[:2], state[2:]
        delta = phi[0] - phi[1]
        coupling = p["C"] * np.cos(delta)
        w = np.array([rate[0], rate[1] - rate[0]])
        free = p["C"] * np.sin(delta) * np.array([-rate[1] ** 2, rate[0] ** 2])
        free -= np.array([p["G1"], p["G2"]]) * np.sin(phi) + air * rate
        loads = np.zeros(2)
        for _ in range(5):
            m = viscous * w + quadratic * w * abs(w) + (coulomb + bearing * loads) * np.sign(w)
            second = np.linalg.solve(
                [[p["A"], coupling], [coupling, p["B"]]], free + [m[1] - m[0], -m[1]]
            )
            u1, u2 = (second + 1j * rate**2) * np.exp(1j * phi)
            upper = 1j * (m1 + m2) * g + (p["G1"] * u1 + p["G2"] * u2) / g
            loads = np.abs([upper, m2 * (1j * g + l1 * u1 + d2 * u2)])
        return np.concatenate([rate, second])

    return rates


def modelled_angles(pendula, times):
    with h5py.File(next(pendula.folder.glob("results/*/fit.h5"))) as file:
        tables = []
        file.visit(lambda name: tables.append(file[name]) if name.endswith("/motion") else None)
        rows = np.searchsorted(tables[0]["time"], times - 1e-6)
        return np.column_stack([tables[0][name][:][rows] for name in ("angle_1", "angle_2")])


def test_the_json_and_the_manual_are_enough_to_reproduce_a_segment(pendula):
    study = (ROOT / "jobs/double.toml").read_text().replace('"coulomb"]', '"bearing", "air"]')
    study = study.replace("coulomb1 = { value = 2.5e-3 }", "bearing1 = { value = 5e-4 }")
    study = study.replace("coulomb2 = { value = 1e-4 }", "bearing2 = { value = 8e-5 }")
    (pendula.folder / "drop.toml").write_text(study)
    pendula("simulate", "drop.toml", "--duration", 6, "--out", "drop")
    fit = pendula.json("fit", "drop/study.toml", "--starts", 0)["fits"][0]

    segments = fit["runs"][0]["segments"]
    first, second = segments[3], segments[4]
    times = np.arange(first["from"], first["to"] + 1e-9, 1 / 500)
    path = solve_ivp(
        equations_of_the_manual(fit), (first["from"], second["from"]),
        first["phi0"] + first["rate0"], "DOP853", times, rtol=1e-10, atol=1e-10,
    )
    assert np.abs(path.y[:2].T - modelled_angles(pendula, times)).max() < 2e-5


def test_myers_drops_give_the_reference_ratios_and_close_their_energy(pendula, recordings):
    fit = pendula.json("fit", recordings / "myers-double/study.toml", "--starts", 0)["fits"][0]
    found = [values_of(fit)[name] for name in RATIOS]
    assert found == pytest.approx([7.383, 1.584, 485.9, 90.46], rel=0.005)
    assert np.all(np.array(fit["rms_by_link"]) <= [3.3e-3, 3.9e-3])
    assert fit["energy_closure"] == pytest.approx(1, abs=0.05)


def test_coulomb_friction_suits_myers_drops_better(pendula, recordings):
    study = recordings / "myers-double/study.toml"
    result = pendula.json("fit", study, "--starts", 0, "--damping", "viscous,quadratic,coulomb")
    assert np.all(np.array(result["fits"][0]["rms_by_link"]) <= [2.5e-3, 3.5e-3])


def test_kahemans_swing_is_fitted_better_than_by_its_authors(pendula, recordings):
    fit = pendula.json("fit", recordings / "kaheman-double/study.toml")["fits"][0]
    found = [values_of(fit)[name] for name in RATIOS]
    assert found == pytest.approx([1.796, 0.883, 105.8, 50.03], rel=0.005)
    assert np.all(np.array(fit["rms_by_link"]) < [1.4e-3, 1.8e-3])
    assert abs(fit["energy_closure"] - 1) < 1 - 0.76


def forget_the_frame(study):
    """Leaves it to the reader whether a simulated swing's angles are absolute."""
    text = study.read_text()
    assert ', angles = "absolute"' in text
    study.write_text(text.replace(', angles = "absolute"', ""))


def test_a_swing_whose_fast_mode_soon_dies_is_not_taken_for_relative_angles(pendula):
    (pendula.folder / "truth.toml").write_text("""
        model = { kind = "double", damping = ["viscous"] }
        parameters = { viscous1 = 3.2e-3, viscous2 = 2.7e-3 }
        simulate = { release_angles = [[0.41, -0.33]], duration = 30, noise = 0.0015 }
        [[rig]]
        length = [0.246, 0.234]
        mass = [0.118, 0.395]
        com = [0.177, 0.101]
        inertia_com = [5.2e-4, 1.87e-3]
        """)
    pendula("simulate", "truth.toml", "--out", "swing")
    forget_the_frame(pendula.folder / "swing/study.toml")
    [fit] = pendula.json("fit", "swing/study.toml")["fits"]
    assert values_of(fit)["viscous2"] == pytest.approx(2.7e-3, rel=0.02)
    [file] = (pendula.folder / "swing").glob("*.csv")
    assert "--angles" in pendula("fit", file, "--kind", "double", status=2).stderr


def test_many_segments_at_rest_do_not_stall_the_search(pendula):
    (pendula.folder / "truth.toml").write_text("""
        model = { kind = "double", damping = ["viscous", "quadratic", "coulomb"] }
        parameters = { quadratic1 = 5e-4, quadratic2 = 8e-5, coulomb1 = 0.0173, coulomb2 = 0.0034 }
        [simulate]
        release_angles = [[0.45, -0.27]]
        duration = 25
        sample_rate = 200
        noise = 0.0008
        [[rig]]
        length = [0.313, 0.28]
        mass = [0.172, 0.484]
        com = [0.239, 0.101]
        inertia_com = [6.7e-4, 1.74e-3]
        """)
    for seed in range(1, 7):
        pendula("simulate", "truth.toml", "--out", f"swing{seed}", "--seed", seed)
        [fit] = pendula.json("fit", f"swing{seed}/study.toml")["fits"]
        assert fit["verdict"] == "good" and fit["rms"] < 1.02 * 0.0008
        friction = fit["parameters"]["coulomb1"]
        assert abs(friction["value"] - 0.0173) < 4 * friction["sigma"]


# Small swings that dry friction soon stops: the rig, the truth, the simulation and its seed.
STICKING = {
    "a segment of the rest slips": (
        "length = [0.1064, 0.1681], mass = [0.1554, 0.4897], com = [0.0841, 0.0684], "
        "inertia_com = [2.143e-4, 5.413e-4]",
        dict(viscous1=3.448e-4, viscous2=1.439e-5, quadratic1=5.396e-5, quadratic2=1.349e-5,
             coulomb1=2.635e-3, coulomb2=5.356e-4),
        "release_angles = [[-0.656, -0.227]], duration = 40, sample_rate = 60", 7.3e-4, 1137),
    "the long rest slips": (
        "length = [0.2932, 0.433], mass = [0.392, 0.2219], com = [0.1537, 0.2318], "
        "inertia_com = [3.787e-3, 4.129e-3]",
        dict(viscous1=4.483e-3, viscous2=7.028e-4, quadratic1=1.12e-5, quadratic2=2.014e-6,
             coulomb1=0.02893, coulomb2=1.558e-3),
        "release_angles = [[0.467, -0.581]], duration = 40, sample_rate = 60", 5.4e-4, 1147),
    "a slip holds the friction low": (
        "length = [0.5482, 0.445], mass = [0.1475, 0.0928], com = [0.2056, 0.3193], "
        "inertia_com = [2.468e-3, 6.255e-4]",
        dict(viscous1=4.211e-4, viscous2=1.027e-4, quadratic1=3.519e-5, quadratic2=7.264e-6,
             coulomb1=5.425e-3, coulomb2=7.199e-4),
        "release_angles = [[0.367, -0.733]], duration = 25, sample_rate = 100", 2.8e-3, 28),
    "the rest outweighs the swing": (
        "length = [0.1938, 0.1363], mass = [0.416, 0.4889], com = [0.1283, 0.0676], "
        "inertia_com = [1.82e-3, 1.333e-3]",
        dict(viscous1=5.421e-5, viscous2=1.345e-5, quadratic1=5.348e-6, quadratic2=2.377e-7,
             coulomb1=0.03208, coulomb2=5.546e-3),
        "release_angles = [[-0.241, 0.659]], duration = 15, sample_rate = 200", 5.5e-4, 695),
}


@pytest.mark.parametrize("frame", ["absolute", "relative, with offsets"])
@pytest.mark.parametrize("case", STICKING)
def test_a_small_swing_that_sticks_is_read_and_fitted_within_its_sigmas(pendula, case, frame):
    rig, truth, simulation, noise, seed = STICKING[case]
    (pendula.folder / "truth.toml").write_text(f"""
        model = {{ kind = "double", damping = ["viscous", "quadratic", "coulomb"] }}
        parameters = {{ {", ".join(f"{name} = {value}" for name, value in truth.items())} }}
        simulate = {{ {simulation}, noise = {noise} }}
        rig = [{{ {rig} }}]
        """)
    pendula("simulate", "truth.toml", "--out", "swing", "--seed", seed)
    forget_the_frame(pendula.folder / "swing/study.toml")
    if frame != "absolute":
        [file] = (pendula.folder / "swing").glob("rig*.csv")
        time, upper, lower = np.loadtxt(file, delimiter=",", skiprows=1, unpack=True)
        np.savetxt(file, np.c_[time, upper + 0.04, lower - upper + 0.04], delimiter=",",
                   comments="", header=file.read_text().splitlines()[0])
    [fit] = pendula.json("fit", "swing/study.toml")["fits"]
    assert fit["verdict"] == "good" and fit["rms"] < 1.05 * noise
    for name, value in truth.items():
        assert abs(fit["parameters"][name]["value"] - value) < 4 * fit["parameters"][name]["sigma"]
