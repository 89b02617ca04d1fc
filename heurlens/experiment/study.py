"""A study's config, bound to its solver and instances."""

import os
import shlex
import sys
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

from heurlens.design.config import Config, StudyConfig
from heurlens.design.distributions import domain_of
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError, located
from heurlens.design.experiment_design import Design
from heurlens.design.expression import Expression
from heurlens.design.growth import Round
from heurlens.design.instance_design import InstanceDesign
from heurlens.design.parameters import Parameters
from heurlens.design.read_parameters import check_condition, held_to, read_parameters
from heurlens.design.sampling import draw_seed, draw_setting
from heurlens.design.schedule import NAMED, Schedule, Turn, declared_by, every_setting, named_setting
from heurlens.design.splits import CONFIRM, EXPLORE, VERIFY
from heurlens.design.values import Setting, Value, spell
from heurlens.experiment.budget import BudgetFormula
from heurlens.experiment.catalogue import find_problem, find_solver
from heurlens.experiment.entry import Entry, scaled
from heurlens.experiment.generated import Generated
from heurlens.experiment.instance_files import InstanceFiles
from heurlens.experiment.instance_names import instance_paths
from heurlens.experiment.outcomes import StudyOutcomes
from heurlens.experiment.solving import complete
from heurlens.fingerprint import fingerprint
from heurlens.solvers.protocol import Budget, Run, Solver
from heurlens.solvers.sources import digest_files

_FEWEST_VERIFYING = 8
"""The fewest verifying instances at any `scale`. Fewer could not measure a gain."""
_TYPICAL_SETTINGS = 10
"""How many settings estimate the mean of a budget that depends on the setting."""


