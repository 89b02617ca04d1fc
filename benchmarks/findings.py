"""How often the findings and the advice are right, on simulated studies whose truth is known.

python -m benchmarks.findings [STUDIES [PART OF A TRUTH'S NAME]]

The true value of a contrast is its value in 240,000 simulated runs. Each instance among them gets
every combination of levels, so that a large effect of one parameter adds no error to another's truth.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.harness import Row, cpu_seconds
from benchmarks.truths import LINEAR, TRUTHS, draw
from heurlens.analysis.advice.choosing import advise
from heurlens.analysis.advice.regions import within
from heurlens.analysis.contrasts.asking import contrast
from heurlens.analysis.findings.ranking import summarise
from heurlens.analysis.findings.verdicts import CONFIRMED, SLIGHT, judge
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Factor, Space


def analysed(runs):
    """All that the findings and the advice depend on. fANOVA and the regression have no part in them."""
    contrasts = contrast(runs, RegressionOptions())
    verdicts = judge(contrasts)
    return contrasts, summarise(contrasts, verdicts, ()), advise(contrasts, verdicts)


@cache
def population(truth):
    random = np.random.default_rng(12345)
    levels = {f.name: f.domain.values for f in truth.space.parameters if isinstance(f.domain, Levels)}
    combinations = pd.DataFrame(product(*levels.values()), columns=list(levels))
    table = draw(truth.space, random, 240_000 // len(combinations), 1).drop(columns=list(levels))
    table = table.merge(combinations, how="cross")
    outcome = truth.measured(table, random) if truth.bend else np.asarray(truth.effect(table), dtype=float)
    return table.infer_objects().apply(lambda c: c if c.dtype.kind in "if" else c.astype("category")), outcome


def codes_in(table, groups):
    """From the groups' labels alone."""
    column = table[groups.name]
    if not groups.bounds:
        return np.array([groups.values.index(level) for level in column.cat.categories])[column.cat.codes]
    codes, x = np.full(len(table), -1), column.to_numpy()
    for group, (low, high) in enumerate(groups.bounds):
        codes[(low <= x) & (x <= high)] = group
    return codes


def misses_a_contrast(truth, contrasts):
    table, outcome = population(truth)
    codes = cache(lambda groups: codes_in(table, groups))
    for answer in (*contrasts.answers, *contrasts.converses, *contrasts.ends):
        count = len(answer.context) if answer.context else 1
        cells = (codes(answer.axis) + 1) * (count + 1) + (codes(answer.context) + 1 if answer.context else 1)
        size = (len(answer.axis) + 1) * (count + 1)
        means = np.bincount(cells, outcome, size) / np.bincount(cells, minlength=size).clip(1)
        means = means.reshape(-1, count + 1)[1:, 1:]
        differences = means[answer.pairs[:, 0]] - means[answer.pairs[:, 1]]
        checked = [(answer.differences, differences)]
        if len(answer.steps):
            checked.append(
                (answer.changes, differences[:, answer.steps[:, 0]] - differences[:, answer.steps[:, 1]])
            )
        if any((np.abs(found.value - true) > found.half).any() for found, true in checked):
            return True
    return False


@cache
def best_possible(truth):
    """Some new instances, and on each the least cost that its features allow, by brute force."""
    instances = draw(truth.space, np.random.default_rng(54321), 400, 1)[
        [f.name for f in truth.space.features]
    ]
    options = {
        f.name: f.domain.values if isinstance(f.domain, Levels) else f.domain.quantile(np.linspace(0, 1, 34))
        for f in truth.space.parameters
    }
    settings = pd.DataFrame(product(*options.values()), columns=list(options))
    return instances, np.array(
        [truth.effect(settings.assign(**row)).min() for row in instances.to_dict("records")]
    )


def loss_of(truth, advice, usual):
    """The advice's mean loss in per cent, against the best setting for each instance."""
    instances, best = best_possible(truth)
    advised = np.array(truth.effect(instances.assign(**usual)), dtype=float)
    for one in advice.recommendations:
        inside = within(one.region, instances)
        advised[inside] = np.asarray(truth.effect(instances.assign(**one.setting)))[inside]
    return 100 * np.expm1(advised - best).mean()


def score(truth, seed):
    runs = truth.runs(np.random.default_rng(seed))
    contrasts, findings, advice = analysed(runs)
    shown = set(findings.verdicts["effect"][findings.verdicts["verdict"].isin([CONFIRMED, SLIGHT])])
    crossings = findings.table.query("effect == 'method:nodes'").dropna(subset="crossover")
    misplaced = not (
        crossings["crossover_low"].le(truth.crossing or 0)
        & crossings["crossover_high"].ge(truth.crossing or 0)
    ).all()
    usual = {factor.name: runs.middling(factor) for factor in runs.space.parameters}
    wrong = misplaced or misses_a_contrast(truth, contrasts)
    return {
        "Idle effect confirmed": 100 * bool(shown - {*truth.large, *truth.implied}),
        "Large effect missed": 100 * bool(set(truth.large) - shown),
        "An interval wrong": 100 * wrong,
        "Advice's loss": np.nan if truth.bend else loss_of(truth, advice, usual),
    }


def measure(peers: dict[str, str]) -> Iterator[Row]:
    """No other tool words its findings or gives advice, so there is no peer."""
    for instances in (400, 4000):
        runs = replace(LINEAR, instances=instances).runs(np.random.default_rng(0))
        seconds = cpu_seconds(lambda runs=runs: analysed(runs), 2)
        yield Row("findings", f"contrasts, findings and advice, {len(runs):,} runs", seconds)
    for instances, settings, features in ((400, 20, 5), (4000, 20, 5), (400, 200, 5), (400, 20, 50)):
        runs = many_features(instances, settings, features)
        seconds = cpu_seconds(partial(contrast, runs, RegressionOptions()), 2)
        yield Row("contrasts", f"{instances:,} instances × {settings} settings, {features} features", seconds)


def many_features(instances, settings, features):
    """With parameters like the LNS study's."""
    subsets = [Levels.subsets(members) for members in (["A", "B", "C"], ["D", "E"])]
    factors = [Factor(f"p{n}", domain) for n, domain in enumerate([*subsets, *[Range(0, 1)] * 4])]
    space = Space((*factors, *(Factor(f"f{n}", Range(0, 1), "feature") for n in range(features))))
    table = draw(space, random := np.random.default_rng(0), instances, settings)
    logs = 0.1 * table["p2"] * table["f0"] + random.normal(0, 0.05, len(table))
    return Runs.of(table.assign(cost=np.exp(logs)), space)


def main(studies=200, wanted=""):
    rows = {
        name: pd.DataFrame(score(truth, seed) for seed in range(int(studies))).mean()
        for name, truth in TRUTHS.items()
        if wanted in name
    }
    print(pd.DataFrame(rows).T.to_markdown(floatfmt=("", ".1f", ".1f", ".1f", ".2f")))


if __name__ == "__main__":
    main(*sys.argv[1:])
