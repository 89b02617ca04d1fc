"""How the results came about: a paragraph that a user can adapt for a paper, and the runs that failed."""

from functools import partial

import pandas as pd

from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import counted
from heurlens.report.results import StudyResults
from heurlens.report.section import Group
from heurlens.report.studio import Studio
from heurlens.report.style import shorten
from heurlens.report.tables.cells import tabulate

_MOST_FAILURES = 10


def methods(studio: Studio) -> list[Group]:
    results, given = studio.results, studio.results.provenance
    versions = ", ".join(f"{name} {version}" for name, version in given.versions.items())
    sentences = [
        *given.sentences,
        *_exploration(results),
        *_confirmation(results),
        *(["No run failed."] if results.failures.empty and not results.runs.dropped else []),
        f"All random numbers derive from the seed {given.seed}.",
        f"The software was {versions}.",
    ]
    design = given.design | {name: f"{count:,}" for name, count in given.counts.items()}
    data = pd.DataFrame(design.items(), columns=["name", "value"])
    table = partial(tabulate, "Design", "Each distribution, and the counts.", data, list(data.items()))
    return [
        Group("", {}, [" ".join(sentences)]),
        studio.group("The design", {"design": table} if design else {}, folded=True),
    ]


def failures(studio: Studio) -> list[Group]:
    results = studio.results
    failed, dropped = (
        results.failures,
        sum(runs.dropped for runs in (results.explore, results.confirm) if runs),
    )
    left_out = f"{counted(dropped, 'run')} had no finite {results.explore.response}; no analysis uses those."
    if failed.empty:
        return [Group("", {}, [left_out] if dropped else [])]
    kinds = failed.groupby(["split", "status"], as_index=False, sort=False).agg(
        runs=("instance", "size"), instances=("instance", "nunique"), message=("message", "first")
    )
    shown = kinds.head(_MOST_FAILURES).assign(
        message=lambda table: [shorten(text, 200) for text in table["message"]]
    )
    table = partial(
        tabulate, "Failures", "By split and kind, with the first message.", kinds, list(shown.items())
    )
    said = f"{counted(len(failed), 'run')} failed. {left_out if dropped else ''}"
    return [studio.group("", {"failures": table}, [said])]


def _sample(runs: Runs) -> str:
    instances = f" on {counted(runs.distinct_instances, 'instance')}" if runs.instance else ""
    return counted(len(runs), "run") + instances


def _exploration(results: StudyResults) -> list[str]:
    main = results.exploration.main
    sentences = [
        f"We explored {_sample(results.explore)} by functional ANOVA (Hutter, Hoos and Leyton-Brown, 2014) "
        f"of a random forest of the {main.unit}, whose out-of-bag R² was {main.oob_r2:.2f}."
    ]
    if main.table["floor"].notna().any():
        sentences.append(
            "The shares' intervals come from resampling, and their noise floors from decoy factors."
        )
    return sentences


def _confirmation(results: StudyResults) -> list[str]:
    if results.confirmation is None or results.confirm is None:
        return ["No separate runs confirmed these results."]
    model = results.confirmation.model
    method = "restricted maximum likelihood" if model.fit.data.random_names else "least squares"
    return [
        f"Following Corstjens et al., we then froze the regression {model.plan.formula}, "
        f"and fitted it by {method} to the {results.confirm.label} of a separate {_sample(results.confirm)}.",
        "The findings are contrasts between groups of runs on the same instances, from both samples.",
        "They are adjusted for the other parameters by a cross-fitted ridge regression.",
        *(
            ["Censored times enter through a Tobit model of their logarithms."]
            if results.confirmation.contrasts.uncapped
            else []
        ),
        "The contrasts' errors come from a jackknife, and their intervals are simultaneous (Bonferroni).",
        *(
            ["We also sampled the posterior, which is in coefficients.csv; this page gives the REML fit."]
            if results.confirmation.posterior
            else []
        ),
    ]
