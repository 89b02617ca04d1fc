"""Tables of a fitted model."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import compress
from typing import TYPE_CHECKING

import pandas as pd

from heurlens.analysis.plan.basis import Basis
from heurlens.design.exhibits import Thresholds, read_values
from heurlens.design.regression_options import Coding
from heurlens.design.values import spell
from heurlens.report.formats import as_published, show, to_error
from heurlens.report.measures import term_keys
from heurlens.report.section import Table
from heurlens.report.tables.cells import Columns, Numbers, spans, tabulate

if TYPE_CHECKING:
    from heurlens.analysis.model.model import Model

Published = Mapping[frozenset[str], list[float]]
"""By term: a paper's estimate, low and high."""
_FORMS: dict[str | None, str] = {
    "log": "log({})",
    "sqrt": "√{}",
    "reciprocal": "1/{}",
    "square": "{}²",
    "signed_cube_root": "∛{}",
}


def term_names(model: Model) -> dict[str, str]:
    """Each coefficient's name as papers write it, such as `log(size)`, or `Greedy` for a level."""
    owners = Counter(level for _, level in {part for term in model.terms for part in term})

    def short(basis: Basis, level: str | None) -> str:
        name = _FORMS.get(basis.coding.form, "{}").format(basis.name)
        if level is None:
            return name
        return level if owners[level] == 1 and level[:1].isupper() else f"{name}[{level}]"

    terms = model.surface.terms
    columns = compress(terms.columns, model.surface.kept)
    names = [
        " × ".join(short(terms.bases[at], terms.bases[at].labels[k]) for at, k in each) for each in columns
    ]
    return dict(zip(model.fit.table["term"], (name or "Intercept" for name in names), strict=True))


def with_published(model: Model, published: Published) -> pd.DataFrame:
    table = model.coefficients
    if not published:
        return table
    rows = [published.get(key, [math.nan] * 3) for key in term_keys(model)]
    return table.join(pd.DataFrame(rows, columns=["paper", "paper_low", "paper_high"]))


def coefficients(model: Model, published: Published, significant: bool) -> Table:
    data = with_published(model, published)
    names = data["term"].map(term_names(model))
    fitted = "converged" if model.fit.converged else "did not converge"
    reading = f"The model is {model.plan.formula}. {_codings(model)}Its fit {fitted}."
    reading += " Errors are the jackknife's, over instances."
    if published:  # the paper's own rows, whatever our estimates are
        listed = data["paper_low"] * data["paper_high"] > 0 if significant else data["paper"].notna()
        data = data[listed] if listed.any() else data
        reading += " The rows are those of the paper's table." if listed.any() else ""
    elif significant:
        data = data[(data["low"] > 0) | (data["high"] < 0)]
        reading += f" Of its {len(names)} intervals, these {len(data)} leave out zero."
    estimate, error, low, high = (
        map(to_error, data[key], data["se"], strict=True) for key in ("estimate", "se", "low", "high")
    )
    columns: Columns = [
        ("term", names[data.index]),
        ("estimate", Numbers(estimate)),
        ("error", Numbers(error)),
        ("95% interval", Numbers(map("{} to {}".format, low, high, strict=True))),
    ]
    if published:
        estimate, low, high = (map(as_published, data[key]) for key in ("paper", "paper_low", "paper_high"))
        ends = (f"{start} to {end}" if start else "" for start, end in zip(low, high, strict=True))
        columns += [("paper", Numbers(estimate)), ("its interval", Numbers(ends))]
    return tabulate("Coefficients", " ".join([reading, *model.notes]), data, columns)


def _codings(model: Model) -> str:
    """What the formula leaves out: each number's form and centre, and each reference level."""

    def told(coding: Coding) -> str:
        if coding.centre is None:
            return f"is against {coding.reference or 'the full set'}"
        form = str(coding.form).replace("_", " ")
        return f"is {form}{', with a spline,' * bool(coding.knots)} about {show(coding.centre)}"

    plan, parts = model.plan, []
    for name in dict.fromkeys((*plan.parameters, *plan.moderators, *plan.baseline)):
        multiplied = plan.codings[name] if name in (*plan.parameters, *plan.moderators) else None
        alone = plan.baseline.get(name)
        if multiplied and alone and told(multiplied) != told(alone):
            parts.append(f"{name} by itself {told(alone)}, and in products {told(multiplied)}")
        else:
            parts.append(f"{name} {told(multiplied or plan.baseline[name])}")
    return f"In it, {'; '.join(parts)}. " if parts else ""


def inflation(models: Mapping[str, Model]) -> Table:
    factors = {f"vif_{name}": model.checks.vif.set_index("term")["vif"] for name, model in models.items()}
    data = pd.concat(factors, axis=1, join="inner").reset_index()
    names = data["term"].map(term_names(next(iter(models.values()))))
    columns = [("term", names), *((name, data[f"vif_{name}"]) for name in models)]
    reading = (
        "By plan: how many times a coefficient's variance is raised by its overlap with the other terms."
    )
    return tabulate("Variance inflation factors", reading, data, columns)


def thresholds(model: Model, request: Thresholds, response: str) -> Table:
    parameter, feature = request.parameter, request.feature
    level = spell(read_values({parameter: request.level}, model.space)[parameter])
    rows: list[tuple[object, ...]] = []
    for other in model.values(parameter):
        if other != level:
            found = model.thresholds(
                {parameter: level}, {parameter: other}, feature, True, request.extrapolate
            )
            stretches = found.sort_values("start")[["cost", "start", "end"]].itertuples(index=False)
            rows += [(other, *stretch) for stretch in stretches] or [
                (other, "nowhere clear", math.nan, math.nan)
            ]
    data = pd.DataFrame(rows, columns=["against", "cost", "start", "end"])
    last = model.instances[feature].astype(float).max()
    data["extrapolated"] = (
        (data["start"] > last)
        .map({True: "wholly", False: ""})
        .mask((data["start"] <= last) & (data["end"] > last), f"above {show(last)}")
    )
    columns = [
        ("against", data["against"]),
        (response, data["cost"]),
        (feature, spans(data["start"], data["end"])),
        ("extrapolated", data["extrapolated"]),
    ]
    reading = f"Where the pointwise interval of {level}'s difference from another level leaves out zero."
    return tabulate(f"Thresholds of {level}", reading, data, columns)
