"""One row for each parameter: how much it matters, what to use, and what that depends on."""

import numpy as np
import pandas as pd

from heurlens.analysis.confirmation import Confirmation
from heurlens.analysis.findings.verdicts import CONFIRMED, UNTESTED
from heurlens.analysis.importance.result import Importance
from heurlens.design.values import spell

_COLUMNS = [
    "parameter",
    "share",
    "verdict",
    "best",
    "default",
    "a",
    "b",
    "estimate",
    "low",
    "high",
    "unit",
    "depends_on",
]


def parameter_table(importance: Importance, confirmation: Confirmation | None) -> pd.DataFrame:
    shares = dict(zip(importance.effects, importance.table["share"], strict=True))
    rows = []
    for factor in (factor for factor in importance.space.parameters if not factor.constant):
        name = factor.name
        default = (
            "adaptive" if factor.default_adapts else None if factor.default is None else spell(factor.default)
        )
        row = {"parameter": name, "share": shares.get((name,)), "verdict": UNTESTED, "default": default}
        rows.append(row | (_tested(name, confirmation) if confirmation else {}))
    return pd.DataFrame(rows, columns=_COLUMNS).sort_values(
        "share", ascending=False, kind="stable", ignore_index=True
    )


def _tested(name: str, confirmation: Confirmation) -> dict[str, object]:
    contrasts, verdicts, advice = confirmation.contrasts, confirmation.verdicts, confirmation.advice
    partners = [other for v in verdicts if v.verdict == CONFIRMED and name in v.effect for other in v.effect]
    best = advice.overall.get(name) if name in advice.varied else None
    row: dict[str, object] = {
        "verdict": next(each.verdict for each in verdicts if each.effect == (name,)),
        "best": None if best is None else spell(best),
        "depends_on": "; ".join(other for other in partners if other != name),
    }
    averages = [each for each in contrasts.answers if each.effect == (name,)]
    sizes = {
        (each, pair): abs(v)
        for each in averages
        for pair, v in enumerate(each.differences.value[:, 0])
        if v == v
    }
    if sizes:
        answer, pair = max(sizes, key=sizes.__getitem__)
        found, (a, b) = answer.differences[pair, 0], map(answer.axis.label, answer.pairs[pair])
        estimate, low, high = contrasts.scale.shown(np.array([found.value, found.low, found.high]))
        row |= {"a": a, "b": b, "estimate": estimate, "low": low, "high": high, "unit": contrasts.scale.unit}
    return row
