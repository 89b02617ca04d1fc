"""Which errors are the user's to fix, and so get a message and no traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


def message_of(error: Exception) -> str | None:
    # Imported here, as `heurlens --help` must not wait for NumPy.
    from heurlens.design.errors import InputError
    from heurlens.instances.problem import InstanceError
    from heurlens.solvers.protocol import RunFailed

    if isinstance(error, OSError):
        return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    return str(error) if isinstance(error, InputError | InstanceError | RunFailed) else None


@contextmanager
def ending_in_a_message() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (message := message_of(error)) is None:
            raise
        sys.exit(f"Error: {message}")
