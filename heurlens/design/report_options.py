"""The `report:` section of a study."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from heurlens.design.errors import InputError, located, suggest
from heurlens.design.exhibits import Exhibit
from heurlens.design.schema import Schema
from heurlens.design.space import Space

PAPERS = Path(str(files("heurlens.config") / "papers"))


class ReportOptions(Schema):
    """What the report shows beyond the figures that every study gets."""

    paper: str | None = None
    """Adds the papers' figures, tables and claims from the file of this name in `config/papers/`.
    Those that do not suit the study are left out, and the report says so."""
    about: dict[str, str] = Field(default_factory=dict)
    """For any parameter or feature, a few words on what it is. The report's first table shows them."""
    exhibits: dict[str, Exhibit] = Field(default_factory=dict)
    """Further figures and tables, by the name of their files."""

    @model_validator(mode="after")
    def _names_are_file_names(self) -> Self:
        known = sorted(path.stem for path in PAPERS.glob("*.yaml"))
        if self.paper is not None and self.paper not in known:
            raise InputError(f"there is no paper '{self.paper}'; {suggest(self.paper, known)}")
        for name in self.exhibits:
            if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
                raise InputError(f"'{name}' cannot name a file; use small letters, digits, - and _")
        return self

    def check(self, space: Space) -> None:
        with located("about"):
            for name in self.about:
                space[name]
        for name, exhibit in self.exhibits.items():
            with located(f"exhibits: {name}"):
                for part in exhibit.parts:
                    part.check(space)
