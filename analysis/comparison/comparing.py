"""Builds the tables that compare algorithms, if the runs allow such a comparison."""

import re
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from heurlens.analysis.codes import first_rows
from heurlens.analysis.comparison.contest import Contest
from heurlens.analysis.comparison.sentences import describe
from heurlens.analysis.contrasts.asking import feature_groups
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import as_text, counted, escaped
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.values import Value, spell

MOST_ALGORITHMS = 32
_FEWEST_INSTANCES = 3
_MOST_CLASSES = 30
_TELLING = re.compile(r"(?!(true|false|none|high)$)[^\W\d].{3,}", re.IGNORECASE)
_BEYOND_CHANCE = 4
"""The ranks' variance between ranges, as a multiple of what chance gives."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    contests: list[Contest]
    """One for each value of the contexts."""
    classes: pd.Series
    """Each instance's class, as a categorical that is named for its feature. Empty if there are none."""
    chance: float
    notes: list[str]

    @property
    def ranks(self) -> pd.DataFrame:
        return self._stacked([each.ranks for each in self.contests])

    @property
    def pairs(self) -> pd.DataFrame:
        """`better` is empty where the difference is not significant."""
        table = self._stacked([each.pairs for each in self.contests])
        return table.assign(better=table["better"].where(table["p_holm"] < self.chance))

    @property
    def friedman(self) -> pd.DataFrame:
        rows = [[(len(each.means), *each.friedman)] for each in self.contests]
        return self._stacked([pd.DataFrame(row, columns=["instances", "statistic", "p"]) for row in rows])

    @property
    def instances(self) -> pd.DataFrame:
        """One row for each instance and algorithm."""
        parts = [
            {"best": each.bests, "mean": each.means, "rank": each.places, "wins": each.winners}
            for each in self.contests
        ]
        return self._stacked(
            [pd.DataFrame({name: x.stack() for name, x in each.items()}).reset_index() for each in parts]
        )

    @property
    def by_class(self) -> pd.DataFrame:
        return self._stacked([self.class_table(each) for each in self.contests])

    def class_table(self, contest: Contest) -> pd.DataFrame:
        """The means over each class, or each instance if there are no classes, and then over all."""
        index = contest.means.index
        classes = self.classes[index] if len(self.classes) else index.to_series()
        parts = {"best": contest.bests, "mean": contest.means, "mean_rank": contest.places}
        tables = []
        for grouping in (classes, pd.Series("all instances", index)):
            means = {
                name: x.groupby(grouping.rename("class"), observed=True).mean().stack()
                for name, x in parts.items()
            }
            table = pd.DataFrame(means).reset_index().astype({"class": str})
            table.insert(1, "instances", table["class"].map(grouping.astype(str).value_counts()))
            tables.append(table)
        return pd.concat(tables, ignore_index=True)

    def sentences_on(self, contest: Contest) -> list[str]:
        return list(describe(contest, self.classes, self.chance))

    @property
    def sentences(self) -> list[str]:
        said = [
            f"With {each.where}: {sentence}" if each.where else sentence
            for each in self.contests
            for sentence in self.sentences_on(each)
        ]
        return [*said, *self.notes]

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("ranks", "pairs", "friedman", "instances", "by_class")
        return {f"comparison/{name}": getattr(self, name) for name in names}

    def documents(self) -> dict[str, str]:
        lines = ["# Comparison", "", *(f"- {escaped(sentence)}" for sentence in self.sentences)]
        return {"comparison/findings.md": "\n".join(lines) + "\n"}

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(sentence)}</p>" for sentence in self.sentences)

    def _stacked(self, tables: list[pd.DataFrame]) -> pd.DataFrame:
        placed = [table.assign(where=each.where) for table, each in zip(tables, self.contests, strict=True)]
        return pd.concat(placed, ignore_index=True)


