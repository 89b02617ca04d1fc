"""A SMAC run history, of any version from 0.5 to 2, with the files that lie beside it."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from heurlens.design.errors import InputError, located, suggest
from heurlens.design.space import Space
from heurlens.design.values import spell
from heurlens.readers.configspace import from_json, from_pcs, level
from heurlens.readers.log import Log
from heurlens.readers.tables import decode, read_bytes, read_table

_STATUSES = ("running", "success", "crashed", "timeout", "memoryout")
_COSTED = ("success", "donotadvance", "timeout", "memoryout", "memout", "capped")
_CRASH_COST = 2**31 - 1
"""The cost that SMAC 1 records for a crashed run."""


def read_smac(path: Path, response: str) -> Log:
    try:
        return _read(path, response)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        cause = f"{type(error).__name__}: {error}"[:100]
        raise InputError(f"this is not SMAC's output ({cause}); give its runhistory.json") from None


def _read(path: Path, response: str) -> Log:
    history = _json(path)
    scenario = _json(path.with_name("scenario.json")) if path.with_name("scenario.json").exists() else {}
    runs = pd.DataFrame(map(_run, history["data"]))
    objective = _objective(np.ravel(scenario.get("objectives", "cost")).tolist(), response)
    cost = runs["cost"].map(lambda costs: np.take(costs, objective, mode="clip")).astype(float)
    crash_cost = np.take(scenario.get("crash_cost", np.inf), objective, mode="clip")  # also of a time-out
    runs["cost"] = cost.where(runs["status"].isin(_COSTED) & ~cost.isin([_CRASH_COST, crash_cost]))
    settings = {int(key): {n: level(v) for n, v in s.items()} for key, s in history["configs"].items()}
    cut_short = runs["status"][runs["cost"].notna() & ~runs["status"].isin(_COSTED[:2])].value_counts()
    notes = [
        f"{n:,} runs ended as '{status}'; they have the cost that SMAC gave them."
        for status, n in cut_short.items()
    ]
    features, elites = _features(path.parent, scenario), _elites(path.parent, runs, scenario)
    if runs["budget"].nunique() > 1:
        runs, features = _with_budgets_as_instances(runs, features)
        notes.append(
            "Runs are compared within a budget: each counts as an instance, with the feature 'budget'."
        )
    return Log(
        tuner="SMAC",
        runs=runs.drop(columns=["budget", *(["instance"] if runs["instance"].isna().all() else [])]),
        settings=pd.DataFrame(list(settings.values()), index=list(settings), dtype=object),
        space=_space(path.parent),
        elites=elites,
        features=features,
        notes=tuple(notes),
    )


def _json(path: Path) -> Any:
    return json.loads(decode(read_bytes(path)))


def _run(entry: Any) -> dict[str, Any]:
    if isinstance(entry, dict):  # the latest versions
        key = [entry[name] for name in ("config_id", "instance", "seed", "budget")]
        cost, status = entry["cost"], entry["status"]
    elif isinstance(entry[0], list):  # before version 2
        key, (cost, _, status, *_) = [*entry[0], None][:4], entry[1]
    else:  # the status is followed by two times and a mapping
        key, cost, status = entry[:4], entry[4], entry[-4]
    name = status["__enum__"].rpartition(".")[2].lower() if isinstance(status, dict) else _STATUSES[status]
    return dict(zip(("setting", "instance", "seed", "budget"), key, strict=True), cost=cost, status=name)


def _objective(objectives: list[str], response: str) -> int:
    if len(objectives) > 1 and response not in objectives:
        raise InputError(f"SMAC had several objectives, so name the cost; {suggest(response, objectives)}")
    return objectives.index(response) if len(objectives) > 1 else 0


def _elites(folder: Path, runs: pd.DataFrame, scenario: dict[str, Any]) -> tuple[object, ...]:
    """SMAC's incumbent, then the best settings at the highest budget, as low budgets may favour others."""
    saved = folder / "intensifier.json"
    single = np.size(scenario.get("objectives", "cost")) == 1
    elites = _json(saved).get("incumbent_ids", []) if saved.exists() and single else []
    done = runs.dropna(subset="cost")
    if done["budget"].nunique() > 1:
        highest = (
            done[done["budget"] == done["budget"].max()].groupby("setting")["cost"].agg(["size", "mean"])
        )
        elites += list(highest.sort_values(["size", "mean"], ascending=[False, True]).index)
    with_costs = set(done["setting"])
    return tuple(dict.fromkeys(each for each in elites if each in with_costs))


def _space(folder: Path) -> Space:
    if (folder / "configspace.json").exists():
        return from_json(_json(folder / "configspace.json"))
    files = sorted(folder.glob("*.pcs"))
    if len(files) > 1:
        raise InputError(
            f"both {files[0].name} and {files[1].name} lie beside it; keep the one that SMAC used"
        )
    for file in files:
        with located(file.name):
            return from_pcs(decode(read_bytes(file)))
    return Space(())


def _features(folder: Path, scenario: dict[str, Any]) -> pd.DataFrame | None:
    if listed := scenario.get("instance_features"):
        table = pd.DataFrame.from_dict(listed, orient="index").rename(columns=lambda at: f"feature_{at + 1}")
        return table.reset_index(names="instance")
    for file in (folder / "features.txt", folder / "features.csv"):
        if file.exists():
            table = read_table(file)
            return table.rename(columns={table.columns[0]: "instance"})
    return None


def _with_budgets_as_instances(
    runs: pd.DataFrame, features: pd.DataFrame | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    names = (runs["instance"].fillna("") + " at budget " + runs["budget"].map(spell)).str.strip()
    table = runs[["instance", "budget"]].assign(name=names).drop_duplicates()
    table = table if features is None else table.merge(features, on="instance", how="left")
    return runs.assign(instance=names), table.drop(columns="instance").rename(columns={"name": "instance"})
