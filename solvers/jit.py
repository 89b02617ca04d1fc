"""Numba's compiler, with a cache that cannot go stale.

Numba notices an edit only in the file of the function that it cached, not in a callee's. So each solver
caches in a folder named by a hash of all its source. Numba's own index keeps different CPUs apart.
"""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from platformdirs import user_cache_path

from heurlens.solvers.sources import digest_files

SHARED_KERNELS = (Path(__file__), Path(__file__).with_name("randomness.py"))

# Without Numba's runtime there is no reference counting in the loops, and no allocating either.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles a function that only other kernels call."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """As `kernel`, and LLVM must inline it, so that passing tuples of arrays costs nothing."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles a function that Python calls, and caches it with all that it calls.

    It lets go of the interpreter's lock, so that another thread can end the job during a long run.
    """
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder(Path(function.__code__.co_filename).parent))
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    finally:
        numba.config.CACHE_DIR = usual


@cache
def cache_folder(source_folder: Path) -> Path:
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("heurlens"))
    return root / f"{source_folder.name}-{digest_files([source_folder, *SHARED_KERNELS])}"