def compare_algorithms(runs: Runs, options: RegressionOptions) -> Comparison | None:
    """None unless a few settings were all run on most of the instances. Uses the runs of both splits."""
    if runs.instance is None or not 2 <= runs.setting_count <= MOST_ALGORITHMS or runs.design.raced:
        return None
    table, scale = runs.table, Scale.of(runs, options)
    contexts = [factor.name for factor in runs.space.contexts]
    algorithms, contests, notes = algorithm_names(runs), [], []
    columns, response = (
        pd.Index(list(algorithms.categories), name="algorithm"),
        table[runs.response].to_numpy(float),
    )
    places = table.groupby(contexts, observed=True).indices.values() if contexts else [np.arange(len(runs))]
    for own in places:
        codes, names = pd.factorize(table[runs.instance].iloc[own], sort=True)
        cells, size = codes * len(columns) + algorithms.codes[own], len(names) * len(columns)
        counts, least = np.bincount(cells, minlength=size), np.full(size, np.inf)
        whole = counts.reshape(len(names), -1).all(axis=1)
        where = ", ".join(f"{name}={as_text(table[name].iloc[own[:1]].tolist()[0])}" for name in contexts)
        if whole.sum() < max(_FEWEST_INSTANCES, len(names) / 2):
            continue
        if left := int((~whole).sum()):
            there = f" with {where}" if where else ""
            notes.append(
                f"It leaves out {counted(left, 'instance')} on which some algorithm has no result{there}."
            )
        np.minimum.at(least, cells, scale.sign * response[own])
        sums, censored = (np.bincount(cells, each[own], size) for each in (response, runs.censored))
        index = pd.Index(names[whole], name="instance")
        means, bests, unsolved = (
            pd.DataFrame(each.reshape(len(names), -1)[whole], index, columns)
            for each in (sums / counts.clip(1), scale.sign * least, censored == counts)
        )
        families = pd.Series([runs.family_of.get(name, name) for name in index.tolist()], index)
        contests.append(Contest(where, means, bests, unsolved, families, scale))
    if not contests:
        return None
    notes += ["The tests count each family of instances as one."] if runs.family_of else []
    return Comparison(contests, _classes(runs, contests[-1]), 1 - options.confidence, notes)


def algorithm_names(runs: Runs) -> pd.Categorical:
    """Each run's algorithm: the values of the parameters that vary."""
    varied = [each.name for each in runs.space.parameters if runs.table[each.name].nunique(dropna=False) > 1]
    settings = runs.table[varied].iloc[first_rows(runs.setting_codes)].reset_index(drop=True)
    words = [level for name in varied for level in settings[name].dropna().unique() if isinstance(level, str)]

    def label(name: str, value: Value) -> str:
        """Omits the parameter's name if the value is a word that no other parameter has."""
        telling = words.count(str(value)) == 1 and (not varied[1:] or bool(_TELLING.fullmatch(str(value))))
        return str(value) if telling else f"{name}={spell(value)}"

    rows = settings.to_dict("records")
    labels = [", ".join(label(name, x) for name, x in row.items() if x == x) or "(inactive)" for row in rows]
    order = [labels[at] for at in settings.sort_values(varied).index]
    return pd.Categorical(labels, order).take(runs.setting_codes)


def _classes(runs: Runs, contest: Contest) -> pd.Series:
    """Groups the instances by the categorical feature with the most classes.

    Without one, by ranges of a numeric feature: one along which the ranks clearly change, or else the first.
    """
    firsts = runs.table.drop_duplicates(runs.instance)

    def labelled(groups: Groups) -> pd.Series:
        labels = [groups.phrase(at) if groups.bounds else groups.label(at) for at in range(len(groups))]
        labels = (
            labels
            if len(set(labels)) == len(labels)
            else [f"{groups.name}={groups.label(at)}" for at in range(len(groups))]
        )
        classes = pd.Categorical.from_codes(groups.codes[firsts.index], labels)
        return pd.Series(classes, firsts[runs.instance].to_numpy(), name="" if groups.bounds else groups.name)

    def worth(groups: Groups) -> tuple[int, float]:
        classes = labelled(groups)[contest.places.index]
        between = contest.places.groupby(classes, observed=True).transform("mean").var().sum()
        spread = between / (contest.places.var().sum() or 1) * (len(classes) - 1) / (len(groups) - 1)
        return 0 if groups.bounds else len(groups), float(spread) if spread > _BEYOND_CHANCE else 0

    features = [factor for factor in runs.space.features if not factor.context]
    groupings = [groups for factor in features for groups in feature_groups(runs, factor)]
    usable = [each for each in groupings if len(each) <= min(_MOST_CLASSES, len(firsts) / 2)]
    return labelled(max(usable, key=worth)) if usable else pd.Series(dtype="category")
