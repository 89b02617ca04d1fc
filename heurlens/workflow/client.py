"""A local job's command. It has `server.py` do the job, and exits with its outcome.

It is run as a script with `python -IS`, and imports next to nothing, so that it starts in milliseconds.
"""

import marshal
import os
import socket
import sys

FOLDER, SOCKET = "HEURLENS_SERVER", "socket"
"""The environment variable that names the socket's folder, and the socket's name in it."""

if __name__ == "__main__":
    folder = os.environ.pop(FOLDER)
    job = marshal.dumps((sys.argv[1:], dict(os.environ), os.getcwd()))  # noqa: PTH109
    os.chdir(folder)  # a socket's path may have only about a hundred characters
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(SOCKET)
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(job)
        server.shutdown(socket.SHUT_WR)
        sys.exit(server.recv(1) != b".")
