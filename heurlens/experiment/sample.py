"""A study's instances, and the space that its analyses work in."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from heurlens.design.distributions import Formula
from heurlens.design.domains import Levels, Range, extent
from heurlens.design.errors import InputError, located
from heurlens.design.expression import Expression
from heurlens.design.parameters import Parameter
from heurlens.design.schedule import BUDGET, NAMED
from heurlens.design.space import Factor, Space, joined
from heurlens.design.splits import CONFIRM, EXPLORE, SPLITS, VERIFY
from heurlens.design.values import Setting, Value
from heurlens.experiment.entry import Entry
from heurlens.experiment.generated import Generated
from heurlens.experiment.solving import complete
from heurlens.experiment.study import Study

RESERVED = ("instance", "seed", "cost", "status")
_TRIAL_SETTINGS = 100


@dataclass(frozen=True)
class Sample:
    entries: dict[str, list[Entry]]
    """By split."""
    space: Space
    notes: tuple[str, ...]

    @property
    def for_checks(self) -> list[Entry]:
        """Every instance, in the order in which the verifying runs use them."""
        return [*self.entries[VERIFY], *self.entries[CONFIRM], *self.entries[EXPLORE]]

    @property
    def pictured(self) -> Entry:
        """The instance whose best solution the report shows: the median in the first feature."""
        entries = self.entries[EXPLORE]
        return sorted(entries, key=lambda entry: next(iter(entry.quantities.values()), 0))[len(entries) // 2]


def draw_sample(study: Study, limit: int | None = None) -> Sample:
    """Draws every instance, setting and budget once, so that a fault in one shows before any run.

    With a `limit`, only that many generated instances of explore, as a quick trial.
    """
    source = study.instances
    with located("instances"):
        if limit and isinstance(source, Generated):
            source = replace(source, counts=dict.fromkeys(SPLITS, 0) | {EXPLORE: limit})
        entries = {split: source.entries(split) for split in SPLITS}
    studied = entries[EXPLORE] + entries[CONFIRM]
    settings = []
    for entry in studied[:limit]:
        for number in range(1, len(study.schedule) + 1)[: limit and _TRIAL_SETTINGS]:
            setting, seed = study.draw(entry, turn := study.schedule.turn(number))
            study.run(entry, setting, seed, number, turn.budget)
            settings.append(setting)
    space = _space(study, studied, settings)
    if study.config.instances.verify and not study.named:
        _try_verifying_budgets(study, space, studied[0], settings[0])
    return Sample(entries, space, tuple(source.notes))


def _try_verifying_budgets(study: Study, space: Space, entry: Entry, drawn: Setting) -> None:
    """Checks the budget at the defaults and at the ends of ranges, which the verifying runs may use."""
    at_ends = [
        {**drawn, factor.name: end}
        for factor in space.parameters
        if isinstance(factor.domain, Range) and drawn[factor.name] is not None
        for end in (factor.domain.low, factor.domain.high)
    ]
    for setting in filter(space.allows, [space.default or drawn, *at_ends]):
        try:
            whole = complete(study.solver, setting)
        except InputError:
            continue  # a setting that the solver refuses is never run
        study.budget(entry, whole)


def with_file(study: Study, entry: Entry, folder: Path) -> Entry:
    """Writes a generated instance into the folder, for a solver that reads files."""
    source = study.instances
    if study.solver.problem or not isinstance(source, Generated):
        return entry
    folder.mkdir(parents=True, exist_ok=True)
    path = folder.absolute() / f"{entry.name}.txt"
    source.problem.write(source.load(entry), path)
    return replace(entry, path=path, words=(str(path),))


def _space(study: Study, entries: list[Entry], settings: list[Setting]) -> Space:
    declared = [parameter for parameter in study.parameters.declared if parameter.name != "seed"]
    if study.named:  # the others are compared with the first
        parameters = [Factor(NAMED, Levels(tuple(study.named)), default=next(iter(study.named)))]
    else:
        parameters = [_parameter(study, parameter, settings) for parameter in declared]
    if all(factor.constant and not factor.as_observed for factor in parameters):
        raise InputError("parameters: none varies; give at least one a distribution or a list")
    names = list(dict.fromkeys(name for entry in entries for name in entry.features))
    features = [_feature(study, name, [entry.features.get(name) for entry in entries]) for name in names]
    if (budgets := study.schedule.budgets)[1:]:
        features.append(
            Factor(BUDGET, Range(budgets[0], budgets[-1], log=True), "feature", True, context=True)
        )
    taken = [*RESERVED, *filter(None, [study.config.instances.family])]
    for factor in [*parameters, *features]:
        if factor.name in taken:
            raise InputError(f"the run table has another column '{factor.name}'; rename this {factor.role}")
        taken.append(factor.name)
    if study.config.objective in ["instance", *taken[len(RESERVED) :]]:
        raise InputError(f"objective: '{study.config.objective}' names another column; choose another name")
    for name in {"instance", *taken[len(RESERVED) :]}.intersection(study.outcomes.options):
        raise InputError(f"outcomes: '{name}' names another column; rename one of the two")
    rules = () if study.named else (*study.parameters.forbidden, *_out_of_bounds(study, declared))
    return Space((*parameters, *features), rules, _dependent(study, entries, names))


def _out_of_bounds(study: Study, parameters: list[Parameter]) -> Iterator[Expression]:
    """Bounds that depend on other parameters, as rules that forbid crossing them."""
    for parameter in parameters:
        if isinstance(parameter.distribution, Formula):
            yield parameter.distribution.crossed_by(parameter.name).given({"effort": study.config.effort})


def _parameter(study: Study, parameter: Parameter, settings: list[Setting]) -> Factor:
    name, distribution, default = parameter.name, parameter.distribution, parameter.default
    if default is None and study.solver.options:
        default = study.solver.options[name].default
    domain = (
        extent([setting[name] for setting in settings]) if isinstance(distribution, Formula) else distribution
    )
    adapts = default is None and study.solver.options is not None
    factor = Factor(name, domain, "parameter", domain is not distribution, parameter.when, default, adapts)
    # What the study holds constant is constant in its default setting too.
    return replace(factor, default=domain.draw(0.5), default_adapts=False) if factor.constant else factor


def _feature(study: Study, name: str, values: list[Value | None]) -> Factor:
    sampled = study.instances.sampled_features.get(name)
    # A generator may round what it draws, and so step just past the range.
    if sampled and all(isinstance(v, int | float) and sampled.low <= v <= sampled.high for v in values):
        return Factor(name, sampled, "feature")
    return Factor(name, extent(values), "feature", as_observed=True)


def _dependent(study: Study, entries: list[Entry], names: list[str]) -> tuple[tuple[str, ...], ...]:
    """Groups of dependent features: from the generator's design, or for files, from correlations."""
    if isinstance(study.instances, Generated):
        return joined(names, study.instances.design.dependent)
    import pandas as pd

    from heurlens.readers.roles.dependence import dependent_groups

    return dependent_groups(pd.DataFrame([entry.features for entry in entries]))
