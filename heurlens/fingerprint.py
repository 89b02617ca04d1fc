"""A short hash of nested data, the same in every process."""

import dataclasses
import hashlib
import json
from typing import Any

import numpy as np


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()[:24]


def _plain(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()]
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "model_dump_json"):  # part of a config
        return value.model_dump_json(warnings=False)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(
        f"an instance must be made of dataclasses, arrays and plain data, not {type(value).__name__}"
    )
