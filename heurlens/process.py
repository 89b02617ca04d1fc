"""Settings for processes that heurlens starts. The Python API leaves its caller's process alone."""

import atexit
import gc
import os

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_USUAL_THRESHOLD = gc.get_threshold()[0]


def tune_process() -> None:
    """To be called before NumPy is imported."""
    # The analyses spread over processes. Idle BLAS threads would spin on the cores that those need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_seldom()


def collect_as_usual() -> None:
    gc.set_threshold(_USUAL_THRESHOLD)


def collect_seldom() -> None:
    """Saves time: importing and drawing make many objects but little garbage."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