@dataclass(frozen=True)
class Study:
    name: str
    config: StudyConfig
    seed: int
    scale: float
    folder: Path
    """The folder that the config's paths are relative to."""
    position: int = 0
    """Its place among the config's studies, from 0."""
    rounds: tuple[Round, ...] = ()
    """With `precision`: each round's size, and the interval width that it reached."""

    @classmethod
    def of(cls, config: Config, name: str, folder: Path, rounds: tuple[Round, ...] = ()) -> Study:
        study = config.studies[name]
        study = study.model_copy(update={"effort": config.effort or study.effort})
        study = rounds[-1].applied_to(study) if rounds else study
        return cls(name, study, config.seed, config.scale, folder, list(config.studies).index(name), rounds)

    @property
    def design(self) -> Design:
        seeds = [each.distribution for each in self.parameters.declared if each.name == "seed"]
        fixed = any(isinstance(each, Levels) and len(each.values) == 1 for each in seeds)
        others = [each.distribution for each in self.parameters.declared if each.name != "seed"]
        recur = all(isinstance(each, Levels) for each in others)
        schedule = self.schedule
        blocked, crossed = schedule.settings * schedule.seeds > 1, bool(schedule.designed)
        return Design(blocked=blocked, crossed=crossed, shared_seed=fixed and (recur or crossed))

    @cached_property
    def schedule(self) -> Schedule:
        config, parameters = self.config, self.parameters
        with located("settings"):
            designed = (
                every_setting(parameters, {"effort": config.effort}) if config.settings == "all" else []
            )
        designed += [{NAMED: name} for name in self.named]
        seeds = config.seeds
        for listed in (each.distribution for each in parameters.declared if each.name == "seed"):
            if isinstance(listed, Levels) and designed and "seeds" not in config.model_fields_set:
                seeds = len(listed.values)
            elif isinstance(listed, Levels) and seeds > len(listed.values):
                raise InputError(f"seeds: `seed` lists only {len(listed.values)}; list more, or remove it")
        if (
            config.budgets
            and config.budget is None
            and config.seconds is None
            and not self.solver.default_budget
        ):
            raise InputError("budgets: they are multiples of `budget` or `seconds`; give one of those")
        count = config.settings if isinstance(config.settings, int) else len(designed)
        return Schedule(count, designed, seeds, config.budgets or [1])

    @cached_property
    def named(self) -> dict[str, Setting]:
        """The named settings, if any. The analyses then have one parameter: the setting's name."""
        given, found = self.config.settings, dict[str, Setting]()
        # A built-in solver has defaults of its own, and so may one whose parameters the study does not list.
        whole = self.solver.options is None and bool(self.config.parameters.keys() - {"seed"})
        for name, values in given.items() if isinstance(given, dict) else ():
            with located(f"settings: {name}"):
                setting = named_setting(values, self.parameters, {"effort": self.config.effort}, whole)
                for other in found:
                    if complete(self.solver, found[other]) == complete(self.solver, setting):
                        raise InputError(f"it is the same setting as {other}; change or remove one")
                found[name] = setting
        return found

    def values_of(self, setting: Setting) -> Setting:
        """The parameter values of a named setting. Any other setting is returned unchanged."""
        return self.named.get(str(setting.get(NAMED)), setting)

    @cached_property
    def _declared(self) -> Parameters:
        with located("parameters"):
            if self.config.parameters_file:
                from heurlens.design import irace

                parameters = irace.read_parameters(self.folder / self.config.parameters_file)
            else:
                parameters = read_parameters(self.config.parameters, {"effort": self.config.effort})
        if isinstance(self.config.settings, dict):
            parameters = declared_by(self.config.settings, parameters)
        with located("forbidden"):
            forbidden = tuple(map(Expression.parse, self.config.forbidden))
            for rule in forbidden:
                check_condition(rule, parameters)
        return replace(parameters, forbidden=parameters.forbidden + forbidden)

    @cached_property
    def parameters(self) -> Parameters:
        options, declared = self.solver.options, self._declared
        allowed = None if options is None else {name: option.allowed for name, option in options.items()}
        with located("parameters"):
            return held_to(declared, allowed)

    @cached_property
    def solver(self) -> Solver:
        given, declared = self.config.solver, self._declared
        with located("solver"):
            for name in given.files:
                if not (self.folder / name).exists():
                    raise InputError(
                        f"files: there is no {self.folder / name}; paths start from the config's folder"
                    )
            if given.name:
                return find_solver(given.name, self.folder)
            from heurlens.solvers import external

            limits = external.Limits(self.outcomes.time_limit, given.cpu_limit)
            instances = partial(instance_paths, self.config.instances, self.folder, given.ignore)
            if given.function:
                return external.function_solver(given.function, self.folder, limits, instances)
            return external.command_solver(self._command(), declared, self.folder, limits, instances)

    @property
    def solver_roots(self) -> dict[str, str]:
        """The files and folders that make up the solver, by names that survive a move."""
        roots = {} if self.is_built_in else {"": str(self.folder)}
        for source in self.solver.sources:
            beside = not self.is_built_in and source.is_relative_to(self.folder)
            roots[os.path.relpath(source, self.folder) if beside else f"<{source.name}>"] = str(source)
        return roots | {os.path.normpath(name): str(self.folder / name) for name in self.config.solver.files}

    @cached_property
    def outcomes(self) -> StudyOutcomes:
        return StudyOutcomes(self.config)

    def imported_modules(self) -> dict[str, str]:
        """The files of the modules that a `function` solver imported from outside the config's folder."""
        imported = self.solver.imported() if self.solver.imported else {}
        return {name: file for name, file in imported.items() if not file.startswith(f"{self.folder}/")}

    @property
    def may_replay(self) -> bool:
        """A run with a budget in seconds does not repeat exactly."""
        return self.config.solver.replay and self.config.seconds is None

    @property
    def is_built_in(self) -> bool:
        return ":" not in (self.config.solver.name or ":")

    def _command(self) -> list[str]:
        command = self.config.solver.command or []
        if isinstance(command, list):
            return command
        try:
            return [command] if (self.folder / command).is_file() else shlex.split(command)
        except (ValueError, OSError) as error:
            raise InputError(f"command: cannot split it into words ({error}); write it as a list") from None

    @cached_property
    def call(self) -> list[object]:
        """How the solver is called, with a command's switches in order, since no setting records those."""
        given = self.config.solver
        switches = [[p.name, p.switch] for p in self._declared.declared if p.switch is not None]
        return [self._command(), switches] if given.command else [given.function or self.solver.name]

    @property
    def stamp(self) -> str:
        """Everything outside the study's config that decides which runs it wants."""
        file = self.config.parameters_file
        # A solver or a generator that is named as `module:NAME` decides settings and instances too.
        modules = [
            name.partition(":")[0]
            for name in (self.config.solver.name, self.config.instances.generator)
            if name and ":" in name
        ]
        stamp, files = self.instances.stamp, [self.folder / file] if file else []
        files += [Path(sys.modules[name].__file__ or "") for name in modules]
        return fingerprint(self.seed, self.scale, str(self.folder), stamp, digest_files(files))

    @cached_property
    def instances(self) -> Generated | InstanceFiles:
        given, solver = self.config.instances, self.solver
        with located("instances"):
            if (kinds := sum(map(bool, (given.generator, given.files, given.list_file)))) != 1:
                if given.generator and kinds > 1:
                    raise InputError(
                        "a study has a generator or files; for files, remove `generator` and its keys"
                    )
                unknown = "".join(f"unknown key '{key}'; " for key in list(given.model_extra or ())[:1])
                raise InputError(f"{unknown}give exactly one of generator, files and list")
            if not given.generator:
                ignore = self.config.solver.ignore
                return InstanceFiles(given, self.folder, solver.problem, self.seed, self.scale, ignore)
            problem = find_problem(given.generator, self.folder)
            if solver.problem not in (None, problem):
                raise InputError(
                    f"{solver.name} cannot solve {problem.name}; use its own problem's generator"
                )
            design = InstanceDesign.read(given, problem.per_instance, problem.per_element, self.config.effort)
            if given.features or given.keys_that_need_a_table or not (given.count or design.grid):
                raise InputError(
                    "a generator needs `count`, the number of instances in each split. It takes no "
                    "`features` or `family`, and `best_known` can only be `found`"
                )
            count = scaled(given.count or max(1, len(design.grid) // 2), self.scale)
            verify = min(count, given.verify, max(round(given.verify * self.scale), _FEWEST_VERIFYING))
            return Generated(problem, design, self.seed, {EXPLORE: count, CONFIRM: count, VERIFY: verify})

    @cached_property
    def _budget(self) -> BudgetFormula | None:
        written = self.config.seconds if self.config.budget is None else self.config.budget
        if written is None:
            return None
        domains = {p.name: p.distribution for p in self.parameters.declared if p.name != "seed"}
        domains |= {name: option.allowed for name, option in (self.solver.options or {}).items()}
        return BudgetFormula(Expression.parse(spell(written)), self.config.effort, domains)

    def budget(self, entry: Entry, setting: Setting, multiple: float = 1) -> Budget:
        """`setting` is as the solver gets it, with its defaults filled in."""
        in_seconds = self.config.seconds is not None
        with located("seconds" if in_seconds else "budget"):
            if self._budget is None:
                usual = self.solver.default_budget
                return Budget(
                    usual and max(1, round(multiple * self.config.effort * usual(entry.quantities)))
                )
            amount, solver = multiple * self._budget.amount(entry, setting), self.config.solver
            for key, limit in (("time_limit", self.outcomes.time_limit), ("cpu_limit", solver.cpu_limit)):
                if in_seconds and not solver.name and limit and amount >= limit:
                    raise InputError(
                        f"a run is to take {amount:g} s, but is ended after {limit:g} s; raise "
                        f"`solver.{key}` above it"
                    )
        return Budget(seconds=amount) if in_seconds else Budget(max(1, round(amount)))

    def seconds_of(self, entry: Entry, budget: Budget) -> float | None:
        """A rough time for a run, if the budget or the solver can tell."""
        each = self.solver.iteration_seconds
        return budget.seconds or (
            budget.iterations * each(entry.quantities) if each and budget.iterations else None
        )

    def run_seconds(self, entry: Entry) -> float | None:
        """A rough time for an average run on this instance."""
        varies = self._budget is not None and self._budget.uses_setting(entry)
        settings = self._typical_settings if varies else [{}]
        times = [self.seconds_of(entry, self.budget(entry, setting)) for setting in settings]
        return fmean(time or 0 for time in times) * fmean(self.schedule.budgets) or None

    @cached_property
    def _typical_settings(self) -> list[Setting]:
        if designed := self.schedule.designed[:_TYPICAL_SETTINGS]:
            return [complete(self.solver, self.values_of(setting)) for setting in designed]
        places = [(self.seed, "typical", number) for number in range(_TYPICAL_SETTINGS)]
        parameters = self.parameters
        with located("parameters"):
            drawn = [draw_setting(parameters, place, {"effort": self.config.effort}) for place in places]
            return [complete(self.solver, _without_seed(setting)) for setting in drawn]

    def draw(self, entry: Entry, turn: Turn) -> tuple[Setting, int]:
        """A run's setting and seed. Designed settings share seeds, which adding a setting does not change."""
        if designed := self.schedule.designed:
            return designed[turn.setting - 1], self.seed_of(entry, 1, turn.repeat)
        place, parameters = (*entry.place, turn.setting), self.parameters
        with located("parameters"):
            setting = draw_setting(parameters, place, {"effort": self.config.effort})
        return _without_seed(setting), self.seed_of(entry, turn.setting, turn.repeat)

    def seed_of(self, entry: Entry, setting: int, repeat: int = 1) -> int:
        split = entry.split if isinstance(self.instances, Generated) else None
        return draw_seed(self.parameters, (*entry.place, setting), split, repeat)

    def runnable(self, setting: Setting) -> Setting | None:
        """An analysis's setting in the solver's own types, or None if the solver would refuse it."""
        if self.named:
            return {NAMED: setting[NAMED]}
        typed: dict[str, Value | None] = {}
        try:
            for parameter in self.parameters.parents_first:
                if parameter.name != "seed":
                    value = setting.get(parameter.name)
                    if value is not None:
                        domain = domain_of(parameter.distribution, {"effort": self.config.effort, **typed})
                        unsampled = isinstance(domain, Levels) and spell(value) not in domain.names
                        value = value if unsampled else domain.typed(value)  # a default may be any level
                    typed[parameter.name] = value
            complete(self.solver, typed)
        except InputError:
            return None
        return typed

    def run(self, entry: Entry, setting: Setting, seed: int, number: int, multiple: float = 1) -> Run:
        # An irace file may pass the seed through a switch of its own.
        switched = any(p.name == "seed" and p.switch is not None for p in self.parameters.declared)
        with located("parameters"):
            whole = complete(self.solver, self.values_of(setting))
        return Run(
            {**whole, "seed": seed} if switched and self.config.solver.command else whole,
            seed,
            self.budget(entry, whole, multiple),
            number,
        )


def _without_seed(setting: Setting) -> Setting:
    return {name: value for name, value in setting.items() if name != "seed"}
