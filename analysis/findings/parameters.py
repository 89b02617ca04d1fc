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
    "where",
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
    partners = [other for other in partners if other != name]
    advised = [advice.advised(one)[name] for one in advice.recommendations if name in advice.varied]
    average = next(each.verdict for each in verdicts if each.effect == (name,))
    row: dict[str, object] = {
        "verdict": CONFIRMED if partners else average,
        "best": "; ".join(dict.fromkeys(spell(value) for value in advised if value is not None)) or None,
        "depends_on": "; ".join(partners),
    }
    # An effect that cancels out on average is shown where it is clearest.
    local = bool(partners) and average != CONFIRMED
    answers = [each for each in (*contrasts.answers, *contrasts.converses) if each.axis.name == name]
    answers = [
        each for each in answers if (each.context.name in partners and local if each.context else not local)
    ]
    answer = max(answers, key=lambda each: each.differences.least.max(), default=None)
    if answer and np.isfinite((found := answer.differences).value).any():
        sizes = found.least if local else np.nan_to_num(np.abs(found.value), nan=-1)
        pair, place = divmod(int(sizes.argmax()), sizes.shape[1])
        numbers = contrasts.scale.shown(
            np.array([each[pair, place] for each in (found.value, found.low, found.high)])
        )
        row |= zip(("a", "b"), map(answer.axis.label, answer.pairs[pair]), strict=True)
        row |= zip(("estimate", "low", "high"), numbers, strict=True)
        where = f"{answer.context.name}={answer.context.label(place)}" if answer.context else ""
        row |= {"where": where, "unit": contrasts.scale.unit}
    return row
