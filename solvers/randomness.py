"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood 2014), one word of state."""

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.jit import inlined

State = NDArray[np.uint64]
_STEP = np.uint64(0x9E3779B97F4A7C15)


def new_state(seed: int) -> State:
    """Neighbouring seeds give unrelated streams."""
    return np.asarray(np.random.SeedSequence(seed % 2**64).generate_state(1, np.uint64), dtype=np.uint64)


@inlined
def skip(state: State, draws: int) -> None:
    state[0] += np.uint64(draws) * _STEP


@inlined
def bits_ahead(state: State, draws: int) -> np.uint64:
    """What the last of so many further draws would give."""
    bits: np.uint64 = state[0] + np.uint64(draws) * _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def unit_ahead(state: State, draws: int) -> float:
    return float(np.int64(bits_ahead(state, draws) >> np.uint64(11))) * 2.0**-53


@inlined
def random_unit(state: State) -> float:
    """Uniform in [0, 1)."""
    skip(state, 1)
    return unit_ahead(state, 0)


@inlined
def random_below(state: State, count: int) -> int:
    """Uniform in 0..count-1, with a bias under count / 2**32."""
    skip(state, 1)
    return int(np.int64(((bits_ahead(state, 0) >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))
