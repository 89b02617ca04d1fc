"""The config file's keys. `docs/config.md` is generated from these classes."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from heurlens.design.errors import InputError
from heurlens.design.expression import Expression
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.outcome_options import FOUND, Outcomes
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.report_options import ReportOptions
from heurlens.design.schema import Schema, in_a_list
from heurlens.design.space import MOST_CONTEXT_VALUES
from heurlens.design.values import Value, spell

MAX_INSTANCES = 100_000
MAX_SETTINGS = 100_000
MAX_NAMED = 100
_MISPLACED = {
    "cutoff": "outcomes: {time: {cutoff: 60}}",
    "best_known": "instances: {best_known: COLUMN}",
    "time_limit": "solver: {time_limit: 60}",
}


def _value(given: Any) -> Any:
    if not isinstance(given, Value) or given != given or given in (float("inf"), float("-inf")):
        raise InputError("this needs one value: a finite number or a word")
    return given


def _written(given: Any) -> Any:
    if given is None or isinstance(given, dict):
        raise InputError("this needs a distribution such as integer(1, 10), a list or a constant")
    return [_value(item) for item in given] if isinstance(given, list) else _value(given)


def _folder_name(name: str) -> str:
    if not name.replace("-", "a").replace("_", "a").isalnum() or len(name) > 60 or name.lower() == "store":
        raise InputError("a study's name is its folder's; use letters, digits, - and _, and not 'store'")
    return name


def _settings(given: Any) -> Any:
    if isinstance(given, dict) and 1 < len(given) <= MAX_NAMED:
        for name, setting in given.items():
            if not isinstance(setting, dict | None):
                raise InputError(
                    f"{name}: write its values as {{parameter: value}}, or {{}} for the defaults"
                )
        return {
            spell(name): {str(k): _value(v) for k, v in (each or {}).items()} for name, each in given.items()
        }
    if given == "all":
        return given
    if type(given) in (int, float) and 1 <= given <= MAX_SETTINGS and given % 1 == 0:
        return int(given)
    raise InputError(
        f"give a number from 1 to {MAX_SETTINGS:,}, or `all`, or 2 to {MAX_NAMED} named settings such as "
        "{Full: {}, NoSwap: {swap: off}}"
    )


def _multiples(given: Any) -> Any:
    numbers = [
        Expression.parse(each).number({}) if isinstance(each, str) else each for each in in_a_list(given)
    ]
    if not all(type(x) in (int, float) and 0 < x < 1e9 for x in numbers) or len(set(numbers)) < len(numbers):
        raise InputError("list different numbers above 0, such as [0.1, 1, 10] or [1/64, 1/8, 1]")
    return sorted(numbers)


Scalar = Annotated[Value, PlainValidator(_value)]
Written = Annotated[Value | list[Value], PlainValidator(_written)]
Texts = Annotated[list[str], BeforeValidator(in_a_list)]


class SolverConfig(Schema):
    """Give one of `name`, `command` and `function`. `solver: lns` is short for `solver: {name: lns}`."""

    name: str | None = None
    """A built-in solver, or `module:NAME` for a `Solver` of your own."""
    command: str | list[str] | None = None
    """A program that follows irace's target-runner protocol.
    Relative paths start from the config's folder."""
    function: str | None = None
    """`module:name` of a Python function `f(instance, setting, seed)` that returns the cost, or a dict of
    outcomes."""
    time_limit: float = Field(3600, gt=0, le=2e6)
    """Seconds after which a run of a command or a function is killed, not counting waits for a core. If the
    outcome `time` has a cut-off, the default is twice that, plus 5."""
    cpu_limit: float | None = Field(None, gt=0, le=2e6)
    """The same limit in CPU seconds, summed over the run's threads and processes."""
    files: Texts = []
    """Files or folders outside the config's folder that affect the solver's results."""
    ignore: Texts = []
    """Files or folders that do not affect the results, such as `*.log` or `plots`."""
    replay: bool = True
    """Whether a few stored runs are repeated, to see that the solver has not changed."""

    @model_validator(mode="after")
    def _one_kind(self) -> SolverConfig:
        if sum(map(bool, (self.name, self.command, self.function))) != 1:
            raise InputError("give exactly one of name, command and function")
        return self


class InstancesConfig(Schema):
    """Give one of `generator`, `files` and `list`. Any other key sets a distribution of the generator."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Written] = Field(init=False)

    generator: str | None = None
    """A built-in problem, or `module:NAME` for a `Problem` of your own."""
    count: int | None = Field(None, ge=1, le=MAX_INSTANCES)
    """Instances in each of the splits `explore` and `confirm`. With `files`, the default is half."""
    grid: Annotated[
        list[dict[str, Annotated[list[float], BeforeValidator(in_a_list)]]], BeforeValidator(in_a_list)
    ] = []
    """One or more blocks of `{name: [values]}` for the generator. Each combination in a block gives one
    instance, which goes to a random split."""
    files: Texts = []
    """Patterns such as `data/*.txt`, or folders."""
    list_file: str | None = Field(None, alias="list")
    """The path of an irace instance list: one instance per line, with any arguments of its own. An instance
    need not be a file."""
    features: str | None = None
    """A table of features, with the file names in the column `instance`. Default: the built-in features."""
    family: str | None = None
    """The column of `features` that groups near-copies. Such a family stays in one split, and counts as one
    instance in the standard errors."""
    best_known: str | None = None
    """The column of `features` that holds each instance's best known cost, or `found` for the best that any
    run finds. It adds the outcome `gap`."""
    verify: int = Field(20, ge=0, le=MAX_INSTANCES)
    """The number of further instances on which real runs check the advice and the ablation; 0 for none. If
    they are too few, the study's own instances are added, with new seeds."""

    @property
    def keys_that_need_a_table(self) -> list[str]:
        """Those given that name a column of `features`."""
        columns = {"family": self.family, "best_known": None if self.best_known == FOUND else self.best_known}
        return [key for key, column in columns.items() if column]


