"""`heurlens init`."""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from heurlens.cli.configs import USUAL_NAME
from heurlens.design.errors import InputError


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it does not exist.")]) -> None:
    """Write a small commented study that runs as it stands."""
    path = folder / USUAL_NAME
    if path.exists():
        raise InputError(f"{path} exists; choose another folder, or remove it first")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes((files("heurlens.config") / "starter.yaml").read_bytes())
    print(f"Wrote {path}. Next: cd {shlex.quote(str(folder))} && heurlens check && heurlens run")
