"""The best setting for each region of the features, its rivals, and its gain over the default."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape

import numpy as np
import pandas as pd

from heurlens.analysis.advice.regions import Region, within
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.wording import counted, escaped, figures, number, spelt
from heurlens.design.values import Setting

_GAINS = ["predicted_gain", "observed_gain", "observed_gain_low", "observed_gain_high"]


@dataclass(frozen=True)
class Recommendation:
    region: Region
    label: str
    instances: int
    setting: Setting
    ties: list[str]
    """Changes that make no clear difference."""
    predicted: Intervals | None
    """The setting's cost less the baseline's, as is `observed`. Its interval assumes that the model is
    right, so it is never shown."""
    observed: Intervals | None = None
    checked_on: int = 0
    failed: int = 0
    """Further instances of the check, on which the setting gave no result."""


@dataclass(frozen=True, eq=False)
class Advice:
    recommendations: list[Recommendation]
    varied: list[str]
    baseline: Setting
    against: str
    """What the baseline is called."""
    remarks: list[str]
    scale: Scale
    confidence: float

    @property
    def settings(self) -> list[Setting]:
        """Those to check with real runs: each region's, and then the baseline."""
        return [*(one.setting for one in self.recommendations), self.baseline] if self.recommendations else []

    def observe(self, costs: pd.DataFrame, family_of: Mapping[str, str]) -> "Advice":
        """Adds real runs: one row each, with `instance`, the features, `setting` and `cost`."""
        costs = costs.assign(cost=costs["cost"].fillna(np.inf))  # NaN is then a run that was not made
        table = costs.pivot_table(values="cost", index="instance", columns="setting", dropna=False)
        table = table.reindex(columns=range(len(self.settings)))
        instances = costs.drop_duplicates("instance").set_index("instance").loc[table.index]
        observed = []
        for place, one in enumerate(self.recommendations):
            pairs = table.iloc[within(one.region, instances), [place, -1]]
            one = replace(one, failed=int(np.isinf(pairs.iloc[:, 0]).sum()))
            observed.append(self._observed(one, pairs[np.isfinite(pairs).all(axis=1)], family_of))
        return replace(self, recommendations=observed)

    def _observed(
        self, one: Recommendation, pairs: pd.DataFrame, family_of: Mapping[str, str]
    ) -> Recommendation:
        from scipy.special import stdtrit

        if pairs.empty or (self.scale.log and pairs.min(axis=None) <= 0):
            return one
        measured = np.log(pairs) if self.scale.log else pairs
        differences = (
            (measured.iloc[:, 0] - measured.iloc[:, 1]).groupby(lambda name: family_of.get(name, name)).mean()
        )
        half = stdtrit(len(differences) - 1, (1 + self.confidence) / 2) * differences.sem()
        return replace(one, observed=Intervals(np.asarray(differences.mean()), half), checked_on=len(pairs))

    def is_borne_out(self, one: Recommendation) -> bool:
        """False if real runs show no gain. An unclear one counts if a clear prediction agrees with it."""
        if one.observed is None or one.setting == self.baseline:
            return True
        (gain, low, high), (_, expected, _) = self._gain(one.observed), self._gain(one.predicted)
        return low > 0 or (gain > 0 and 0 < expected < high)

    def advised(self, one: Recommendation) -> Setting:
        return one.setting if self.is_borne_out(one) else self.baseline

    @property
    def table(self) -> pd.DataFrame:
        """One row per region. The gains are those of `candidate`, and positive when for the better."""
        rows = [
            (
                one.label, one.instances, spelt(self.advised(one), list(one.setting)),
                "; ".join(one.ties) if self.is_borne_out(one) else "", self.against,
                self._gain(one.predicted)[0], *self._gain(one.observed), one.checked_on, self.scale.unit,
                spelt(one.setting, list(one.setting)),
            )
            for one in self.recommendations
        ]  # fmt: skip
        columns = ["region", "instances", "setting", "ties", "against", *_GAINS, "fresh_instances", "unit"]
        return pd.DataFrame(rows, columns=[*columns, "candidate"])

    def _gain(self, found: Intervals | None) -> list[float]:
        if found is None:
            return [math.nan] * 3
        gains = -self.scale.sign * self.scale.shown(np.array([found.value, found.low, found.high])) + 0.0
        return [gains[0], *sorted(gains[1:])]

    @property
    def sentences(self) -> list[str]:
        return [*map(self._paragraph, self.recommendations), *self.remarks]

    def _paragraph(self, one: Recommendation) -> str:
        where = f"On instances with {one.label}" if any(one.region) else "On instances like the sampled ones"
        aim = f"the {'highest' if self.scale.maximise else 'lowest'} {self.scale.outcome}"
        setting, gains = spelt(one.setting, self.varied), []
        if one.predicted:
            gains.append(f"predicted at about {number(self._gain(one.predicted)[0], 2)}{self.scale.suffix}")
        if one.observed:
            gains.append(
                f"measured at {self._told(one.observed)} in new runs on {counted(one.checked_on, 'instance')}"
            )
        if not self.is_borne_out(one):
            parts = [
                f"{where}, keep {self.against}: real runs show no gain over it.",
                f"The best sampled setting was {setting}, whose gain was {' and '.join(gains)}.",
            ]
        else:
            parts = [f"{where}, use {setting} for {aim}."]
            if one.setting == self.baseline:
                parts.append(f"That is {self.against}.")
            elif gains:
                parts.append(f"Its gain over {self.against} is {' and '.join(gains)}.")
            if one.ties:
                parts.append(f"It is not clearly better than the same with {'; or with '.join(one.ties)}.")
        if one.failed:
            parts.append(f"It gave no result on {counted(one.failed, 'other instance')}.")
        return " ".join(parts)

    def _told(self, found: Intervals) -> str:
        gain, low, high = self._gain(found)
        if not low < high:  # one instance, or the same gain on all, gives no interval
            return f"{number(gain, 2)}{self.scale.suffix}"
        return "{}{unit} ({} to {})".format(*figures([gain, low, high]), unit=self.scale.suffix)

    def markdown(self) -> str:
        return "\n".join(f"- {escaped(sentence)}" for sentence in self.sentences)

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(sentence)}</p>" for sentence in self.sentences)
