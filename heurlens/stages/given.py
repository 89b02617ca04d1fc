"""The stages' external inputs, from a study's config or from the caller of `heurlens.analyse`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from heurlens.stages.declaring import Source

if TYPE_CHECKING:
    from heurlens.design.importance_options import ImportanceOptions
    from heurlens.design.regression_options import RegressionOptions
    from heurlens.design.report_options import ReportOptions
    from heurlens.experiment.batch import Recognised
    from heurlens.experiment.results_folder import ResultsFolder
    from heurlens.experiment.study import Study
    from heurlens.solvers.protocol import Solver


@dataclass(eq=False)
class Given[T](Source[T]):
    name: str
    read: Callable[[Study], T] | None = None
    """Reads the value from a study. None if the job supplies it."""
    stamp: Callable[[Study], object] | None = None
    """What to fingerprint in place of the value, if the value is not plain data."""


class Batch(NamedTuple):
    number: int
    """From 1."""
    total: int
    report: Callable[[float, bool], None]
    """To call after each run, with its share of the split's time, and whether it came from the store."""
    cores: int
    """How many batches run at once on this machine. 0 on a cluster, where a job does only its own runs."""


_ANALYSIS_KEYS = ("title", "importance", "regression", "report", "precision", "most_runs")


def _without_analysis(study: Study) -> Study:
    fields = type(study.config).model_fields
    defaults = {key: fields[key].get_default(call_default_factory=True) for key in _ANALYSIS_KEYS}
    return replace(study, config=study.config.model_copy(update=defaults), rounds=())


STUDY: Given[Study] = Given(
    "study", lambda study: study, lambda study: [study.stamp, study.config, str(study.rounds)]
)
EXPERIMENT: Given[Study] = Given(
    "experiment", _without_analysis, lambda study: [study.stamp, _without_analysis(study).config]
)
"""The study without the keys that concern only its analysis, so that an edit to those repeats no sampling."""
SOLVER: Given[Solver] = Given("solver", lambda study: study.solver, lambda study: study.call)
RECOGNISED: Given[Recognised] = Given("solver version")
"""The workflow settles it at its start, and it is part of the fingerprints."""
SEED: Given[int] = Given("seed", lambda study: study.seed)
IMPORTANCE: Given[ImportanceOptions] = Given("importance:", lambda study: study.config.importance)
REGRESSION: Given[RegressionOptions] = Given("regression:", lambda study: study.config.regression)
REPORT: Given[ReportOptions] = Given("report:", lambda study: study.config.report)
PAINTED: Given[bool] = Given("painted", lambda study: True)
"""False skips rendering the figures, when only one is wanted at another size."""
FOLDER: Given[ResultsFolder] = Given("folder")
BATCH: Given[Batch] = Given("batch")
DRAWN: Given[None] = Given("drawn settings", lambda study: None)
"""Tells a solving stage to draw its settings, in place of a list of them."""
