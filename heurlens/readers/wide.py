"""Tables as papers print them: one row for each instance, and one or more columns for each algorithm."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.labels import find_column, fold, words
from heurlens.analysis.wording import quoted
from heurlens.design.errors import InputError
from heurlens.readers.header import Heading
from heurlens.readers.questions import Doubt
from heurlens.readers.roles import names
from heurlens.readers.roles.columns import as_numbers

_MOST_READINGS = 6
_FEW_REPEATS = 0.1
_AVERAGE = names.Kind("mean|avg|average")
_SUMMARY = names.Kind("mean|avg|average|median|min|max|best|worst|std|sd|count|sum")


class Long(NamedTuple):
    """One row for each run."""

    table: pd.DataFrame
    cost: str
    aside: Mapping[str, str] = {}
    """The columns that hold other results of the algorithms, each with that reason."""
    shared: Sequence[str] = ()
    """The columns that all the algorithms had in common."""


def lengthened(
    table: pd.DataFrame,
    headings: Mapping[str, Heading],
    costs: Sequence[str],
    free: list[str],
    instance: str | None,
    maximise: bool,
) -> Long:
    """`free` are the columns to which the user has given no role."""
    if blocks := _blocks(table, headings, costs):
        cost = next(iter(next(iter(blocks.values()))))
    elif costs[1:] and not {fold(each.group) for each in headings.values()} >= set(map(fold, costs)):
        cost = "objective" if maximise else "cost"  # "a higher cost is better" would confuse
        blocks = {name: {cost: name} for name in (find_column(table, each) for each in costs)}
    else:
        cost = _one_cost(table, headings, "cost" if costs[1:] else costs[0], free, instance)
        beside = [
            name
            for name in headings
            if cost in headings and names.is_measured(headings[name].group) and name != cost
        ]
        return Long(table, cost, dict.fromkeys(beside, "another summary of the runs"))
    used = [column for block in blocks.values() for column in block.values()]
    later = table.columns[min(map(table.columns.get_loc, used)) :]
    # Set the algorithms' other results aside: as features, they would seem to explain the costs.
    results = [
        name
        for name in free
        if name not in used
        and not _describes_instances(name)
        and (
            names.is_measured(name)
            or _is_of_an_algorithm(name, blocks)
            or (name in headings and name in later)
            or _alike(table[name], table[used[0]])
        )
    ]
    shared = table.drop(columns=[*used, *results]).copy()
    if instance is None:
        shared["instance"] = np.arange(len(table)) + 1
    elif 0 < (again := table[instance].duplicated()).mean() < _FEW_REPEATS:  # two instances of one name
        shared[instance] = table[instance].astype(str) + np.where(again, " (again)", "")
    own = list(dict.fromkeys(name for block in blocks.values() for name in block))
    key = "run" if all(name in names.ONE_RUN for name in blocks) else "algorithm"
    for taken in {key, *own}.intersection(shared):
        raise InputError(f"the algorithms' columns make a new column '{taken}', but there is one; rename it")
    parts = [
        shared.assign(**{key: each}).join(table[list(block.values())].set_axis(list(block), axis=1))
        for each, block in blocks.items()
    ]
    aside = dict.fromkeys([*own[1:], *results], "another result of the algorithms")
    return Long(pd.concat(parts, ignore_index=True), cost, aside, list(shared))


def transposed(table: pd.DataFrame, cost: str) -> pd.DataFrame | None:
    """One row for each run, if the table has one row for each algorithm and one column for each instance."""
    first, *others = table.columns
    results = [name for name in others if not (name in _SUMMARY or names.is_measured(name))]
    if first not in names.ALGORITHM or not table[first].is_unique or fold(cost) in map(fold, table):
        return None
    if len(results) < max(3, 0.8 * len(others)) or not all(
        _holds_results(table[name], 1) for name in results
    ):
        return None
    return table.melt(first, results, "instance", cost)


def _describes_instances(name: str) -> bool:
    return name in names.BOUND or name in names.SIZE or name in names.CLASS


def _is_of_an_algorithm(name: str, algorithms: Iterable[str]) -> bool:
    ends = {end for each in algorithms for end in (words(each).split()[:1] + words(each).split()[-1:])}
    return any(len(word) > 1 and word in ends for word in words(name).split())


def _blocks(
    table: pd.DataFrame, headings: Mapping[str, Heading], costs: Sequence[str]
) -> dict[str, dict[str, str]]:
    """Under a two-row header, each algorithm's columns by what they hold, with the cost first."""
    for algorithm_of, measure_of in ((1, 0), (0, 1)):  # the algorithms may be in either row
        blocks: dict[str, dict[str, str]] = {}
        for column, heading in headings.items():
            if column in table:
                blocks.setdefault(heading[algorithm_of], {})[heading[measure_of]] = column
        found = {
            each: {name: block[name]} | block
            for each, block in blocks.items()
            for name in block
            if [fold(name)] == list(map(fold, costs))
        }
        if len(found) > 1 and not all(each in _SUMMARY for each in found):
            return found
    return {}


