"""What a parameter or feature can hold, and how it is spelt."""

from collections.abc import Mapping
from decimal import Decimal

Value = bool | int | float | str
Setting = Mapping[str, Value | None]
"""A value for each parameter; None where it is inactive."""


def spell(value: Value) -> str:
    """A value as text that reads back exactly: no exponent, and no `.0` on a whole number."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return format(Decimal(repr(float(value))).normalize(), "f")
    return str(value)
