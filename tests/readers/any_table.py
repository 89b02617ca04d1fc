"""Small tables of every shape, with the slips that real ones have."""

import numpy as np
import pandas as pd

WORDS = ["swap", "2-opt", "None", "a b", "$x$", "<b>", "größe", "mean", "=1+1", "*", "1. one"]


def _parameter(rng, rows):
    kinds = [
        lambda: rng.choice(rng.permutation(WORDS)[: rng.integers(1, 5)], rows),
        lambda: rng.random(rows).round(3),
        lambda: rng.integers(0, rng.integers(1, 9), rows),
        lambda: 10 ** rng.uniform(-9, 9, rows),
        lambda: rng.random(rows) < rng.random(),
        lambda: np.where(rng.random(rows) < 0.5, np.nan, rng.random(rows)),
        lambda: np.arange(rows) == 0,
    ]
    return kinds[rng.integers(len(kinds))]()


def _long(rng):
    instances, settings = rng.choice([1, 2, 5, 12, 13, 20]), rng.choice([1, 2, 3, 6])
    rows, crossed = instances * settings, rng.random() < 0.4
    table = pd.DataFrame({"instance": np.repeat([f"i{at}" for at in range(instances)], settings)})
    for at in range(rng.integers(0, 3)):
        table[f"f{at}"] = np.repeat(_parameter(rng, instances), settings)
    for at in range(rng.choice([1, 1, 2, 3, 8])):
        table[f"p{at}"] = np.tile(_parameter(rng, settings), instances) if crossed else _parameter(rng, rows)
    effect = pd.factorize(table["p0"], sort=True)[0] / rows * rng.choice([0, 1, 10])
    cost = np.repeat(rng.integers(1, 999, instances), settings) * (
        1 + effect + rng.normal(0, rng.choice([0, 0.02]), rows)
    )
    shapes = [
        cost,
        cost,
        cost,
        -cost,
        cost.round(-2),
        0 * cost,
        cost > cost.mean(),
        1e12 * cost,
        1e-12 * cost,
    ]
    return table.assign(cost=1.0 * shapes[rng.integers(len(shapes))])


def _spoil(rng, table):
    some = rng.random(len(table)) < rng.choice([0.05, 0.3, 1])
    column = rng.choice(table.columns)
    slips = [
        lambda: table,
        lambda: table,
        lambda: table.assign(
            cost=table["cost"].astype(object).mask(some, rng.choice(["", "-1", "inf", "timeout", "1e9"]))
        ),
        lambda: table.assign(
            **{column: table[column].astype(object).mask(some, rng.choice(["", "?", "x", "inf"]))}
        ),
        lambda: table.assign(ended=np.where(some, rng.choice(["timeout", "crash", "odd"]), "ok")),
        lambda: table.assign(
            **{rng.choice(["time", "seed", "jobs", "bks", "status", "id"]): _parameter(rng, len(table))}
        ),
        lambda: table.drop(columns=column) if table.shape[1] > 1 else table,
        lambda: table[~some],
        lambda: pd.concat([table, pd.DataFrame({"instance": ["Average"], "cost": [1]}), table]),
    ]
    return slips[rng.integers(len(slips))]()


def any_table(seed):
    """The text of a file."""
    rng = np.random.default_rng(seed)
    table, layout = (
        _spoil(rng, _long(rng)),
        rng.choice(["long", "long", "long", "wide", "two rows", "grouped"]),
    )
    if layout == "long" or not {"instance", "p0", "cost"} <= set(table) or table.empty:
        return table.to_csv(index=rng.random() < 0.2, sep=rng.choice([",", ";", "\t"]))
    table = table.assign(cost=pd.to_numeric(table["cost"], errors="coerce"), p0=table["p0"].astype(str))
    grouped = table.groupby(["instance", "p0"])[["cost"]].agg(["mean", "min"])
    if layout == "grouped":
        return grouped.to_csv()
    return (
        grouped["cost"].unstack().swaplevel(axis=1).sort_index(axis=1)
        if layout == "two rows"
        else grouped["cost"]["mean"].unstack()
    ).to_csv()
