"""`heurlens figure`."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo

from heurlens.design.errors import InputError, suggest

if TYPE_CHECKING:
    from heurlens.stages.declaring import Results

CALL = ".call.json"
"""The file in which `heurlens analyse` records how it was called."""


def figure(
    file: Annotated[Path, Argument(help="One of the figures in a results folder, as PDF or PNG.")],
    out: Annotated[Path, Option(help="The new file. It may end in .pdf, .svg or .png.")],
    width: Annotated[float, Option(help="In inches.")] = 3.5,
    height: Annotated[float | None, Option(help="In inches. Default: as it is.")] = None,
) -> None:
    """Draw a figure of the report again, at another size."""
    from heurlens.design.outcome_options import folder_of
    from heurlens.stages.given import PAINTED
    from heurlens.stages.reporting import draw

    figures = file.resolve().parent
    if figures.name != "figures" or not figures.is_dir():
        raise InputError(f"{file}: name a file in the folder `figures` of a study's or an analysis's results")
    if out.resolve().parent == figures:
        raise InputError(f"{out}: the next run replaces the files in that folder; choose another")
    if not (figures / f"{file.stem}.pdf").exists():
        raise InputError(
            f"{file}: no such figure; {suggest(file.stem, (each.stem for each in figures.glob('*.pdf')))}"
        )
    is_further = figures.parents[1].name == "outcomes" and (figures.parents[2] / "study.yaml").exists()
    folder = figures.parents[2] if is_further else figures.parent
    results = _analysed_again(folder) if (folder / CALL).exists() else _left_by_the_workflow(folder)
    results[PAINTED] = False
    section = results[draw]
    if is_further:
        section = {folder_of(name): each for name, each in section.outcomes.items()}[figures.parent.name]
    if (picture := section.figures().get(file.stem)) is None:
        raise InputError(f"{file}: another release or config drew it; run the study or the analysis again")
    echo(f"Wrote {picture.save(out, width, height)}")


def recorded_call(
    inputs: list[Path], reading: dict[str, Any], options: dict[str, Any], seed: int, out: Path
) -> str:
    from heurlens.solvers.sources import digest_files

    paths = [os.path.relpath(path.resolve(), out.resolve()) for path in inputs]
    reading = {key: value for key, value in reading.items() if key != "feature_table"}
    return json.dumps(
        {
            "inputs": paths,
            "digest": digest_files(inputs),
            "reading": reading,
            "options": options,
            "seed": seed,
        }
    )


def _analysed_again(folder: Path) -> Results:
    """Repeats the recorded call. An analysis is deterministic, so its results need not be kept."""
    from heurlens.api.analyse import analyse
    from heurlens.api.analysis_files import description_of
    from heurlens.solvers.sources import digest_files
    from heurlens.stages.reporting import describe

    call = json.loads((folder / CALL).read_bytes())
    inputs = [(folder / name).resolve() for name in call["inputs"]]
    if not all(path.exists() for path in inputs) or digest_files(inputs) != call["digest"]:
        raise InputError(f"{inputs[0]} has been moved or changed since it was analysed; analyse it again")
    features = next(iter(inputs[1:]), None)
    analysis = analyse(
        inputs[0], **call["reading"], **call["options"], feature_table=features, seed=call["seed"]
    )
    analysis.results[describe] = description_of(analysis)
    return analysis.results


def _left_by_the_workflow(folder: Path) -> Results:
    from heurlens.design.report_options import ReportOptions
    from heurlens.design.yaml_files import read_yaml
    from heurlens.experiment.results_folder import ResultsFolder
    from heurlens.files import fetch
    from heurlens.stages.declaring import Results, Stage
    from heurlens.stages.given import REPORT
    from heurlens.stages.reporting import draw

    work = ResultsFolder(folder.parent)
    paths = {
        each: work.result(folder.name, each.name) for each in draw.inputs.values() if isinstance(each, Stage)
    }
    if not all(path.exists() for path in paths.values()):
        raise InputError(
            f"{folder}: its analyses are not at hand. Run the study again; or, if it came from Python, "
            "use result.figures[NAME].save(FILE, width, height)"
        )
    try:
        results = Results({each: fetch(path) for each, path in paths.items()})
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"{folder}: other packages made its analyses ({error}); run the study again"
        ) from None
    results[REPORT] = ReportOptions.read(read_yaml(folder / "study.yaml")["study"]["report"])
    return results
