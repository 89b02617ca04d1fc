"""The speed of fANOVA and selection.

`peers["optuna-fast-fanova"]` is a Python that has that package. The `fanova` package is timed if installed.
"""

import importlib.util
import shlex
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks.harness import Row, cpu_seconds
from benchmarks.importance_studies import study_table
from heurlens.analysis.compiling import compile_kernels
from heurlens.analysis.importance import selection
from heurlens.analysis.importance.coded import code_runs
from heurlens.analysis.importance.engines import fanova_model, one_hot, scikit_learn_forest
from heurlens.analysis.importance.fanova import fanova
from heurlens.design.importance_options import ImportanceOptions
from heurlens.readers.roles.inference import infer_roles

STAGE = "importance"
CASE = "4,000 runs × 12 factors"


def measure(peers):
    compile_kernels()
    table = study_table(200, 5)
    runs = infer_roles(table, "cost", "instance").runs
    coded = code_runs(runs, ImportanceOptions(), np.random.default_rng(0))
    main, pairs, triples = (_seconds(runs, order, repeats=2) for order in (1, 2, 3))
    yield Row(STAGE, f"main effects, {CASE}", main, "optuna-fast-fanova", _optuna(table, coded, peers), 15)
    note = "the peer's time is scaled up from a sample of its marginal predictions"
    yield Row(STAGE, f"66 pairs, {CASE}", pairs, "fanova", _fanova_pairs(coded), 30_000, note)
    yield Row(STAGE, f"220 triples, {CASE}", triples, "ten times our pairs", 10 * pairs, 1)
    yield _selection(runs, coded)
    yield from _large()


def _seconds(runs, order, repeats=1):
    return cpu_seconds(lambda: fanova(runs, ImportanceOptions(order=order, resamples=0), 0), repeats)


def _optuna(table, coded, peers):
    if "optuna-fast-fanova" not in peers:
        return None
    command = [
        *shlex.split(peers["optuna-fast-fanova"]),
        str(Path(__file__).with_name("importance_optuna.py")),
    ]
    given = table.drop(columns="instance").assign(cost=coded.cost).to_json(orient="records")
    return float(subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout)


def _fanova_pairs(coded, points=100):
    """A pair takes the package one marginal prediction for each cell of each tree's grid of splits.

    Its public call, which is timed, predicts with all the trees at once.
    """
    if importlib.util.find_spec("fanova") is None:
        return None
    rng, models = np.random.default_rng(0), []
    fit = cpu_seconds(lambda: models.append(fanova_model(coded, None, 16, 0)))
    numeric = [index for index, column in enumerate(coded.grid.columns) if not column.nominal]
    asked = [(sorted(rng.choice(numeric, 2, replace=False).tolist()), rng.random(2)) for _ in range(points)]
    each = cpu_seconds(lambda: [models[0].marginal_mean_variance_for_values(*ask) for ask in asked]) / points
    cells = np.array([[len(points) for points in tree] for tree in models[0].all_midpoints])
    return fit + each * np.mean((cells.sum(axis=1) ** 2 - (cells**2).sum(axis=1)) / 2)


def plain_error(training, validation):
    """The validation error as a plain loop over scikit-learn's forests has it."""
    (table, columns, _), (held_out, _, _) = one_hot(training), one_hot(validation)

    @cache
    def error(chosen):
        inputs, predicted = np.isin(columns, list(chosen)), training.cost.mean()
        if chosen:
            forest = RandomForestRegressor(
                selection.TREES, min_samples_leaf=training.smooth_leaf, random_state=0
            )
            predicted = forest.fit(table[:, inputs], training.cost).predict(held_out[:, inputs])
        return np.sqrt(np.mean((predicted - validation.cost) ** 2))

    return error


def _selection(runs, coded):
    results, plain, names = [], [], coded.grid.names
    ours = cpu_seconds(lambda: results.append(selection.select(runs, ImportanceOptions(), 0)))
    error = plain_error(*coded.split(selection.TRAINING_SHARE, np.random.default_rng(0)))
    columns = list(range(len(names)))
    once = cpu_seconds(
        lambda: plain.extend(list(selection.walk(error, columns, way)) for way in (True, False))
    )
    leaders = list(results[0].table["factor"][:3])
    same = leaders == [names[column] for column, _ in plain[0][1:4]]
    note = f"the peer's one repeat, times ten; {'the same' if same else 'NOT the same'} three leading factors"
    return Row(STAGE, f"selection and elimination, {CASE}", ours, "scikit-learn loop", 10 * once, 3, note)


def _large():
    runs, rng = infer_roles(study_table(5_000, 23), "cost", "instance").runs, np.random.default_rng(0)
    coded, case = code_runs(runs, ImportanceOptions(), rng), "435 pairs, 100,000 runs × 30 factors"
    ours, fit = _seconds(runs, 2), 8 * cpu_seconds(lambda: coded.forest(2, rng))
    theirs = 16 * cpu_seconds(lambda: scikit_learn_forest(coded, 1, 0))
    yield Row(STAGE, case, ours, "three times our forest's fit", 3 * fit, 1, "2 trees timed of 16")
    yield Row(STAGE, case, ours, "three times scikit-learn's fit", 3 * theirs, 1, "1 tree timed of 16")
