"""An irace log. R reads it, since no Python reader opens the environments and bytecode in one."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from heurlens.design.domains import Domain, Levels, Range
from heurlens.design.errors import InputError
from heurlens.design.space import Factor, Space
from heurlens.design.values import Value
from heurlens.readers.log import Log, read_rules
from heurlens.readers.roles.columns import observed_domain, tidy
from heurlens.readers.tables import read_bytes

_CAPPED = (
    "irace capped slow runs. Their costs are used as it recorded them, so bad settings may be worse still."
)


def read_irace(path: Path) -> Log:
    log = _export(path)
    if not (log["cost"] and log["settings"] and log["block_instance"]):
        raise InputError("the log holds no finished runs; let irace finish its first iteration")
    settings = pd.DataFrame(log["settings"]).set_index(".ID.")
    # irace 3.5's ablation log declares no parameters, so the values give their types.
    settings = settings[log["names"] or [name for name in settings if not name.startswith(".")]]
    blocks = np.array(log["block"]) - 1
    instances = [_instance_name(number, given) for number, given in enumerate(_listed(log["instances"]), 1)]
    runs = {
        "setting": list(map(int, log["setting"])),
        "instance": np.array(instances)[np.array(log["block_instance"])[blocks] - 1],
        "seed": np.array(log["block_seed"])[blocks],
        "cost": np.array(log["cost"], dtype=float),
    }
    # irace numbers the user's own settings first, and an ablation's path starts at its source.
    default = log["source"][:1] or ([1] if any(log["first_file"] + log["first_given"]) else [])
    default = default if set(default) <= set(settings.index) else []  # irace drops a forbidden one
    factors = [_factor(log, name, settings[name], default) for name in settings]
    return Log(
        tuner="irace",
        runs=pd.DataFrame(runs),
        settings=settings,
        space=Space(tuple(factors), read_rules(np.ravel(log["forbidden"]).tolist(), settings)),
        elites=tuple(next(filter(None, reversed(log["elites"])), ())),
        instances=tuple(instances),
        switches=dict(zip(log["names"], log["switches"], strict=True)),
        distributions=_dependent_ranges(log, factors),
        notes=(_CAPPED,) if any(log["capping"]) else (),
    )


def _export(path: Path) -> dict[str, Any]:
    """The log's data. Every R vector comes as a list, even of one value."""
    content = read_bytes(path)
    if (rscript := shutil.which("Rscript")) is None:
        ways = (
            "`apt install r-base-core`, `brew install r`, `conda install r-base` or from cran.r-project.org"
        )
        raise InputError(f"an irace log needs R, and Rscript is not on the PATH; get it with {ways}")
    with TemporaryDirectory() as folder:
        # Plain names, since Rscript reads some arguments as options and passes them through a shell.
        Path(folder, "log").write_bytes(content)
        shutil.copyfile(Path(__file__).with_suffix(".R"), Path(folder, "export.R"))
        command = [rscript, "--vanilla", "--default-packages=NULL", "export.R", "log", "json"]
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode:
            cause = " ".join(done.stderr.split()).removesuffix(" Execution halted")[:160]
            raise InputError(f"R cannot read it ({cause}); give the file that irace's logFile names")
        exported = Path(folder, "json").read_text(encoding="utf-8", errors="replace")
    return dict(json.loads(exported, strict=False))


def _listed(given: list[Any] | dict[str, Any]) -> list[Any]:
    return list(given.values()) if isinstance(given, dict) else given


def _instance_name(number: int, given: Any) -> str:
    """A target function in R may take any object for an instance."""
    single = given[0] if isinstance(given, list) and len(given) == 1 else given
    return f"instance {number}" if isinstance(single, list | dict) else str(single)


def _dependent_ranges(log: dict[str, Any], factors: list[Factor]) -> dict[str, str | list[Value]]:
    ranges: dict[str, str | list[Value]] = {}
    for factor in factors if log["names"] else ():
        bounds = [str(bound) for bound in log["domains"][factor.name]]
        if isinstance(factor.domain, Range) and read_rules(bounds, log["names"]):
            ranges[factor.name] = f"{factor.domain.shape}({', '.join(bounds)})"
    return ranges


def _factor(log: dict[str, Any], name: str, column: pd.Series, default: list[int]) -> Factor:
    value = column[default[0]] if default else None
    if not log["names"]:
        domain = observed_domain(tidy(column))
        return Factor(name, domain, default=None if value is None or pd.isna(value) else domain.typed(value))
    kind = log["types"][log["names"].index(name)]
    scale = log["declared"][name]["transform"] if log["declared"] else dict(log["scales"]).get(name)
    written = log["conditions"][name]
    when = read_rules([text for text in written if isinstance(text, str)], log["names"])
    return Factor(
        name,
        _domain(kind, log["domains"][name], scale == ["log"], column),
        when=when[0] if when else None,
        default=None if pd.isna(value) else _typed(kind, value),
    )


def _typed(kind: str, value: Any) -> int | float | str:
    return int(value) if kind == "i" else float(value) if kind == "r" else str(value)


def _domain(kind: str, written: list[Any], log: bool, column: pd.Series) -> Domain:
    if kind in ("c", "o"):
        return Levels(tuple(map(str, written)), ordered=kind == "o")
    # Bounds that depend on other parameters come as text, so use the range of the values that were run.
    bounds = written if all(isinstance(bound, int | float) for bound in written) else column.dropna().tolist()
    return Range(min(bounds, default=1), max(bounds, default=1), integer=kind == "i", log=log)
