"""How parameters, units and numbers are written."""

from __future__ import annotations

import math
import re

TERMS = {
    "viscous": "viscous damping",
    "quadratic": "quadratic drag",
    "coulomb": "dry friction",
    "added_inertia": "added inertia",
    "bearing": "load-dependent friction",
    "air": "air drag",
}

# The symbol in TeX, and the meaning. Each of these has a unit, if only "1". A parameter of a user's
# own equations has none, and shares nothing with its namesake here.
PARAMETERS = {
    "omega0": (r"\omega_0", "natural frequency"),
    "alpha1": (r"\alpha_1", TERMS["viscous"]),
    "alpha2": (r"\alpha_2", TERMS["quadratic"]),
    "alpha_c": (r"\alpha_c", TERMS["coulomb"]),
    "alpha_a": (r"\alpha_a", TERMS["added_inertia"]),
    "c1": ("c_1", "viscous damping, in SI"),
    "c2": ("c_2", "quadratic drag, in SI"),
    "c_c": ("c_c", "dry friction torque"),
    "c_a": ("c_a", "added inertia, in SI"),
    "c1_hat": (r"\hat{c}_1", "viscous damping per unit length"),
    "c2_hat": (r"\hat{c}_2", "quadratic drag per unit length"),
    "ca_hat": (r"\hat{c}_a", "added inertia per unit length"),
    "c1_bob": (r"c_{1,\mathrm{bob}}", "viscous damping of the bob"),
    "c2_bob": (r"c_{2,\mathrm{bob}}", "quadratic drag of the bob"),
    "ca_bob": (r"c_{a,\mathrm{bob}}", "added mass of the bob"),
    "c1_pivot": (r"c_{1,\mathrm{pivot}}", "viscous damping of the pivot"),
    "bearing": (r"\mu r", "dry friction torque over the weight"),
    "c1_ref": (r"c_{1,\mathrm{ref}}", "viscous damping at a length of 1 m"),
    "c2_ref": (r"c_{2,\mathrm{ref}}", "quadratic drag at a length of 1 m"),
    "p1": ("p_1", "power of the length in viscous damping"),
    "p2": ("p_2", "power of the length in quadratic drag"),
    "length_offset": (r"\Delta L", "what is added to every length"),
    "drift": (r"\mathrm{drift}", "relative change of ω0 in a second"),
    "scale": (r"\mathrm{scale}", "the sensor's gain"),
    "zero_drift": (r"\mathrm{zero\ drift}", "drift of the sensor's zero"),
    "precession": (r"\mathrm{precession}", "fall of the sensor's gain, over t²"),
    "period": ("T_0", "period of small swings"),
    "equivalent_length": (r"L_\mathrm{eq}", "simple pendulum of that period"),
    "q": ("Q", "quality factor"),
    "decay_time": (r"\tau", "time for a decay to 1/e"),
    "median_amplitude": (r"\varphi_\mathrm{med}", "where q and decay_time hold"),
    "phi0": (r"\varphi_0", "initial angle"),
    "rate0": (r"\dot{\varphi}_0", "initial rate"),
    "length": ("L", "length"),
    "a_b": ("A/B", "ratio of the links' inertias"),
    "c_b": ("C/B", "coupling of the links"),
    "g1_b": ("G_1/B", "gravity on the upper link"),
    "g2_b": ("G_2/B", "gravity on the lower link"),
    "A": ("A", "inertia at the upper joint"),
    "B": ("B", "inertia at the lower joint"),
    "C": ("C", "coupling inertia"),
    "G1": ("G_1", "gravity's torque, upper link"),
    "G2": ("G_2", "gravity's torque, lower link"),
}

JOINTS = ("upper", "lower")


def split_label(label: str) -> tuple[str, str]:
    """`omega0[L100]` is the parameter omega0 of the rig L100."""
    name, bracket, rest = label.partition("[")
    return (name, rest[:-1]) if bracket and rest.endswith("]") else (label, "")


def symbol(name: str, unit: str) -> str | None:
    """In TeX, without dollars."""
    return PARAMETERS[name][0] if unit and name in PARAMETERS else None


def meaning(label: str, unit: str) -> str:
    """The unit shows whether two links' damping is known in SI, or only as a ratio to B."""
    name, _ = split_label(label)
    if not unit:
        return ""
    if name in PARAMETERS:
        return PARAMETERS[name][1]
    if name[:-1] in TERMS and name[-1] in "12":
        over = " over B" if not re.search("N|kg|m", unit) else ""
        return f"{TERMS[name[:-1]]}{over}, {JOINTS[int(name[-1]) - 1]}"
    return ""


def term_name(term: str) -> str:
    return TERMS.get(term, term.replace("_", " "))


def unit_text(unit: str) -> str:
    """`kg m^2` as kg m²; nothing for a pure number."""
    superscripts = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
    raised = re.sub(r"\^(-?\d+)", lambda power: power[1].translate(superscripts), unit)
    return "" if unit == "1" else raised


def thousandth(unit: str) -> str:
    """The unit in which residuals are shown."""
    return "m" + unit if unit.startswith("rad") or unit in ("m", "V") else f"10⁻³ {unit}".strip()


def digits_beside(value: float, sigma: float) -> int:
    """The significant digits that a sigma warrants: down to its second, and at least four."""
    if not (0 < sigma < math.inf and 0 < abs(value) < math.inf):
        return 5
    return min(max(math.floor(math.log10(abs(value))) - math.floor(math.log10(sigma)) + 2, 4), 8)


def rounded(value: float, digits: int = 4) -> tuple[str, int | None]:
    """A finite number's digits, and its power of ten if it needs one."""
    if value == 0:
        return "0", None
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    power = int(exponent)
    if -5 < power < 6:
        return f"{value:.{max(0, digits - 1 - power)}f}", None
    return mantissa, power


def number_text(value: float, digits: int = 4) -> str:
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    mantissa, power = rounded(value, digits)
    mantissa = mantissa.replace("-", "−")
    return mantissa if power is None else mantissa + unit_text(f" × 10^{power}")


def quantity_text(value: float, unit: str, digits: int = 4) -> str:
    return f"{number_text(value, digits)} {unit_text(unit)}".rstrip()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: list[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
