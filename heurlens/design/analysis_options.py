"""A study's `importance:`, `regression:` and `report:` sections, for runs that were made elsewhere."""

from typing import Any

from pydantic import Field, model_validator

from heurlens.design.errors import InputError, located
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.report_options import ReportOptions
from heurlens.design.schema import Schema
from heurlens.design.space import Space


class AnalysisOptions(Schema):
    importance: ImportanceOptions = Field(default_factory=ImportanceOptions)
    regression: RegressionOptions = Field(default_factory=RegressionOptions)
    report: ReportOptions = Field(default_factory=ReportOptions)

    @model_validator(mode="before")
    @classmethod
    def _refuse_other_files(cls, given: Any) -> Any:
        if isinstance(given, dict) and "studies" in given:
            raise InputError(
                "this is a whole config; keep only one study's `importance:`, `regression:` and `report:`"
            )
        if isinstance(given, dict) and "effects" in given:
            raise InputError("this is a plan; indent it under `regression:` and `plan:`")
        return given

    def check(self, space: Space) -> None:
        with located("importance"):
            self.importance.check(space)
        with located("regression"):
            self.regression.check(space)
        with located("report"):
            self.report.check(space)
