"""Reshapes a table or a log to one row per run, with one column for the instance."""

from dataclasses import replace
from itertools import takewhile

import pandas as pd

from heurlens.analysis.labels import by_column, find_column, fold, with_plain_labels
from heurlens.design.errors import InputError
from heurlens.readers.cells import HEADINGS, NOTES
from heurlens.readers.features import instance_column
from heurlens.readers.log import Log, as_table, covering
from heurlens.readers.options import ReadOptions, as_list
from heurlens.readers.outcomes import DIRECTIONS, direction_question, usual_direction
from heurlens.readers.questions import Doubt
from heurlens.readers.roles import names
from heurlens.readers.roles.columns import as_numbers, as_outcome
from heurlens.readers.roles.inference import is_own_run_table
from heurlens.readers.roles.instances import ask_about_the_instance, joined, row_names, with_blanks_filled
from heurlens.readers.wide import Long, lengthened, transposed


def shape_table(table: pd.DataFrame, options: ReadOptions) -> tuple[Long, ReadOptions, list[str]]:
    notes, headings = list(table.attrs.get(NOTES, ())), table.attrs.get(HEADINGS, {})
    table, costs = with_plain_labels(table), as_list(options.response) or ["cost"]
    table.attrs = {}  # pandas would copy them at every step
    if (
        not (options.instance or costs[1:] or instance_column(table))
        and (turned := transposed(table, costs[0])) is not None
    ):
        table, notes = (
            turned,
            [*notes, "Each row was taken for an algorithm, and each column for an instance."],
        )
    parts = [find_column(table, name) for name in as_list(options.instance)]
    free = options.free(table, *parts, *(name for name in table if fold(name) in map(fold, costs)))
    if not parts and (named := instance_column(table[free]) or row_names(table[free])):
        parts, free = [named], [name for name in free if name != named]
        notes += [f"'{named}' was taken to name the instances."] if fold(named) != "instance" else []
    instance, features = parts[-1] if parts else None, as_list(options.features)
    table = (
        with_blanks_filled(table, [*free, *(name for name in table if name in features)], parts)
        if parts
        else table
    )
    if parts[1:]:
        instance = instance_column(table[parts]) or "instance"
        table = joined(table, parts, instance)
    shaped = lengthened(
        table, headings, costs, options.free(table, instance), instance, bool(options.maximise)
    )
    instance = instance or ("instance" if shaped.table is not table else None)
    table = shaped.table
    if not parts[1:] and not is_own_run_table(table):
        free = [name for name in options.free(table, instance, shaped.cost) if name not in shaped.aside]
        ask_about_the_instance(
            table[free],
            as_numbers(table[shaped.cost]),
            table[instance] if instance else None,
            list(takewhile(lambda name: name != instance, table)),
        )
    table[shaped.cost] = as_outcome(table[shaped.cost])
    if options.maximise is None and shaped.cost in names.SUCCESS:
        options = replace(options, maximise=True)
    if options.maximise is None and usual_direction(shaped.cost, as_numbers(table[shaped.cost])) is not False:
        raise _which_direction(shaped.cost)
    if instance is None:
        notes.append("No column seems to name the instances. If one does, give it as the instance.")
    return shaped, replace(options, instance=instance), notes


def shape_log(log: Log, options: ReadOptions) -> tuple[Long, ReadOptions, list[str]]:
    if as_list(options.response)[1:] or options.outcomes:
        raise InputError("a tuner's log is analysed for one objective at a time; name one as the cost")
    table, response, instance = as_table(log)
    domains = {f.name: covering(f, table[f.name]).domain for f in log.space if f.name in table}
    ignored = by_column(table, [*as_list(options.ignore), *as_list(options.contexts)])
    kept = [
        name for name in table if name not in (response, instance, *ignored) and table[name].notna().any()
    ]
    parameters = {name: domains.get(name) for name in kept} | by_column(table, options.parameters)
    if (maximise := log.maximise if options.maximise is None else options.maximise) is None:
        raise _which_direction("value")
    options = replace(options, instance=instance, parameters=parameters, maximise=maximise)
    seed = ["The parameter 'seed' is taken for the runs' seed, and left out."] * ("seed" in log.settings)
    return Long(table, response), options, [*log.notes, *seed]


def _which_direction(cost: str) -> Doubt:
    return Doubt(direction_question(cost), {word: {"maximise": x} for word, x in DIRECTIONS.items()})
