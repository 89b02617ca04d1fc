"""A dozen ranked sentences, and a verdict on each question that was asked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.findings.averages import at_an_end, on_average
from heurlens.analysis.findings.dependences import in_context, in_every_context
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.findings.sentence import EFFECT_KINDS, Finding
from heurlens.analysis.findings.verdicts import UNTESTED, Verdict, never_finished, summary
from heurlens.analysis.plan.plan import Effect, effect_name, times
from heurlens.analysis.wording import counted, escaped, listed
from heurlens.design.regression_options import Effects

MOST_FINDINGS = 12
_MOST_NAMED = 20
_MOST_ON_CONTEXTS = 3


@dataclass(frozen=True, eq=False)
class Findings:
    preamble: str
    table: pd.DataFrame
    """One row per sentence."""
    verdicts: pd.DataFrame
    """One row per question: confirmed, real but negligible, negligible, open or not tested."""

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


def summarise(contrasts: Contrasts, verdicts: list[Verdict], explored: Effects) -> Findings:
    """`explored` are the effects that fANOVA found."""
    scale, wanted = contrasts.scale, set(map(effect_name, explored))
    asked = {effect_name(verdict.effect) for verdict in verdicts}
    verdicts = verdicts + [
        Verdict(effect, UNTESTED) for effect in explored if effect_name(effect) not in asked
    ]
    pointed_to = [v for v in verdicts if effect_name(v.effect) in wanted]
    contexts = [factor.name for factor in contrasts.runs.space.contexts]
    closing = [each for name in contexts for each in in_every_context(contrasts, name)]
    opening = list(never_finished(contrasts))[:_MOST_ON_CONTEXTS]
    closing += summary(verdicts, pointed_to, scale)
    # The user set a context to learn what it does, so larger effects do not crowd those sentences out.
    found = list(_all_findings(contrasts))
    reserved = sorted(
        (each for each in found if set(contexts) & set(each.effect)),
        key=lambda each: (each.kind != "crossover", -each.size),
    )
    closing = [*reserved[:_MOST_ON_CONTEXTS], *closing]
    chosen = _fitted(
        [each for each in found if not any(each is other for other in closing)],
        max(MOST_FINDINGS - len(opening + closing), _MOST_ON_CONTEXTS),
    )
    rows = [_row(rank, finding, scale) for rank, finding in enumerate(opening + chosen + closing, 1)]
    judged = pd.DataFrame(
        [
            (
                name := effect_name(v.effect),
                name in wanted,
                v.verdict,
                float(scale.shown(v.at_most)),
                scale.unit,
                v.more,
            )
            for v in verdicts
        ],
        columns=["effect", "explored", "verdict", "at_most", "unit", "more_instances"],
    )
    return Findings(_preamble(contrasts), pd.DataFrame(rows), judged)


def _all_findings(contrasts: Contrasts) -> Iterator[Finding]:
    for answer in contrasts.answers:
        if answer.context:
            yield from in_context(answer, contrasts)
            continue
        yield from on_average(answer, contrasts.scale)
        for end in contrasts.ends:
            if end.effect == answer.effect:
                yield from at_an_end(end, answer, contrasts.scale)


def _fitted(findings: list[Finding], room: int) -> list[Finding]:
    """At most `room` findings. If some effects do not fit, the last sentence lists them."""

    def unmentioned(chosen: list[Finding]) -> list[str]:
        told = {finding.effect for finding in chosen if finding.kind in EFFECT_KINDS}
        ranked = sorted(findings, key=lambda finding: -finding.size)
        return list(
            dict.fromkeys(times(f.effect) for f in ranked if f.kind in EFFECT_KINDS and f.effect not in told)
        )

    if not unmentioned(chosen := _chosen(findings, room)):
        return chosen
    chosen = _chosen(findings, room - 1)
    others = listed(unmentioned(chosen), _MOST_NAMED)
    sentence = f"Smaller effects are confirmed for {others}; contrasts.csv has their numbers."
    return [*chosen, Finding("summary", (), sentence)]


def _chosen(findings: list[Finding], room: int) -> list[Finding]:
    """Largest first, but an average before its interactions. No effect gets two until each has one."""
    leading: dict[Effect, float] = {}
    for finding in findings:
        leading[finding.effect] = max(finding.size, leading.get(finding.effect, 0))
    ranked = sorted(findings, key=lambda f: -min(f.size, leading.get(f.effect[:1]) or np.inf))
    ranked.sort(key=lambda finding: finding.kind not in EFFECT_KINDS)
    again = [
        any(other.effect == each.effect for other in ranked[:index]) for index, each in enumerate(ranked)
    ]
    return [ranked[index] for index in sorted(sorted(range(len(ranked)), key=again.__getitem__)[:room])]


def _row(rank: int, finding: Finding, scale: Scale) -> dict[str, object]:
    found = finding.interval
    numbers = scale.shown(np.array([found.value, found.low, found.high])) if found else [math.nan] * 3
    return {
        "rank": rank,
        "kind": finding.kind,
        "effect": effect_name(finding.effect),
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


def _preamble(contrasts: Contrasts) -> str:
    runs, scale = contrasts.runs, contrasts.scale
    count = runs.distinct_instances
    on = (
        f" on {count:,} instances"
        if count > 1
        else " on one instance, and speak of it alone"
        if runs.instance
        else ""
    )
    families = f" in {runs.family_count:,} families" if runs.family_of else ""
    failed = f" They leave out {counted(runs.dropped, 'run')} that gave no result." if runs.dropped else ""
    if contrasts.uncapped:
        failed += (
            f" {counted(int(runs.censored.sum()), 'run')} reached the cut-off, so the differences are "
            "estimates of the true times' ratios. They assume log-normal times, and say little about "
            "instances that were never solved."
        )
    elif runs.label != runs.response:
        meaning = (
            "A run that reached the cut-off counts as taking just that long"
            if runs.censored.any()
            else "It includes penalties for failed runs"
        )
        failed += f" The outcome is the {runs.label}. {meaning}."
    own = f"points of the {scale.outcome}" if scale.is_relative else f"the units of {runs.response}"
    units = scale.unit if scale.yes_no else own
    measure = "per cent of the result compared with" if scale.log else units
    return (
        f"These findings compare {len(runs):,} runs{on}{families}. "
        f"The questions were fixed without looking at the results.{failed} "
        f"Differences are in {measure}, and {'higher' if scale.maximise else 'lower'} is better. They are "
        f"averaged over the sampled {'instances and the ' if count > 1 else ''}values of the "
        "other parameters. "
        f"Brackets give {100 * contrasts.confidence:g}% intervals that hold for all comparisons at once."
    )
