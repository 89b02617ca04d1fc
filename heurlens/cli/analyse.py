"""`heurlens analyse`."""

import shlex
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo

from heurlens.process import tune_process

if TYPE_CHECKING:
    from heurlens.api.result import Analysis
    from heurlens.readers.dataset import Dataset

_DECLARED = "NAME[=DISTRIBUTION]"
_OPTIONS = {
    "response": "cost",
    "parameters": "parameter",
    "features": "feature",
    "outcomes": "outcome",
    "contexts": "context",
}
_FOR_THE_REPORT = (
    "heurlens.report.exhibits",
    "heurlens.report.page",
    "matplotlib.backends.backend_pdf",
    "scipy.interpolate",
)


def analyse(
    file: Annotated[
        Path, Argument(help="A table, the log of irace, SMAC or Optuna, or an ASlib scenario's folder.")
    ],
    out: Annotated[Path, Option(help="The folder for report.html, the tables and the figures.")],
    cost: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="The column of results, if not `cost`. Repeat it if each algorithm has a column.",
        ),
    ] = None,
    instance: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The column that names the instances. Repeat if several do together."),
    ] = None,
    maximise: Annotated[
        bool | None,
        Option("--maximise/--minimise", "--maximize/--minimize", help="Whether a higher result is better."),
    ] = None,
    parameter: Annotated[
        list[str] | None, Option(metavar=_DECLARED, help="Make a column a parameter.")
    ] = None,
    feature: Annotated[list[str] | None, Option(metavar=_DECLARED, help="Make a column a feature.")] = None,
    ignore: Annotated[list[str] | None, Option(metavar="NAME", help="Leave a column out.")] = None,
    outcome: Annotated[
        list[str] | None,
        Option(metavar="NAME[=max|=min]", help="A further outcome, which is analysed beside the cost."),
    ] = None,
    cutoff: Annotated[
        float | None, Option(metavar="T", help="The cost is a time, and runs were stopped at this.")
    ] = None,
    context: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="A column that you set, such as a budget, but that is not to be advised."
        ),
    ] = None,
    best_known: Annotated[
        str | None,
        Option(
            metavar="COLUMN", help="The best known costs, or `found` for the best run's. This adds `gap`."
        ),
    ] = None,
    feature_table: Annotated[
        Path | None, Option(help="A table of features, with one row per instance.")
    ] = None,
    family: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that groups near-copies of an instance.")
    ] = None,
    sheet: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A workbook's sheet (repeat to stack several), or an Optuna study."),
    ] = None,
    failed: Annotated[
        str | None, Option(metavar="EXPR", help="What marks a failed run, such as 'cost < 0'.")
    ] = None,
    penalise: Annotated[
        bool | None,
        Option(
            help="Give failed runs their instance's worst cost. Default: if failure depends on a parameter."
        ),
    ] = None,
    literal_costs: Annotated[
        bool, Option("--literal-costs", help="Take no cost, such as 1e9, for the mark of a failed run.")
    ] = False,
    tuned: Annotated[
        bool | None, Option(help="Whether a tuner chose the settings, if the runs are not to decide.")
    ] = None,
    options: Annotated[
        Path | None,
        Option(metavar="FILE", help="YAML with a study's `importance:`, `regression:` and `report:`."),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Decides the split and every other draw.")] = 0,
    cores: Annotated[int | None, Option(min=1, help="How many to use, on Linux. Default: all.")] = None,
) -> None:
    """Analyse runs made elsewhere: a table, or the log of irace, SMAC or Optuna."""
    tune_process()
    from heurlens.analysis.parallel import together, using_cores
    from heurlens.api.analyse import analyse_dataset
    from heurlens.api.analysis_files import ALWAYS_WRITTEN
    from heurlens.api.output import require_free
    from heurlens.cli.figure import CALL, recorded_call
    from heurlens.design.analysis_options import AnalysisOptions
    from heurlens.design.errors import InputError, located
    from heurlens.design.yaml_files import read_yaml
    from heurlens.readers.dataset import read_dataset
    from heurlens.readers.options import ReadOptions
    from heurlens.readers.questions import Questions

    inputs = [file, *([feature_table] if feature_table else [])]
    require_free(out, ALWAYS_WRITTEN, inputs)
    with located(options or ""):
        chosen = AnalysisOptions.read((options and read_yaml(options)) or {})
    reading = ReadOptions(
        response=cost or [],
        instance=instance,
        maximise=maximise,
        parameters=dict(map(_declaration, parameter or [])),
        features=dict(map(_declaration, feature or [])),
        ignore=ignore or [],
        feature_table=feature_table,
        family=family,
        sheet=sheet or [],
        failed=failed,
        penalise=penalise,
        literal_costs=literal_costs,
        tuned=tuned,
        outcomes=dict(map(_outcome, outcome or [])),
        cutoff=cutoff,
        contexts=context or [],
        best_known=best_known,
    )
    try:
        dataset = read_dataset(file, reading)
    except Questions as asked:
        others = {"options": options, "seed": seed or None, "out": out}
        raise InputError(f"{file}: {asked.message(lambda given: _command(file, given | others))}") from None
    _show_reading(dataset)
    with located(options or file):
        chosen.check(dataset.runs.space)

    def analysed() -> Analysis | InputError:
        from heurlens.cli.compiling import announce_compiling

        announce_compiling()
        try:
            return analyse_dataset(dataset, inputs, chosen, seed, cores)
        except InputError as error:
            return error  # if it were raised, `together` would repeat the analysis

    with using_cores(cores):
        _, analysis = together(_load_report, analysed)
    if isinstance(analysis, InputError):
        raise analysis
    call = recorded_call(
        inputs, reading.given(), chosen.model_dump(mode="json", exclude_unset=True), seed, out
    )
    echo(f"\n{analysis.summary()}\n\nThe report is {analysis.save(out, {CALL: call})}")


