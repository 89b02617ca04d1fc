"""`hl.run`: a study, from Python."""

import subprocess
import sys
from os import PathLike
from pathlib import Path
from typing import Any

from heurlens.design.errors import InputError
from heurlens.experiment.loading import Project


def run(config: str | PathLike[str], *, cores: int | None = None, **overrides: Any) -> Path:
    """Does what `heurlens run` does, and returns the results folder.

    `overrides` are the config's top-level keys, such as `scale`, `seed`, `only` and `results`.
    """
    path = Path(config).expanduser()
    project = Project.load(
        path, {key: str(x) if isinstance(x, PathLike) else x for key, x in overrides.items()}
    )
    changes = [f"{key}={project.written[key]}" for key in overrides]
    command = [sys.executable, "-P", "-m", "heurlens", "run", str(path), "--cores", str(cores or "all")]
    said = []
    with subprocess.Popen(
        [*command, "--config", *changes], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            for line in process.stdout or ():
                print(line, end="", file=sys.stderr)  # a notebook shows only what Python prints
                said.append(line)
        except BaseException:
            process.terminate()
            raise
    if process.returncode:
        raise InputError("".join(said).partition("Error: ")[2].strip() or said[-1].strip())
    return project.results
