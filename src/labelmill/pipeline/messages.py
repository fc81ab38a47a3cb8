"""What the terminal shows when a run ends."""

from pathlib import Path

from labelmill.pipeline.script import failure_in


def failures(since: float) -> str:
    """Return each cause that a job has logged since a time, once, with the first such log."""
    causes: dict[str, Path] = {}
    for log in sorted(Path("logs").rglob("*.log")):
        if log.stat().st_mtime >= since and (cause := failure_in(log)):
            causes.setdefault(cause, log)
    return "".join(f"\nError: {cause}\n  (from {log})\n" for cause, log in causes.items())
