"""What makes a stage run again.

Snakemake goes by file times, and notices neither an edit to imported code nor, once `.snakemake/` is gone,
one to the config. So each stage has a fingerprint, and reads a request file.
While the stage's receipt bears another fingerprint, the request is written anew, and Snakemake sees
an input that is newer than the outputs.
"""

import json
import time
from collections.abc import Sequence
from typing import Any

from heurlens.experiment.inputs import Input, Inputs
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.experiment.study import Study
from heurlens.files import write_whole
from heurlens.stages.running import confirm, explore


def read_receipt(folder: ResultsFolder, study: str, stage: str) -> dict[str, Any]:
    try:
        return dict(json.loads(folder.receipt(study, stage).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {"fingerprint": None, "files": []}


def is_answered(folder: ResultsFolder, study: str, stage: str, wanted: str) -> bool:
    receipt = read_receipt(folder, study, stage)
    files = [folder.result(study, stage), *(folder.public(study) / name for name in receipt["files"])]
    return receipt["fingerprint"] == wanted and all(file.exists() for file in files)


def write_request(
    folder: ResultsFolder, study: str, stage: str, wanted: str, content: dict[str, Any]
) -> None:
    # Snakemake passes over a newer input whose checksum it knows, hence the time.
    request = {"study": study, "stage": stage, "fingerprint": wanted, "time": time.time(), **content}
    write_whole(folder.request(study, stage, wanted), json.dumps(request))


def write_receipt(
    folder: ResultsFolder, study: str, stage: str, answered: str, files: list[str], inputs: Sequence[Input]
) -> None:
    write_whole(
        folder.receipt(study, stage), json.dumps({"fingerprint": answered, "files": files, "inputs": inputs})
    )


def inputs_were_edited(folder: ResultsFolder, study: Study) -> bool:
    """Only finished runs show which data files the solver reads, so no fingerprint can hold them."""
    receipts = [read_receipt(folder, study.name, stage.name) for stage in (explore, confirm)]
    return bool(
        Inputs(study, folder.store).edited(each for receipt in receipts for each in receipt.get("inputs", ()))
    )


def withdraw(folder: ResultsFolder, study: str, stage: str, wanted: str) -> None:
    """Deletes what a stage published for another config, so that no stale number stays in sight."""
    for name in read_receipt(folder, study, stage)["files"]:
        (folder.public(study) / name).unlink(missing_ok=True)
    folder.result(study, stage).unlink(missing_ok=True)
    folder.receipt(study, stage).unlink(missing_ok=True)
    for request in (folder.work / study).glob(folder.request(study, stage, "*").name):
        if request != folder.request(study, stage, wanted):
            request.unlink()
