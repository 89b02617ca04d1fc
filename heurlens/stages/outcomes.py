"""The stage that gives each further outcome the same analysis as the main one."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from heurlens.analysis.parallel import spread
from heurlens.design.errors import InputError
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.outcome_options import SOLVED, folder_of
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.splits import CONFIRM, EXPLORE
from heurlens.saving import Files
from heurlens.stages import analysing
from heurlens.stages.declaring import Results, Source, stage
from heurlens.stages.given import IMPORTANCE, REGRESSION, SEED
from heurlens.stages.running import confirm, explore

if TYPE_CHECKING:
    from heurlens.analysis.confirmation import Confirmation
    from heurlens.analysis.runs import Runs
    from heurlens.experiment.run_table import SplitRuns

_FOR_ANY_OUTCOME = ("threshold", "margin", "confidence")
"""The keys of `regression:` that apply to every outcome. The rest apply only to the main one."""


@dataclass(frozen=True)
class Further:
    results: dict[str, Results] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """Why some outcomes could not be analysed."""

    @property
    def confirmations(self) -> list[Confirmation]:
        return [fitted for each in self.results.values() if (fitted := each[analysing.fit])]

    def files(self) -> Files:
        return {
            f"outcomes/{folder_of(outcome)}/{name}": content
            for outcome, results in self.results.items()
            for name, content in results.files().items()
        }


@stage("analysing the further outcomes", after=(analysing.kernels,), priority=5, share_of_cores=0.5)
def outcomes(
    first: SplitRuns = explore.result,
    second: SplitRuns | None = confirm.result,
    importance: ImportanceOptions = IMPORTANCE.result,
    regression: RegressionOptions = REGRESSION.result,
    seed: int = SEED.result,
) -> Further:
    from heurlens.experiment.run_table import SplitRuns, analysed_table
    from heurlens.stages.verifying import conclude, unverified

    splits = {EXPLORE: first} | ({CONFIRM: second} if second else {})
    options = RegressionOptions.read(regression.model_dump(include=set(_FOR_ANY_OUTCOME), exclude_unset=True))
    by_outcome = _by_outcome(list(splits.values()))

    def analysed(name: str) -> Results | str:
        """The outcome's results, or the reason why it cannot be analysed."""
        parts = by_outcome[name]
        if not any(each.table.groupby(each.blocks)[name].nunique().max() > 1 for each in parts):
            return f"'{name}' is not analysed, because no setting changed it on any instance."
        own = {
            split: SplitRuns(runs, whole.failures, {f"{split}/runs": analysed_table(runs)})
            for (split, whole), runs in zip(splits.items(), parts, strict=True)
        }
        given: dict[Source[Any], object] = {
            explore: own[EXPLORE],
            confirm: own.get(CONFIRM),
            outcomes: Further(),
        }
        results = Results({**given, IMPORTANCE: importance, REGRESSION: options, SEED: seed})
        try:
            results[conclude] = unverified(results)
            results.run_all()
        except InputError as error:
            return f"'{name}' could not be analysed: {error}."
        return results

    found = dict(zip(by_outcome, spread(analysed, by_outcome), strict=True))
    return Further(
        {name: each for name, each in found.items() if isinstance(each, Results)},
        [each for each in found.values() if isinstance(each, str)],
    )


def _by_outcome(splits: list[SplitRuns]) -> dict[str, list[Runs]]:
    """If a time is censored, whether a run was solved is an outcome too."""
    found = {name: [each.others[name] for each in splits] for name in splits[0].others}
    main = [each.runs for each in splits]
    taken = {name.casefold() for name in (*found, main[0].response, *main[0].space.names)}
    for parts in (main, *found.values()):
        if any(each.censored.any() for each in parts) and SOLVED not in taken:
            return found | {SOLVED: [each.solved(SOLVED) for each in parts]}
    return found
