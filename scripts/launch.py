"""Run a stage's script in a fork of the run's launcher, or by itself if there is none.

This stands in for the job: it lasts as long, ends with its status, and takes it along if killed.
It runs without site packages, so that it starts in milliseconds.
"""

import marshal
import os
import signal
import socket
import sys


def status_in_launcher(command: list[str]) -> int | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(os.environ["LABELMILL_LAUNCHER"])
        socket.send_fds(connection, [b"."], [0, 1, 2])
        connection.sendall(marshal.dumps((command, dict(os.environ))))
        if not connection.recv(1):
            return None
    except (KeyError, OSError):
        return None
    # Ctrl-C reaches the job itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return (connection.recv(1) or [128 + signal.SIGKILL])[0]


if __name__ == "__main__":
    if (status := status_in_launcher(sys.argv[1:])) is None:
        # With -P, the other scripts cannot hide a user's module of the same name.
        os.execv(sys.executable, [sys.executable, "-P", *sys.argv[1:]])
    sys.exit(status)
