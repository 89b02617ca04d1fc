"""The stages around the real runs that check the advice and the ablation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from heurlens.design.distributions import domain_of
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError
from heurlens.design.spreadsheet import to_csv
from heurlens.design.values import Setting, Value, spell
from heurlens.pipeline.analysing import CONCLUSIONS
from heurlens.pipeline.job import Job
from heurlens.pipeline.running import gathered
from heurlens.saving import contents
from heurlens.solving import complete
from heurlens.studies.batch import Listed
from heurlens.studies.run_table import failure_table, run_table
from heurlens.studies.study import Study

if TYPE_CHECKING:
    from heurlens.analysis.importance.ablation import Ablation
    from heurlens.analysis.regression.confirmation import Confirmation


_UNSEEN = {"fit": "explore", "ablation": "confirm"}
"""The split that each stage's estimates do not come from. It stands in if no instance is spare."""


class Conclusion(NamedTuple):
    confirmation: "Confirmation"
    ablation: "Ablation"
    failures: pd.DataFrame
    runs: int


def list_settings(job: Job) -> None:
    listed: list[Listed] = []
    for stage, settings in _wanted(job.study, _results(job)).items():
        for setting in filter(None, settings):
            known = next((each for each in listed if each.setting == setting), None)
            if known is None:
                listed.append(known := Listed(setting, {"verify"}))
            known.splits.add(_UNSEEN[stage])
    job.publish(listed)


def conclude(job: Job) -> None:
    job.say("concluding")
    results = _results(job)
    finished, files = gathered(job), {}
    if finished:
        sample, listed = job.fetch("sample"), [each.setting for each in job.fetch("listed")]
        table = run_table(job.study, sample, finished)
        files = {"verify/runs.csv": to_csv(table)}
        columns = table[["instance", *(factor.name for factor in sample.space.features), "cost"]]
        numbers = pd.Series([run.number - 1 for run in finished])
        splits = pd.Series([run.entry.split for run in finished])
        for stage, settings in _wanted(job.study, results).items():
            unseen = splits.isin(["verify", _UNSEEN[stage]])
            parts = [
                columns[unseen & (numbers == listed.index(setting))].assign(setting=position)
                for position, setting in enumerate(settings)
                if setting is not None
            ]
            if parts:
                results[stage] = results[stage].observe(pd.concat(parts, ignore_index=True))
    conclusions = {
        name: content for name, content in contents(results["fit"]).items() if name.startswith(CONCLUSIONS)
    }
    conclusion = Conclusion(results["fit"], results["ablation"], failure_table(finished), len(finished))
    job.publish(conclusion, {**files, **conclusions, **contents(results["ablation"])})


def _results(job: Job) -> dict[str, Any]:
    return {stage: job.fetch(stage) for stage in _UNSEEN}


def _wanted(study: Study, results: dict[str, Any]) -> dict[str, Sequence[Setting | None]]:
    """By stage, the settings to run, with None for one that the solver would refuse."""
    return {stage: [_runnable(study, each) for each in result.settings] for stage, result in results.items()}


def _runnable(study: Study, setting: Setting) -> Setting | None:
    """The setting in the solver's types; an analysis holds levels as text and numbers as floats."""
    typed: dict[str, Value | None] = {}
    known = {"effort": study.config.effort}
    try:
        for parameter in study.parameters.parents_first:
            if parameter.name != "seed":
                value = setting.get(parameter.name)
                if value is not None:
                    domain = domain_of(parameter.distribution, {**known, **typed})
                    unsampled = isinstance(domain, Levels) and spell(value) not in domain.names
                    value = value if unsampled else domain.typed(value)  # a default may be any level
                typed[parameter.name] = value
        complete(study.solver, typed)
    except InputError:
        return None
    return typed
