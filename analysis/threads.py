"""Limits BLAS to one thread: the matrices are small, and results then do not depend on the core count."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any


def one_thread[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def limited(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with blas_controller().limit(limits=1, user_api="blas"):
            return function(*arguments, **keywords)

    return limited


@cache
def blas_controller() -> Any:
    import scipy.linalg  # noqa: F401 (it has a BLAS of its own, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
