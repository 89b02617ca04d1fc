"""Every draw is a hash of where it is used, so adding instances, settings or parameters changes no other."""

import hashlib

import numpy as np

from heurlens.design.errors import InputError

Place = tuple[int | str, ...]
"""The key of a draw: the study's seed, then the split, the instance, the setting's number and so on."""


def bits_at(place: Place) -> int:
    return int.from_bytes(hashlib.blake2b(repr(place).encode(), digest_size=8).digest(), "big")


def share_at(place: Place) -> float:
    """Uniform in [0, 1)."""
    return (bits_at(place) >> 11) * 2.0**-53


def generator_at(place: Place) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(bits_at(place)))


def require_seed(seed: int) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed: {seed!r} will not do; give a whole number from 0")
    return int(seed)