def _load_report() -> None:
    """Imports what the report needs. That takes a second, during which another core analyses the runs."""
    for name in _FOR_THE_REPORT:
        import_module(name)


def _command(file: Path, options: dict[str, Any]) -> str:
    words = ["heurlens", "analyse", str(file)]
    for key, value in options.items():
        option = "--" + _OPTIONS.get(key, key.replace("_", "-"))
        if isinstance(value, bool):
            words.append(option if value else "--minimise" if key == "maximise" else f"--no-{key}")
        elif key == "outcomes":
            endings = {None: "", True: "=max", False: "=min"}
            words += [
                word for name, x in value.items() for word in (option, name + endings[x.get("maximise")])
            ]
        elif isinstance(value, dict):
            written = {name: f"[{', '.join(x)}]" if isinstance(x, list) else x for name, x in value.items()}
            words += [word for pair in written.items() for word in (option, "=".join(filter(None, pair)))]
        elif value is not None:
            words += [
                word
                for each in (value if isinstance(value, list) else [value])
                for word in (option, str(each))
            ]
    return shlex.join(words)


def _declaration(text: str) -> tuple[str, Any]:
    """`ants`, `ants=log_integer(5, 100)` or `mode=[1, 2, NA]`. A name may itself hold `=`."""
    name, equals, written = text.partition("=")
    if not equals or not written.rstrip().endswith((")", "]")):
        return text, None
    if written.lstrip().startswith("["):
        return name, [level.strip(" '\"") for level in written.strip()[1:-1].split(",")]
    return name, written


def _outcome(text: str) -> tuple[str, dict[str, bool]]:
    name, _, direction = text.rpartition("=")
    return (name, {"maximise": direction == "max"}) if name and direction in ("max", "min") else (text, {})


def _show_reading(dataset: Dataset) -> None:
    echo(f"Read {len(dataset.runs) + dataset.runs.dropped:,} runs.")
    width = dataset.roles["column"].str.len().max()
    for column, role, reading in dataset.roles.itertuples(index=False):
        echo(f"  {column:<{width}}  {role:<10}  {reading}")
    echo("To correct this, use --instance, --parameter, --feature, --context, --outcome or --ignore.")
    for note in dataset.notes:
        echo(note)
