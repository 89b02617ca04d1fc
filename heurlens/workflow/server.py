"""Starts the local jobs, each by forking a process that has loaded the libraries once.

A new Python takes over a second to import them, which is longer than most stages of a small study take.
Only Linux forks safely once NumPy is loaded. Elsewhere, and on a cluster, each job starts its own Python.
"""

import atexit
import gc
import marshal
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

from heurlens.analysis.parallel import fork
from heurlens.process import tune_process
from heurlens.workflow import client

_FIRST = (
    "heurlens.workflow.__main__", "heurlens.stages.reporting", "heurlens.readers.tables",
    "heurlens.analysis.compiling", "numba.core.registry:cpu_target.target_context.refresh",
)  # fmt: skip
_LATER = (
    "heurlens.experiment.run_table", "scipy.special", "heurlens.analysis.threads:blas_controller",
    "heurlens.analysis.importance.exploration", "heurlens.analysis.importance.ablation",
    "heurlens.analysis.plan.choosing", "scipy.interpolate", "heurlens.analysis.confirmation",
    "heurlens.analysis.model.fitting", "heurlens.analysis.advice.choosing", "heurlens.report.exhibits",
    "matplotlib.backends.backend_pdf", "heurlens.report.page",
)  # fmt: skip
"""What the server preloads: modules and functions. `_LATER` is loaded only while no job is waiting."""
_PYTHON = (sys.executable, "-P", "-m")  # -P keeps the user's files off the import path
_FORKS = sys.platform == "linux"


def job_program(local: bool) -> tuple[str, ...]:
    """The start of a job's command."""
    return (sys.executable, "-IS", client.__file__) if local and _FORKS else (*_PYTHON, "heurlens.workflow")


@contextmanager
def serving() -> Iterator[None]:
    """The server ends with the block, or with this process."""
    if not _FORKS:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="heurlens-") as folder, socket.socket(socket.AF_UNIX) as listener:
        with chdir(folder):
            listener.bind(client.SOCKET)
        listener.listen(socket.SOMAXCONN)
        command = [*_PYTHON, __name__, folder, str(listener.fileno())]
        with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]) as server:
            listener.close()  # so that a job fails at once if the server has died
            os.environ[client.FOLDER] = folder
            yield
            server.kill()  # or it would first finish an import


def _serve(folder: Path, listener: socket.socket) -> socket.socket:
    """Accepts jobs. Returns only in a forked child, with the connection to that job's client."""
    usual, waiting = signal.signal(signal.SIGINT, signal.SIG_IGN), [*_FIRST, *_LATER]
    while True:
        ready = select.select([sys.stdin, listener], [], [], 0 if waiting else 1)[0]
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if sys.stdin in ready:  # the workflow has ended
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(0)
        if ready and len(waiting) <= len(_LATER):
            connection = listener.accept()[0]
            gc.freeze()  # or the job's first collection would copy every page
            if not fork():
                listener.close()
                signal.signal(signal.SIGINT, usual)
                return connection
            connection.close()
        elif waiting:
            with suppress(Exception):  # the job that needs it will say what is wrong
                if callable(step := resolve_name(waiting.pop(0))):
                    step()


def _perform(connection: socket.socket) -> None:
    """Runs the job with the client's streams, environment and working folder."""
    for stream, given in enumerate(socket.recv_fds(connection, 1, 3)[1]):
        os.dup2(given, stream)
        os.close(given)
    with connection.makefile("rb") as request:
        sys.argv[1:], environment, folder = marshal.loads(request.read())
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    try:
        import_module("heurlens.workflow.__main__").main()
    except SystemExit as ending:
        if ending.code:
            raise
    atexit._run_exitfuncs()  # ends the solver's processes; the rest of Python's exit is only slow
    sys.stdout.flush()
    sys.stderr.flush()
    connection.sendall(b".")
    os._exit(0)


if __name__ == "__main__":
    tune_process()
    _perform(_serve(Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2]))))
