"""The best setting for each region of the features, its rivals, and its gain over the default."""

import math
from dataclasses import dataclass, replace
from html import escape

import numpy as np
import pandas as pd

from heurlens.analysis.advice.regions import Region, within
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.wording import counted, escaped, figures, listed, number, spelt
from heurlens.design.values import Setting, spell

_GAINS = [f"{kind}_gain{end}" for kind in ("predicted", "observed") for end in ("", "_low", "_high")]
_RIVALS_NAMED = 6


@dataclass(frozen=True)
class Gain:
    """Of a region's best setting over a baseline. Each interval is of the first's cost less the second's."""

    against: str
    baseline: Setting
    predicted: Intervals | None
    observed: Intervals | None = None
    instances: int = 0
    failed: int = 0
    """Further fresh instances, on which the advised setting gave no result."""


@dataclass(frozen=True)
class Recommendation:
    region: Region
    label: str
    instances: int
    setting: Setting
    rivals: list[Setting]
    """Those that cannot be told from it, or differ negligibly; best first."""
    gains: list[Gain]


@dataclass(frozen=True, eq=False)
class Advice:
    recommendations: list[Recommendation]
    varied: list[str]
    contested: list[str]
    """The varied parameters in which rivals were sought."""
    remarks: list[str]
    scale: Scale
    confidence: float

    @property
    def settings(self) -> list[Setting]:
        """Those to run on fresh instances."""
        every = [
            s for one in self.recommendations for s in (one.setting, *(gain.baseline for gain in one.gains))
        ]
        return [setting for index, setting in enumerate(every) if setting not in every[:index]]

    def observe(self, costs: pd.DataFrame) -> "Advice":
        """Adds the gains in real runs: a row a run, with `instance`, the features, `setting` and `cost`."""
        if not self.recommendations:
            return self
        costs = costs.assign(cost=costs["cost"].fillna(np.inf))  # NaN is then a run that was not made
        table = costs.pivot_table(values="cost", index="instance", columns="setting", dropna=False)
        table = table.reindex(columns=range(len(self.settings)))
        features = costs.drop_duplicates("instance").set_index("instance").loc[table.index]
        observed = [
            replace(one, gains=[self._observed(one, gain, table, features) for gain in one.gains])
            for one in self.recommendations
        ]
        return replace(self, recommendations=observed)

    def _observed(self, one: Recommendation, gain: Gain, table: pd.DataFrame, features: pd.DataFrame) -> Gain:
        from scipy.special import stdtrit

        pair = table[[self.settings.index(one.setting), self.settings.index(gain.baseline)]].to_numpy(
            dtype=float
        )
        pair = pair[within(one.region, features)]
        gain = replace(gain, failed=int(np.isinf(pair[:, 0]).sum()))
        pair = pair[np.isfinite(pair).all(axis=1)]
        if not len(pair) or (self.scale.log and pair.min() <= 0):
            return gain
        differences = np.log(pair[:, 0] / pair[:, 1]) if self.scale.log else pair[:, 0] - pair[:, 1]
        count = len(differences)
        error = differences.std(ddof=1) / math.sqrt(count) if count > 1 else math.nan
        half = stdtrit(count - 1, (1 + self.confidence) / 2) * error
        return replace(gain, observed=Intervals(differences.mean(), half), instances=count)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each region and baseline. A positive gain is for the better."""
        rows = [
            (
                one.label, one.instances, spelt(one.setting, list(one.setting)),
                "; ".join(spelt(rival, self.varied) for rival in one.rivals), gain.against,
                *self._gain(gain.predicted), *self._gain(gain.observed), gain.instances, self.scale.unit,
            )
            for one in self.recommendations
            for gain in one.gains
        ]  # fmt: skip
        return pd.DataFrame(
            rows,
            columns=["region", "instances", "setting", "ties", "against", *_GAINS, "fresh_instances", "unit"],
        )

    def _gain(self, found: Intervals | None) -> list[float]:
        if found is None:
            return [math.nan] * 3
        gains = -self.scale.sign * self.scale.shown(np.array([found.value, found.low, found.high])) + 0.0
        return [gains[0], *sorted(gains[1:])]

    @property
    def sentences(self) -> list[str]:
        return [*map(self._paragraph, self.recommendations), *self.remarks]

    def _paragraph(self, one: Recommendation) -> str:
        where = f"For {one.label}" if one.region else "Over the sampled instances"
        parts = [f"{where}, the advised setting{self.scale.aim} is {spelt(one.setting, self.varied)}."]
        parts += [self._ties(one), *(self._compared(one, gain) for gain in one.gains)]
        if failed := max((gain.failed for gain in one.gains), default=0):
            parts.append(f"It gave no result on {counted(failed, 'other instance')}.")
        return " ".join(filter(None, parts))

    def _ties(self, one: Recommendation) -> str:
        if not one.rivals:
            return (
                f"The model puts it clearly ahead of every other choice of {listed(self.contested)} compared."
            )
        swaps: dict[str, list[str]] = {}
        for rival in one.rivals:
            changes = [(name, v) for name, v in rival.items() if v is not None and v != one.setting[name]]
            if len(changes) == 1:
                swaps.setdefault(changes[0][0], []).append(spell(changes[0][1]))
        told = [f"with {name} = {listed(values, _RIVALS_NAMED, 'or')}" for name, values in swaps.items()]
        parts = [f"the same {', or '.join(told)}"] * bool(told)
        if rest := len(one.rivals) - sum(map(len, swaps.values())):
            parts.append(f"{counted(rest, 'setting')} with several changes")
        return f"It has no clear lead over {'; nor over '.join(parts)}."

    def _compared(self, one: Recommendation, gain: Gain) -> str:
        if one.setting == gain.baseline:
            return f"That is {gain.against}."
        found = [f"predicted at {self._told(gain.predicted)}"] if gain.predicted else []
        if gain.observed:
            fresh = "each of " * bool(gain.observed.half == 0) + counted(gain.instances, "other instance")
            found.append(f"measured at {self._told(gain.observed)} on {fresh}")
        predicted, observed = gain.predicted, gain.observed
        apart = (
            predicted and observed and abs(predicted.value - observed.value) > predicted.half + observed.half
        )
        verdict = " The two disagree, so the model is off here: trust the measurement." * bool(apart)
        return f"Its gain over {gain.against} is {' and '.join(found)}.{verdict}" if found else ""

    def _told(self, found: Intervals) -> str:
        gain, low, high = self._gain(found)
        sign = "%" * self.scale.log
        if not low < high:  # one instance, or the same gain on all, gives no interval
            return f"{number(gain, 2)}{sign}"
        return "{}{sign} ({} to {})".format(*figures([gain, low, high]), sign=sign)

    def markdown(self) -> str:
        return "\n".join(f"- {escaped(sentence)}" for sentence in self.sentences)

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(sentence)}</p>" for sentence in self.sentences)
