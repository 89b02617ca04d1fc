"""The papers' claims beside our results."""

from collections.abc import Sequence

import pandas as pd

from heurlens.report.section import Section

COLUMNS = [
    "claim", "source", "paper", "ours", "low", "high", "verdict",
    "study", "accepted_low", "accepted_high", "ours_as_sampled", "note", "method", "reason", "exhibit",
]  # fmt: skip


def claims_table(sections: Sequence[Section]) -> pd.DataFrame:
    rows = [row for section in sections if section.papers for row in section.papers.claims.to_dict("records")]
    return pd.DataFrame(rows, columns=COLUMNS)
