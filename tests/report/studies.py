"""Simulated studies, analysed as the workflow would."""

from dataclasses import dataclass
from unittest import mock

import numpy as np
import pandas as pd

from heurlens.analysis.confirmation import confirm
from heurlens.analysis.contrasts.asking import contrast
from heurlens.analysis.importance.ablation import ablate, endpoints
from heurlens.analysis.importance.selection import select
from heurlens.analysis.plan.choosing import make_plans
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Factor, Space
from heurlens.report import canvas
from heurlens.report.exhibits import draw_study
from heurlens.report.results import Provenance, StudyResults
from heurlens.report.section import Section
from tests.exploring import explore
from tests.report.legibility import faults, shown_texts

MARKUP = "</script><b>x"

PLAIN = {"provenance": Provenance(0, {"heurlens": "0"}, {"x": "uniform(0, 1)"}, {})}
AWKWARD = Space(
    (
        Factor("a:b/..", Levels((MARKUP, "=1+1", "$x_{$", "_50%")), default="_50%"),
        Factor("größe", Range(1, 1000, log=True), default=10),
        Factor("mean", Range(0, 1), when=Expression.parse("`a:b/..` != '=1+1'"), default=0.5),
        Factor("time (s)", Range(10, 200, integer=True), "feature"),
        Factor("value", Levels(("None", "on")), "feature"),
    )
)
AWKWARD_PLAN = {"effects": ["a:b/..", "größe", "mean"], "moderators": ["time (s)", "value"]}


def awkward_cost(table):
    slope = table["a:b/.."].map({MARKUP: 0.1, "=1+1": -0.1, "$x_{$": 0.05, "_50%": 0}).astype(float)
    inner = slope * table["time (s)"] / 100 + 0.02 * np.log(table["größe"]) + 0.1 * table["mean"].fillna(0.3)
    return 100 * np.exp(inner + table["time (s)"] / 200)


def simulate(space, cost, seed, instances=30, settings=16, noise=0.01, **keys):
    random, rows = np.random.default_rng(seed), []
    for instance in range(instances):
        features = {factor.name: factor.domain.draw(random.random()) for factor in space.features}
        for _ in range(settings):
            setting = {factor.name: factor.domain.draw(random.random()) for factor in space.parameters}
            rows.append({"instance": f"i{seed}-{instance}", **features, **space.switch_off_inactive(setting)})
    table = pd.DataFrame(rows)
    table["cost"] = cost(table) * (1 + noise * random.standard_normal(len(table)))
    return Runs.of(table, space, **keys)


def explored(runs, importance=None, **keys):
    options = ImportanceOptions.read({"resamples": 4, "trees": 6} | (importance or {}))
    return StudyResults(
        name="study", title=MARKUP, explore=runs, exploration=explore(runs, options, 0), **PLAIN | keys
    )


def confirmed(first, second, regression=None, importance=None, **keys):
    exploration, options = explored(first, importance).exploration, RegressionOptions.read(regression or {})
    plans, contrasts = make_plans(first, exploration.main, options), contrast(first.joined(second), options)
    return StudyResults(
        name="study", title=MARKUP, explore=first, confirm=second, exploration=exploration,
        confirmation=confirm(plans, second, contrasts, options, 0), **PLAIN | keys,
    )  # fmt: skip


def stepwise(runs, cost=None):
    """Selection, and an ablation; with a function for the cost, also its real runs."""
    options = ImportanceOptions(repeats=2, trees=6)
    ablation = ablate(runs, *endpoints(runs, options, 0), options, 0)
    if cost:
        ablation = ablation.observe(real_runs(runs, ablation.settings, cost))
    return {"selection": select(runs, options, 0), "ablation": ablation}


def real_runs(runs, settings, cost):
    instances = runs.table.drop_duplicates("instance")[["instance", *(f.name for f in runs.space.features)]]
    table = pd.concat(instances.assign(setting=place, **setting) for place, setting in enumerate(settings))
    return table.assign(cost=cost(table.infer_objects()).astype(float))


@dataclass
class Drawn:
    results: StudyResults
    section: Section
    faults: list[str]
    texts: set[str]


def watched(draw):
    """What `draw` returns, with the faults and the texts of the figures that it painted."""
    figures, lay_out = [], canvas.lay_out

    def keep(sketch):
        figures.append((sketch.title, lay_out(sketch)))
        return figures[-1][1]

    with mock.patch.object(canvas, "lay_out", keep):
        result = draw()
    found = [f"{title}: {fault}" for title, figure in figures for fault in faults(figure)]
    return result, found, {text.get_text() for _, figure in figures for text in shown_texts(figure)}


def drawn(results):
    return Drawn(results, *watched(lambda: draw_study(results)))
