"""The report's LaTeX tables, through pdfLaTeX."""

import math
import shutil
import string
import subprocess

import pytest
from test_report_pages import SIMULATION

from pendula import Table, drawing
from pendula.export import to_latex
from pendula.notation import PARAMETERS, meaning
from pendula.report import write_report

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex")


def compile_tables(folder, tables):
    (folder / "all.tex").write_text("\n".join([
        r"\documentclass{article}\usepackage{booktabs}\begin{document}", *tables,
        r"\end{document}"]), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-output-format=dvi", "all.tex"],
                          cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Missing character" not in (folder / "all.log").read_text(errors="replace")


def test_every_table_of_a_comparison_compiles(pendula, monkeypatch):
    name = "rod_1 50% & more"
    (pendula.folder / "truth.toml").write_text(SIMULATION)
    pendula("simulate", "truth.toml", "--out", "swings")
    swing = next(pendula.folder.glob("swings/*.csv")).rename(pendula.folder / f"{name}.csv")
    pendula("compare", swing, "--by", "damping", "--out", "out")
    monkeypatch.setattr(drawing, "save", lambda figure, png, _: png.write_bytes(b""))
    page = write_report([pendula.folder / "out/compare-damping.h5"])
    tables = [path.read_text(encoding="utf-8") for path in page.parent.rglob("*.tex")]
    assert any(r"rod\_1 50\% \& more" in table for table in tables)
    compile_tables(pendula.folder, tables)


def test_every_symbol_and_awkward_name_compiles(tmp_path):
    names = [*string.punctuation, "a_b 5% & c", "Müller 30° ±2 µm", "αβ Δφ ≤ −1", "two\nlines"]
    values = [1.5e-9, -3.0, math.nan, math.inf]
    awkward = [{"run": name, "parameter": f"omega0[{name}]", "unit": name, "a_%&": values[i % 4]}
               for i, name in enumerate(names)]
    own = [{"parameter": name, "meaning": meaning(name, "1"), "unit": "kg m^2 s^-1"}
           for name in PARAMETERS]
    compile_tables(tmp_path, [to_latex(Table.from_rows("t", "", rows)) for rows in (awkward, own)])
