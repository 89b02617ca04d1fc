"""A factor's default coding, and the powers and splines that could replace it."""

import numpy as np

from heurlens.analysis.model.grids import rounded
from heurlens.analysis.plan.basis import numbers
from heurlens.analysis.runs import Runs
from heurlens.design.distributions import read_value
from heurlens.design.domains import Levels, Range
from heurlens.design.regression_options import Coding, Form, is_numeric
from heurlens.design.values import spell

_FEW_NUMBERS = 5
_FEW_SUBSETS = 31
_SCALES: dict[Form | None, tuple[np.ufunc, np.ufunc]] = {
    "log": (np.log, np.exp),
    "sqrt": (np.sqrt, np.square),
}
_KNOT_QUANTILES = {
    3: (0.1, 0.5, 0.9),
    4: (0.05, 0.35, 0.65, 0.95),
    5: (0.05, 0.275, 0.5, 0.725, 0.95),
    6: (0.05, 0.23, 0.41, 0.59, 0.77, 0.95),
    7: (0.025, 0.1833, 0.3417, 0.5, 0.6583, 0.8167, 0.975),
}


def completed(name: str, given: Coding, runs: Runs) -> tuple[Coding, str]:
    """The coding with its blanks filled, and the reason for its reference or centre."""
    form = given.form or _plain_form(name, given, runs)
    if form == "members":
        return Coding(form=form), "one coefficient a member, against the full set"
    if form == "levels":
        domain = runs.space[name].domain
        level, reason = (
            (read_value(given.reference, domain), "as given") if given.reference else _reference(name, runs)
        )
        return Coding(form=form, reference=spell(level)), f"the reference level is {reason}"
    seen = _seen(name, runs)
    if given.centre is not None or not len(seen):
        return Coding(
            form=form, centre=1 if given.centre is None else given.centre, knots=given.knots
        ), "as given"
    logs = form == "log" and bool(seen.min() > 0)
    mean = np.exp(np.log(seen).mean()) if logs else seen.mean()
    centre = float(rounded(np.array([mean]), np.ptp(seen))[0])
    factor = runs.space[name]
    if factor.role == "parameter" and isinstance(factor.domain, Range) and factor.domain.integer:
        centre = float(round(centre))  # a value that the solver could take
    return Coding(form=form, centre=centre, knots=given.knots), f"centred on its {'geometric ' * logs}mean"


def powers(name: str, runs: Runs) -> list[Coding]:
    seen = _seen(name, runs)
    if len(np.unique(seen)) < 3 or seen.min() < 0:
        return []
    forms: tuple[Form, ...] = (
        ("linear", "sqrt", "log", "reciprocal", "square") if seen.min() > 0 else ("square",)
    )
    return [completed(name, Coding(form=form), runs)[0] for form in forms]


def spline(name: str, line: Coding, knots: int, runs: Runs) -> Coding:
    """The coding with so many knots, or as it is if the factor has too few values for them."""
    seen = _seen(name, runs)
    if len(np.unique(seen)) < knots:
        return line
    # Halfway between Harrell's quantiles and even steps, so that no interval between knots is too long.
    forth, back = _SCALES.get(line.form, (np.positive, np.positive))
    scaled = forth(seen)
    middle = (
        np.quantile(scaled, _KNOT_QUANTILES[knots]) + np.linspace(scaled.min(), scaled.max(), knots)
    ) / 2
    for values in (back(middle), np.quantile(np.unique(seen), _KNOT_QUANTILES[knots])):
        places = np.unique(rounded(values, np.ptp(seen)))
        # Each interval between knots needs data to fit its piece of the curve.
        if len(places) == knots and np.histogram(seen, places)[0].all():
            return line.model_copy(update={"knots": tuple(places.tolist())})
    return line


def _seen(name: str, runs: Runs) -> np.ndarray:
    return numbers(runs.table[name].dropna())


def _plain_form(name: str, given: Coding, runs: Runs) -> Form:
    factor = runs.space[name]
    domain = factor.domain
    if isinstance(domain, Range):
        return "log" if domain.log else "linear"
    many = factor.role == "feature" or len(domain.values) > _FEW_NUMBERS
    if is_numeric(factor) and given.reference is None and (many or given.centre is not None or given.knots):
        return "linear"
    return (
        "members"
        if domain.members and len(domain.values) > _FEW_SUBSETS and not given.reference
        else "levels"
    )


def _reference(name: str, runs: Runs) -> tuple[str, str]:
    factor, column = runs.space[name], runs.table[name]
    assert isinstance(factor.domain, Levels)
    counts, last = column.value_counts(sort=False), factor.domain.names[-1]
    if factor.domain.members and counts[last]:
        return last, "the full set"
    if factor.default is not None and counts.get(spell(factor.default), 0):
        return spell(factor.default), "the solver's default"
    if factor.role == "feature" or not counts.any():
        return str(counts.idxmax()), "the commonest"
    ranks = runs.table[runs.response].groupby(runs.blocks).rank(pct=True, ascending=not runs.maximise)
    common = counts.index[counts >= counts[counts > 0].median() / 2]
    return str(
        ranks.groupby(column, observed=False).mean()[common].idxmin()
    ), "the one that did best in exploration"
