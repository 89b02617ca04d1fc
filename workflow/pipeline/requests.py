"""What makes a stage run again.

Snakemake goes by file times, and notices neither an edit to imported code nor, once `.snakemake/` is gone,
one to the config. So each stage has a fingerprint of all that decides its result, and reads a request
file. While the stage's receipt bears another fingerprint, the request is written anew, and Snakemake sees
an input that is newer than the outputs.
"""

import json
import time
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from heurlens.files import write_whole
from heurlens.fingerprint import fingerprint
from heurlens.pipeline.layout import Layout
from heurlens.saving import versions
from heurlens.solvers.sources import digest_files
from heurlens.studies.inputs import Input, Inputs
from heurlens.studies.loading import PACKAGE_CONFIG
from heurlens.studies.study import Study

_ANALYSIS_KEYS = {"title", "importance", "regression", "report"}


@cache
def code(layer: str) -> str:
    """A fingerprint of a layer's source; with "", of the workflow's own."""
    folder = Path(import_module(f"heurlens.{layer}".rstrip(".")).__path__[0])
    return digest_files(
        [folder] if layer else [*sorted(folder.glob("*.py")), folder / "studies", folder / "pipeline"]
    )


def fingerprints(study: Study) -> dict[str, str]:
    """Each stage's fingerprint: its slice of the config, its code, and the stages that it reads."""
    config = study.config
    parameters_file = [study.folder / config.parameters_file] if config.parameters_file else []
    design = config.model_dump_json(exclude=_ANALYSIS_KEYS, warnings=False)
    runs = fingerprint(
        [study.seed, study.scale, str(study.folder), design, study.solver_identity],
        [study.instances.stamp, digest_files(parameters_file)],
        [code(""), code("design"), code("instances"), code("readers"), versions()],
    )
    analysis = fingerprint(runs, code("analysis"))
    importance = fingerprint(analysis, config.importance.model_dump_json(warnings=False))
    regression = fingerprint(importance, config.regression.model_dump_json(warnings=False))
    published = digest_files([PACKAGE_CONFIG / "papers", PACKAGE_CONFIG / "published-design.yaml"])
    figures = fingerprint(regression, config.model_dump_json(warnings=False), code("report"), published)
    return {
        "compile": fingerprint(study.solver_identity, code(""), versions()),
        **dict.fromkeys(["sample", "explore", "confirm"], runs),
        **dict.fromkeys(["importance", "selection", "ablation"], importance),
        **dict.fromkeys(["plan", "fit", "listed", "verify", "conclude"], regression),
        **dict.fromkeys(["describe", "draw"], figures),
    }


def read_receipt(layout: Layout, study: str, stage: str) -> dict[str, Any]:
    try:
        return dict(json.loads(layout.receipt(study, stage).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {"fingerprint": None, "files": []}


def is_answered(layout: Layout, study: str, stage: str, wanted: str) -> bool:
    receipt = read_receipt(layout, study, stage)
    files = [layout.result(study, stage), *(layout.public(study) / name for name in receipt["files"])]
    return receipt["fingerprint"] == wanted and all(file.exists() for file in files)


def write_request(layout: Layout, study: str, stage: str, wanted: str, content: dict[str, Any]) -> None:
    # Snakemake passes over a newer input whose checksum it knows, hence the time.
    request = {"study": study, "stage": stage, "fingerprint": wanted, "time": time.time(), **content}
    write_whole(layout.request(study, stage, wanted), json.dumps(request))


def write_receipt(
    layout: Layout, study: str, stage: str, answered: str, files: list[str], inputs: Sequence[Input]
) -> None:
    write_whole(
        layout.receipt(study, stage), json.dumps({"fingerprint": answered, "files": files, "inputs": inputs})
    )


def inputs_were_edited(layout: Layout, study: Study) -> bool:
    """Only finished runs show which data files the solver reads, so no fingerprint can hold them."""
    receipts = [read_receipt(layout, study.name, split) for split in ("explore", "confirm")]
    return bool(
        Inputs(study, layout.store).edited(each for receipt in receipts for each in receipt.get("inputs", ()))
    )


def withdraw(layout: Layout, study: str, stage: str, wanted: str) -> None:
    """Deletes what a stage published for another config, so that no stale number stays in sight."""
    for name in read_receipt(layout, study, stage)["files"]:
        (layout.public(study) / name).unlink(missing_ok=True)
    layout.result(study, stage).unlink(missing_ok=True)
    layout.receipt(study, stage).unlink(missing_ok=True)
    for request in (layout.work / study).glob(layout.request(study, stage, "*").name):
        if request != layout.request(study, stage, wanted):
            request.unlink()
