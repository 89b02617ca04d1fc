"""What was decided about each column, for the user to check."""

from collections.abc import Mapping

import pandas as pd

from heurlens.analysis.wording import quoted
from heurlens.design.domains import Levels
from heurlens.design.space import Factor, Space
from heurlens.design.values import spell
from heurlens.readers.roles.inference import Roles

_LISTED_LEVELS = 8


def describe(
    roles: Roles, space: Space, ignored: list[str], further: Mapping[str, str]
) -> tuple[pd.DataFrame, list[str]]:
    """One row per column, and notes for the user. `further` holds the outcome and best-known columns."""
    runs, table = roles.runs, roles.table
    rows = [(runs.response, "cost", "higher is better" if runs.maximise else "lower is better")]
    if runs.instance:
        rows.append((runs.instance, "instance", f"{table[runs.instance].nunique():,} in all"))
    rows += [(f.name, "context" if f.context else f.role, _reading(f, table[f.name])) for f in space]
    rows += [(name, role, "as asked") for name, role in further.items()]
    rows += [(name, "set aside", reason) for name, reason in roles.set_aside.items()]
    rows += [(name, "set aside", "as asked") for name in ignored]
    notes = []
    if roles.set_aside:
        reasons = dict.fromkeys(roles.set_aside.values())
        listed = "; ".join(
            f"{quoted([n for n, r in roles.set_aside.items() if r == why])} ({why})" for why in reasons
        )
        notes.append(f"Set aside: {listed}. To analyse one, name it as an outcome, a parameter or a feature.")
    if runs.instance and not runs.design.blocked:
        notes.append("With about one run per instance, a feature passes for a parameter unless you name it.")
    return pd.DataFrame(rows, columns=["column", "role", "read as"]), notes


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
