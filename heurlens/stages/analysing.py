"""The stages from the run tables to the fit."""

from typing import TYPE_CHECKING

from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.regression_options import RegressionOptions
from heurlens.stages.declaring import stage
from heurlens.stages.given import IMPORTANCE, REGRESSION, SEED
from heurlens.stages.running import confirm, explore

if TYPE_CHECKING:
    from heurlens.analysis.comparison.comparing import Comparison
    from heurlens.analysis.confirmation import Confirmation
    from heurlens.analysis.contrasts.asking import Contrasts
    from heurlens.analysis.importance.ablation import Ablation
    from heurlens.analysis.importance.exploration import Exploration
    from heurlens.analysis.importance.result import Importance
    from heurlens.analysis.importance.selection import Selection
    from heurlens.analysis.plan.plan import Plans
    from heurlens.experiment.run_table import SplitRuns


@stage("compiling the analyses (slow only the first time)", shared=True, priority=70)
def kernels() -> None:
    from heurlens.analysis.compiling import compile_kernels

    compile_kernels()


@stage("fANOVA", target="importance.csv", after=(kernels,), priority=60, share_of_cores=0.5)
def importance(
    split: SplitRuns = explore.result, options: ImportanceOptions = IMPORTANCE.result, seed: int = SEED.result
) -> Importance:
    from heurlens.analysis.importance.fanova import fanova

    return fanova(split.runs, options, seed)


@stage("further fANOVAs", priority=30, share_of_cores=0.5)
def exploration(
    split: SplitRuns = explore.result,
    main: Importance = importance.result,
    options: ImportanceOptions = IMPORTANCE.result,
    seed: int = SEED.result,
) -> Exploration:
    from heurlens.analysis.importance.exploration import explore_further

    return explore_further(split.runs, main, options, seed)


@stage("selection and elimination", after=(kernels,), share_of_cores=0.5)
def selection(
    split: SplitRuns = explore.result, options: ImportanceOptions = IMPORTANCE.result, seed: int = SEED.result
) -> Selection:
    from heurlens.analysis.importance.selection import select

    return select(split.runs, options, seed)


@stage("ablation", provisional=True, after=(kernels,), priority=50)
def ablation(
    split: SplitRuns = explore.result, options: ImportanceOptions = IMPORTANCE.result, seed: int = SEED.result
) -> Ablation:
    from heurlens.analysis.importance.ablation import ablate, endpoints

    return ablate(split.runs, *endpoints(split.runs, options, seed), options, seed)


@stage("planning the regression", target="plan.yaml", local=True, priority=60)
def plan(
    split: SplitRuns = explore.result,
    shares: Importance = importance.result,
    options: RegressionOptions = REGRESSION.result,
) -> Plans | None:
    """No input of this stage comes from the confirming runs."""
    from heurlens.analysis.plan.choosing import make_plans

    return None if split.runs.design.exploratory else make_plans(split.runs, shares, options)


@stage("comparing the runs", target="contrasts.csv", priority=6)
def contrasts(
    first: SplitRuns = explore.result,
    second: SplitRuns | None = confirm.result,
    options: RegressionOptions = REGRESSION.result,
) -> Contrasts | None:
    from heurlens.analysis.contrasts.asking import contrast

    return contrast(first.runs.joined(second.runs), options) if second else None


@stage("comparing the algorithms", priority=4)
def comparison(
    first: SplitRuns = explore.result,
    second: SplitRuns | None = confirm.result,
    options: RegressionOptions = REGRESSION.result,
) -> Comparison | None:
    from heurlens.analysis.comparison.comparing import compare_algorithms

    return compare_algorithms(first.runs.joined(second.runs) if second else first.runs, options)


# Lower priority than the solving batches, so that all studies finish at about the same time.
@stage("fitting", target="coefficients.csv", priority=5, share_of_cores=0.25)
def fit(
    plans: Plans | None = plan.result,
    split: SplitRuns | None = confirm.result,
    compared: Contrasts | None = contrasts.result,
    options: RegressionOptions = REGRESSION.result,
    seed: int = SEED.result,
) -> Confirmation | None:
    from heurlens.analysis import confirmation

    return (
        confirmation.confirm(plans, split.runs, compared, options, seed)
        if plans and split and compared
        else None
    )
