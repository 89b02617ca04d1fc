"""Draws what a study asks for, each thing once, and remembers what could not be drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase

from heurlens.analysis.parallel import spread
from heurlens.design import exhibits as kinds
from heurlens.design.errors import InputError
from heurlens.report.canvas import Sketch, paint, unpainted
from heurlens.report.figures import effects, estimates, marginals, paths, shares
from heurlens.report.results import StudyResults
from heurlens.report.section import Group, Picture, Table
from heurlens.report.tables import exploring, models

Drawing = Callable[[], Sketch | Table]


class Studio:
    def __init__(self, results: StudyResults, published: Mapping[str, models.Published]) -> None:
        self.results, self.published = results, published
        self._sketches: dict[int, Sketch] = {}
        """The sketches still to be rendered, by the `id` of their placeholder picture."""
        self._drawn: dict[str, Picture | Table] = {}
        self._stems: set[str] = set()

    def group(
        self,
        title: str,
        wanted: Mapping[str, kinds.Part | Drawing],
        remarks: Sequence[str] = (),
        folded: bool = False,
    ) -> Group:
        """Draws the wanted figures and tables, silently skipping those that these results cannot give."""
        items = {}
        for name, part in wanted.items():
            try:
                items[name] = self._draw(part)
            except InputError:
                continue
        return Group(title, {self.stem(name): item for name, item in items.items()}, remarks, folded)

    def exhibits(self, exhibits: Mapping[str, kinds.Exhibit]) -> tuple[list[Group], list[str]]:
        """Draws the exhibits that the config names, with a sentence for each part that cannot be drawn."""
        groups, skipped = [], []
        for name, exhibit in exhibits.items():
            items = {}
            for letter, part in zip(
                ascii_lowercase if exhibit.parts[1:] else [""], exhibit.parts, strict=False
            ):
                try:
                    items[self.stem(name + (letter if name[-1].isdigit() else f" {letter}"))] = self._draw(
                        part
                    )
                except InputError as error:
                    skipped.append(f"{exhibit.title}{f' ({letter})' if letter else ''}: {error}.")
            groups += (
                [Group(exhibit.title, items, lettered=len(exhibit.parts) > 1, name=name)] if items else []
            )
        return groups, skipped

    def stem(self, name: str) -> str:
        """A unique, safe file name, whatever the factors are called."""
        plain = "-".join("".join(c if c.isalnum() or c == "_" else " " for c in name.lower()).split())[:60]
        stem = next(
            s
            for n in range(len(self._stems) + 1)
            if (s := f"{plain}-{n + 1}" if n else plain) not in self._stems
        )
        self._stems.add(stem)
        return stem

    def _draw(self, part: kinds.Part | Drawing) -> Picture | Table:
        if not isinstance(part, kinds.Request):
            return self._finish(part())
        key = part.model_dump_json()
        if key not in self._drawn:
            part.check(self.results.space)
            self._drawn[key] = self._finish(self._sketch(part))
        return self._drawn[key]

    def _sketch(self, part: kinds.Part) -> Sketch | Table:
        results, response = self.results, self.results.explore.label
        match part:
            case kinds.Shares():
                return shares.shares(results.importance(part.variant))
            case kinds.Listing():
                return exploring.listing({name: results.importance(name) for name in part.variants})
            case kinds.Marginal():
                importance, factors = (
                    results.importance(part.variant),
                    [results.space[name] for name in part.factors],
                )
                known = results.exploration.marginals if part.variant == kinds.MAIN else {}
                table = known[part.factors] if part.factors in known else importance.marginal(*part.factors)
                return marginals.marginal(table, factors, importance.unit)
            case kinds.SelectionPath():
                return paths.selection(results.selected(), part.direction)
            case kinds.AblationPath():
                return paths.ablation(results.ablation, part.direction, part.repeat)
            case kinds.Coefficients():
                return models.coefficients(
                    results.model(part.plan), self.published.get(part.plan, {}), part.significant
                )
            case kinds.Estimates():
                return estimates.coefficients(
                    results.model(part.plan), self.published.get(part.plan, {}), response
                )
            case kinds.Thresholds():
                return models.thresholds(
                    results.model(part.plan, part.parameter, part.feature), part, response
                )
            case kinds.Inflation():
                return models.inflation({name: results.model(name) for name in part.plans})
            case kinds.ByLevel():
                return effects.by_level(results.model(part.plan, *part.parameters, *part.at), part, response)
            case kinds.Bands():
                model = results.model(part.plan, part.parameter, part.feature)
                return effects.bands(model, part.parameter, part.feature, response)

    def _finish(self, drawn: Sketch | Table) -> Picture | Table:
        if not isinstance(drawn, Sketch):
            return drawn
        self._sketches[id(picture := unpainted(drawn))] = drawn
        return picture

    def paint(self, groups: Sequence[Group]) -> None:
        """Replaces the pictures in these groups with painted ones."""
        waiting = {
            id(item): item for group in groups for item in group.items.values() if isinstance(item, Picture)
        }
        painted = dict(zip(waiting, spread(lambda key: paint(self._sketches[key]), waiting), strict=True))
        for group in groups:
            for stem, item in group.items.items():
                if isinstance(item, Picture):
                    group.items[stem] = replace(painted[id(item)], redraw=item.redraw)
