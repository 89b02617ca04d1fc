"""The stages around the real runs that check the advice and the ablation."""

from typing import TYPE_CHECKING, NamedTuple

from heurlens.design.outcome_options import SOLVED
from heurlens.design.schedule import BUDGET
from heurlens.design.splits import CONFIRM, EXPLORE, VERIFY
from heurlens.design.values import Setting
from heurlens.experiment.batch import Listed
from heurlens.experiment.sample import Sample
from heurlens.experiment.study import Study
from heurlens.saving import Files, contents
from heurlens.stages.analysing import ablation, fit, importance
from heurlens.stages.declaring import Results, stage
from heurlens.stages.given import EXPERIMENT
from heurlens.stages.outcomes import Further, outcomes
from heurlens.stages.running import Numbered, confirm, explore, sample, solving

if TYPE_CHECKING:
    import pandas as pd

    from heurlens.analysis.confirmation import Confirmation
    from heurlens.analysis.importance.ablation import Ablation
    from heurlens.analysis.importance.result import Importance
    from heurlens.experiment.run_table import SplitRuns


_FEWEST_IN_A_CHECK = 12


class Conclusion(NamedTuple):
    """The findings, the advice and the ablation, with the verifying runs' results for the last two."""

    confirmation: Confirmation | None
    ablation: Ablation
    runs: pd.DataFrame | None = None
    failures: pd.DataFrame | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        return {} if self.runs is None else {f"{VERIFY}/runs": self.runs}

    def files(self) -> Files:
        return {**contents(self.ablation), **(self.confirmation.statements() if self.confirmation else {})}


def unverified(results: Results) -> Conclusion:
    """The conclusion for a user's table, which has no solver to verify it with."""
    confirmation = results[fit]
    return Conclusion(
        confirmation and confirmation.weighed(results[outcomes].confirmations, {}), results[ablation]
    )


@stage("", local=True, priority=5)
def list_settings(
    study: Study = EXPERIMENT.result,
    drawn: Sample = sample.result,
    confirmation: Confirmation | None = fit.result,
    path: Ablation = ablation.result,
) -> list[Listed]:
    """The settings to verify, each with its instances: unused ones first, then the study's own."""
    import numpy as np
    import pandas as pd

    from heurlens.analysis.advice.regions import within

    if not (count := study.instances.counts[VERIFY]):
        return []
    pool, fewest = drawn.for_checks, min(_FEWEST_IN_A_CHECK, study.config.instances.verify)
    features = pd.DataFrame([entry.features for entry in pool], [entry.name for entry in pool])
    contexts = [{BUDGET: each} for each in study.schedule.budgets] if drawn.space.contexts else [{}]
    wanted = [(setting, features.index[: max(count, fewest)]) for setting in path.settings]
    for advised in confirmation.advice.recommendations if confirmation else ():
        inside = np.any([within(advised.region, features.assign(**each)) for each in contexts], axis=0)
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
    further: Further = outcomes.result,
    first: SplitRuns = explore.result,
    second: SplitRuns | None = confirm.result,
    batches: list[Numbered] = solve_verify.results,
) -> Conclusion:
    """Puts the observed costs beside the predicted ones."""
    import pandas as pd

    from heurlens.experiment.run_table import failure_table, gathered, response_of, tabulated

    finished = gathered(study, batches)
    if not finished:
        return Conclusion(confirmation and confirmation.weighed(further.confirmations, {}), path)
    splits = {EXPLORE: first, CONFIRM: second}
    earlier = [each.written[f"{split}/runs"] for split, each in splits.items() if each]
    table, measured = tabulated(study, drawn, finished, earlier)
    values = {response_of(study, drawn, name): each.values for name, each in measured.items()}
    for each in (each for each in measured.values() if isinstance(each.censored, pd.Series)):
        values.setdefault(SOLVED, each.values * 0 + 1 - each.censored)
    columns = table[["instance", *(factor.name for factor in drawn.space.features)]]

    def costs(wanted: list[Setting], outcome: pd.Series) -> pd.DataFrame:
        """The runs of these settings, with each one's position among them as `setting`."""
        runs = columns.assign(cost=outcome)
        parts = [runs[:0].assign(setting=0)]
        for position, setting in enumerate(map(study.runnable, wanted)):
            parts.append(runs[[run.setting == setting for run in finished]].assign(setting=position))
        return pd.concat(parts, ignore_index=True)

    main = next(iter(values.values()))
    if confirmation:
        observed = {name: costs(confirmation.settings, each) for name, each in values.items()}
        confirmation = confirmation.weighed(further.confirmations, observed)
        if len(own := costs(confirmation.settings, main)):
            confirmation = confirmation.observe(own)
    if len(own := costs(path.settings, main)):
        path = path.observe(own)
    return Conclusion(confirmation, path, table, failure_table(finished))


@stage("", target="parameters.csv", local=True)
def parameters(
    shares: Importance = importance.result, conclusion: Conclusion = conclude.result
) -> pd.DataFrame:
    from heurlens.analysis.findings.parameters import parameter_table

    return parameter_table(shares, conclusion.confirmation)
