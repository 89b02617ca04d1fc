"""Functional ANOVA of a random forest: the share of the costs' variance that each effect explains."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.importance.coded import CodedRuns, code_runs
from heurlens.analysis.importance.engines import other_shares
from heurlens.analysis.importance.forest import Forest, draw_bags, fit_forest, out_of_bag
from heurlens.analysis.importance.grid import Grid
from heurlens.analysis.importance.result import Importance
from heurlens.analysis.importance.settings import nearest_sampled
from heurlens.analysis.runs import Runs
from heurlens.design.importance_options import FanovaOptions
from heurlens.design.space import Space

RUNS_FOR_HIGHER_ORDERS = 20_000
"""Effects of three or more factors take time quadratic in the runs, so larger tables are sampled."""
_NEGLIGIBLE = 1e-9
_POOR_FIT = 0.1


def fanova(runs: Runs, options: FanovaOptions, seed: int, groups: Sequence[Sequence[str]] = ()) -> Importance:
    """The features in each of `groups` count as one factor, weighted over the combinations that occur."""
    FanovaOptions.check(options, runs.space)
    rng = np.random.default_rng(seed)
    coded = code_runs(runs, options, rng, groups)
    effects, notes = _list_effects(coded.grid, options), list(coded.notes)
    if effects.shape[1] > 2 and len(coded) > RUNS_FOR_HIGHER_ORDERS:
        coded = coded.thinned(RUNS_FOR_HIGHER_ORDERS, rng)
        notes.append(f"For effects of three factors or more, {len(coded):,} random runs were analysed.")
    bags = draw_bags(len(coded), options.trees, rng)
    whole = fit_forest(coded.grid, coded.cells, coded.cost, bags, rng)
    cap = _cap(whole, options, runs.space, coded.sign)
    table, totals = _share_tables(coded, whole, effects, cap, options, rng)
    names = [tuple(coded.grid.axes[axis].name for axis in effect if axis >= 0) for effect in effects.tolist()]
    table.insert(0, "effect", [":".join(effect) for effect in names])
    table["active"] = _active(runs, coded.grid, effects)
    if options.engine != "heurlens":
        shares = other_shares(options.engine, coded, effects, cap, options.trees, rng)
        table[f"share_{options.engine.replace('-', '_')}"] = shares
    table = table.sort_values("share", ascending=False, kind="stable")
    r_squared = _r_squared(coded.cost / whole.scale, out_of_bag(whole, coded.cells, bags) / whole.scale)
    return Importance(
        table=table.reset_index(drop=True),
        effects=[names[row] for row in table.index],
        totals=totals,
        oob_r2=r_squared,
        costs=coded.scaling,
        unit=coded.unit,
        lower_is_better=coded.sign > 0,
        cap=None if cap is None else coded.sign * cap,
        notes=notes + _cautions(coded, table, r_squared, options),
        space=runs.space,
        forest=whole.capped(cap),
    )


def _list_effects(grid: Grid, options: FanovaOptions) -> Ints:
    """A row of axes for each effect, padded with -1."""
    named = {grid.names.index(name) for name in options.subset}
    axes = [index for index, axis in enumerate(grid.axes) if not named or named & set(axis.columns)]
    order = len(axes) if named else min(options.order, len(axes))
    sizes = range(1, order + 1)
    return np.array(
        [effect + (-1,) * (order - size) for size in sizes for effect in combinations(axes, size)]
    )


def _cap(forest: Forest, options: FanovaOptions, space: Space, sign: int) -> float | None:
    if (setting := options.cap_setting(space)) is not None:
        return float(forest.average(forest.grid.points([nearest_sampled(setting, space)])).mean())
    return sign * options.cap if isinstance(options.cap, float) else None


def _share_tables(
    coded: CodedRuns, forest: Forest, effects: Ints, cap: float | None, options: FanovaOptions,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, pd.DataFrame]:  # fmt: skip
    """The effects' shares, and their totals by order."""
    share, orders = forest.capped(cap).shares(effects), (effects >= 0).sum(axis=1)
    of_order = orders[:, None] == np.unique(orders)
    table = {"share": share} | {name: np.full(len(share), np.nan) for name in ("low", "high", "floor")}
    totals = {
        "order": np.unique(orders),
        "share": (share @ of_order).clip(max=1),
        "low": np.nan,
        "high": np.nan,
    }
    if options.resamples:
        from heurlens.analysis.importance.floor import noise_floor
        from heurlens.analysis.importance.intervals import interval, resample

        resampled = resample(coded, effects, cap, options.trees, options.resamples, rng)
        table["low"], table["high"] = interval(share, resampled)
        totals["low"], totals["high"] = interval(np.asarray(totals["share"]), resampled @ of_order)
        table["floor"] = noise_floor(coded, forest, effects, share, cap, rng)
    clears = share > np.nan_to_num(table["floor"]) + _NEGLIGIBLE
    return pd.DataFrame({**table, "order": orders, "clears_floor": clears}), pd.DataFrame(totals)


def _active(runs: Runs, grid: Grid, effects: Ints) -> list[float]:
    """For each effect, the share of the runs in which all its factors have a value."""
    given = np.array([runs.table[name].notna().to_numpy() for name in grid.names])
    active = np.array([given[list(axis.columns)].all(axis=0) for axis in grid.axes])
    partly = np.append(~active.all(axis=1), False)
    return [active[row[partly[row]]].all(axis=0).mean() if partly[row].any() else 1.0 for row in effects]


def _r_squared(cost: Floats, predicted: Floats) -> float:
    known = ~np.isnan(predicted)
    if not known.any() or np.ptp(cost[known]) == 0:
        return np.nan
    return float(1 - np.mean((cost - predicted)[known] ** 2) / cost[known].var())


def _cautions(coded: CodedRuns, table: pd.DataFrame, r_squared: float, options: FanovaOptions) -> list[str]:
    notes = []
    if r_squared < _POOR_FIT:
        notes.append(
            f"The forest predicts little (out-of-bag R² is {r_squared:.2f}), so the shares say little. "
            "If a few extreme runs make most of the variance, `costs: rank` shows more."
        )
    if not table["share"].any():
        notes.append(f"No listed effect changes the predicted {coded.unit}, so every share is 0.")
    if options.resamples:
        if not coded.by_instance:
            notes.append(
                "With so few instances the intervals resample runs, and hold for these instances only."
            )
        if len(coded) > coded.refit_size:
            notes.append(
                f"Intervals and floors come from at most {coded.refit_size:,} random runs at a time, "
                "so they are wider and higher than they need be."
            )
    return notes
