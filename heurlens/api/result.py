"""What `heurlens.analyse` returns."""

from dataclasses import replace
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from heurlens.analysis.parallel import together, using_cores
from heurlens.api.analysis_files import description_of
from heurlens.api.next_study import FILE_NAME
from heurlens.api.output import replace_files
from heurlens.readers.dataset import Dataset
from heurlens.saving import Files
from heurlens.stages import analysing, reporting, running, verifying
from heurlens.stages.declaring import Results, Source
from heurlens.stages.given import PAINTED, REGRESSION, REPORT, SEED
from heurlens.stages.outcomes import outcomes

if TYPE_CHECKING:
    from heurlens.report.section import Picture, Section

_LEADING = 6


class Analysis:
    """The results of `heurlens.analyse`.

    If confirmation was impossible, `obstacle` says why, and `plan`, `fit`, `contrasts`, `findings` and
    `advice` are None.
    """

    def __init__(
        self, dataset: Dataset, inputs: list[Path], results: Results, cores: int | None = None
    ) -> None:
        self._cores = cores
        self.dataset, self.inputs, self.results, self.seed = dataset, inputs, results, results[SEED]
        self.obstacle, self.tuning = dataset.runs.design.exploratory, dataset.tuning
        self.columns = dataset.roles
        """Each column's role, and how it was read."""
        first, second = results[running.explore], results[running.confirm]
        self.explore, self.confirm = first.runs, second.runs if second else None
        self.failures = pd.concat([first.failures, second and second.failures]).sort_index()
        """One row per failed run."""
        self.importance, self.exploration = results[analysing.importance], results[analysing.exploration]
        self.selection, self.ablation = results[analysing.selection], results[analysing.ablation]
        self.plans, self.confirmation = results[analysing.plan], results[verifying.conclude].confirmation
        self.plan = self.plans.main if self.plans else None
        self.fit = self.confirmation.model.fit if self.confirmation else None
        self.findings = self.confirmation.findings if self.confirmation else None
        compared = results[analysing.contrasts]
        self.contrasts, self.parameters = compared.table if compared else None, results[verifying.parameters]
        self.advice = self.confirmation.advice if self.confirmation else None
        self.comparison = results[analysing.comparison]
        """None unless a few settings or algorithms all ran on the same instances."""
        self.outcomes = {name: self._of(own) for name, own in results[outcomes].results.items()}
        """The analysis of each further outcome, by its name."""

    def _of(self, results: Results) -> Analysis:
        first, second = results[running.explore], results[running.confirm]
        runs = first.runs.joined(second.runs) if second else first.runs
        results[REPORT], results[PAINTED] = self.results[REPORT], True
        return Analysis(
            replace(self.dataset, runs=runs, others={}, tuning=None), self.inputs, results, self._cores
        )

    @property
    def notes(self) -> list[str]:
        return [*self.caveats, *self.dataset.notes]

    @property
    def caveats(self) -> list[str]:
        test = f"{FILE_NAME}, which is saved beside the report, is a study that would test them."
        if self.results[REGRESSION].model_fields_set:
            test += " The `regression` options were not used."
        return [f"Exploratory results only: {self.obstacle}. {test}"] if self.obstacle else []

    @property
    def figures(self) -> dict[str, Picture]:
        """The report's figures by their files' names.

        Each shows itself in a notebook, and has a method `save`.
        """
        return self._section.figures()

    def save(self, folder: str | PathLike[str], more: Files | None = None) -> Path:
        """Writes tables, figures and the report, whose path it returns. No file of yours is touched."""
        from heurlens.report.page import render

        folder = Path(folder).expanduser()
        analysed = dict[Source[Any], object](self.results.run_all())
        with using_cores(self._cores):
            # The analyses' tables are turned into text while the figures are drawn.
            page, files = together(lambda: render([self._section]), Results(analysed).files)
        files |= Results(
            {each: found for each, found in self.results.run_all() if each not in analysed}
        ).files()
        replace_files(folder, {"report.html": page, **files, **(more or {})}, self.inputs)
        return folder / "report.html"

    def summary(self) -> str:
        shares = [
            f"  {row.share:6.1%}  {row.effect}{'' if row.clears_floor else ' (within the noise)'}"
            for row in self.importance.table.head(_LEADING).itertuples()
        ]
        lines = [
            *self.caveats,
            f"Shares of the variance in {self.importance.unit}:",
            *shares,
            *self._sentences(),
        ]
        lines += self.comparison.sentences[:2] if self.comparison else []
        for name, each in self.outcomes.items():
            lines += ["", f"The outcome '{name}':", *(each._sentences()[:2] or ["See the report."])]
        return "\n".join([*lines, *self.results[outcomes].notes])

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
            "Comparison": self.comparison._repr_html_() if self.comparison else "",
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
    def _section(self) -> Section:
        self.results[reporting.describe] = description_of(self)
        with using_cores(self._cores):
            return self.results[reporting.draw]
