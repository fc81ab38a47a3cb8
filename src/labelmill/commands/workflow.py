"""Start Snakemake on the workflow that ships with the package, and show its progress as one bar."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from tqdm import tqdm

from labelmill.errors import InputError
from labelmill.home import HOME

PROFILES = HOME / "workflow" / "profiles"

_TOTAL = re.compile(r"total +(\d+)")
_DONE = re.compile(r"(\d+) of (\d+) steps")
_RULE = re.compile(r"(?:local)?rule (\w+):")
_ERROR = re.compile(r"^(?:\S+: )?\w*(?:[Ee]rror|Exception)(?::| in file )", re.MULTILINE)
_STANDARD_ERROR = 2
_POLL_SECONDS = 0.2
_MOST_SHOWN_LINES = 12


def snakemake_command(study: Path, flags: Sequence[str | Path]) -> list[str]:
    command = [
        *(sys.executable, "-P", "-m", "snakemake"),
        *("--configfile", study.absolute()),
        *("--workflow-profile", PROFILES / "default"),
        *("--cores", "all"),
        *("--snakefile", HOME / "Snakefile"),
        *flags,
    ]
    return list(map(str, command))


def run_workflow(study: Path, flags: Sequence[str | Path], output: int | None = None) -> int:
    """Return the exit status. The closing words go to `output`, and Snakemake's log to a file."""
    log = Path("logs", "run", f"{time.strftime('%Y-%m-%dT%H%M%S')}-{os.getpid()}.log")
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as sink, log.open(encoding="utf-8", errors="replace") as source:
        process = subprocess.Popen(snakemake_command(study, flags), stdout=output, stderr=sink)
        try:
            _follow(process, source)
        except KeyboardInterrupt:
            # Ctrl-C reached Snakemake too, which now stops or cancels its jobs.
            process.wait()
            print("Stopped. What was finished is kept: run again to resume.", file=sys.stderr)
            raise
    if process.returncode:
        print(*_own_errors(log), f"The full log is {log}", sep="\n", file=sys.stderr)
    return process.returncode


def make(study: Path, flags: Sequence[str], what: str) -> None:
    """Have the workflow make something that a command needs."""
    if run_workflow(study, flags, output=_STANDARD_ERROR):
        raise InputError(f"{what} could not be made.")


def _follow(process: "subprocess.Popen[bytes]", log: IO[str]) -> None:
    bar = None
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        for line in log.readlines():
            if bar is None and (found := _TOTAL.match(line)):
                bar = tqdm(total=int(found[1]), unit="job", disable=None, leave=False, smoothing=0)
            elif bar is not None and (found := _RULE.match(line)):
                bar.set_description(found[1], refresh=False)
            elif bar is not None and (found := _DONE.match(line)):
                bar.n, bar.total = int(found[1]), int(found[2])
        if bar is not None:
            bar.refresh()
            # The closing words follow the last job, and must not land on the bar's line.
            if bar.n == bar.total:
                bar.close()
    if bar is not None:
        bar.close()


def _own_errors(log: Path) -> list[str]:
    """Return why Snakemake itself stopped. The closing words explain the jobs that failed."""
    text = log.read_text(encoding="utf-8", errors="replace")
    if "Error in rule" in text and "submission failed" not in text:
        return []
    found = _ERROR.search(text)
    lines = text[found.start() :].splitlines() if found else text.splitlines()[-3:]
    return lines[:_MOST_SHOWN_LINES]
