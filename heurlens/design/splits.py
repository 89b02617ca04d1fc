"""The three independent samples of instances in a study."""

from collections import Counter
from collections.abc import Hashable, Mapping

from heurlens.design.seeds import Place, bits_at, share_at

EXPLORE = "explore"
"""Whatever is chosen by looking at costs is chosen on these instances."""
CONFIRM = "confirm"
"""These test what was chosen."""
VERIFY = "verify"
"""These check the advice and the ablation with real runs."""

SPLITS = (EXPLORE, CONFIRM, VERIFY)


def shuffled(classes: Mapping[str, Hashable], place: Place) -> list[str]:
    """The names in a stratified random order: each class is spread evenly along it."""
    sizes, seen, position = Counter(classes.values()), Counter[Hashable](), {}
    for name in sorted(classes, key=lambda name: bits_at((*place, name))):
        size = sizes[classes[name]]
        position[name] = (seen[classes[name]] + 0.5) / size if size > 1 else share_at((*place, name))
        seen[classes[name]] += 1
    return sorted(position, key=position.__getitem__)
