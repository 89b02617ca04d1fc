"""The base of every part of the config."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from heurlens.design.errors import InputError, suggest

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails


class Schema(BaseModel):
    """Frozen, and strict about keys. A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise InputError(f"unknown key '{key}'; {suggest(key, known)}")
        return given

    @classmethod
    def read(cls, given: Any) -> Self:
        """Validates, and reports the first fault in one line."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            keys = ".".join(str(key) for key in fault["loc"] if _is_key(key))
            raise InputError(f"{keys}: {_explain(fault)}" if keys else _explain(fault)) from None


def _is_key(part: int | str) -> bool:
    """False for the union branches that pydantic also lists in an error's location."""
    return "[" not in str(part) and part not in ("str", "int", "float", "bool")


def _explain(fault: ErrorDetails) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if fault["type"] == "missing":
        return "this key is missing; add it"
    if fault["type"] in ("model_type", "dict_type"):
        return "this needs `key: value` lines, indented under it"
    return f"{repr(fault['input'])[:60]} will not do; {fault['msg'].replace('Input should', 'it should')}"


def in_a_list(given: Any) -> Any:
    """YAML lets a list of one item be written as that item."""
    return given if isinstance(given, list | tuple) else [given]
