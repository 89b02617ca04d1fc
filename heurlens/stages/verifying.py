"""The stages around the real runs that check the advice and the ablation."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from heurlens.design.splits import VERIFY
from heurlens.design.values import Setting
from heurlens.experiment.batch import Listed
from heurlens.experiment.sample import Sample
from heurlens.experiment.study import Study
from heurlens.saving import Files, contents
from heurlens.stages.analysing import ablation, fit, importance
from heurlens.stages.declaring import stage
from heurlens.stages.given import EXPERIMENT
from heurlens.stages.running import Numbered, sample, solving

if TYPE_CHECKING:
    import pandas as pd

    from heurlens.analysis.confirmation import Confirmation
    from heurlens.analysis.importance.ablation import Ablation
    from heurlens.analysis.importance.result import Importance


_FEWEST_IN_A_CHECK = 12


class Conclusion(NamedTuple):
    """The findings, the advice and the ablation, with what real runs made of the last two."""

    confirmation: Confirmation | None
    ablation: Ablation
    runs: pd.DataFrame | None = None
    failures: pd.DataFrame | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        return {} if self.runs is None else {f"{VERIFY}/runs": self.runs}

    def files(self) -> Files:
        return {**contents(self.ablation), **(self.confirmation.statements() if self.confirmation else {})}


@stage("", local=True, priority=5)
def list_settings(
    study: Study = EXPERIMENT.result,
    drawn: Sample = sample.result,
    confirmation: Confirmation | None = fit.result,
    path: Ablation = ablation.result,
) -> list[Listed]:
    """Spare instances come first. Where a region has too few of them, the study's own are added."""
    import pandas as pd

    from heurlens.analysis.advice.regions import within

    if not (count := study.instances.counts[VERIFY]):
        return []
    pool, fewest = drawn.for_checks, min(_FEWEST_IN_A_CHECK, study.config.instances.verify)
    features = pd.DataFrame([entry.features for entry in pool], [entry.name for entry in pool])
    wanted = [(setting, features.index[: max(count, fewest)]) for setting in path.settings]
    for advised in confirmation.advice.recommendations if confirmation else ():
        inside = within(advised.region, features)
        names = features.index[inside][: max(inside[:count].sum(), fewest)]
        wanted += [(advised.setting, names), (confirmation.advice.baseline, names)] if confirmation else []
    listed: list[Listed] = []
    for setting, names in wanted:
        if (runnable := study.runnable(setting)) is not None:
            if not (same := [each for each in listed if each.setting == runnable]):
                listed += (same := [Listed(runnable, set())])
            same[0].instances.update(names)
    return listed


solve_verify = solving(VERIFY, "checking the advice and the ablation with real runs", 5, list_settings)


@stage("concluding", target="findings.md", local=True, priority=5)
def conclude(
    study: Study = EXPERIMENT.result,
    drawn: Sample = sample.result,
    confirmation: Confirmation | None = fit.result,
    path: Ablation = ablation.result,
    batches: list[Numbered] = solve_verify.results,
) -> Conclusion:
    """Puts the observed costs beside the predicted ones."""
    import pandas as pd

    from heurlens.experiment.run_table import failure_table, gathered, run_table

    finished = gathered(study, batches)
    if not finished:
        return Conclusion(confirmation, path)
    table = run_table(study, drawn, finished)
    columns = table[["instance", *(factor.name for factor in drawn.space.features), "cost"]]

    def costs(wanted: list[Setting]) -> pd.DataFrame:
        """The runs of these settings, with each one's position among them as `setting`."""
        parts = [columns[:0].assign(setting=0)]
        for position, setting in enumerate(map(study.runnable, wanted)):
            own = [run.setting == setting for run in finished]
            parts.append(columns[own].assign(setting=position))
        return pd.concat(parts, ignore_index=True)

    if confirmation and len(observed := costs(confirmation.settings)):
        confirmation = confirmation.observe(observed)
    if len(observed := costs(path.settings)):
        path = path.observe(observed)
    return Conclusion(confirmation, path, table, failure_table(finished))


@stage("", target="parameters.csv", local=True)
def parameters(
    shares: Importance = importance.result, conclusion: Conclusion = conclude.result
) -> pd.DataFrame:
    from heurlens.analysis.findings.parameters import parameter_table

    return parameter_table(shares, conclusion.confirmation)
