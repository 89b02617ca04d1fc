"""Says why a first run is slow."""

import sys

from numba.core import event


class _Announcer(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, _: object) -> None:
        if not self.said:
            self.said = True
            print("Compiling, which takes some seconds and is done only once.", file=sys.stderr)

    def on_end(self, _: object) -> None:
        """Numba requires it."""


def announce_compiling() -> None:
    """Prints a message at the first compilation. Loading from Numba's cache does not trigger it."""
    event.register("numba:compile", _Announcer())
