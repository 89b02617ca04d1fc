"""The fANOVAs beside the main one, and the tables that compare them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heurlens.analysis.importance.fanova import fanova
from heurlens.analysis.importance.result import MAX_POINTS, Importance
from heurlens.analysis.parallel import spread, together
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.values import spell

_LEADING = 12


@dataclass(frozen=True, eq=False)
class Exploration:
    main: Importance
    variants: dict[str, Importance]
    grouped: Importance | None
    """The main fANOVA with each group of dependent features as one factor; None if there is no such group."""
    members: pd.DataFrame
    """What each member of a `subsets` parameter is worth."""
    marginals: dict[tuple[str, ...], pd.DataFrame]
    """Of the leading main effects and pairs."""

    def tables(self) -> dict[str, pd.DataFrame]:
        others = {"grouped": self.grouped} if self.grouped else {}
        others |= {f"variants/{name}": variant for name, variant in self.variants.items()}
        return {
            "importance/summary": _summary({"main": self.main, **others}),
            "importance/marginals": self._marginal_table(),
            **({"importance/members": self.members} if len(self.members) else {}),
            **{f"importance/{name}": other.table for name, other in others.items()},
        }

    def _marginal_table(self) -> pd.DataFrame:
        rows = []
        for effect, marginal in self.marginals.items():
            for values, mean, sd in marginal.itertuples(name=None):
                first, second = map(spell, values if len(effect) == 2 else (values, ""))
                rows.append((":".join(effect), first, second, mean, sd))
        return pd.DataFrame(rows, columns=["effect", "first", "second", "mean", "sd"])


def explore_further(runs: Runs, main: Importance, options: ImportanceOptions, seed: int) -> Exploration:
    from heurlens.analysis.importance.members import member_worth

    options.check(runs.space)
    groups = runs.space.dependent_features if options.features else ()
    ours = options.model_copy(update={"engine": "heurlens"})
    leading = [effect for effect in main.effects if len(effect) <= 2 and _drawable(effect, main)][:_LEADING]
    variants, grouped, members, marginals = together(
        lambda: spread(lambda variant: fanova(runs, variant, seed), options.variants.values()),
        lambda: fanova(runs, ours, seed, groups) if groups else None,
        lambda: member_worth(runs, options, seed),
        lambda: spread(lambda effect: main.marginal(*effect), leading),
    )
    return Exploration(
        main=main,
        variants=dict(zip(options.variants, variants, strict=True)),
        grouped=grouped,
        members=members,
        marginals=dict(zip(leading, marginals, strict=True)),
    )


def _drawable(effect: tuple[str, ...], main: Importance) -> bool:
    domains = [main.space[name].domain for name in effect]
    sizes = [len(domain.values) if isinstance(domain, Levels) else 40 for domain in domains]
    return bool(np.prod(sizes) <= MAX_POINTS / 5)


def _summary(analyses: dict[str, Importance]) -> pd.DataFrame:
    """Each analysis's total shares by order, with its scaling, cap and out-of-bag R²."""
    parts = [
        each.totals.assign(analysis=name, costs=each.costs, cap=each.cap, oob_r2=each.oob_r2)
        for name, each in analyses.items()
    ]
    columns = ["analysis", "costs", "cap", "oob_r2", "order", "share", "low", "high"]
    return pd.concat(parts, ignore_index=True)[columns]
