"""What was varied: the parameters with their values and defaults, and the instances' features."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from heurlens.analysis.findings.leading import Leading
from heurlens.analysis.findings.verdicts import CONFIRMED, NEGLIGIBLE, OPEN, SLIGHT, UNTESTED
from heurlens.analysis.wording import as_text, level, listed, number, stretch
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError
from heurlens.design.space import Factor
from heurlens.report.results import StudyResults
from heurlens.report.section import Table
from heurlens.report.tables.cells import tabulate

_MOST_LEVELS = 8
_VERDICTS = {
    CONFIRMED: "confirmed",
    SLIGHT: "negligible",
    NEGLIGIBLE: "negligible",
    OPEN: "none shown",
    UNTESTED: "not tested",
}


def parameters(results: StudyResults, leading: list[Leading], about: Mapping[str, str]) -> Table:
    confirmation = results.confirmation
    verdicts = {each.effect: each.verdict for each in confirmation.verdicts} if confirmation else {}
    first = {each.axis.name: each for each in reversed(leading)}
    order = [each.axis.name for each in leading]
    rows = []
    for factor in sorted(
        results.space.parameters, key=lambda f: (f.constant, [*order, f.name].index(f.name))
    ):
        own, effect = first.get(factor.name), _VERDICTS.get(verdicts.get((factor.name,), ""), "")
        if own and confirmation:
            pair = f"{own.axis.short(own.group)} against {own.axis.short(own.anchor)}"
            effect = (
                f"{confirmation.contrasts.scale.claim(own.average)[0]}, for {pair}"
                if own.clear
                else "no clear average"
            )
            effect += f"; changes with {listed(own.depends_on)}" if own.depends_on else ""
        default = (
            "adaptive"
            if factor.default_adapts
            else ""
            if factor.default is None
            else level(factor, factor.default)
        )
        values = _values(factor, results) + (f", when {factor.when.text}" if factor.when else "")
        rows.append(
            (
                factor.name,
                about.get(factor.name, ""),
                values,
                "" if factor.constant else default,
                effect,
            )
        )
    data = pd.DataFrame(rows, columns=["parameter", "what it is", "values", "default", "largest effect"])
    reading = "The values that each could take" + (
        f", and its effect on the {confirmation.contrasts.scale.outcome}." if confirmation else "."
    )
    if any(factor.default_adapts for factor in results.space.parameters):
        reading += " An adaptive default is one that the solver fits to the instance."
    whole, narrow = (
        tabulate("The parameters", reading, data, list(columns.items()))
        for columns in (data, data.drop(columns="what it is"))
    )
    return replace(whole, latex=narrow.latex)  # a paper's page has no room for the descriptions


def features(results: StudyResults, about: Mapping[str, str]) -> Table:
    rows = [
        (
            each.name,
            about.get(each.name, "A context: it was set, and is not advised" if each.context else ""),
            _values(each, results),
        )
        for each in results.space.features
    ]
    if not rows:
        raise InputError("the instances have no features")
    data = pd.DataFrame(rows, columns=["feature", "what it is", "values"])
    return tabulate(
        "The features", "What describes an instance, and the values that occur.", data, list(data.items())
    )


def _values(factor: Factor, results: StudyResults) -> str:
    domain = factor.domain
    if not isinstance(domain, Levels):
        seen = sorted(results.runs.table[factor.name].dropna().unique().tolist())
        if factor.as_observed and 1 < len(seen) <= _MOST_LEVELS:
            return listed([number(each, 6).replace(",", "") for each in seen], last="or")
        if factor.constant:
            return f"always {number(domain.low, 6)}"
        digits = 3 if factor.as_observed and not domain.integer else 12
        ends = [number(end, digits) for end in (domain.low, domain.high)]
        told = " to ".join(ends) if ends[0] != ends[1] else stretch(domain.low, domain.high)
        return f"{told}, on a log scale" if domain.log else told
    if domain.members[1:]:
        return f"any set of {listed(domain.members)}"
    return ("always " if factor.constant else "") + listed(
        list(map(as_text, domain.values)), _MOST_LEVELS, "or"
    )
