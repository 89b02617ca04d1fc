"""A process that cleans up after us, however we die, even by SIGKILL.

It reads one line for each session or folder that we start or finish with. When its input closes, it kills the
sessions and removes the folders that are left.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import psutil


def members(session: int) -> list[int]:
    """A session also holds the processes that start a group of their own, as GNU `timeout` does."""
    found = []
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == session:
                found.append(pid)
    return found


def end_session(session: int) -> None:
    killed: set[int] = set()
    while alive := set(members(session)) - killed:  # one may start another before it dies
        killed |= alive
        for pid in alive:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)


@contextmanager
def guarded(session_or_folder: int | str) -> Iterator[None]:
    line = json.dumps(session_or_folder).encode() + b"\n"
    os.write(pipe_to_guard(), b"+" + line)
    try:
        yield
    finally:
        os.write(pipe_to_guard(), b"-" + line)


@cache
def pipe_to_guard() -> int:
    """The first call starts the guard."""
    reading, writing = os.pipe()
    # The shell puts the guard in the background, so that we need never wait for it.
    command = ["/bin/sh", "-c", 'exec 3<&0; "$0" -P "$1" <&3 >/dev/null 2>&1 &', sys.executable, __file__]
    subprocess.run(command, stdin=reading, cwd="/", start_new_session=True, check=True)
    os.close(reading)
    return writing


def _guard() -> None:
    left: set[int | str] = set()
    for line in sys.stdin:
        (left.add if line[0] == "+" else left.discard)(json.loads(line[1:]))
    for session in (each for each in left if isinstance(each, int)):
        end_session(session)
    for folder in (each for each in left if isinstance(each, str)):
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _guard()
