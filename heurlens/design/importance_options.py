"""The `importance:` section of a study."""

import importlib.util
import math
import re
from typing import Literal

from pydantic import Field

from heurlens.design.distributions import read_value
from heurlens.design.domains import Range
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.schema import Schema
from heurlens.design.space import Space
from heurlens.design.values import Setting, Value

MAX_EFFECTS = 50_000
MAX_TREES = 1_000
MAX_REPEATS = 1_000

Costs = Literal["auto", "min-max", "linked", "rank", "raw"]
Written = dict[str, Value | None]


class FanovaOptions(Schema):
    costs: Costs = "auto"
    """How costs are normalised on each instance. `auto` means `min-max`; but `linked` for a tuner's race, and
    `raw` if most instances have only one run."""
    order: int = Field(2, ge=1)
    """The highest order of an effect: 1 for main effects, 2 for pairs too."""
    subset: tuple[str, ...] = ()
    """Lists only the effects of these factors, with their interactions of every order."""
    features: bool = True
    """Whether instance features are factors too."""
    weights: Literal["sampled", "uniform"] = "sampled"
    """Weigh a factor's values as they were sampled, or evenly over its range, as the papers do."""
    cap: float | Literal["default"] | Written | None = None
    """Caps bad costs at a threshold. Give a number, on the scale that `costs` sets; or a setting, or
    `default` for the default setting, to cap at its predicted cost."""
    trees: int = Field(16, ge=2, le=MAX_TREES)
    """Trees in the forest."""
    resamples: int = Field(30, ge=0, le=MAX_REPEATS)
    """The number of resamples of the instances, for the intervals and the noise floor (the share that an
    irrelevant factor can get by chance). 0 leaves out both."""
    engine: Literal["heurlens", "scikit-learn", "fanova"] = "heurlens"
    """Another engine adds a column of its own shares beside ours. It must be installed:
    `scikit-learn` by `make install-extras` or pip, and `fanova` by `make install-fanova`."""

    def check(self, space: Space) -> None:
        if self.resamples == 1:
            raise InputError("resamples: one resample has no spread; give 0, or 2 or more")
        with located("subset"):
            for name in self.subset:
                if space[name].role == "feature" and not self.features:
                    raise InputError(f"'{name}' is a feature, and features are off; remove it")
        with located("cap"):
            self.cap_setting(space)
        if self.engine == "fanova" and importlib.util.find_spec("fanova") is None:
            raise InputError("engine: the fanova package is not installed; run `make install-fanova`")
        if self.engine == "scikit-learn" and importlib.util.find_spec("sklearn") is None:
            raise InputError(
                "engine: scikit-learn is not installed; install it, or run `make install-extras`"
            )
        self._check_size(len(space.factors if self.features else space.parameters))

    def cap_setting(self, space: Space) -> Setting | None:
        if isinstance(self.cap, dict):
            return read_setting(self.cap, space)
        if self.cap == "default" and space.default is None:
            raise InputError("the parameters have no defaults; give a setting or a cost")
        return space.default if self.cap == "default" else None

    def _check_size(self, factors: int) -> None:
        factors, order = (len(set(self.subset)),) * 2 if self.subset else (factors, self.order)
        count = sum(math.comb(factors, size + 1) for size in range(min(order, factors)))
        if count > MAX_EFFECTS:
            mend = "name fewer factors in subset" if self.subset else "lower order, or name a subset"
            raise InputError(f"{factors} factors to order {order} make over {MAX_EFFECTS:,} effects; {mend}")


class ImportanceOptions(FanovaOptions):
    """The main fANOVA, which chooses the regression's terms, and the other exploratory analyses."""

    variants: dict[str, FanovaOptions] = Field(default_factory=dict)
    """Further fANOVAs, by name. Each starts from the defaults, not from the main one."""
    repeats: int = Field(10, ge=1, le=MAX_REPEATS)
    """Repeats of forward selection, backward elimination and ablation."""
    source: Written | None = None
    """The setting that ablation starts from. Default: the default setting, or else mid-range values."""
    target: Written | None = None
    """The setting that ablation ends at. Default: the one that the forest predicts to be best."""

    def check(self, space: Space) -> None:
        super().check(space)
        for key, written in (("source", self.source), ("target", self.target)):
            if written is not None:
                with located(key):
                    read_setting(written, space)
        for name, variant in self.variants.items():
            with located(f"variants: {name}"):
                if not re.fullmatch(r"\w[\w-]{0,60}", name):
                    raise InputError("this names a file; use only letters, digits, _ and -")
                variant.check(space)


def read_setting(written: Setting, space: Space) -> dict[str, Value | None]:
    """Validates a user's setting, and converts its types. An omitted parameter takes its default."""
    setting = {factor.name: factor.default for factor in space.parameters}
    for name, value in written.items():
        if name not in setting:
            raise InputError(f"'{name}' is not a parameter; {suggest(name, setting)}")
        with located(name):
            domain = space[name].domain
            if space[name].as_observed and isinstance(domain, Range):  # the observed range is no limit
                domain = Range(-math.inf, math.inf, domain.integer)
            setting[name] = None if value is None or value != value else read_value(value, domain)
    setting = space.switch_off_inactive(setting)
    if not space.allows(setting):
        raise InputError("this setting is forbidden; change one of its values")
    return setting