def _one_cost(
    table: pd.DataFrame, headings: Mapping[str, Heading], cost: str, free: list[str], instance: str | None
) -> str:
    under = [name for name, heading in headings.items() if fold(cost) in map(fold, heading)]
    found = [name for name in table if words(name) == words(cost)] or [
        name for name in under if under == [name] or headings[name].name in _AVERAGE
    ]
    numbers = [
        name
        for name in free
        if not _describes_instances(name)
        and name not in names.SEED
        and name not in names.RUN_NUMBER
        and _holds_results(table[name])
    ]
    is_wide = instance is not None and _has_one_row_each(table[free], table[instance])
    if not found:
        offered = dict(list(_candidates(headings, under or numbers, is_wide))[:_MOST_READINGS])
        question = (
            f"The runs have no column '{cost}'. They have {quoted(list(table), 30)}. "
            "Which is the cost? If a higher one is better, also ask to maximise."
        )
        raise (
            Doubt(question, {text: {"response": each} for text, each in offered.items()})
            if offered
            else InputError(question)
        )
    cost = find_column(table, cost) if found[1:] else found[0]
    rivals = [name for name in numbers if is_wide and (name == cost or _alike(table[name], table[cost]))]
    if others := [name for name in rivals if name != cost and not names.is_measured(name)]:
        readings = {"The costs of one algorithm each": {"response": rivals}, "Features": {"features": others}}
        raise Doubt(
            f"Each instance has one row, and {quoted(others)} lie near '{cost}'. What are they?", readings
        )
    return cost


def _has_one_row_each(free: pd.DataFrame, instance: pd.Series) -> bool:
    """Whether an instance has about one row, or one for each repetition."""
    repeats = [
        free[name]
        for name in free
        if (name in names.SEED or name in names.RUN_NUMBER) and free[name].nunique() <= len(free) / 4
    ]
    return bool(pd.concat([instance, *repeats], axis=1).duplicated().mean() < _FEW_REPEATS)


def _candidates(
    headings: Mapping[str, Heading], numbers: list[str], is_wide: bool
) -> Iterator[tuple[str, str | list[str]]]:
    """What may be the cost, with the likeliest first."""
    numbers = sorted(
        numbers, key=lambda name: (not names.is_measured(name) and name not in names.GAIN, name in names.TIME)
    )
    if (repeats := [name for name in numbers if name in names.ONE_RUN])[1:]:
        yield "One column for each run", repeats
        numbers = [name for name in numbers if name not in repeats]
    groups: dict[str, dict[str, str]] = {}
    for name in numbers:
        split = words(name).split()
        ends = [(" ".join(split[:at]), " ".join(split[at:])) for at in {1, len(split) - 1} if split[1:]]
        for first, second in [headings[name]] if name in headings else ends:
            groups.setdefault(first, {})[second] = groups.setdefault(second, {})[first] = name
    # In `ga_best, ga_time, sa_best, sa_time`, the algorithms are the parts that name no measure.
    shared = {
        part: list(group.values())
        for part, group in groups.items()
        if len(group) > 1
        and not any(map(names.is_measured, group))
        and (is_wide or all(len(groups[each]) > 1 for each in group))
        and (
            names.is_measured(part)
            or any(names.is_measured(other) for each in group for other in groups[each])
        )
    }
    for part, group in sorted(shared.items(), key=lambda pair: (-len(pair[1]), pair[0] in names.TIME)):
        yield f"'{part}' of each algorithm", part if group[0] in headings else group
    plain = [name for name in numbers if not names.is_measured(name)] or numbers
    if is_wide and not shared and plain[1:]:
        yield "One column for each algorithm", plain
    elif not (is_wide and shared):
        yield from ((f"'{name}'", name) for name in numbers)


def _holds_results(column: pd.Series, fewest: int = 3) -> bool:
    numbers = as_numbers(column)
    return bool(numbers.count() > column.count() / 2 and numbers.nunique() >= fewest)


def _alike(first: pd.Series, second: pd.Series) -> bool:
    """Whether they could be two algorithms' results on the same instances."""
    pairs = pd.DataFrame({"first": as_numbers(first), "second": as_numbers(second)}).dropna()
    if len(pairs) < 3 or pairs.nunique().min() < 3:
        return False
    return bool(
        0.5 < (pairs["first"] / pairs["second"]).median() < 2 and pairs.corr("spearman").iloc[0, 1] > 0.8
    )
