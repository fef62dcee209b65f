"""The example files in jobs/, and small studies made of them."""

import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JOBS = ROOT / "jobs"
SWING = JOBS / "swing.csv"
SWING_TRUTH = {"omega0": 5.2, "alpha1": 0.004, "alpha2": 0.006}


def write_study(folder, rest="", model='damping = ["viscous", "quadratic"]', name="s.toml"):
    """A study of the example swing, with `rest` after its rig."""
    shutil.copy(SWING, folder)
    text = f'[model]\n{model}\n[[rig]]\nname = "bob"\nrecordings = ["swing.csv"]\n{rest}\n'
    (folder / name).write_text(text)
    return folder / name


def values(fit):
    return {name: entry["value"] for name, entry in fit["parameters"].items()}
