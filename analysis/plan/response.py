"""Between the cost and the scale on which it is modelled."""

import numpy as np

from heurlens.analysis.arrays import Floats
from heurlens.design.regression_options import Response


def transform(cost: Floats, response: Response) -> Floats:
    return np.asarray(response.multiply * (cost**response.power if response.power else np.log(cost)))


def restore(modelled: Floats, response: Response, log: bool) -> tuple[Floats, Floats]:
    """The cost or its logarithm, and the derivative of that. NaN where no cost has this modelled value."""
    power, plain = response.power, modelled / response.multiply
    if power == 1 and not log:
        return plain, np.full_like(plain, 1 / response.multiply)
    if power == 0:
        value, slope = plain, np.full_like(plain, 1 / response.multiply)
    else:
        plain = np.where(plain > 0, plain, np.nan)
        value, slope = np.log(plain) / power, 1 / (power * plain * response.multiply)
    return (value, slope) if log else (np.exp(value), np.exp(value) * slope)


def percent(log_ratio: Floats) -> Floats:
    with np.errstate(over="ignore"):  # an interval that says nothing may be infinite
        return np.asarray(100 * np.expm1(log_ratio))
