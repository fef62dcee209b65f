"""A page's parts, and their writing as HTML with the figures and tables beside it."""

from __future__ import annotations

import base64
import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Callable, Union

from matplotlib.figure import Figure

from .drawing import draw_all
from .export import to_csv, to_html, to_latex
from .table import Table


@dataclass
class Plot:
    name: str
    caption: str
    draw: Callable[[], Figure]


@dataclass
class Alert:
    text: str
    code: str


@dataclass
class Listing:
    text: str


@dataclass
class Section:
    """The files of its figures and tables are named after the `slug`s of it and its parents."""

    title: str
    items: list[Item] = field(default_factory=list)
    slug: str = ""
    folded: bool = False


# A str is a paragraph.
Item = Union[str, Alert, Listing, Table, Plot, Section]

_FRAME = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header><p>Pendula report</p><h1>{title}</h1><nav>{links}</nav></header>
<main>
{body}
</main>
</body>
</html>
"""


class PageWriter:
    """Writes each figure and table of a page into `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stems: set[str] = set()
        self._plots: dict[str, Plot] = {}

    def page(self, title: str, sections: list[Section]) -> str:
        sections = [section for section in sections if section.items]
        links = [f'<a href="#part-{index}">{escape(section.title)}</a>'
                 for index, section in enumerate(sections)]
        body = [f'<div id="part-{index}">{self._section(section, "", 2)}</div>'
                for index, section in enumerate(sections)]
        style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
        return _FRAME.format(title=escape(title), style=style, links=" ".join(links),
                             body=self._with_pictures("\n".join(body)))

    def _section(self, section: Section, prefix: str, level: int) -> str:
        if not section.items:
            return ""
        prefix = f"{prefix}-{section.slug[:60]}"
        body = "\n".join(self._item(item, prefix, level) for item in section.items)
        title = escape(section.title)
        if section.folded:
            return f"<details><summary>{title}</summary>\n{body}\n</details>"
        heading = f"<h{level}>{title}</h{level}>" if title else ""
        return f"<section>{heading}\n{body}\n</section>"

    def _item(self, item: Item, prefix: str, level: int) -> str:
        if isinstance(item, Section):
            return self._section(item, prefix, level + 1)
        if isinstance(item, Table):
            return self._table(item, self._new_stem(f"{prefix}-{item.name}")) if len(item) else ""
        if isinstance(item, Plot):
            return self._plot(item, self._new_stem(f"{prefix}-{item.name}"))
        if isinstance(item, Alert):
            return f'<p class="alert">{escape(item.text)} <code>{escape(item.code)}</code></p>'
        if isinstance(item, Listing):
            return f"<pre>{escape(item.text)}</pre>"
        return f"<p>{escape(item)}</p>"

    def _new_stem(self, wish: str) -> str:
        """A file's name, safe in any file system and in LaTeX, and not yet taken."""
        stem = unique = re.sub(r"[^A-Za-z0-9_]+", "-", wish).strip("-")
        copy = 1
        while unique.lower() in self._stems:
            copy += 1
            unique = f"{stem}-{copy}"
        self._stems.add(unique.lower())
        return unique

    def _caption(self, text: str, stem: str, formats: str) -> str:
        files = escape(f"{self._folder.name}/{stem}.{formats}")
        return f"<figcaption>{escape(text)} <code>{files}</code></figcaption>"

    def _table(self, table: Table, stem: str) -> str:
        (self._folder / f"{stem}.csv").write_bytes(to_csv(table).encode())
        (self._folder / f"{stem}.tex").write_bytes(to_latex(table).encode())
        return (f'<figure id="{stem}">{self._caption(table.title, stem, "csv, .tex")}\n'
                f'<div class="scroll">{to_html(table)}</div></figure>')

    def _plot(self, plot: Plot, stem: str) -> str:
        self._plots[stem] = plot
        return (f'<figure id="{stem}"><img alt="{escape(plot.caption)}" <{stem}>>\n'
                f'{self._caption(plot.caption, stem, "png, .pdf")}</figure>')

    def _with_pictures(self, html: str) -> str:
        """Draws every plot, and fills the marks that _plot() left. No escaped text has a `<`."""
        def attributes(mark: re.Match[str]) -> str:
            data = base64.b64encode((self._folder / f"{mark[1]}.png").read_bytes()).decode()
            return f' width="{round(125 * widths[mark[1]])}" src="data:image/png;base64,{data}">'

        jobs = [(plot.draw, self._folder / f"{stem}.png") for stem, plot in self._plots.items()]
        widths = dict(zip(self._plots, draw_all(jobs)))
        return re.sub(r" <([\w-]+)>>", attributes, html)
