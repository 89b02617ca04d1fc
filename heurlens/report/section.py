"""A study's part of the report, fully drawn: plain data that the page and the files are made from."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from heurlens.design.errors import InputError
from heurlens.design.outcome_options import folder_of


@dataclass(frozen=True)
class Picture:
    title: str
    reading: str
    """The caption, which says how to read it."""
    csv: str
    png: bytes
    pdf: bytes
    size: tuple[int, int]
    """In pixels."""
    redraw: Callable[[str, float | None, float | None], bytes] | None = field(default=None, compare=False)

    def save(
        self, path: str | PathLike[str], width: float | None = None, height: float | None = None
    ) -> Path:
        """Draws it again as PDF, SVG or PNG, at a size in inches. The text keeps its size."""
        if self.redraw is None:
            raise InputError("a figure that was pickled cannot be drawn again; analyse again")
        path = Path(path).expanduser()
        content = self.redraw(path.suffix.lower().removeprefix("."), width, height)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"redraw": None}

    def _repr_html_(self) -> str:
        image = f'<img src="data:image/png;base64,{b64encode(self.png).decode()}" width="400" alt="">'
        return f"{image}<p><b>{escape(self.title)}.</b> {escape(self.reading)}</p>"

    def __repr__(self) -> str:
        return f"<figure: {self.title}>"


@dataclass(frozen=True)
class Table:
    title: str
    reading: str
    csv: str
    latex: str
    header: list[str]
    rows: list[list[str]]
    """The cells as they are shown; the CSV has every digit."""
    numeric: list[bool]
    bold: frozenset[tuple[int, int]] = frozenset()
    """Cells, by row and column."""
    spans: Sequence[tuple[str, int]] = ()
    """A row above the header: each heading, and how many columns lie under it."""


@dataclass(frozen=True)
class Group:
    """Pictures and tables that belong together, by the stem of their files' names."""

    title: str
    items: dict[str, Picture | Table]
    remarks: Sequence[str] = ()
    folded: bool = False
    """The page hides it until the reader asks."""
    lettered: bool = False
    """Each stem ends in the letter of its part."""
    name: str = ""
    """Its anchor, for links."""

    @property
    def pictured(self) -> bool:
        return any(isinstance(item, Picture) for item in self.items.values())


@dataclass(frozen=True)
class AgainstPapers:
    about: str
    warning: str
    claims: pd.DataFrame
    skipped: list[str]


@dataclass(frozen=True)
class Chapter:
    title: str
    groups: list[Group]
    kind: str = ""
    """Set if the page adds content of its own: `findings`, `explorer`, `checks` or `papers`."""


@dataclass(frozen=True, kw_only=True)
class Section:
    name: str
    title: str
    notes: list[str]
    confirmed: bool
    """False if the results are exploratory only."""
    subject: str
    """What was measured, and on how many runs."""
    opening: list[str]
    overview: Group
    """The answer in a few lines, and its picture."""
    preamble: str
    findings: list[str]
    chapters: list[Chapter]
    explorer: dict[str, Any] | None
    verdicts: list[tuple[str, bool, str]]
    """Each check, whether it passed, and what was seen."""
    papers: AgainstPapers | None
    outcomes: dict[str, Section] = field(default_factory=dict)
    """Each further outcome's own part, by its name."""

    @property
    def groups(self) -> list[Group]:
        return [self.overview, *(group for chapter in self.chapters for group in chapter.groups)]

    def items(self) -> dict[str, Picture | Table]:
        return {stem: item for group in self.groups for stem, item in group.items.items()}

    def figures(self) -> dict[str, Picture]:
        return {stem: item for stem, item in self.items().items() if isinstance(item, Picture)}

    def files(self) -> dict[str, bytes]:
        """The figures and tables, by their path in the study's folder."""
        files: dict[str, bytes] = {}
        for stem, item in self.items().items():
            if isinstance(item, Picture):
                files |= {f"figures/{stem}.pdf": item.pdf, f"figures/{stem}.png": item.png}
            else:
                files |= {f"tables/{stem}.csv": item.csv.encode(), f"tables/{stem}.tex": item.latex.encode()}
        for outcome, section in self.outcomes.items():
            files |= {
                f"outcomes/{folder_of(outcome)}/{name}": content for name, content in section.files().items()
            }
        return files
