"""A study's `importance:` and `regression:` sections, for runs that were made elsewhere."""

from pydantic import Field

from heurlens.design.errors import located
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.schema import Schema
from heurlens.design.space import Space


class AnalysisOptions(Schema):
    importance: ImportanceOptions = Field(default_factory=ImportanceOptions)
    regression: RegressionOptions = Field(default_factory=RegressionOptions)

    def check(self, space: Space) -> None:
        with located("importance"):
            self.importance.check(space)
        with located("regression"):
            self.regression.check(space)
