"""One call of Snakemake: all that the rules ask for, so that they hold no logic."""

import atexit
import fcntl
import shlex
import shutil
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

from heurlens.design.errors import InputError, located
from heurlens.fingerprint import fingerprint
from heurlens.messages import ending_in_a_message
from heurlens.pipeline import requests
from heurlens.pipeline.layout import PAGE, Layout
from heurlens.pipeline.progress import Display
from heurlens.pipeline.quiet import Quiet
from heurlens.pipeline.sizing import Size, expected_loads, size_of
from heurlens.pipeline.summary import failure_summary, success_summary
from heurlens.studies.loading import PACKAGE_CONFIG, Project


class Pipeline:
    def __init__(self, workflow: Any) -> None:
        self._quiet = Quiet(workflow)
        with ending_in_a_message():
            self._prepare(workflow)

    def _prepare(self, workflow: Any) -> None:
        given = workflow.config_settings
        if len(given.configfiles) > 1:
            raise InputError("--configfile takes one file; change single keys with --config")
        self.project = Project.load(
            Path(next(iter(given.configfiles), PACKAGE_CONFIG / "config.yaml")), given.config
        )
        self.project.check_results_folder()
        self.layout = Layout(_as_rules_spell_it(self.project.results))
        self.studies = list(self.project.studies)
        self.sizes = self._sizes(workflow)
        self._wanted = {
            (name, stage): wanted
            for name, study in self.project.studies.items()
            for stage, wanted in requests.fingerprints(study).items()
        }
        self._wanted["", PAGE] = fingerprint([[name, self._wanted[name, "draw"]] for name in self.studies])
        self._wanted["", "kernels"] = fingerprint(requests.code("analysis"), requests.code(""))
        studies = self.project.studies.values()
        edited = {study.name for study in studies if requests.inputs_were_edited(self.layout, study)}
        self._stale = [
            (name, stage)
            for name, stage in self._wanted
            if name in edited or (edited and stage == PAGE) or not self._is_answered(name, stage)
        ]
        if workflow.is_main_process:
            self._write_requests()

    def _is_answered(self, study: str, stage: str) -> bool:
        stage = "conclude" if stage == "verify" else stage  # which gathers the verifying batches
        return requests.is_answered(self.layout, study, stage, self._wanted[study, stage])

    def _sizes(self, workflow: Any) -> dict[tuple[str, str], Size]:
        loads = {}
        for name, study in self.project.studies.items():
            trial = self.project.check(study)
            with located(f"{self.project.path}: studies.{name}"):
                loads[name] = expected_loads(study, trial)
        seconds = sum(load.seconds for splits, known in loads.values() if known for load in splits.values())
        # Snakemake gives a local run cores alone, and a cluster run a number of jobs, which no cores cap.
        nodes, cores = (workflow.global_resources[name].value for name in ("_nodes", "_cores"))
        slots = nodes or cores or 1
        return {
            (name, split): size_of(load, known, seconds, slots, queued=nodes is not None)
            for name, (splits, known) in loads.items()
            for split, load in splits.items()
        }

    def _write_requests(self) -> None:
        project = self.project
        for (name, stage), wanted in self._wanted.items():
            if (name, stage) in self._stale or not self.layout.request(name, stage, wanted).exists():
                own = {"studies": {name: project.written["studies"][name]}, "only": []} if name else {}
                content = {
                    "config": str(project.path),
                    "folder": str(project.folder),
                    "written": project.written | own,
                }
                requests.write_request(self.layout, name, stage, wanted, content)

    # For the rules.

    def step(self, wildcards: Any) -> str:
        """How each job's command starts. -P keeps the user's files off the import path."""
        return f"{shlex.quote(sys.executable)} -P -m heurlens.pipeline"

    def batch(self, split: str) -> str:
        return str(self.layout.batch("{study}", f"{{split,{split}}}", "{number}", "{batches}"))

    def result(self, stage: str, study: str = "{study}") -> str:
        return str(self.layout.result(study, stage))

    def public(self, name: str, study: str = "{study}") -> str:
        return str(self.layout.public(study) / name)

    def log(self, name: str) -> str:
        return str(self.layout.logs / f"{name}.log")

    def request(self, stage: str = "") -> Callable[[Any], str]:
        """An input function. With no stage, the wildcard `split` names it."""

        def path(wildcards: Any) -> str:
            key = wildcards.get("study", ""), stage or wildcards.split
            return str(self.layout.request(*key, self._wanted[key]))

        return path

    def results(self, wildcards: Any) -> list[str]:
        """Every stage's result. Snakemake would not miss one that only a finished stage reads."""
        return [str(self.layout.result(*key)) for key in self._wanted if key[1] != "verify"]

    def size(self, wildcards: Any) -> Size:
        return self.sizes[wildcards.study, wildcards.get("split", "verify")]

    def batches(self, wildcards: Any) -> list[str]:
        count, split = self.size(wildcards).batches, wildcards.get("split", "verify")
        return [str(self.layout.batch(wildcards.study, split, number + 1, count)) for number in range(count)]

    def analysis_megabytes(self, wildcards: Any) -> int:
        return 1500 + max(size.load.runs for size in self.sizes.values()) // 40

    def analysis_minutes(self, wildcards: Any) -> int:
        return 30 + max(size.load.runs for size in self.sizes.values()) // 500

    # For Snakemake's hooks.

    def start(self) -> None:
        # Snakemake's own lock outlives a kill. The system's is let go when this process ends.
        self._lock = (self.layout.work / "lock").open("w")
        try:
            fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            sys.exit(
                f"Error: another workflow is using {self.layout.results}; let it end, or use another folder"
            )
        for key in self._stale:
            requests.withdraw(self.layout, *key, self._wanted[key])
        shutil.rmtree(self.layout.statuses, ignore_errors=True)
        self.layout.statuses.mkdir(exist_ok=True)
        self._quiet.start()
        loads = {key: self.sizes[key].load for key in self._stale if key[1] in ("explore", "confirm")}
        runs = sum(size.load.runs for (_, split), size in self.sizes.items() if split != "verify")
        plan = (
            f"{', '.join(self.studies)} from {self.project.path}: {runs:,} runs, into {self.layout.results}"
        )
        print(f"Running {plan}", file=sys.stderr)
        self._started, self._display = time.monotonic(), Display(self.layout.statuses, loads)
        self._display.start()
        atexit.register(self._display.stop)

    def end(self, log: list[str], succeeded: bool) -> None:
        atexit.unregister(self._display.stop)
        self._display.stop()
        statuses, took = self._display.statuses, timedelta(seconds=round(time.monotonic() - self._started))
        summary = (
            success_summary(self.layout, statuses, took)
            if succeeded
            else failure_summary(self.layout, statuses, log, self._quiet.refusal)
        )
        print(summary, file=sys.stderr)


def _as_rules_spell_it(results: Path) -> Path:
    """From the working folder if it lies there, so that `snakemake results/report.html` finds its rule."""
    spelt = results.relative_to(Path.cwd()) if Path.cwd() in results.parents else results
    if {"{", "}"} & set(str(spelt)):
        raise InputError(f"Snakemake takes the braces in {spelt} for a wildcard; use another results folder")
    return spelt
