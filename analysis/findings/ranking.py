"""A dozen ranked sentences, and a verdict on each question that was asked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from heurlens.analysis.findings.averages import on_average
from heurlens.analysis.findings.comparisons import Comparison
from heurlens.analysis.findings.dependences import in_context
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.findings.sentence import EFFECT_KINDS, Finding
from heurlens.analysis.findings.verdicts import judge, summary
from heurlens.analysis.model.model import Model
from heurlens.analysis.plan.plan import Effect, Plan, times
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import counted, escaped, listed

MOST_FINDINGS = 12


@dataclass(frozen=True, eq=False)
class Findings:
    preamble: str
    table: pd.DataFrame
    """A row a sentence."""
    verdicts: pd.DataFrame
    """A row a question: confirmed, real but negligible, negligible, open or not tested."""
    effects: list[Effect]
    """Aligned with `verdicts`."""

    @property
    def sentences(self) -> list[str]:
        return list(self.table["sentence"])

    def markdown(self) -> str:
        lines = [f"{rank}. {escaped(sentence)}" for rank, sentence in enumerate(self.sentences, 1)]
        return "\n".join([escaped(self.preamble), "", *lines])

    def __repr__(self) -> str:
        return "\n".join([self.preamble, *(f"{rank}. {text}" for rank, text in enumerate(self.sentences, 1))])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(sentence)}</li>" for sentence in self.sentences)
        return f"<p>{escape(self.preamble)}</p><ol>{items}</ol>"


def summarise(
    plan: Plan, comparisons: list[Comparison], runs: Runs, scale: Scale, confidence: float, model: Model
) -> Findings:
    found = list(_all_findings(comparisons, scale))
    effects = [finding for finding in found if finding.kind in EFFECT_KINDS]
    count = runs.unit_count
    verdicts = list(judge(plan, comparisons, effects, scale, count))
    unit = (
        "instances and settings"
        if model.surface.lack_of_fit
        else "instances"
        if runs.instance_codes.any()
        else "runs"
    )
    closing = list(summary(verdicts, effects, scale, count, unit))
    opening = [Finding("summary", (), model.scope)] * bool(model.scope)
    chosen = opening + _fitted(found, MOST_FINDINGS - len(opening + closing))
    rows = [_row(rank, finding, scale) for rank, finding in enumerate(chosen + closing, 1)]
    judged = pd.DataFrame(
        [
            (_key(v.effect), v.explored, v.verdict, float(scale.shown(v.at_most)), scale.unit, v.more)
            for v in verdicts
        ],
        columns=["effect", "explored", "verdict", "at_most", "unit", "more_instances"],
    )
    return Findings(
        _preamble(runs, scale, confidence), pd.DataFrame(rows), judged, [v.effect for v in verdicts]
    )


def _all_findings(comparisons: list[Comparison], scale: Scale) -> Iterator[Finding]:
    for overall in (comparison for comparison in comparisons if comparison.context is None):
        contexts = [
            c for c in comparisons if c.context and c.axis.name == overall.axis.name and c.changes.value.size
        ]
        paths = [c for c in contexts if c.context and c.context.is_path]
        path = max(paths, key=lambda path: path.changes.least.max(), default=None)
        yield from on_average(overall, path, scale)
        for comparison in contexts:
            yield from in_context(comparison, overall, scale)


def _fitted(findings: list[Finding], room: int) -> list[Finding]:
    """Where an effect would go unmentioned, the last sentence names all such."""

    def unmentioned(chosen: list[Finding]) -> list[str]:
        told = {finding.effect for finding in chosen if finding.kind in EFFECT_KINDS}
        ranked = sorted(findings, key=lambda finding: -finding.size)
        return list(
            dict.fromkeys(times(f.effect) for f in ranked if f.kind in EFFECT_KINDS and f.effect not in told)
        )

    if not unmentioned(chosen := _chosen(findings, room)):
        return chosen
    chosen = _chosen(findings, room - 1)
    sentence = f"Smaller effects are confirmed for {listed(unmentioned(chosen))}; verdicts.csv bounds them."
    return [*chosen, Finding("summary", (), sentence)]


def _chosen(findings: list[Finding], room: int) -> list[Finding]:
    """Largest first. If room is short, each effect keeps one sentence, and further dependences go."""
    ranked = sorted(findings, key=lambda finding: -finding.size)

    def expendable(index: int) -> tuple[bool, bool]:
        again = any(other.effect == ranked[index].effect for other in ranked[:index])
        return again, again and ranked[index].kind == "dependence"

    return [ranked[index] for index in sorted(sorted(range(len(ranked)), key=expendable)[:room])]


def _key(effect: Effect) -> str:
    return ":".join(sorted(effect))


def _row(rank: int, finding: Finding, scale: Scale) -> dict[str, object]:
    found = finding.interval
    numbers = scale.shown(np.array([found.value, found.low, found.high])) if found else [math.nan] * 3
    return {
        "rank": rank,
        "kind": finding.kind,
        "effect": _key(finding.effect),
        "sentence": finding.sentence,
        **dict(zip(("estimate", "low", "high"), numbers, strict=True)),
        "unit": scale.unit,
        **dict(
            zip(
                ("crossover", "crossover_low", "crossover_high"),
                finding.crossing or [math.nan] * 3,
                strict=True,
            )
        ),
    }


def _preamble(runs: Runs, scale: Scale, confidence: float) -> str:
    count = runs.instance_count
    on = (
        f" on {count:,} instances"
        if count > 1
        else " on one instance, and speak of it alone" * bool(runs.instance)
    )
    failed = f" They leave out {counted(runs.dropped, 'run')} that gave no result." if runs.dropped else ""
    measure = "per cent of the second value named" if scale.log else f"the units of {runs.response}"
    return (
        f"These findings rest on {len(runs):,} runs{on}. "
        f"None of them was used to choose what to test.{failed} "
        f"Differences are in {measure}{', and higher is better' * scale.maximise}; they are averaged over "
        f"the sampled {'instances and the ' * (count > 1)}values of the other parameters. "
        f"Brackets give {100 * confidence:g}% intervals that hold for all comparisons at once."
    )
