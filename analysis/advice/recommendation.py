"""The best setting for each region of the features, its rivals, and its gain over the default."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape

import numpy as np
import pandas as pd

from heurlens.analysis.advice.regions import Region, within
from heurlens.analysis.codes import first_rows, row_codes
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import counted, escaped, figures, spelt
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
    """The setting's cost minus the baseline's, like `observed`. Its interval is never shown, because it
    assumes that the model is right."""
    observed: Intervals | None = None
    checked_on: int = 0
    failed: int = 0
    """The number of validation instances on which the setting gave no result."""
    indifferent: tuple[str, ...] = ()
    """The parameters whose values all tie."""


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
    label: str = ""
    """The outcome that validation runs measure, if it differs from the predicted one."""
    others: tuple[Advice, ...] = ()
    """The same recommendations, with their effects on each further outcome."""

    @property
    def settings(self) -> list[Setting]:
        """Those to check with real runs: each region's, and then the baseline."""
        return [*(one.setting for one in self.recommendations), self.baseline] if self.recommendations else []

    def observe(self, costs: pd.DataFrame, runs: Runs) -> Advice:
        """Adds real runs: one row each, with `instance`, the features, `setting` and `cost`.

        `runs` are those that the advice came from.
        """
        cases = row_codes(costs[["instance", *(factor.name for factor in runs.space.contexts)]])
        instances = costs.iloc[first_rows(cases)].reset_index(drop=True)
        # After this, NaN is a run that was not made.
        table = costs["cost"].fillna(np.inf).groupby([cases, costs["setting"]]).mean().unstack()
        table = table.reindex(columns=range(len(self.settings))).set_axis(instances["instance"])
        observed = []
        for place, one in enumerate(self.recommendations):
            pairs = table.iloc[within(one.region, instances), [place, -1]]
            one = replace(one, failed=pairs.index[np.isinf(pairs.iloc[:, 0])].nunique())
            observed.append(self._observed(one, pairs[np.isfinite(pairs).all(axis=1)], runs.family_of))
        return replace(self, recommendations=observed)

    def _observed(
        self, one: Recommendation, pairs: pd.DataFrame, family_of: Mapping[str, str]
    ) -> Recommendation:
        if pairs.empty or (self.scale.log and pairs.min(axis=None) <= 0):
            return one
        measured = np.log(pairs) if self.scale.log else pairs
        found = Intervals.of_mean(measured.iloc[:, 0] - measured.iloc[:, 1], family_of, self.confidence)
        return replace(one, observed=found, checked_on=pairs.index.nunique())

    def is_borne_out(self, one: Recommendation) -> bool:
        """False if validation runs show no gain. An unclear gain counts if a clear prediction agrees."""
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
                spelt(one.setting, list(one.setting)), self.price(place),
            )
            for place, one in enumerate(self.recommendations)
        ]  # fmt: skip
        columns = ["region", "instances", "setting", "ties", "against", *_GAINS, "fresh_instances", "unit"]
        return pd.DataFrame(rows, columns=[*columns, "candidate", "other_outcomes"])

    def _gain(self, found: Intervals | None) -> list[float]:
        if found is None:
            return [math.nan] * 3
        gains = -self.scale.sign * self.scale.shown(np.array([found.value, found.low, found.high])) + 0.0
        return [gains[0], *sorted(gains[1:])]

    @property
    def sentences(self) -> list[str]:
        return [*map(self._paragraph, range(len(self.recommendations))), *self.remarks]

    def _paragraph(self, place: int) -> str:
        one = self.recommendations[place]
        cuts = [cut for box in one.region for cut in box]
        opening = "With" if all(cut.feature.context for cut in cuts) else "On instances with"
        where = f"{opening} {one.label}" if cuts else "On instances like the sampled ones"
        aim = f"the {'highest' if self.scale.maximise else 'lowest'} {self.scale.outcome}"
        setting, gains = spelt(one.setting, self.varied), []
        if one.predicted:
            gains.append(f"predicted at about {self.scale.amount(self._gain(one.predicted)[0])}")
        if one.observed:
            of = f" of the {self.label}" if self.label else ""
            gains.append(
                f"measured at {self._told(one.observed)}{of} in new runs on "
                f"{counted(one.checked_on, 'instance')}"
            )
        if not self.is_borne_out(one):
            parts = [
                f"{where}, keep {self.against}: real runs show no gain over it.",
                f"The best sampled setting was {setting}, whose gain was {' and '.join(gains)}.",
            ]
        else:
            parts = [f"{where}, use {setting} for {aim}."]
            if one.setting == self.baseline:
                parts += ["That is the default."] if self.against == "the default" else []
            elif gains:
                parts.append(f"Its gain over {self.against} is {' and '.join(gains)}.")
            if price := self.price(place):
                parts.append(f"Against {self.against}, {price}.")
            if one.ties:
                parts.append(
                    f"No more than a negligible loss was shown for a change to {'; or to '.join(one.ties)}."
                )
        if one.failed:
            parts.append(f"It gave no result on {counted(one.failed, 'other instance')}.")
        return " ".join(parts)

    def gain_in_short(self, one: Recommendation) -> str:
        """A clause on the gain, which is the measured one if there is any, else the predicted one."""
        if (found := one.observed or one.predicted) is None or (gain := self._gain(found)[0]) <= 0:
            return ""
        size = self.scale.amount(gain)
        against = self.against if self.against == "the default" else "a middling setting"
        return (
            f", which gained {size} over {against} in new runs"
            if one.observed
            else f", for a predicted gain of {size} over {against}"
        )

    def price(self, place: int) -> str:
        """What following this recommendation does to the further outcomes."""
        one = self.recommendations[place]
        if self.advised(one) == self.baseline:
            return ""
        return "; ".join(filter(None, (other._change(other.recommendations[place]) for other in self.others)))

    def _change(self, one: Recommendation) -> str:
        scale = self.scale
        if one.observed and np.isfinite(one.observed.half):
            return f"the {self.label or scale.outcome} is {scale.difference(one.observed)} in the new runs"
        if not one.predicted:
            return ""
        if one.predicted.least <= 0:
            return f"no clear change is predicted in the {scale.outcome}"
        size = scale.amount(abs(float(scale.shown(one.predicted.value))))
        side = "higher" if one.predicted.value > 0 else "lower"
        return f"the {scale.outcome} is predicted to be about {size} {side}"

    def _told(self, found: Intervals) -> str:
        gain, low, high = self._gain(found)
        if not low < high:  # one instance, or the same gain on all, gives no interval
            return self.scale.amount(gain)
        return "{}{unit} ({} to {})".format(*figures([gain, low, high]), unit=self.scale.suffix)

    def markdown(self) -> str:
        return "\n".join(f"- {escaped(sentence)}" for sentence in self.sentences)

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(sentence)}</p>" for sentence in self.sentences)
