"""One run at a time in a folder.

The system holds these locks for a process and drops them when it ends, however it ends. So there
is never a stale lock to remove, and never a doubt whether its holder lives.
"""

import errno
import fcntl
import os
from pathlib import Path

_RUN, _JOBS = Path("cache/.run.lock"), Path("cache/.jobs.lock")


def take_folder() -> None:
    """Wait until no other run, and no job that one left behind, works here. Holds until exit."""
    _locked(_RUN, fcntl.LOCK_EX, "Another run works in this folder. Waiting for it to end.")
    left = "Jobs of an earlier run still work in this folder. Waiting for them to end."
    os.close(_locked(_JOBS, fcntl.LOCK_EX, left))


def register_job() -> None:
    """Make later runs wait for this process."""
    _locked(_JOBS, fcntl.LOCK_SH)


def _locked(path: Path, kind: int, waiting: str | None = None) -> int:
    path.parent.mkdir(exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, kind | (fcntl.LOCK_NB if waiting else 0))
    except BlockingIOError:
        print(waiting, flush=True)
        fcntl.flock(descriptor, kind)
    except OSError as error:
        # Some cluster file systems are mounted without locks.
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
        if path == _RUN:
            print("This file system has no locks: start only one run here at a time.", flush=True)
    return descriptor
