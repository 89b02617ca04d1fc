"""Formats numbers, levels and ranges for sentences."""

import math
import re
from collections.abc import Sequence

from heurlens.design.domains import Levels
from heurlens.design.space import Factor
from heurlens.design.values import Setting, Value, spell

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_MOST_LEVELS = 6
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def escaped(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def listed(items: Sequence[str], most: int = 99, last: str = "and") -> str:
    shown = [*items[: most - 1], f"{len(items) - most + 1} others"] if len(items) > most else list(items)
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(items: Sequence[object], most: int = 12) -> str:
    return listed([f"'{item}'" for item in items], most)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def number(value: float, digits: int = 12) -> str:
    short = float(f"{value:.{digits}g}") + 0.0
    if short and not 1e-5 <= abs(short) < 1e15:
        return f"{short:.{digits}g}".replace("-", "−")
    return (f"{short:,.0f}" if abs(short) >= 1e3 and short.is_integer() else spell(short)).replace("-", "−")


def roundest_between(low: float, high: float) -> float:
    """The roundest number about halfway between."""
    rounder = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 17))
    quarter = (high - low) / 4
    return next((value for value in rounder if low + quarter <= value < high - quarter), low)


def stretch(low: float, high: float) -> str:
    """Such as `20 to 140` or `0.21 to 0.4`. Fractions are rounded to two digits of the distance."""
    places = 1 - math.floor(math.log10(high - low)) if 0 < high - low < math.inf else 12

    def written(end: float) -> str:
        if not end % 1:
            return number(end)
        return number(end, 2) if (high - low) / 200 < abs(end) < high - low else number(round(end, places))

    return " to ".join(dict.fromkeys(map(written, (low, high))))


def rounded_up(value: float) -> float:
    """To two digits."""
    if not 0 < value < math.inf:
        return value
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return float(f"{math.ceil(round(value / step, 6)) * step:.2g}")


def as_text(value: Value) -> str:
    return spell(value) if isinstance(value, str | bool) else number(value)


def _in_words(count: int) -> str:
    return _COUNTS[count] if count < len(_COUNTS) else str(count)


def level(factor: Factor, value: Value) -> str:
    """A subset is spelt out: `Greedy alone`, or `Greedy + Regret2`."""
    if not (isinstance(factor.domain, Levels) and factor.domain.members[1:]):
        return as_text(value)
    present = factor.domain.members_of(spell(value))
    return " + ".join(present) if present[1:] else f"{present[0]} alone"


def spelt(setting: Setting, names: Sequence[str]) -> str:
    """These parameters of a setting, where active, as a config would have them."""
    return ", ".join(f"{name} = {spell(value)}" for name in names if (value := setting[name]) is not None)


def levels(factor: Factor, values: Sequence[Value]) -> str:
    """Such as `move = swap or insert`, or `any of the three moves sets that lack Swap`."""
    domain = factor.domain
    rule = isinstance(domain, Levels) and domain.members and _by_members(domain, values)
    if rule:
        return f"any of the {_in_words(len(values))} {factor.name} sets {rule}"
    return f"{factor.name} = {listed([level(factor, value) for value in values], _MOST_LEVELS, 'or')}"


def _by_members(domain: Levels, values: Sequence[Value]) -> str | None:
    """Several subsets by what they have in common, if that picks out exactly these."""
    sets = [domain.members_of(spell(value)) for value in values]
    has = [member for member in domain.members if all(member in one for one in sets)]
    lacks = [member for member in domain.members if not any(member in one for one in sets)]
    if len(values) < 3 or len(values) != 2 ** (len(domain.members) - len(has) - len(lacks)) - (not has):
        return None
    rule = [f"that include {listed(has)}"] if has else []
    rule += [f"{'' if has else 'that '}lack {listed(lacks)}"] if lacks else []
    return " but ".join(rule)


def amount(factor: Factor, text: str) -> str:
    """A numeric value in words: `20 to 190 nodes` for a feature that counts things, else `rate = 0.4`."""
    domain = factor.domain
    whole = (
        all(type(value) is int for value in domain.values) if isinstance(domain, Levels) else domain.integer
    )
    if whole and factor.role == "feature" and re.fullmatch(r"[a-z]+[^\Wisu_]s", factor.name):
        return f"{text} {factor.name}"
    return f"{factor.name} {'from' if ' to ' in text else '='} {text}"


def figures(values: Sequence[float]) -> list[str]:
    """Rounds numbers to suit the interval that the last two form. Neither of its ends rounds to 0."""
    low, high = values[-2:]
    largest = max(abs(low), abs(high))
    if not 1e-6 < largest < 1e9:
        return [number(value, 3) for value in values]
    places = math.ceil(-math.log10(max((high - low) / 4, largest / 1000)))
    places = min(places, 0) if largest > 1e4 else max(places, 0)

    def written(value: float) -> str:
        if low * high > 0 and not round(value, places):
            return number(value, 1)
        return f"{round(value, places) + 0.0:,.{max(places, 0)}f}".replace("-", "−")

    return list(map(written, values))
