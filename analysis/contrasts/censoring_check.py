"""Checks the assumption behind the ratios of censored times: that the times are log-normal."""

import numpy as np

from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.wording import listed, number

_STILL_FINISHED = 0.6
"""The share of the finished runs that stay below the lower cut-off."""
_TOLERATED_MOVE = 0.9
"""How far an estimate may move at the lower cut-off, in half-widths of its interval."""
_TOLERATED_DISTANCE = 0.07
"""A smaller Kolmogorov distance can be significant with many runs, but does not bias the ratios."""
_KOLMOGOROV_AT_1_PER_CENT = 1.63
_PENALTY = 3
_MEND = "The time ratios may be wrong: rely on the share of solved runs, or raise the cut-off."


def check_censoring(contrasts: Contrasts) -> tuple[bool, str]:
    """If the model is right, the finished times follow it, and a lower cut-off gives the same ratios."""
    runs, completed = contrasts.runs, contrasts.asker.adjustment.completed
    assert completed
    times, distance = runs.table[runs.response], completed.distance
    slowest, limit = times[~runs.censored].max(), times[runs.censored].min()
    if limit > _PENALTY * slowest:
        gap = f"No run finished between {number(slowest, 2)} and the cut-off of {number(limit, 3)}"
        return False, f"{gap}. If that is a penalty, give the real cut-off. {_MEND}"
    if distance > max(_TOLERATED_DISTANCE, _KOLMOGOROV_AT_1_PER_CENT / np.sqrt((~runs.censored).sum())):
        return False, f"The times are not log-normal (Kolmogorov's distance is {distance:.2f}). {_MEND}"
    cutoff = float(times[~runs.censored].quantile(_STILL_FINISHED))
    lowered = runs.censored_at(cutoff)
    again = contrasts.asked_of(contrasts.scale.measure(lowered), contrasts.averages, lowered)
    moves = [
        (
            first.axis.name,
            np.abs(first.differences.value - second.differences.value)
            - _TOLERATED_MOVE * first.differences.half,
        )
        for first, second in zip(contrasts.averages, again, strict=True)
    ]
    test = f"the cut-off is lowered to {number(cutoff, 2)}"
    if not any(np.isfinite(move).any() for _, move in moves):
        return False, f"Too few runs finished to check that the times are log-normal. {_MEND}"
    if moved := list(dict.fromkeys(name for name, move in moves if (move > 0).any())):
        cause = "Either the times are not log-normal, or those ratios differ between short and long runs."
        return False, f"The ratios for {listed(moved, 6)} change when {test}. {cause} {_MEND}"
    return (
        True,
        "The finished times look log-normal, and the average ratios stay inside their intervals when "
        f"{test}.",
    )
