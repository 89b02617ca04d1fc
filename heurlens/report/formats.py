"""Numbers as a reader wants them."""

import math
from numbers import Real

import numpy as np
import pandas as pd


def figure(value: float, digits: int = 3) -> str:
    """Rounds to `digits` significant digits, but keeps every digit before the point."""
    if math.isnan(value):
        return ""
    if math.isinf(value):
        text = "∞" if value > 0 else "-∞"
    elif value == 0 or (value == round(value) and abs(value) < 1e12):
        text = f"{value + 0:,.0f}"
    elif 1e-5 <= abs(value) < 1e12:
        text = f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    else:
        text = f"{value:.{digits - 1}e}"
    return text.replace("-", "−")


def to_error(value: float, error: float) -> str:
    """Rounds a value to the second significant digit of its standard error."""
    if not (value and error > 0 and math.isfinite(value + error)):
        return figure(value)
    digits = 2 + math.floor(math.log10(abs(value))) - math.floor(math.log10(error))
    return figure(value, min(max(digits, 1), 6))


def as_published(value: float | str) -> str:
    """With every digit that the paper gives."""
    text = value if isinstance(value, str) else "" if math.isnan(value) else f"{value:,g}"
    return text.replace("-", "−")


def span(low: float, high: float) -> str:
    return "" if math.isnan(low) else f"{figure(low)} to {figure(high)}"


def show(value: object, digits: int = 3) -> str:
    """Any cell of a table."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return figure(float(value), digits)
    return "" if value is None or value is pd.NA else str(value)
