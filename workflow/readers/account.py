"""What was decided about each column and each failed run, for the user to check."""

import numpy as np
import pandas as pd

from heurlens.analysis.roles.inference import Roles, tells_features
from heurlens.analysis.roles.outcomes import may_be_outcome
from heurlens.analysis.roles.patterns import steps
from heurlens.design.domains import Levels
from heurlens.design.space import Factor, Space
from heurlens.design.values import spell
from heurlens.readers.log import Log

_LISTED_LEVELS = 8


def describe(
    roles: Roles, space: Space, ignored: list[str], penalise: bool
) -> tuple[pd.DataFrame, list[str]]:
    """A row a column, and notes on what must not be overlooked."""
    runs, table = roles.runs, roles.table
    rows = [(runs.response, "cost", "higher is better" if runs.maximise else "lower is better")]
    if runs.instance:
        rows.append((runs.instance, "instance", f"{table[runs.instance].nunique():,} in all"))
    rows += [(factor.name, factor.role, _reading(factor, table[factor.name])) for factor in space]
    rows += [(name, "set aside", reason) for name, reason in roles.set_aside.items()]
    rows += [(name, "set aside", "as asked") for name in ignored]
    notes = []
    if roles.set_aside:
        listed = "; ".join(f"'{name}' ({reason})" for name, reason in roles.set_aside.items())
        notes.append(f"Set aside: {listed}. To analyse one, name it as a parameter or a feature.")
    if runs.instance and not tells_features(table[runs.instance]):
        notes.append("With about one run an instance, a feature passes for a parameter unless you name it.")
    parameters = runs.table[[factor.name for factor in space.parameters if not factor.constant]]
    for name in parameters:
        if space[name].as_observed and may_be_outcome(name, parameters, runs.instance_codes):
            notes.append(f"'{name}' is taken for a parameter. If it was measured and not set, ignore it.")
    if runs.dropped:
        fate = "have the worst cost on their instance" if penalise else "are left out"
        notes.append(f"{runs.dropped:,} of {len(table):,} runs have no finite cost, and {fate}.")
        notes += [] if penalise else _failure_bias(table, space, ~np.isfinite(table[runs.response]))
    return pd.DataFrame(rows, columns=["column", "role", "read as"]), notes


def failures_of(roles: Roles, given: pd.DataFrame, log: Log | None) -> pd.DataFrame:
    runs = roles.runs
    failed = ~np.isfinite(roles.table[runs.response])
    cells = given[runs.response][failed].map(lambda cell: "empty" if pd.isna(cell) else str(cell))
    return pd.DataFrame(
        {
            "instance": roles.table[runs.instance][failed].astype(str) if runs.instance else "",
            "status": log.runs["status"][failed] if log and "status" in log.runs else cells,
            "message": [f"run {row + 1:,} has no finite cost" for row in np.flatnonzero(failed)],
        }
    )


def _reading(factor: Factor, column: pd.Series) -> str:
    domain = factor.domain
    if isinstance(domain, Levels):
        more = f", ... ({len(domain.names)} in all)" if len(domain.names) > _LISTED_LEVELS else ""
        reading = f"levels {', '.join(domain.names[:_LISTED_LEVELS])}{more}"
    else:
        kind = "whole numbers" if domain.integer else "numbers"
        reading = f"{kind} from {domain.low:.6g} to {domain.high:.6g}{', log scale' * domain.log}"
    if factor.constant:
        reading = f"always {domain.names[0] if isinstance(domain, Levels) else spell(float(domain.low))}"
    if empty := column.isna().sum():
        meaning = "inactive" if factor.role == "parameter" else "unknown"
        reading += f"; {meaning} (empty or NA) in {empty:,} runs"
    return reading + (f"; active when {factor.when.text}" if factor.when else "")


def _failure_bias(table: pd.DataFrame, space: Space, failed: pd.Series) -> list[str]:
    """Leaving failed runs out flatters the settings that fail."""
    from scipy.stats import chi2_contingency

    tests = {f.name: chi2_contingency(pd.crosstab(steps(table[f.name]), failed)) for f in space.parameters}
    names = [f"'{name}'" for name, test in tests.items() if test.pvalue < 0.001 / len(tests)]
    advice = "so leaving them out flatters some settings. Penalise them to count failure as a bad result"
    return [f"Failures depend on {', '.join(names)}, {advice}."] if names and failed.sum() >= 5 else []
