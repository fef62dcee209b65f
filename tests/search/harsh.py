"""Sweeps of two links whose errors vary wildly from node to node."""

import math
import random
from pathlib import Path

RESIDUALS = 2 * 201


def write_drop(folder: Path) -> None:
    (folder / "drop.csv").write_text("time (s),upper (rad),lower (rad)\n" + "".join(
        f"{i / 100},{0.5 * math.cos(0.07 * i)},{0.7 * math.cos(0.07 * i)}\n" for i in range(201)))


def harsh_study(seed: int) -> str:
    """Two links with dry friction, from a random lively state, on one tile of a wide grid."""
    chance = random.Random(seed)
    state = {"phi0_1": 3, "phi0_2": 3, "rate0_1": 8, "rate0_2": 15, "offset_1": 0, "offset_2": 0}
    values = {name: chance.uniform(-size, size) for name, size in state.items()}
    values.update(a_b=12.5, c_b=1.61, g1_b=832, g2_b=92, viscous2=0.02,
                  coulomb2=chance.uniform(0, 2))
    return ('[model]\nkind = "double"\ndamping = ["viscous", "coulomb"]\nsegment = 10\n[[rig]]\n'
            'recordings = [{ file = "drop.csv", from = 0, to = 2, zero = "bottom", '
            'angles = "absolute" }]\n'
            '[parameters]\n'
            + "".join(f"{name} = {value}\n" for name, value in values.items())
            + "[sweep]\nviscous1 = { from = 0, to = 3, points = 27 }\n"
            + "coulomb1 = { from = 0, to = 30, points = 27 }\n")
