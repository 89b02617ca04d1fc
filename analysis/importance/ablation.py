"""Ablation on a forest (Biedenkapp and others, 2017): which changes between two settings bring the gain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.codes import centred_within, first_rows
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.importance.coded import CodedRuns, code_runs
from heurlens.analysis.importance.forest import Forest, deviation
from heurlens.analysis.importance.observation import gains, observe_steps
from heurlens.analysis.importance.paths import Step, greedy_path
from heurlens.analysis.importance.result import as_html
from heurlens.analysis.importance.settings import describe_change, end_notes, nearest_sampled, stand_in
from heurlens.analysis.parallel import spread
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import figures
from heurlens.design.importance_options import ImportanceOptions, read_setting
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Space
from heurlens.design.values import Setting

MOST_RUNS = 30_000
_CANDIDATES = 5_000
_LEAF = 5
_CLEAR = 2
"""The difference between a path's ends must exceed this many standard deviations over the repeats."""
_REAL_STEPS = 5
"""Real runs are requested for this many steps at the source's end of each path."""


@dataclass(frozen=True, eq=False)
class Ablation:
    source: Setting
    target: Setting
    table: pd.DataFrame
    """The path in each direction on all the repeats' forests together. `setting` is a place in `settings`."""
    paths: pd.DataFrame = field(repr=False)
    """Each repeat's own path in each direction."""
    settings: list[Setting] = field(repr=False)
    """What to run for `observe`. The source comes first."""
    costs: str
    unit: str
    notes: list[str]
    scale: Scale
    family_of: Mapping[str, str] = field(repr=False)
    withheld: bool = False
    """Whether real runs failed to confirm the predicted direction from source to target."""

    def observe(self, costs: pd.DataFrame) -> Ablation:
        """Adds real runs of `settings`: one row per run, with its `instance`, `setting` and `cost`."""
        observed, notes = observe_steps(self.table, costs, self.scale, self.family_of)
        table = self.table.assign(**observed)
        start, end = table[table["direction"] == "forward"].iloc[[0, -1]].itertuples()
        wrong = (
            np.isfinite(end.low)
            and end.step > 0
            and (end.high >= 0 if end.predicted < start.predicted else end.low <= 0)
        )
        if wrong:
            table["gain"] = table["observed_gain"] = np.nan
            low, high = figures([end.low, end.high])
            notes.append(
                "The ablation is withheld, because real runs do not bear out its direction. In them, the "
                f"{self.observed_unit} to the target is between {low} and {high}."
            )
        return replace(self, table=table, notes=self.notes + notes, withheld=bool(wrong))

    @property
    def has_a_path(self) -> bool:
        return bool((self.table["step"] > 0).any()) and not self.withheld

    @property
    def whole(self) -> str:
        """What the steps' gains are parts of."""
        return "change on a log scale" if self.costs == "relative" and self.scale.log else "change"

    @property
    def observed_unit(self) -> str:
        return f"change in {self.scale.quantity} from the source"

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"importance/ablation": self.table, "importance/ablation_paths": self.paths}

    def _repr_html_(self) -> str:
        heading = f"Predicted {self.unit}, from the source to the target and back."
        return as_html([heading, *self.notes], self.table.drop(columns="setting"))


