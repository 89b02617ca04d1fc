"""`hl.fanova`, `hl.select` and `hl.ablate`: what matters in a table of runs.

Each reads its runs as `hl.analyse` does, and runs one stage. A further keyword is either one of
`hl.analyse`'s, such as `maximise`, `parameters` or `ignore`, or a key of a study's `importance:` section.
All the runs are used, unless a column `split` keeps some back.
"""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from heurlens.analysis.importance.ablation import Ablation
from heurlens.analysis.importance.result import Importance
from heurlens.analysis.importance.selection import Selection
from heurlens.api.starting import plain, start
from heurlens.design.analysis_options import AnalysisOptions
from heurlens.design.errors import InputError, suggest
from heurlens.design.expression import Expression
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.values import Setting
from heurlens.readers.dataset import Dataset, read_dataset
from heurlens.readers.options import ReadOptions
from heurlens.stages import analysing
from heurlens.stages.declaring import Results


def fanova(
    runs: Any,
    response: str = "cost",
    instance: str | None = None,
    order: int = 2,
    seed: int = 0,
    resamples: int = 0,
    *,
    group_features: bool = False,
    **options: Any,
) -> Importance:
    """Each effect's share of the variance of the response, for every effect of up to `order` factors.

    `resamples` (30 is enough) adds intervals and the noise floor. `features=False` leaves the features out;
    `group_features` makes one factor of those that depend on each other.
    """
    use_features = options.pop("features") if isinstance(options.get("features"), bool) else True
    dataset, keys = _read(runs, response, instance, options)
    results = _start(dataset, keys | {"order": order, "resamples": resamples, "features": use_features}, seed)
    grouped = results[analysing.exploration].grouped if group_features else None
    return _noted(grouped or results[analysing.importance], dataset)


def select(
    runs: Any,
    response: str = "cost",
    instance: str | None = None,
    repeats: int = 10,
    seed: int = 0,
    **options: Any,
) -> Selection:
    """The order in which forward selection adds the factors, and backward elimination removes them."""
    dataset, keys = _read(runs, response, instance, options)
    return _noted(_start(dataset, keys | {"repeats": repeats}, seed)[analysing.selection], dataset)


def ablate(
    runs: Any,
    source: Setting | None = None,
    target: Setting | None = None,
    response: str = "cost",
    instance: str | None = None,
    repeats: int = 10,
    seed: int = 0,
    *,
    forbidden: Iterable[str] = (),
    **options: Any,
) -> Ablation:
    """Which of the changes from `source` to `target` bring the gain, one parameter at a time.

    Either may be a row of `runs`. By default, they are a mid-range setting and the best one. No step passes
    through a setting for which one of the `forbidden` conditions holds.
    """
    dataset, keys = _read(runs, response, instance, options)
    rules = tuple(map(Expression.parse, [forbidden] if isinstance(forbidden, str) else forbidden))
    space = replace(dataset.runs.space, forbidden=dataset.runs.space.forbidden + rules)
    others = set(map(str, getattr(runs, "columns", ()))) - {factor.name for factor in space.parameters}
    for key, end in (("source", source), ("target", target)):
        if end is not None:
            keys[key] = {str(name): value for name, value in dict(end).items() if str(name) not in others}
    dataset = replace(dataset, runs=replace(dataset.runs, space=space))
    results = _start(dataset, keys | {"repeats": repeats, "order": 1}, seed)
    return _noted(results[analysing.ablation], dataset)


def _read(
    runs: Any, response: str, instance: str | None, options: dict[str, Any]
) -> tuple[Dataset, dict[str, Any]]:
    """Reads the runs, and returns them with the remaining options."""
    known = [*(field.name for field in fields(ReadOptions)), *ImportanceOptions.model_fields]
    for key in sorted(options.keys() - known):
        raise InputError(f"unknown key '{key}'; {suggest(key, known)}")
    reading = {field.name: options.pop(field.name) for field in fields(ReadOptions) if field.name in options}
    return read_dataset(runs, ReadOptions(response=response, instance=instance, **reading)), options


def _start(dataset: Dataset, keys: dict[str, Any], seed: int) -> Results:
    options = AnalysisOptions(importance=ImportanceOptions.read(plain(keys)))
    options.importance.check(dataset.runs.space)
    return start(dataset, options, seed, keep_back=bool(dataset.confirming))


def _noted[Result: (Importance, Selection, Ablation)](result: Result, dataset: Dataset) -> Result:
    return replace(result, notes=dataset.notes + result.notes)
