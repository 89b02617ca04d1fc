"""How the analyses' loops are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numba


def _compiler[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    # No kernel allocates, so reference counting can go.
    compiler = numba.njit(error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options)
    return cast(Callable[[Function], Function], compiler)


entry = _compiler(cache=True)
"""For a function that Python calls. Keep its callees in its file: Numba's cache watches no other."""


kernel = _compiler(no_cpython_wrapper=True)


inlined = _compiler(no_cpython_wrapper=True, forceinline=True)


vectorised = _compiler(no_cpython_wrapper=True, fastmath={"reassoc"})
"""May reorder floating-point sums, so that loops vectorise."""
summing = _compiler(cache=True, fastmath={"reassoc", "contract"})
"""An `entry` that may add up in any order. NaN and infinity still propagate."""