def endpoints(runs: Runs, options: ImportanceOptions, seed: int) -> tuple[Setting, Setting]:
    """The options' settings. Else from the default, or the median setting that was run, to the best one."""
    source = runs.space.default if options.source is None else read_setting(options.source, runs.space)
    target = None if options.target is None else read_setting(options.target, runs.space)
    if source is not None and not runs.space.allows(nearest_sampled(source, runs.space)):
        source = None
    if source is None or target is None:
        rng = np.random.default_rng(seed)
        rows = first_rows(runs.setting_codes)
        # The most-run settings first: in a tuner's log they are the best.
        rows = rows[np.lexsort([rng.random(len(rows)), -np.bincount(runs.setting_codes)])[:_CANDIDATES]]
        tried = runs.rows(rows).settings
        tried = [setting for setting in tried if runs.space.allows(setting)] or tried
        coded, _ = _coded(runs, options, rng)
        ranked = np.argsort(_predict([_surrogate(coded, options, rng)], tried), kind="stable")
        source = tried[ranked[len(ranked) // 2]] if source is None else source
        target = tried[ranked[0]] if target is None else target
    return source, target


def ablate(runs: Runs, source: Setting, target: Setting, options: ImportanceOptions, seed: int) -> Ablation:
    rng, space = np.random.default_rng(seed), runs.space
    coded, scale = _coded(runs, options, rng)
    notes = [*coded.notes, *end_notes(source, target, runs, options)]
    if len(coded) > MOST_RUNS:
        notes.append(f"Each repeat's forest takes {MOST_RUNS:,} random runs.")
    source, target = (stand_in(end, runs) for end in (source, target))
    forests = spread(partial(_surrogate, coded, options), rng.spawn(options.repeats))
    forward, ahead, own_ahead = _walk("forward", source, target, space, forests, coded)
    reverse, back, own_back = _walk("reverse", target, source, space, forests, coded)
    listed: list[Setting] = []
    for setting in [*forward[: 1 + _REAL_STEPS], target, *reverse[-1 - _REAL_STEPS :]]:
        listed += [] if setting in listed else [setting]
    table = pd.concat([ahead, back], ignore_index=True)
    table["setting"] = [listed.index(setting) if setting in listed else -1 for setting in forward + reverse]
    paths = pd.concat([own_ahead, own_back], ignore_index=True)
    ends = own_ahead.groupby("repeat")["predicted"]
    if abs((differences := ends.last() - ends.first()).mean()) < _CLEAR * differences.std():
        table["gain"] = paths["gain"] = np.nan
        notes.append(
            "The repeats do not agree on whether the target is better than the source, so no step is given "
            "a part of the gain."
        )
    found = Ablation(
        source, target, table, paths, listed, coded.scaling, coded.unit, notes, scale, runs.family_of
    )
    if coded.unit:
        return found
    origin = table["predicted"][0]
    table["sd"] *= 100 if scale.log or scale.yes_no else 1
    for each in (table, paths):
        each["predicted"] = scale.shown(each["predicted"] - origin)
    return replace(found, costs="relative", unit=found.observed_unit)


def _coded(runs: Runs, options: ImportanceOptions, rng: np.random.Generator) -> tuple[CodedRuns, Scale]:
    """By default costs are centred on their instance's mean, so that real runs can be compared with them."""
    coded = code_runs(runs, options, rng, runs.space.dependent_features)
    scale = Scale.of(runs, RegressionOptions())
    if options.costs != "auto" or coded.scaling != "min-max":
        return coded, replace(scale, log=False, yes_no=False) if coded.scaling == "raw" else scale
    cost = scale.sign * centred_within(scale.measure(runs), runs.blocks)
    return replace(coded, cost=cost, sign=scale.sign, unit=""), scale


def _walk(
    direction: str, start: Setting, end: Setting, space: Space, forests: list[Forest], coded: CodedRuns
) -> tuple[list[Setting], pd.DataFrame, pd.DataFrame]:
    """The settings and the steps of the path on all the forests, and the steps of each forest's own."""
    medians = {column.factor.name: column.median for column in coded.grid.columns}
    path = greedy_path(start, end, space, medians, partial(_predict, forests))
    own = spread(lambda forest: greedy_path(start, end, space, medians, partial(_predict, [forest])), forests)
    repeats = pd.concat(
        _steps(direction, each, [forest], coded.sign).assign(repeat=repeat)
        for repeat, (forest, each) in enumerate(zip(forests, own, strict=True))
    )
    return (
        [step.setting for step in path],
        _steps(direction, path, forests, coded.sign).assign(agreement=_agreement(path, own)),
        repeats[["direction", "repeat", "step", "parameter", "change", "predicted", "gain"]],
    )


def _surrogate(coded: CodedRuns, options: ImportanceOptions, rng: np.random.Generator) -> Forest:
    """Leaves of a few runs keep one lucky run from passing for a good setting."""
    return coded.thinned(MOST_RUNS, rng).forest(
        coded.refit_trees(options.trees), rng, min(_LEAF, coded.smooth_leaf)
    )


def _by_forest(forests: list[Forest], settings: Sequence[Setting]) -> Floats:
    points = forests[0].grid.points(settings)
    return np.array([forest.average(points).mean(axis=0) for forest in forests])


def _predict(forests: list[Forest], settings: Sequence[Setting]) -> Floats:
    return np.asarray(_by_forest(forests, settings).mean(axis=0))


def _steps(direction: str, path: list[Step], forests: list[Forest], sign: int) -> pd.DataFrame:
    settings = [step.setting for step in path]
    predicted = sign * _by_forest(forests, settings)
    return pd.DataFrame(
        {
            "direction": direction,
            "step": np.arange(len(path)),
            "parameter": [" + ".join(step.parameters) for step in path],
            "change": ["", *map(describe_change, settings, settings[1:], strict=False)],
            "predicted": predicted.mean(axis=0),
            "sd": deviation(predicted),
            "gain": gains(predicted.mean(axis=0)),
        }
    )


def _agreement(path: list[Step], repeats: list[list[Step]]) -> list[float]:
    """For each step, the share of the repeats that switch the same parameter there."""
    taken = [{(index, step.parameters) for index, step in enumerate(repeat)} for repeat in repeats]
    return [
        float(np.mean([(index, step.parameters) in each for each in taken]))
        for index, step in enumerate(path)
    ]
