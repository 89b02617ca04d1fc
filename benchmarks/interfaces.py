"""What a user waits for, in wall time on two cores: through Snakemake, the command and Python.

The peer `released` is the Python of an environment in which version 0.2.0 is installed.
"""

import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.harness import Row, run_quietly

SOLVER = """
import math, random

def solve(instance, setting, seed):
    size, density = map(float, instance.read_text().split())
    gain = {"a": 0, "b": 0.05 * math.log(size / 100), "c": 0.1, "d": 0.02}[setting["move"]]
    return size * math.exp(gain + 0.2 * (setting["rate"] - 0.3) ** 2 + random.Random(seed).gauss(0, 0.02))
"""
CONFIG = """
studies:
  own:
    solver: {function: "own_solver:solve"}
    instances: {files: data, features: features.csv}
    settings: 20
    parameters:
      move: [a, b, c, d]
      rate: uniform(0, 1)
      tenure: {sample: "log_integer(1, 1000)", when: "move != 'a'"}
      restarts: subsets(Early, Late)
      depth: integer(1, 9)
"""
EDIT = "    report: {exhibits: {mine: {title: Mine, parts: [{kind: marginal, factors: [rate]}]}}}\n"
RUN = ["-m", "heurlens", "run", "--cores", "2"]
ANALYSE = ["-m", "heurlens", "analyse", "runs.csv", "--cost", "cost", "--out", "analysis"]
IN_PYTHON = ["-c", "import heurlens; heurlens.analyse('runs.csv')"]


def write_study(folder, instances, solver=SOLVER, config=CONFIG):
    (folder / "data").mkdir(parents=True)
    rows = [(f"{n}.txt", 20 + 480 * n / instances, n * 0.618 % 1) for n in range(instances)]
    for name, size, density in rows:
        (folder / "data" / name).write_text(f"{size} {density}")
    pd.DataFrame(rows, columns=["instance", "size", "density"]).to_csv(folder / "features.csv", index=False)
    (folder / "own_solver.py").write_text(solver)
    (folder / "study.yaml").write_text(config)


def gathered_runs(folder):
    return pd.concat(
        pd.read_csv(folder / "results/own" / split / "runs.csv") for split in ("explore", "confirm")
    )


def wide_table(parameters=120, runs=4000):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            f"p{n}": random.random(runs).round(4) if n % 3 else random.choice(list("abc"), runs)
            for n in range(parameters)
        }
    )
    size = np.repeat(random.integers(20, 500, runs // 20), 20)
    logs = 0.1 * table["p1"] + 0.05 * (table["p0"] == "a") + 0.1 * table["p2"] * table["p4"]
    named = pd.DataFrame({"instance": [f"i{n // 20}" for n in range(runs)], "size": size})
    return pd.concat([named, table], axis=1).assign(cost=size * np.exp(logs + random.normal(0, 0.02, runs)))


def wall_seconds(command, folder):
    start = time.perf_counter()
    run_quietly(command, folder)
    return time.perf_counter() - start


def side_by_side(folders, interface, case, arguments, before=None, repeats=1, target=1):
    """The median of each release's times. They take turns, because a machine's speed drifts."""
    times = {python: [] for python in folders}
    for _ in range(repeats):
        for python, folder in folders.items():
            if before:
                before(folder)
            times[python].append(wall_seconds([python, *arguments], folder))
    ours, *theirs = map(median, times.values())
    return Row(interface, case, ours, *(("0.2.0", theirs[0], target) if theirs else ()))


def forget(folder):
    shutil.rmtree(folder / "results", ignore_errors=True)


def edit_report(folder):
    (folder / "study.yaml").write_text(CONFIG + EDIT)


def measure(peers):
    pythons = [sys.executable, *filter(None, [peers.get("released")])]
    for instances, repeats, whole, analysis in ((40, 5, 2.5, 2), (4000, 1, 1, 3)):
        with tempfile.TemporaryDirectory() as name:
            folders = {python: Path(name, str(place)) for place, python in enumerate(pythons)}
            for folder in folders.values():
                write_study(folder, instances)
            row, size = partial(side_by_side, folders, repeats=repeats), f"{20 * instances:,} runs"
            yield row("Snakemake", f"config to report, {size}", RUN, forget, target=whole)
            yield row("Snakemake", f"nothing to be done, {size}", RUN)
            yield row("Snakemake", f"an edit to `report:`, {size}", RUN, edit_report, repeats=1)
            yield row("command", f"`heurlens check`, {size}", ["-m", "heurlens", "check"])
            for folder in folders.values():
                gathered_runs(folders[sys.executable]).to_csv(folder / "runs.csv", index=False)
            yield row("command", f"`heurlens analyse`, {size}", ANALYSE, target=analysis)
            yield row("Python", f"`hl.analyse`, which draws nothing, {size}", IN_PYTHON)
    with tempfile.TemporaryDirectory() as name:
        folders = {python: Path(name, str(place)) for place, python in enumerate(pythons)}
        for folder in folders.values():
            folder.mkdir()
            wide_table().to_csv(folder / "runs.csv", index=False)
        yield side_by_side(folders, "command", "`heurlens analyse`, 4,000 runs of 120 parameters", ANALYSE)
