"""Spreads independent pieces of work over the given cores, with the same results on any number.

The helpers are forked, so they need no imports and no copy of the runs, and the work may be a closure. Only
Linux forks safely once NumPy is loaded. Elsewhere, the caller does everything.

As in GNU make's jobserver, each idle core is a byte in a pipe, so nested calls share the same cores.
"""

import operator
import os
import pickle
import select
import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, BinaryIO

_Pipe = tuple[int, int]

_MOST_CORES = 256
_idle_cores: ContextVar[_Pipe | None] = ContextVar("idle_cores", default=None)


@contextmanager
def using_cores(count: int | None) -> Iterator[None]:
    """Outside this block, `spread` uses one core. None stands for all that this process may use.

    Within another such block, it goes on sharing that block's cores.
    """
    count = (count or len(os.sched_getaffinity(0))) if sys.platform == "linux" else 1
    if count < 2 or _idle_cores.get():
        yield
        return
    with _pipe(b"." * (min(count, _MOST_CORES) - 1)) as idle:
        os.set_blocking(idle[0], False)
        before = _idle_cores.set(idle)
        try:
            yield
        finally:
            _idle_cores.reset(before)


def spread[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Like `list(map(work, items))`. The work must change nothing, and its results must pickle.

    The first item is always done in this process, so its result is not copied.
    """
    if (idle := _idle_cores.get()) is None:
        return list(map(work, items))
    tasks = [partial(work, item) for item in items]
    with _pipe(bytes(4)) as counter:
        done = _take_turns(tasks, counter, idle)
    # A task that failed is repeated in this process, so that its error is raised here.
    return [done[place] if place in done else task() for place, task in enumerate(tasks)]


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """`spread` for jobs of different kinds."""
    return spread(operator.call, jobs)


def _take_turns[Result](
    tasks: Sequence[Callable[[], Result]], counter: _Pipe, idle: _Pipe
) -> dict[int, Result]:
    """Takes tasks from the shared counter until none is left.

    Before each task, if a core is idle, it forks a helper that does the same.
    """
    done, answers, parent = {}, [], os.getppid()
    with ExitStack() as helpers:
        while (place := _next_number(counter)) < len(tasks) and os.getppid() == parent:
            if place + 1 < len(tasks) and _takes_a_core(idle):
                answers.append(
                    helpers.enter_context(_helper(partial(_take_turns, tasks, counter, idle), idle))
                )
            with suppress(Exception):
                done[place] = tasks[place]()
        if answers:
            os.write(idle[1], b".")  # waiting needs no core
            for answer in answers:
                with suppress(EOFError, pickle.UnpicklingError):  # it was killed
                    done |= pickle.load(answer)
            while not _takes_a_core(idle):
                waiting = select.poll()
                waiting.register(idle[0])
                waiting.poll()
    return done


@contextmanager
def _helper(work: Callable[[], object], idle: _Pipe) -> Iterator[BinaryIO]:
    """Yields the stream on which the work's result arrives."""
    reading, writing = os.pipe()
    if not (process := fork()):
        try:
            os.close(reading)
            try:
                answer = pickle.dumps(work(), pickle.HIGHEST_PROTOCOL)
            finally:
                os.write(idle[1], b".")
            with os.fdopen(writing, "wb") as stream:
                stream.write(answer)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as answers:
            yield answers
    finally:
        with suppress(OSError):  # the user's program may reap its children itself
            os.kill(process, signal.SIGKILL)
            os.waitpid(process, 0)


def fork() -> int:
    """Python warns once a library such as Arrow has threads, but the child takes none of their locks."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return os.fork()


def _next_number(counter: _Pipe) -> int:
    """The pipe holds one number, and whoever has read it puts back the next."""
    number = int.from_bytes(os.read(counter[0], 4))
    os.write(counter[1], (number + 1).to_bytes(4))
    return number


def _takes_a_core(idle: _Pipe) -> bool:
    with suppress(BlockingIOError):
        return bool(os.read(idle[0], 1))
    return False


@contextmanager
def _pipe(content: bytes) -> Iterator[_Pipe]:
    ends = os.pipe()
    try:
        os.write(ends[1], content)
        yield ends
    finally:
        for end in ends:
            os.close(end)
