"""The average effects on two outcomes, side by side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.findings.scale import Scale

_MOST_SENTENCES = 5


@dataclass(frozen=True, eq=False)
class TradeOff:
    scales: tuple[Scale, Scale]
    table: pd.DataFrame
    """One row for each change that has an effect on either outcome, the largest first."""
    sentences: list[str]


def trade_off(first: Contrasts, second: Contrasts) -> TradeOff:
    """Each level against the reference, and each number's highest values against its lowest."""
    scales, theirs = (first.scale, second.scale), {each.axis.key: each for each in second.averages}
    rows, said, position = [], [], -1
    for own in first.averages:
        axis, other = own.axis, theirs.get(own.axis.key)
        # Where some runs lack one outcome, the groups may differ.
        if (
            other is None
            or len(other.axis) != len(axis)
            or (not axis.bounds and other.axis.values != axis.values)
        ):
            continue
        anchor = axis.reference
        groups = (
            [len(axis) - 1]
            if len(axis) > 2 and axis.bounds
            else [at for at in range(len(axis)) if at != anchor]
        )
        for group in groups:
            position += 1
            found = [each.against([group], anchor)[0, 0] for each in (own, other)]
            clear = [bool(scale.stated(each)) for scale, each in zip(scales, found, strict=True)]
            if not any(clear) or not np.isfinite(found[0].value + found[1].value):
                continue
            numbers = [
                x
                for s, each in zip(scales, found, strict=True)
                for x in s.shown(np.array([each.value, each.low, each.high]))
            ]
            change, against = axis.phrase(group), axis.phrase(anchor)
            instead = against.removeprefix(f"{axis.name} = ").removeprefix(f"{axis.name} from ")
            rows.append((f"{change}, not {instead}", axis.name, axis.label(group), position, *numbers))
            if all(clear) and first.scale.sign * found[0].value * second.scale.sign * found[1].value < 0:
                told = [
                    f"the {s.outcome} is {' '.join(s.claim(each))}"
                    for s, each in zip(scales, found, strict=True)
                ]
                said.append(f"With {change} instead of {against}, {told[0]}, but {told[1]}.")
    columns = [f"{name}_{side}" for side in (1, 2) for name in ("estimate", "low", "high")]
    table = pd.DataFrame(rows, columns=["change", "parameter", "value", "position", *columns]).astype(
        dict.fromkeys(columns, float)
    )
    sizes = table[["estimate_1", "estimate_2"]].abs()
    table = table.loc[(sizes / sizes.max()).sum(axis=1).sort_values(ascending=False, kind="stable").index]
    none = (
        f"No change of one parameter was shown to improve the {first.scale.outcome} and worsen the "
        f"{second.scale.outcome}, or the other way round."
    )
    return TradeOff(scales, table.reset_index(drop=True), said[:_MOST_SENTENCES] or [none])
