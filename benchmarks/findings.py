"""How often the sentences and bands are right, on simulated studies whose truth is known.

python -m benchmarks.findings [STUDIES]
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import Row, cpu_seconds
from heurlens.analysis.confirmation import confirm
from heurlens.analysis.findings.sentence import EFFECT_KINDS
from heurlens.analysis.findings.verdicts import SLIGHT
from heurlens.analysis.importance.fanova import fanova
from heurlens.analysis.model.fitting import fit_plan
from heurlens.analysis.plan.choosing import make_plans
from heurlens.analysis.plan.plan import Plan
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.importance_options import FanovaOptions
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Factor, Space
from heurlens.readers.design import with_design

SPACE = Space(
    (
        Factor("method", Levels(("a", "b"))),
        Factor("order", Levels(("first", "best", "random"))),
        Factor("rate", Range(0, 1)),
        Factor("nodes", Range(20, 400, integer=True), "feature"),
        Factor("density", Range(0, 1), "feature"),
    )
)
SHAPES = {"linear": lambda nodes: nodes / 380, "log": lambda nodes: np.log(nodes) / np.log(20)}


def draw(space, random, instances, settings):
    """A table of factors as a study samples it."""
    table = pd.DataFrame({"instance": np.repeat(np.arange(instances), settings)})
    for factor in space:
        count, repeats = (instances, settings) if factor.role == "feature" else (len(table), 1)
        shares, domain = random.random(count), factor.domain
        values = domain.quantile(shares) if isinstance(domain, Range) else list(map(domain.draw, shares))
        table[factor.name] = np.repeat(values, repeats)
    return table


def simulate(random, effect, instances=40, settings=12, own=0.01):
    """Costs that grow with `nodes`, as does all their noise. `effect(nodes)` is b's log cost less a's.

    Each instance has its `own` effect about that.
    """
    table = draw(SPACE, random, instances, settings)
    nodes, instance = table["nodes"].to_numpy(), table["instance"].to_numpy()
    loudness = 0.4 + 1.2 * nodes / 400
    level, slope = random.normal(size=(2, instances))[:, instance]
    noise = 0.1 * level + 0.02 * random.normal(size=len(table))
    change = (table["method"] == "b") * (effect(nodes) + own * slope * loudness)
    table["cost"] = 50 * nodes**0.8 * np.exp(noise * loudness + change)
    return with_design(Runs.of(table, SPACE), tuned=False)


def study(seed, effect, plan=None, **sizes):
    """From two tables to the findings, by way of the real importance step."""
    random, options = np.random.default_rng(seed), RegressionOptions.read({"plan": plan})
    explore, fresh = (simulate(random, effect, **sizes) for _ in range(2))
    importance = fanova(explore, FanovaOptions(resamples=0) if plan else FanovaOptions(), seed)
    return confirm(make_plans(explore, importance, options), fresh, options, seed)


def shared_settings(seed, plan=None, settings=25, instances=20):
    """Every instance meets the same drawn settings. `rate` and `share` act, with kinks that no plan has."""
    numbers = (Factor(name, Range(0, 1)) for name in ("rate", "share", "idle"))
    space = Space((SPACE["method"], *numbers, SPACE["nodes"]))
    random, options = np.random.default_rng(seed), RegressionOptions.read({"plan": plan})
    drawn = draw(space, random, 1, settings).drop(columns=["instance", "nodes"])

    def half():
        table = draw(space, random, instances, 1)[["instance", "nodes"]].merge(drawn, how="cross")
        rate, share = table["rate"], table["share"]
        effect = 0.3 * np.abs(rate - 0.4) + 0.2 * share + 0.15 * np.maximum(rate, share)
        cost = table["nodes"] * np.exp(effect + random.normal(0, 0.02, len(table)))
        return with_design(Runs.of(table.assign(cost=cost), space), tuned=False)

    explore, fresh = half(), half()
    importance = fanova(explore, FanovaOptions(resamples=0) if plan else FanovaOptions(), seed)
    return confirm(make_plans(explore, importance, options), fresh, options, seed)


def _claims_anything(findings):
    return bool(
        findings.table["kind"].isin(EFFECT_KINDS).any() or findings.verdicts["verdict"].eq(SLIGHT).any()
    )


def states_an_effect(seed):
    return _claims_anything(study(seed, np.zeros_like, instances=30, settings=10, own=0).findings)


def is_misled_by_a_rich_plan(seed):
    """The hard null: every term is tested, on few instances, whose own effects only average to zero."""
    plan = {"effects": [["method", "order"], "rate"], "moderators": ["nodes", "density"]}
    return _claims_anything(
        study(4000 + seed, np.zeros_like, plan, instances=12, settings=20, own=0.03).findings
    )


def finds_the_crossover(seed):
    """Whether it is stated, and whether its interval holds the truth. Odd seeds plant a logarithm."""
    shape, position = SHAPES["log" if seed % 2 else "linear"], np.random.default_rng(seed).uniform(100, 200)
    table = study(1000 + seed, lambda nodes: 0.2 * (shape(nodes) - shape(position))).findings.table
    found = table[(table["kind"] == "crossover") & (table["effect"] == "method:nodes")]
    return len(found) > 0, bool(
        found["crossover_low"].le(position).any() and found["crossover_high"].ge(position).any()
    )


def invents_a_crossover(seed):
    """The effect fades to nothing on small instances, where a fitted curve tends to dip below zero."""
    plan = {"effects": ["method"], "moderators": ["nodes"]}
    findings = study(5000 + seed, lambda nodes: 0.1 / (1 + np.exp((200 - nodes) / 25)), plan).findings
    return bool(findings.table["kind"].eq("crossover").any())


def is_misled_by_shared_settings(seed):
    """Whether a parameter that does nothing is confirmed."""
    verdicts = shared_settings(6000 + seed).findings.verdicts.set_index("effect")["verdict"]
    return "confirmed" in (verdicts["idle"], verdicts["method"])


def bands_cover(seed):
    """Whether the intervals hold the truth at each end, in per cent and in cost; then the whole band."""
    plan = Plan.read({
        "response": {"power": 0}, "effects": ["method"], "random": ["method"], "moderators": ["nodes"],
        "codings": {"method": {"form": "levels", "reference": "a"},
                    "nodes": {"form": "linear", "centre": 210}},
        "baseline": {"nodes": {"form": "log", "centre": 170}},
    })  # fmt: skip
    runs = simulate(np.random.default_rng(2000 + seed), lambda nodes: nodes / 2000, instances=80, own=0.03)
    model = fit_plan(plan, runs, 0.95)
    nodes = np.array(model.values("nodes"))
    table, ratio = model.compare({"method": "b"}, {"method": "a"}, {"nodes": nodes}), np.expm1(nodes / 2000)

    def inside(name, truth):
        return (table[f"{name}_low"] <= truth) & (truth <= table[f"{name}_high"])

    percent, cost = inside("percent", 100 * ratio), inside("difference", 50 * nodes**0.8 * ratio)
    return (*percent.iloc[[0, -1]], *cost.iloc[[0, -1]], inside("percent_band", 100 * ratio).all())


def measure(peers: dict[str, str]) -> Iterator[Row]:
    """No other tool plans or words a regression, so there is no peer."""
    random, options = np.random.default_rng(0), RegressionOptions()
    for instances in (200, 2000):
        explore, fresh = (
            simulate(random, lambda nodes: (nodes - 150) / 2000, instances, 20) for _ in range(2)
        )
        importance = fanova(explore, FanovaOptions(resamples=0), 0)

        def work(explore=explore, importance=importance, fresh=fresh):
            confirm(make_plans(explore, importance, options), fresh, options, 0)

        yield Row("findings", f"plan, fit, findings and advice, {len(fresh):,} runs", cpu_seconds(work, 2))


def main(studies):
    for name, errs in (("null studies", states_an_effect), ("with a rich plan", is_misled_by_a_rich_plan)):
        print(f"{name}: {sum(map(errs, range(studies)))} of {studies} state an effect", flush=True)
    misled = sum(map(is_misled_by_shared_settings, range(studies)))
    print(f"shared settings: {misled} of {studies} confirm an idle parameter", flush=True)
    invented = sum(map(invents_a_crossover, range(studies)))
    print(f"fading effects called a crossover: {invented} of {studies}", flush=True)
    stated, covered = np.array([finds_the_crossover(seed) for seed in range(studies)]).T
    print(
        f"crossovers stated: {stated.sum()} of {studies}; the truth inside the interval: {covered.sum()}",
        end="",
    )
    print(f" ({covered[::2].sum()} linear, {covered[1::2].sum()} logarithmic)", flush=True)
    shares = np.mean([bands_cover(seed) for seed in range(5 * studies)], axis=0)
    names = ("per cent, small end", "per cent, large end", "cost, small end", "cost, large end", "whole band")
    print(
        f"coverage over {5 * studies} studies:",
        "; ".join(f"{n} {s:.1%}" for n, s in zip(names, shares, strict=True)),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
