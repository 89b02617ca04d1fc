"""What `heurlens.analyse` returns."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from heurlens.analysis.runs import Runs
from heurlens.api.analysis_files import description_of
from heurlens.api.next_study import FILE_NAME
from heurlens.api.output import replace_files
from heurlens.design.splits import CONFIRM, EXPLORE
from heurlens.readers.dataset import Dataset
from heurlens.saving import Files
from heurlens.stages import analysing, reporting, running
from heurlens.stages.declaring import Results
from heurlens.stages.given import SEED

if TYPE_CHECKING:
    from heurlens.analysis.advice.recommendation import Advice
    from heurlens.analysis.confirmation import Confirmation
    from heurlens.analysis.findings.ranking import Findings
    from heurlens.analysis.importance.ablation import Ablation
    from heurlens.analysis.importance.exploration import Exploration
    from heurlens.analysis.importance.result import Importance
    from heurlens.analysis.importance.selection import Selection
    from heurlens.analysis.mixed.fit import Fit
    from heurlens.analysis.plan.plan import Plan, Plans
    from heurlens.analysis.tuning import Tuning
    from heurlens.report.section import Picture, Section

_LEADING = 6


@dataclass(frozen=True, repr=False)
class Analysis:
    """`plan`, `fit` and `findings` are None if the runs could confirm nothing; `obstacle` then says why."""

    dataset: Dataset
    inputs: list[Path]
    results: Results
    """Of every stage."""

    @property
    def seed(self) -> int:
        return self.results[SEED]

    @property
    def obstacle(self) -> str | None:
        return self.dataset.runs.design.exploratory

    @property
    def explore(self) -> Runs:
        return self.results[running.explore].runs

    @property
    def confirm(self) -> Runs | None:
        split = self.results[running.confirm]
        return None if split is None else split.runs

    @property
    def importance(self) -> "Importance":
        return self.results[analysing.importance]

    @property
    def exploration(self) -> "Exploration":
        return self.results[analysing.exploration]

    @property
    def selection(self) -> "Selection":
        return self.results[analysing.selection]

    @property
    def ablation(self) -> "Ablation":
        return self.results[analysing.ablation]

    @property
    def plans(self) -> "Plans | None":
        return self.results[analysing.plan]

    @property
    def confirmation(self) -> "Confirmation | None":
        return self.results[analysing.fit]

    @property
    def plan(self) -> "Plan | None":
        return None if self.plans is None else self.plans.main

    @property
    def fit(self) -> "Fit | None":
        return None if self.confirmation is None else self.confirmation.model.fit

    @property
    def findings(self) -> "Findings | None":
        return None if self.confirmation is None else self.confirmation.findings

    @property
    def tuning(self) -> "Tuning | None":
        return self.dataset.tuning

    @property
    def columns(self) -> pd.DataFrame:
        """Each column's role, and how it was read."""
        return self.dataset.roles

    @property
    def failures(self) -> pd.DataFrame:
        """A row a failed run."""
        failures = self.dataset.failures
        kept_back = [] if self.confirm is None else self.confirm.table[self.confirm.instance]
        return failures.assign(split=np.where(failures["instance"].isin(kept_back), CONFIRM, EXPLORE))

    @property
    def notes(self) -> list[str]:
        return [*self.caveats, *self.dataset.notes]

    @property
    def caveats(self) -> list[str]:
        test = f"Saved with them, {FILE_NAME} is a study that would test them."
        return [f"Exploratory results only: {self.obstacle}. {test}"] if self.obstacle else []

    @property
    def advice(self) -> "Advice | None":
        return None if self.confirmation is None else self.confirmation.advice

    @property
    def figures(self) -> "dict[str, Picture]":
        """The report's figures by their files' names. Each shows itself in a notebook."""
        from heurlens.report.section import Picture

        return {name: item for name, item in self._section.items().items() if isinstance(item, Picture)}

    def save(self, folder: str | PathLike[str]) -> Path:
        """Writes tables, figures and the report, whose path it returns. No file of yours is touched."""
        from heurlens.report.page import render

        folder = Path(folder).expanduser()
        files: Files = {"report.html": render([self._section])}
        for stage, result in self.results.run_all():
            files |= stage.files(result)
        replace_files(folder, files, self.inputs)
        return folder / "report.html"

    def summary(self) -> str:
        shares = [
            f"  {row.share:6.1%}  {row.effect}{'' if row.clears_floor else ' (within the noise)'}"
            for row in self.importance.table.head(_LEADING).itertuples()
        ]
        return "\n".join(
            [*self.caveats, f"Shares of the variance in {self.importance.unit}:", *shares, *self._sentences()]
        )

    def __repr__(self) -> str:
        return "\n".join([*self.dataset.notes, self.summary()])

    def _repr_html_(self) -> str:
        leading = self.importance.table[["effect", "share", "low", "high", "clears_floor"]].head(_LEADING)
        parts = {
            "Findings": "".join(f"<p>{escape(sentence)}</p>" for sentence in self._sentences()),
            "Advice": self.advice._repr_html_() if self.advice else "",
            f"Shares of the variance in {escape(self.importance.unit)}": leading.to_html(
                index=False, float_format="{:.1%}".format
            ),
            "Best settings": self.tuning._repr_html_() if self.tuning else "",
            "How the columns were read": self.columns.to_html(index=False),
        }
        notes = "".join(
            f"<p><b>{escape(note)}</b></p>" for note in self.notes if not note.startswith("Set aside")
        )
        body = "".join(f"<h4>{title}</h4>{part}" for title, part in parts.items() if part)
        return f'<div class="tex2jax_ignore mathjax_ignore">{notes}{body}</div>'

    def _sentences(self) -> list[str]:
        if self.confirmation is None:
            return []
        return [*self.confirmation.findings.sentences[:_LEADING], *self.confirmation.notes]

    @cached_property
    def _section(self) -> "Section":
        self.results[reporting.describe] = description_of(self)
        return self.results[reporting.draw]
