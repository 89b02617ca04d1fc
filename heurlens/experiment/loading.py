"""From a config file and `--config` overrides to checked studies."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import heurlens.config
from heurlens.design.config import Config
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.splits import CONFIRM, EXPLORE
from heurlens.design.yaml_files import read_yaml
from heurlens.experiment.sample import Sample, draw_sample
from heurlens.experiment.store import check_format
from heurlens.experiment.study import Study

PACKAGE_CONFIG = Path(heurlens.config.__file__).resolve().parent
MAX_RUNS = 5_000_000
_TRIAL_INSTANCES = 3


@dataclass(frozen=True)
class Project:
    """A config, read."""

    path: Path
    written: dict[str, Any]
    """The YAML's content, with the overrides in place."""
    folder: Path
    """Where the studies' paths start."""
    results: Path

    @classmethod
    def load(cls, path: Path, overrides: Mapping[str, Any] | None = None) -> "Project":
        overrides = dict(overrides or {})
        with located(path):
            written = read_yaml(path)
            if not isinstance(written, dict):
                raise InputError("a config holds `studies:`; `heurlens init DIR` writes one to start from")
        if unknown := overrides.keys() - Config.model_fields.keys():
            key = min(unknown)
            raise InputError(f"--config: unknown key '{key}'; {suggest(key, Config.model_fields)}")
        with located(f"{path} with --config" if overrides else path):
            config = Config.read(written | overrides)
        home = {
            key: Path.cwd() if key in overrides else path.resolve().parent for key in ("results", "studies")
        }
        results = (home["results"] / Path(config.results).expanduser()).resolve()
        return cls(path, written | overrides, home["studies"], results)

    @cached_property
    def studies(self) -> dict[str, Study]:
        config = Config.read(self.written)
        for name in config.only:
            if name not in config.studies:
                raise InputError(f"only: there is no study '{name}'; {suggest(name, config.studies)}")
        return {name: Study.of(config, name, self.folder) for name in config.only or config.studies}

    def check(self, study: Study) -> Sample:
        """Finds a fault in a study before any run, and returns the trial sample that it drew."""
        with located(f"{self.path}: studies.{study.name}"):
            counts = study.instances.counts
            if (counts[EXPLORE] + counts[CONFIRM]) * study.config.settings > MAX_RUNS:
                raise InputError(f"it has over {MAX_RUNS:,} runs; lower `count` or `settings`")
            trial = draw_sample(study, _TRIAL_INSTANCES)
            for section in ("importance", "regression", "report"):
                with located(section):
                    getattr(study.config, section).check(trial.space)
        return trial

    def check_results_folder(self) -> None:
        if self.results.exists() and not self.results.is_dir():
            raise InputError(f"{self.path}: results: {self.results} is a file; name a folder")
        check_format(self.results / "store")
