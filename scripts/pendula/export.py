"""A table as HTML, CSV and LaTeX. In all three, what users wrote stays text."""

from __future__ import annotations

import csv
import io
import math
import re
from dataclasses import replace
from html import escape
from typing import Callable

import numpy as np

from .notation import digits_beside, number_text, rounded, split_label, symbol, unit_text
from .table import Table

_PAGE_LETTERS = 114
_PROSE_LETTERS = 30  # a longer text may wrap

# pdfLaTeX stops at these, where they stand as themselves.
_LATEX_SYMBOLS = dict(zip(
    "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ∞≈≤≥",
    r"""\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi
    \pi \rho \sigma \tau \upsilon \varphi \chi \psi \omega \Gamma \Delta \Theta \Lambda \Xi \Pi
    \Sigma \Phi \Psi \Omega \infty \approx \leq \geq""".split(), strict=True)) | {"−": "-"}

_LATEX_ESCAPES = str.maketrans({
    **{special: "\\" + special for special in "&%$#_{}"},
    **{letter: f"${command}$" for letter, command in _LATEX_SYMBOLS.items()},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "{[}", "]": "{]}", "*": "{*}",
    **{chr(control): " " for control in (*range(32), 127)},
})


def _without_blank_columns(table: Table) -> Table:
    def shows(name: str) -> bool:
        return bool(any(table[name]) if table.is_text(name) else np.any(~np.isnan(table[name])))

    return replace(table, columns={name: table[name] for name in table.columns if shows(name)})


def _numbers(table: Table, name: str, write: Callable[[float, int], str]) -> list[str]:
    """Counts in full, a value to the digits of its sigma, and the rest to four."""
    values = table[name]
    known = values[~np.isnan(values)]
    if np.all((known == np.round(known)) & (np.abs(known) < 1e15)):
        return [write(value, 1) if math.isnan(value) else str(int(value)) for value in values]
    sigma = "sigma" if name == "value" else f"{name}_sigma"
    if sigma in table:
        return [write(value, digits_beside(value, spread))
                for value, spread in zip(values, table[sigma])]
    digits = 2 if name.endswith("sigma") or name == "scatter" else 6 if name == "value" else 4
    return [write(value, digits) for value in values]


def _html_column(table: Table, name: str) -> tuple[list[str], int]:
    """The head and the cells, and the letters that they need side by side."""
    if table.is_text(name):
        cells = [unit_text(cell) if name == "unit" else cell for cell in table[name]]
        kind = "prose" if max(map(len, cells)) > _PROSE_LETTERS else "text"
    else:
        kind, cells = "number", _numbers(table, name, number_text)
    unit = escape(unit_text(table.unit(name)))
    head = f'<th class="{kind}">{escape(name)}<small>{unit}</small></th>'
    letters = min(max(map(len, [name, *cells])), _PROSE_LETTERS) + 2
    return [head, *(f'<td class="{kind}">{escape(cell)}</td>' for cell in cells)], letters


def to_html(table: Table) -> str:
    """A table too wide for the page continues below, with its first column repeated."""
    table = _without_blank_columns(table)
    (first, first_letters), *others = (_html_column(table, name) for name in table.columns)
    blocks, width = [[first]], first_letters
    for column, letters in others:
        if width + letters > _PAGE_LETTERS:
            blocks.append([first])
            width = first_letters
        blocks[-1].append(column)
        width += letters
    html = ""
    for block in blocks:
        head, *rows = (f"<tr>{''.join(cells)}</tr>\n" for cells in zip(*block))
        html += f"<table>\n<thead>{head}</thead>\n<tbody>\n{''.join(rows)}</tbody>\n</table>"
    return html


def _csv_text(text: str) -> str:
    """A spreadsheet takes a cell that begins with = + - or @ for a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def to_csv(table: Table) -> str:
    """With every digit. A header has its unit in brackets."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(_csv_text(name if table.unit(name) in ("", "1")
                              else f"{name} ({table.unit(name)})") for name in table.columns)
    for row in table.rows():
        writer.writerow(_csv_text(cell) if isinstance(cell, str)
                        else "" if math.isnan(cell) else repr(float(cell)).removesuffix(".0")
                        for cell in row.values())
    return out.getvalue()


def _latex_number(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return "--" if math.isnan(value) else r"$\infty$" if value > 0 else r"$-\infty$"
    mantissa, power = rounded(value, digits)
    return f"${mantissa}$" if power is None else rf"${mantissa} \times 10^{{{power}}}$"


def _latex_text(text: str) -> str:
    return text.translate(_LATEX_ESCAPES)


def _latex_name(label: str, unit: str = "1") -> str:
    name, rig = split_label(label)
    if symbol(name, unit) is None:
        return _latex_text(label)
    return f"${symbol(name, unit)}$" + (f" ({_latex_text(rig)})" if rig else "")


def _latex_unit(unit: str) -> str:
    escaped = "" if unit == "1" else _latex_text(unit)
    return re.sub(r"\\textasciicircum\{\}(-?\d+)", r"$^{\1}$", escaped)


def to_latex(table: Table) -> str:
    """A tabular for the package booktabs."""
    units = list(table["unit"]) if "unit" in table else ["1"] * len(table)
    table = _without_blank_columns(table)
    heads, columns = [], []
    for name in table.columns:
        unit = _latex_unit(table.unit(name))
        heads.append(_latex_name(name) + (f" ({unit})" if unit else ""))
        if name == "parameter":
            columns.append(list(map(_latex_name, table[name], units)))
        elif table.is_text(name):
            columns.append(list(map(_latex_unit if name == "unit" else _latex_text, table[name])))
        else:
            columns.append(_numbers(table, name, _latex_number))
    alignment = "".join("l" if table.is_text(name) else "r" for name in table.columns)
    head, *rows = [" & ".join(cells) + r" \\" for cells in (heads, *zip(*columns))]
    return "\n".join([r"% Needs \usepackage{booktabs}", rf"\begin{{tabular}}{{{alignment}}}",
                      r"\toprule", head, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])
