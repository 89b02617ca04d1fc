"""Numbers, levels and places as a paper would put them."""

import math
import re
from collections.abc import Sequence

import numpy as np

from heurlens.analysis.arrays import Floats
from heurlens.analysis.plan.basis import Basis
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


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def number(value: float, digits: int = 12) -> str:
    short = float(f"{value:.{digits}g}") + 0.0
    if short and not 1e-5 <= abs(short) < 1e15:
        return f"{short:.{digits}g}".replace("-", "−")
    return (f"{short:,.0f}" if abs(short) >= 1e3 and short.is_integer() else spell(short)).replace("-", "−")


def stepped(value: float, x: Floats, direction: np.ufunc, width: float = np.inf) -> float:
    """Rounded within the range of `x`: to two digits of it, or finer for a small value or `width`."""
    if value in (x[0], x[-1]):
        return value
    size = min(np.ptp(x), abs(value)) if x[0] > 0 else np.ptp(x)
    step = 10.0 ** np.floor(np.log10(np.clip(width / 3, size / 1000, size / 10)))
    step = max(step, 1) if (x == x.round()).all() else step
    return float(np.clip(direction(value / step) * step, x[0], x[-1]))


def rounded_up(value: float) -> float:
    """To two digits."""
    if not 0 < value < math.inf:
        return value
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return float(f"{math.ceil(round(value / step, 6)) * step:.2g}")


def _subsets(factor: Factor) -> Levels | None:
    return factor.domain if isinstance(factor.domain, Levels) and len(factor.domain.members) > 1 else None


def as_text(value: Value) -> str:
    return spell(value) if isinstance(value, str | bool) else number(value)


def _in_words(count: int) -> str:
    return _COUNTS[count] if count < len(_COUNTS) else str(count)


def level(factor: Factor, value: Value) -> str:
    """A parameter's value as a noun."""
    if not (domain := _subsets(factor)):
        return f"{factor.name} = {as_text(value)}"
    present = domain.members_of(spell(value))
    lacking = [member for member in domain.members if member not in present]
    if not lacking:
        return "both together" if len(present) == 2 else f"all {_in_words(len(present))}"
    if len(present) == 1:
        return f"{present[0]} alone"
    return f"all but {lacking[0]}" if len(lacking) == 1 and len(present) > 2 else " + ".join(present)


def spelt(setting: Setting, names: Sequence[str]) -> str:
    """These parameters of a setting, where active, as a config would have them."""
    return ", ".join(f"{name} = {spell(value)}" for name in names if (value := setting[name]) is not None)


def opening(factor: Factor) -> str:
    """What a sentence about the parameter's values starts with."""
    return f"For {factor.name}, " if _subsets(factor) else "Setting "


def subject(factor: Factor, values: Sequence[Value]) -> tuple[str, bool]:
    """The start of a sentence about these values, and whether it is plural."""
    if not (domain := _subsets(factor)):
        return (
            f"{opening(factor)}{factor.name} = {listed(list(map(as_text, values)), _MOST_LEVELS, 'or')}",
            False,
        )
    named = _by_members(domain, values) or listed([level(factor, value) for value in values], _MOST_LEVELS)
    return opening(factor) + named, len(values) > 1


def _by_members(domain: Levels, values: Sequence[Value]) -> str | None:
    """Several subsets by what they have in common, if that picks out exactly these."""
    sets = [domain.members_of(spell(value)) for value in values]
    has = [member for member in domain.members if all(member in one for one in sets)]
    lacks = [member for member in domain.members if not any(member in one for one in sets)]
    if len(values) < 3 or len(values) != 2 ** (len(domain.members) - len(has) - len(lacks)) - (not has):
        return None
    rule = [f"with {listed(has)}"] * bool(has) + [f"without {listed(lacks, last='or')}"] * bool(lacks)
    return f"the {_in_words(len(values))} sets {' but '.join(rule)}"


def amount(basis: Basis, text: str, about: bool = False) -> str:
    """Some of a feature: `190 nodes` if it counts things, else `density = 0.4`."""
    domain = basis.factor.domain
    whole = (
        all(type(value) is int for value in domain.values) if isinstance(domain, Levels) else domain.integer
    )
    if basis.numeric and whole and re.fullmatch(r"[a-z]+[^\Wisu_]s", basis.name):
        return f"{'about ' * about}{text} {basis.name}"
    return f"{basis.name} {'≈' if about else '='} {text}"


def place(basis: Basis, value: Value) -> str:
    return amount(basis, as_text(value))


def figures(values: Sequence[float]) -> list[str]:
    """Numbers, the last two an interval's ends, to the digits that its width supports. No end rounds to 0."""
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
