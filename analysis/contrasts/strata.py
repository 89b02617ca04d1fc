"""Strata for a parameter that was not varied independently: it is compared only within them."""

from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.codes import centred_within, combination_codes
from heurlens.analysis.contrasts.adjusting import steps_for
from heurlens.analysis.contrasts.dependent import follows, has_results
from heurlens.analysis.contrasts.groups import Groups, grouped
from heurlens.analysis.runs import Runs


class Strata(NamedTuple):
    codes: Ints
    slopes: Floats
    """(runs, columns): covariates for a linear trend within each group of a stratifying number."""


def strata_for(runs: Runs, parameter: Groups, dependent: list[Groups]) -> Strata:
    """Stratifies by the dependent factors, except those that the parameter determines."""
    held = [other for other in dependent if not follows(other, parameter)]
    numeric = sum(other.numbers is not None for other in held)
    count = max(3, int(steps_for(runs, 1) ** (1 / max(numeric, 1))))
    held = [other if other.numbers is None else grouped(runs, other.factor, count)[0] for other in held]
    patterns = np.unique(has_results(runs, parameter), axis=0, return_inverse=True)[1].ravel()
    codes = combination_codes(
        [patterns[runs.instance_codes], *(other.codes + 1 for other in held)], len(runs)
    )
    slopes = [np.empty((len(runs), 0))]
    for other in held:
        if other.numbers is not None and other.factor.role == "parameter":
            spans = np.array([high - low for low, high in other.bounds])
            distance = centred_within(np.nan_to_num(other.numbers), other.codes + 1)
            slopes += [(distance * (other.codes == g) / spans[g])[:, None] for g in np.flatnonzero(spans)]
    return Strata(codes, np.hstack(slopes))