class ParameterConfig(Schema):
    """`noise: uniform(0, 1)` is short for `noise: {sample: "uniform(0, 1)"}`."""

    sample: Written
    """The distribution that its values are drawn from."""
    when: str | None = None
    """The condition under which it is active, such as `algorithm == 'acs'`."""
    default: Scalar | None = None
    """Its value in the default setting, from which ablation starts and against which advice is measured."""
    switch: str | None = None
    """What precedes the value on a command line. Default: `--name `."""


def _long_form(key: str) -> BeforeValidator:
    return BeforeValidator(lambda given: given if isinstance(given, dict) else {key: given})


class StudyConfig(Schema):
    title: str | None = None
    """The study's heading in the report. Default: its name."""
    solver: Annotated[SolverConfig, _long_form("name")]
    """The solver to run."""
    instances: InstancesConfig
    """The instances to run it on."""
    settings: Annotated[int | Literal["all"] | dict[str, dict[str, Value]], PlainValidator(_settings)] = 20
    """How many settings are drawn for each instance; or `all`, for every combination; or
    [named settings](studies.md#designed-experiments)."""
    seeds: int = Field(1, ge=1, le=MAX_SETTINGS)
    """Runs of each setting on each instance."""
    precision: float | None = Field(None, gt=0)
    """[Add runs](studies.md#only-as-many-runs-as-needed) until every average effect's interval is about ±
    this value: in per cent, or in the main outcome's units if the findings use those."""
    most_runs: int = Field(20_000, ge=1)
    """`precision` adds no runs beyond this number."""
    parameters: dict[str, Annotated[ParameterConfig, _long_form("sample")]] = {}
    """A distribution for each parameter, or the path of an irace `parameters.txt`."""
    parameters_file: str | None = None
    """Set for you when `parameters` is a path."""
    forbidden: Texts = []
    """Conditions that no setting may meet."""
    effort: float = Field(1, gt=0)
    """A number for use in budgets and distributions."""
    budget: Scalar | None = None
    """Iterations per run, as an [expression](#budgets) in `effort`, the features and the parameters. A
    command gets it as irace's bound."""
    seconds: Scalar | None = None
    """CPU seconds per run, in place of `budget`. Such runs do not repeat exactly."""
    budgets: Annotated[list[float], BeforeValidator(_multiples)] = Field([], max_length=MOST_CONTEXT_VALUES)
    """Each run is made at these [multiples of its budget](studies.md#budgets)."""
    outcomes: Outcomes = {}
    """[What is analysed](studies.md#several-outcomes), with the main outcome first. Default: the cost."""
    maximise: bool = False
    """Whether a higher cost is better."""
    objective: str | None = Field(None, min_length=1, max_length=40)
    """What sentences and figures call the result, such as `tour length`. In `runs.csv` it is `cost`."""
    failed: Scalar | None = None
    """The condition that marks a failed run, such as `cost < 0`. `false` says that no result does."""
    failures: Literal["stop", "drop", "penalise"] | None = None
    """How failed runs are handled. By default, a run whose result reports a failure or meets `failed` is
    penalised, a time-out is censored if an outcome is a time, and any other failure stops the study."""
    penalty: float | None = None
    """The cost of a penalised run. Default: the worst cost on its instance."""
    importance: ImportanceOptions = Field(default_factory=ImportanceOptions)
    """fANOVA, selection and ablation."""
    regression: RegressionOptions = Field(default_factory=RegressionOptions)
    """The plan, the fit and the findings."""
    report: ReportOptions = Field(default_factory=ReportOptions)
    """Figures and tables."""

    @model_validator(mode="before")
    @classmethod
    def _path_of_parameters(cls, given: Any) -> Any:
        for key in _MISPLACED.keys() & given.keys() if isinstance(given, dict) else ():
            raise InputError(f"{key}: write it as `{_MISPLACED[key]}`")
        if isinstance(given, dict) and isinstance(given.get("parameters"), str):
            return given | {"parameters": {}, "parameters_file": given["parameters"]}
        return given

    @model_validator(mode="after")
    def _one_budget(self) -> StudyConfig:
        if self.budget is not None and self.seconds is not None:
            raise InputError("a run has one budget; remove `budget` or `seconds`")
        if "most_runs" in self.model_fields_set and self.precision is None:
            raise InputError("most_runs: it only limits the runs that `precision` adds; give that too")
        return self


class Config(Schema):
    seed: int = Field(0, ge=0)
    """The seed of all random draws."""
    results: Annotated[str, Field(coerce_numbers_to_str=True)] = "results"
    """The folder for all results and the run store."""
    scale: float = Field(1, gt=0)
    """The share of each study's instances to run. Above 1, a generator makes more."""
    effort: float | None = Field(None, gt=0)
    """Overrides every study's `effort`."""
    only: Texts = []
    """Runs only these studies."""
    studies: dict[Annotated[str, AfterValidator(_folder_name)], StudyConfig] = Field(min_length=1)
    """The studies, by name."""
