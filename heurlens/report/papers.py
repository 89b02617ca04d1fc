"""What papers publish about a shipped study, and how our results compare."""

import math
from functools import cache
from typing import Any

import pandas as pd
from pydantic import field_validator

from heurlens.design.errors import InputError
from heurlens.design.exhibits import Exhibit
from heurlens.design.report_options import PAPERS, ReportOptions
from heurlens.design.schema import Schema
from heurlens.design.yaml_files import read_yaml
from heurlens.report.claims import COLUMNS
from heurlens.report.measures import AnyClaim, Share, term_key
from heurlens.report.results import StudyResults
from heurlens.report.verdicts import Verdict, explain, judge


class Paper(Schema):
    runs: int
    about: str
    factors: dict[str, str]
    """What each parameter and feature is."""
    exhibits: dict[str, Exhibit]
    claims: tuple[AnyClaim, ...]

    @field_validator("claims", mode="before")
    @classmethod
    def _ungroup(cls, groups: Any) -> Any:
        """The file groups the claims that share a source and the keys under `of`."""
        return [
            {"source": group["source"]} | group["of"] | claim for group in groups for claim in group["claims"]
        ]


@cache
def read_paper(name: str) -> Paper:
    return Paper.read(read_yaml(PAPERS / f"{name}.yaml"))


def explanations(options: ReportOptions) -> dict[str, str]:
    """The description of each parameter and feature."""
    return (read_paper(options.paper).factors if options.paper else {}) | options.about


def read_coefficients(name: str) -> dict[str, dict[frozenset[str], list[float]]]:
    """By plan and term: the published estimate, low and high."""
    published: dict[str, dict[frozenset[str], list[float]]] = {}
    for plan, term, *values in pd.read_csv(PAPERS / f"{name}.csv", na_filter=False).itertuples(index=False):
        published.setdefault(plan, {})[term_key(term)] = values
    return published


def why_incomparable(results: StudyResults) -> str:
    """Empty if the study has the papers' design."""
    if results.changed == []:
        return ""
    if results.changed is None:
        return "This is not one of the shipped studies, so the comparison with the papers no longer applies."
    keys = ", ".join(results.changed)
    return f"The study differs from the papers' design in {keys}, so the comparison no longer applies."


def judge_claims(paper: Paper, results: StudyResults) -> tuple[pd.DataFrame, list[str]]:
    """One row per claim, and a sentence for each that this study cannot measure."""
    rows, skipped = [], []
    for claim in paper.claims:
        try:
            rows.append(_judge(claim, paper, results))
        except InputError as error:
            skipped.append(f"{claim.claim}: {error}.")
    return pd.DataFrame(rows, columns=COLUMNS), skipped


def _judge(claim: AnyClaim, paper: Paper, results: StudyResults) -> dict[str, object]:
    ours, target, incomparable = claim.measure(results), claim.target, why_incomparable(results)
    as_many_runs = len(results.explore) + results.explore.dropped >= paper.runs
    as_sampled = math.nan
    if isinstance(claim, Share) and claim.as_sampled:
        as_sampled = claim.model_copy(update={"variant": claim.as_sampled}).measure(results).value
    never = "The range searched has no value from which on it holds." if math.isinf(ours.value) else ""
    verdict = Verdict.INCOMPARABLE if incomparable else judge(ours, target, as_many_runs)
    reason = "" if verdict in (Verdict.REPRODUCED, Verdict.INCOMPARABLE) else explain(verdict, ours, target)
    if verdict in (Verdict.SAME_DIRECTION, Verdict.NOT_REPRODUCED):
        reason += f" {claim.cause or 'We have not found the cause.'}"
    return {
        "study": results.name,
        "claim": claim.claim,
        "source": claim.source,
        "paper": claim.published,
        "ours": ours.value,
        "low": ours.low,
        "high": ours.high,
        "verdict": str(verdict),
        "accepted_low": round(target.low, 8),
        "accepted_high": round(target.high, 8),
        "ours_as_sampled": as_sampled,
        "note": " ".join(filter(None, [claim.note, never, incomparable])),
        "method": claim.method(results),
        "reason": reason,
        "exhibit": claim.exhibit,
    }
