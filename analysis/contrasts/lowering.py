"""Checks the ratios of censored times: if the model is right, a lower cut-off gives the same ratios."""

import numpy as np

from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.wording import listed, number

_STILL_FINISHED = 0.6
"""The share of the finished runs that stay below the lower cut-off."""
_TOLERATED = 0.9
"""How far an estimate may move, in half-widths of its interval.

Log-normal times pass in about 29 studies of 30.
"""


def check_censoring(contrasts: Contrasts) -> tuple[bool, str]:
    runs, scale = contrasts.runs, contrasts.scale
    cutoff = float(runs.table[runs.response][~runs.censored].quantile(_STILL_FINISHED))
    lowered = runs.censored_at(cutoff)
    again = contrasts.asked_of(scale.measure(lowered), contrasts.averages, lowered)
    moves = [
        (first.axis.name, np.abs(first.differences.value - second.differences.value) / first.differences.half)
        for first, second in zip(contrasts.averages, again, strict=True)
    ]
    test = f"With the cut-off lowered to {number(cutoff, 2)},"
    if not any(np.isfinite(move).any() for _, move in moves):
        return (
            False,
            f"{test} too few runs finish to check the time ratios. Rely on the share of solved runs.",
        )
    if moved := list(dict.fromkeys(name for name, move in moves if (move > _TOLERATED).any())):
        return False, (
            f"{test} the time ratios for {listed(moved, 6)} move to the ends of their intervals or beyond. "
            "So they depend on the assumption of log-normal times. Rely on the share of solved runs, or "
            "raise the cut-off."
        )
    return (
        True,
        f"{test} the average time ratios stay inside their intervals, as they do if times are log-normal.",
    )
