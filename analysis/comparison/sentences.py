"""A comparison in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from heurlens.analysis.comparison.contest import Contest
from heurlens.analysis.wording import counted, listed, number

_MOST_RIVALS, _MOST_NAMED = 6, 4
_STANDS_OUT = 1.5
"""A class is named if a rival's loss there is this many times its loss over all instances."""


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def describe(contest: Contest, classes: pd.Series, chance: float) -> Iterator[str]:
    ranks, (_, p) = contest.ranks, contest.friedman
    ranked = [f"{row.algorithm} {row.mean_rank:.2f}" for row in ranks.itertuples()]
    test = (
        f" Friedman's test finds {'a' if p < chance else 'no'} difference ({p_value(p)})." if p == p else ""
    )
    yield (
        f"The mean ranks of the {contest.scale.outcome} over {counted(len(contest.means), 'instance')}, "
        f"with the best first, are: {listed(ranked, 8)}.{test}"
    )
    yield _tests(contest, chance)
    classes = classes[contest.means.index] if len(classes) else classes
    if len(classes):
        yield _class_winners(contest, classes)
    for rival in contest.order[1 : 1 + _MOST_RIVALS]:
        yield _against_the_leader(contest, rival, classes)


def _tests(contest: Contest, chance: float) -> str:
    leader = contest.order[0]
    own = contest.pairs[contest.pairs["a"] == leader]
    clear = own["p_holm"] < chance
    kinds = {
        "better than": clear & (own["better"] == leader),
        "worse than": clear & (own["better"] != leader),
        "not significantly different from": ~clear,
    }
    parts = [f"{words} {listed(list(own['b'][rows]), 8)}" for words, rows in kinds.items() if rows.any()]
    correction = " with Holm's correction" if len(contest.pairs) > 1 else f" ({p_value(own['p'].iloc[0])})"
    return (
        f"By Wilcoxon's signed-rank test{correction}, at the {100 * chance:g}% level, {leader} is "
        f"{', and '.join(parts)}."
    )


def _where(classes: pd.Series, names: list[str]) -> str:
    return (
        f"{classes.name} {listed(names, 8)}" if classes.name else f"instances with {listed(names, 8, 'or')}"
    )


def _class_winners(contest: Contest, classes: pd.Series) -> str:
    means = contest.places.groupby(classes, observed=True).mean()
    best = means.eq(means.min(axis=1), axis=0).apply(
        lambda row: listed(list(row.index[row]), _MOST_NAMED), axis=1
    )
    parts = [f"{who} on {_where(classes, list(own.index))}" for who, own in best.groupby(best, sort=False)]
    return f"The best mean rank belongs to {'; to '.join(parts)}."


def _against_the_leader(contest: Contest, rival: str, classes: pd.Series) -> str:
    leader, scale = contest.order[0], contest.scale
    ahead = np.sign(contest.costs[leader] - contest.costs[rival])
    wins, ties, losses = (int((ahead == sign).sum()) for sign in (1, 0, -1))
    excess = contest.excess(rival, leader)
    widest = list((scale.sign * excess[ahead > 0]).sort_values(kind="stable").index)
    named = f" ({'most clearly ' * (wins > _MOST_NAMED)}{listed(widest[:_MOST_NAMED])})" if wins else ""
    sentence = (
        f"Against {leader}, {rival} wins on {counted(wins, 'instance')}{named}, ties on {ties} and loses on "
        f"{losses}."
    )
    if not len(classes):
        return sentence
    by_class = pd.DataFrame({"excess": excess, "lost": ahead < 0, "won": ahead > 0}).groupby(
        classes, observed=True
    )
    means, counts, sizes = by_class["excess"].mean(), by_class.sum(), by_class.size()
    loss = (scale.sign * means).sort_values(ascending=False)
    worst = loss.index[(loss > max(_STANDS_OUT * scale.sign * excess.mean(), scale.margin))][:_MOST_NAMED]

    def told(name: str, count: str) -> str:
        size, side = number(abs(float(scale.shown(means[name]))), 2), "higher" if means[name] > 0 else "lower"
        return (
            f"{_where(classes, [name])} ({counts[count][name]} of {sizes[name]}; on average "
            f"{size}{scale.suffix} {side})"
        )

    if len(worst):
        sentence += f" Its losses are largest on {listed([told(name, 'lost') for name in worst])}."
    if len(won := loss.index[(counts["won"] > sizes / 2)[loss.index] & (loss < 0)][::-1][:_MOST_NAMED]):
        sentence += f" It mostly wins on {listed([told(name, 'won') for name in won])}."
    return sentence
