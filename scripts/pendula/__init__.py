"""Loads Pendula's result files and draws them: see docs/report.md.

    import pendula
    from pendula import figures

    fit = pendula.load("results/swing/fit.h5").fits[0]
    print(fit.parameters["alpha2"].value)
    figures.save(figures.swing(fit.runs[0]), "swing.pdf")
"""

from .model import Estimate, Fit, Notice, Plan, Recording, Result, Run, Valleys
from .reader import ResultError, load
from .surface import Axis, Projection, Surface
from .table import Table

__all__ = [
    "Axis", "Estimate", "Fit", "Notice", "Plan", "Projection", "Recording", "Result",
    "ResultError", "Run", "Surface", "Table", "Valleys", "load",
]
