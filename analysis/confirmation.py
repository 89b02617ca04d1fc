"""Tests the frozen plans on fresh runs."""

from dataclasses import dataclass, replace
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from heurlens.analysis.advice.choosing import advise
from heurlens.analysis.advice.recommendation import Advice
from heurlens.analysis.findings.comparisons import Comparison, compare_all
from heurlens.analysis.findings.ranking import Findings, summarise
from heurlens.analysis.findings.scale import Scale, is_relative
from heurlens.analysis.findings.verdicts import CONFIRMED, SLIGHT
from heurlens.analysis.mixed.export import model_table, r_script
from heurlens.analysis.model.model import Model
from heurlens.analysis.plan.plan import Effect, Plan, Plans
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import escaped
from heurlens.design.errors import InputError
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.spreadsheet import to_csv
from heurlens.design.values import Setting

if TYPE_CHECKING:
    from heurlens.analysis.mixed.bayes import Posterior

_SURELY_POSITIVE = 5
_SMALL_EFFECT = 0.2  # Cohen's, in standard deviations


@dataclass(frozen=True, eq=False, repr=False)
class Confirmation:
    model: Model
    named: dict[str, Model]
    comparisons: list[Comparison]
    """What the findings were read from."""
    scale: Scale
    findings: Findings
    advice: Advice
    posterior: "Posterior | None"
    notes: list[str]

    @property
    def settings(self) -> list[Setting]:
        """Those that `observe` needs real runs of."""
        return self.advice.settings

    def observe(self, costs: pd.DataFrame) -> "Confirmation":
        return replace(self, advice=self.advice.observe(costs))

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


def confirm(plans: Plans, runs: Runs, options: RegressionOptions, seed: int) -> Confirmation:
    from scipy.special import stdtrit

    from heurlens.analysis.model.fitting import fit_plan

    model = fit_plan(plans.main, runs, options.confidence)
    wide = fit_plan(_widened(model.plan), runs, options.confidence) if model.plan.screened else model
    scale = _scale(model, runs, options)
    comparisons = compare_all(model, wide, scale.log, options.confidence, seed)
    findings = summarise(plans.main, comparisons, runs, scale, options.confidence, model)
    failure_regions = tuple(region for region in runs.failure_regions if region.serious)
    advice = advise(wide, comparisons, _confirmed(findings), failure_regions, scale, options.confidence, seed)
    # The model's own bands are then as wide as the findings', so that the explorer claims no more.
    widths = [-float(stdtrit(model.surface.usual_df, comparison.tail)) for comparison in comparisons[:1]]
    wider = replace(wide, simultaneous=max([wide.simultaneous, *widths])) if wide is not model else None
    model = replace(model, simultaneous=max([model.simultaneous, *widths]), wider=wider)

    notes = list(dict.fromkeys(model.notes + wide.notes))
    named, skipped = {}, dict(plans.skipped)
    for name, plan in plans.named.items():
        try:
            named[name] = fit_plan(plan, runs, options.confidence)
        except InputError as error:
            skipped[name] = str(error)
    notes += [f"In the plan '{name}': {note}" for name, one in named.items() for note in one.notes]
    notes += [f"The plan '{name}' was not fitted: {reason}" for name, reason in skipped.items()]
    posterior = None
    if options.method == "bayes":
        from heurlens.analysis.mixed.bayes import sample_posterior

        posterior = sample_posterior(model.fit, seed)
    return Confirmation(model, named, comparisons, scale, findings, advice, posterior, notes)


def _confirmed(findings: Findings) -> list[Effect]:
    """The effects to advise on: those that matter, or failing them any that are real."""
    pairs = list(zip(findings.effects, findings.verdicts["verdict"], strict=True))
    large, slight = ([effect for effect, verdict in pairs if verdict == kind] for kind in (CONFIRMED, SLIGHT))
    return large or slight


def _widened(plan: Plan) -> Plan:
    return plan.but(unmoderated=(*plan.unmoderated, *zip(plan.screened)))


def _scale(model: Model, runs: Runs, options: RegressionOptions) -> Scale:
    """Per cent, unless the user wants units, the costs come too near zero, or they are relative already."""
    usual = model.predict({}, model.instances)
    error = (usual["cost_high"] - usual["cost"]) / model.pointwise
    # With no power but 1 can a prediction be zero or less.
    clear = model.plan.response.power != 1 or not (usual["cost"] < _SURELY_POSITIVE * error).any()
    if options.absolute_margin is None and model.positive and clear and not is_relative(runs.response):
        return Scale(True, float(np.log1p(options.margin / 100)), runs.response, runs.maximise)
    # Such costs may have an arbitrary zero, so their spread limits the margin too.
    costs = pd.Series(runs.cost)
    spread = (costs - costs.groupby(runs.instance_codes).transform("mean")).std() or costs.std()
    margin = min(options.margin / 100 * costs.abs().mean(), _SMALL_EFFECT * spread or np.inf)
    return Scale(False, options.absolute_margin or float(f"{margin:.2g}"), runs.response, runs.maximise)
