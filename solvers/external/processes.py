"""Child processes that end at a time limit, and never outlive us."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from heurlens.solvers.external.clock import Clock, Limits
from heurlens.solvers.external.guard import end_session, guarded, pipe_to_guard

MAX_OUTPUT = 100_000
"""Bytes kept from the end of each stream. The longest result that is allowed fits in them."""
_GRACE = 0.2
"""Seconds for which output is still read after the process has ended, while a child of it holds the
streams."""


@contextmanager
def started(
    command: Sequence[str], folder: Path, stdin: int = subprocess.DEVNULL
) -> Iterator[subprocess.Popen[bytes]]:
    """The command, running in a session of its own. Leaving the block ends the whole session."""
    pipe_to_guard()  # started any later, it would leave the process unguarded for some milliseconds
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        command, bufsize=0, cwd=folder, stdin=stdin, stdout=pipe, stderr=pipe, start_new_session=True
    )
    with process, guarded(process.pid):
        try:
            yield process
        finally:
            end_session(process.pid)


class Output:
    """What a process writes. Of a long stream only the end is kept."""

    def __init__(self, process: subprocess.Popen[bytes], limits: Limits) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self._process, self._clock = process, Clock(process.pid, limits)

    def read(self, one_line: bool = False) -> None:
        """Reads until the process ends, or has written a whole line. Raises TimeoutError at a limit."""
        process, pause, ended = self._process, 1e-4, None
        with selectors.PollSelector() as streams:
            for stream, kept in ((process.stdout, self.stdout), (process.stderr, self.stderr)):
                assert stream is not None
                streams.register(stream, selectors.EVENT_READ, kept)
            while streams.get_map() or process.poll() is None:
                # Read pending output before checking the clock: we may just have been suspended.
                if ready := streams.select(0):
                    for key, _ in ready:
                        if not self._take(key.fd, key.data, whole=one_line and key.data is self.stdout):
                            streams.unregister(key.fd)
                if one_line and self.stdout.endswith(b"\n"):
                    return
                # A runner that has printed nothing may have left the solving to a child in the background.
                if process.poll() is not None and (self.stdout or process.returncode):
                    ended = ended or time.monotonic()
                    if time.monotonic() > ended + _GRACE:
                        return
                wait = _GRACE if ended else min(self._clock.until_next_look(), _GRACE)
                if streams.get_map():
                    streams.select(wait)
                elif process.returncode is None:
                    time.sleep(pause := min(2 * pause, wait))

    def _take(self, stream: int, kept: bytearray, whole: bool) -> bool:
        kept.extend(chunk := os.read(stream, 65_536))
        if len(kept) > MAX_OUTPUT and not whole:
            kept[:-MAX_OUTPUT] = b"[...]"
        return bool(chunk)


def ending(code: int) -> str:
    return (
        f"was ended by signal {-code} ({signal.strsignal(-code)})"
        if code < 0
        else f"exited with status {code}"
    )
