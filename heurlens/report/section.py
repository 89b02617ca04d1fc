"""A study's part of the report, fully drawn: plain data that the page and the files are made from."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import pandas as pd

from heurlens.design.outcome_options import folder_of


@dataclass(frozen=True)
class Picture:
    title: str
    reading: str
    """How to read it."""
    csv: str
    png: bytes
    pdf: bytes
    size: tuple[int, int]
    """In pixels."""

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

    @property
    def pictured(self) -> bool:
        return any(isinstance(item, Picture) for item in self.items.values())


@dataclass(frozen=True)
class AgainstPapers:
    about: str
    warning: str
    claims: pd.DataFrame
    groups: list[Group]
    skipped: list[str]


@dataclass(frozen=True, kw_only=True)
class Section:
    name: str
    title: str
    notes: list[str]
    confirmed: bool
    """False if the results are exploratory only."""
    preamble: str
    findings: list[str]
    advice: list[Group]
    importance: list[Group]
    dependence: list[Group]
    explorer: dict[str, Any] | None
    tied: Sequence[Sequence[str]]
    """Features of the explorer that depend on each other."""
    verdicts: list[tuple[str, bool, str]]
    """Each check, whether it passed, and what was seen."""
    checks: list[Group]
    papers: AgainstPapers | None
    chapters: dict[str, list[Group]]
    """Those that only some studies have, by their titles."""
    extras: list[Group]
    failures: Group
    methods: list[Group]
    outcomes: "dict[str, Section]" = field(default_factory=dict)
    """Each further outcome's own part, by its name."""

    def items(self) -> dict[str, Picture | Table]:
        compared = self.papers.groups if self.papers else []
        groups = [*self.advice, *self.importance, *self.dependence, *self.checks, *compared, *self.extras]
        groups += [group for chapter in self.chapters.values() for group in chapter]
        return {
            stem: item
            for group in [*groups, self.failures, *self.methods]
            for stem, item in group.items.items()
        }

    def files(self) -> dict[str, bytes]:
        """By their path under the study's folder."""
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
