"""Fits the frozen plans to fresh runs, and puts the findings and the advice beside them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from heurlens.analysis.advice.recommendation import Advice
from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.findings.ranking import Findings, summarise
from heurlens.analysis.findings.verdicts import Verdict, judge
from heurlens.analysis.mixed.export import model_table, r_script
from heurlens.analysis.model.model import Model
from heurlens.analysis.parallel import together
from heurlens.analysis.plan.plan import Plan, Plans
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import escaped
from heurlens.design.errors import InputError
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.spreadsheet import to_csv
from heurlens.design.values import Setting

if TYPE_CHECKING:
    from heurlens.analysis.mixed.bayes import Posterior


@dataclass(frozen=True, eq=False, repr=False)
class Confirmation:
    model: Model
    named: dict[str, Model]
    contrasts: Contrasts
    """The comparisons that the findings are based on."""
    verdicts: list[Verdict]
    findings: Findings
    advice: Advice
    posterior: Posterior | None
    notes: list[str]

    @property
    def settings(self) -> list[Setting]:
        """The settings that must be run before calling `observe`."""
        return self.advice.settings

    def observe(self, costs: pd.DataFrame) -> Confirmation:
        return replace(self, advice=self.advice.observe(costs, self.contrasts.runs))

    def weighed(self, others: Iterable[Confirmation], costs: Mapping[str, pd.DataFrame]) -> Confirmation:
        """Adds the advice's effects on the other outcomes.

        `costs` holds any validation runs for each outcome, in the format of `observe`.
        """
        from heurlens.analysis.advice.choosing import on_another_outcome

        found = []
        for other in others if self.advice.recommendations else ():
            advice = on_another_outcome(self.advice, other.contrasts, other.verdicts)
            observed = costs.get(other.contrasts.runs.response)
            found.append(
                advice
                if observed is None or observed.empty
                else advice.observe(observed, other.contrasts.runs)
            )
        return replace(self, advice=replace(self.advice, others=tuple(found)))

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = _model_tables(self.model)
        if self.posterior:
            tables |= self.posterior.tables() | {
                "coefficients": self.posterior.table,
                "reml": self.model.fit.table,
            }
        tables["verdicts"] = self.findings.verdicts
        for name, model in self.named.items():
            tables |= {f"plans/{name}/{key}": table for key, table in _model_tables(model).items()}
        return tables

    def documents(self) -> dict[str, str]:
        script = r_script(self.model.fit, "model_data.csv", "bayes" if self.posterior else "reml")
        return {"model.R": script} | {
            f"plans/{name}/model.R": r_script(model.fit, "model_data.csv")
            for name, model in self.named.items()
        }

    def statements(self) -> dict[str, str]:
        """The files that change when the advice is checked with real runs."""
        sections = ["# Findings", self.findings.markdown(), "## Advice", self.advice.markdown()]
        if self.notes:
            sections += ["## Notes", "\n".join(f"- {escaped(note)}" for note in self.notes)]
        return {
            "findings.md": "\n\n".join(sections) + "\n",
            "findings.csv": to_csv(self.findings.table),
            "advice.csv": to_csv(self.advice.table),
        }

    def __repr__(self) -> str:
        return "\n\n".join([repr(self.findings), repr(self.advice), *self.notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return self.findings._repr_html_() + self.advice._repr_html_() + notes


def _model_tables(model: Model) -> dict[str, pd.DataFrame]:
    return {"coefficients": model.fit.table, "model_data": model_table(model.fit)} | model.checks.tables()


def confirm(
    plans: Plans, runs: Runs, contrasts: Contrasts, options: RegressionOptions, seed: int
) -> Confirmation:
    """`runs` is the confirm split; `contrasts` use both splits."""
    from heurlens.analysis.advice.choosing import advise
    from heurlens.analysis.model.agreement import with_agreement
    from heurlens.analysis.model.fitting import fit_plan

    def checked() -> Model:
        model = fit_plan(plans.main, runs, options.confidence)
        if model.plan.screened:
            widened = model.plan.but(unmoderated=(*model.plan.unmoderated, *zip(model.plan.screened)))
            model = replace(model, wider=fit_plan(widened, runs, options.confidence))
        return with_agreement(model, contrasts)

    def concluded() -> tuple[list[Verdict], Findings, Advice]:
        verdicts = judge(contrasts)
        return verdicts, summarise(contrasts, verdicts, plans.main.explored), advise(contrasts, verdicts)

    def attempted(plan: Plan) -> Model | str:
        try:
            return fit_plan(plan, runs, options.confidence)
        except InputError as error:
            return str(error)

    model, (verdicts, findings, advice), *fitted = together(
        checked, concluded, *(partial(attempted, plan) for plan in plans.named.values())
    )
    attempts, wide = dict(zip(plans.named, fitted, strict=True)), model.wider or model
    named = {name: each for name, each in attempts.items() if isinstance(each, Model)}
    skipped = plans.skipped | {name: each for name, each in attempts.items() if isinstance(each, str)}
    notes = list(dict.fromkeys([*contrasts.notes, *plans.notes, *model.notes, *wide.notes]))
    notes += [f"In the plan '{name}': {note}" for name, one in named.items() for note in one.notes]
    notes += [f"The plan '{name}' was not fitted: {reason}" for name, reason in skipped.items()]
    posterior = None
    if options.method == "bayes":
        from heurlens.analysis.mixed.bayes import sample_posterior

        posterior = sample_posterior(model.fit, seed)
    return Confirmation(model, named, contrasts, verdicts, findings, advice, posterior, notes)
