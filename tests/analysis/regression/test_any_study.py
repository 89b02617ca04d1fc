"""Whatever the space, the design and the costs: an answer, in words that hold no NaN, and valid advice."""

import json
import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest
import yaml

from heurlens.analysis.advice.settings import has_default
from heurlens.analysis.plan.choosing import make_plans
from heurlens.analysis.plan.plan import Plan
from heurlens.design.distributions import read_value
from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Factor, Space
from tests.analysis.regression.studies import confirmed, importance, simulate

PARENT = Factor("class", Levels(("None", "on", "1e5")), default="on")
PARAMETERS = (
    Factor("a:b", Levels.subsets(("X", "Y", "Z"))),
    Factor("six", Levels.subsets(tuple("ABCDEF"))),
    Factor("many", Levels(tuple(f"v{i}" for i in range(25))), default="unsampled"),
    Factor("time (s)", Range(1e-6, 10, log=True), default=50),
    Factor("depth", Range(-1, 1, integer=True), default_adapts=True),
    Factor("offset", Range(1e6, 1e6 + 1)),
    Factor("size", Levels((1, 2, 4, 8, 16, 4096), ordered=True), default=5),
    Factor("flag", Levels((True, False)), default=False),
    Factor("fixed", Levels((0.1,))),
    Factor("q0", Range(0, 1), when=Expression.parse("class == 'on'"), default=0.3),
    Factor("kind", Levels(("<script>", "=1+1")), when=Expression.parse("class != 'on'")),
)
FEATURES = (
    Factor("größe", Range(0, 1000, integer=True), "feature"),
    Factor("jobs", Levels((6, 12, 50, 250), ordered=True), "feature"),
    Factor("layout", Levels(("grid", "$x$", "ring")), "feature"),
    Factor("self", Range(-3, -1), "feature"),
)
COSTS = (
    None,
    None,
    None,
    lambda e: 50 * e,
    lambda e: -1e9 + e,
    lambda e: 0 * e,
    lambda e: np.floor(5 * e).clip(0),
)


def some(random, items, most):
    return [items[i] for i in sorted(random.choice(len(items), random.integers(most + 1), replace=False))]


def _places(column):
    return column.rank(pct=True).fillna(0.5) - 0.5


def random_study(seed):
    random = np.random.default_rng(seed)
    parameters, features = [PARENT, *some(random, PARAMETERS, 4)], some(random, FEATURES, 3)
    forbidden = (Expression.parse("class == 'on' and flag == false"),) * any(
        f.name == "flag" for f in parameters
    )
    tied = (tuple(factor.name for factor in features[:2]),) * (len(features) > 1 and seed % 2)
    space = Space((*parameters, *features), forbidden, tied)
    pairs = [(a.name, b.name) for a in parameters for b in space if a.name < b.name or b.role == "feature"]
    found = some(random, [*space.names, *pairs], min(5, len(space.names)))
    gaps = some(random, features, min(1, len(features)))

    def effect(table):
        ranks = {name: _places(table[name]) for name in space.names}
        return sum(
            (0.5 * (ranks[e] if isinstance(e, str) else 4 * ranks[e[0]] * ranks[e[1]]) for e in found),
            0 * ranks["class"],
        )

    def alter(table):
        for gap in gaps:
            table[gap.name] = table[gap.name].astype(object).where(table["instance"] % 5 != 1)
        return table

    shapes = [(1, 6), (1, 80), (2, 4), (3, 20), (8, 30), (60, 1), (50, 2), (45, 10), (45, 10), (30, 20)]
    instances, runs = shapes[random.integers(len(shapes))]
    meaning = {
        "instances": instances, "runs": runs, "alter": alter, "noise": random.choice([0, 0.02, 0.02, 0.5]),
        "cost": COSTS[random.integers(len(COSTS))], "maximise": bool(random.random() < 0.3),
        "instance": None if random.random() < 0.15 else "instance",
    }  # fmt: skip
    return [simulate(space, effect, 2 * seed + split, **meaning) for split in range(2)], importance(*found)


def check(seed):
    (explore, fresh), found = random_study(seed)
    space = explore.space
    everything = {
        "effects": [f.name for f in space.parameters],
        "moderators": [f.name for f in space.features],
    }
    options = RegressionOptions.read({"plans": {"all": everything}})
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        plans = make_plans(explore, found, options)
        result = pickle.loads(pickle.dumps(confirmed(plans, explore, fresh, options)))
        instances = fresh.table.drop(columns=[f.name for f in space.parameters]).assign(
            instance=fresh.instance_codes
        )
        runs = [instances.assign(setting=index) for index in range(len(result.settings))]
        result = result.observe(pd.concat(runs)) if runs else result
        text, _ = result.statements()["findings.md"], result.tables()
        assert np.isfinite(result.contrasts.table[["estimate", "low"]].to_numpy(dtype=float)).all()
        json.dumps(result.model.description(), allow_nan=False)

    assert Plan.read(yaml.safe_load(plans.main.to_yaml())) == plans.main
    assert 1 <= len(result.findings.table) <= 12
    assert not re.search(r"\b(nan|inf)\b|e\+[2-9]\d|\be\+\d\d\d", text), text
    for advised in result.advice.recommendations:
        setting = advised.setting
        assert space.allows(setting) and space.switch_off_inactive(setting) == setting
        for factor in space.parameters:
            if factor.when is not None and not factor.when.holds(setting):
                assert setting[factor.name] is None
            elif setting[factor.name] != factor.default or not has_default(factor):
                assert repr(read_value(setting[factor.name], factor.domain)) == repr(setting[factor.name])
    return text


@pytest.mark.parametrize("seed", range(15))
def test_a_random_study_gets_an_answer(seed):
    check(seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(15, 80))
def test_many_more_do(seed):
    check(seed)
