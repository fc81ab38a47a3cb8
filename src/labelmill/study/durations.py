"""Read a length of time as people write it."""

import re

from labelmill.study.node import Node

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_DURATION = re.compile(r"(\d+\.?\d*|\.\d+) *(s|sec|second|m|min|minute|h|hr|hour|d|day|)s?")
_LONGEST_LIMIT = 365 * _SECONDS_IN["d"]


def read_duration(node: Node) -> float:
    """Return a length of time in seconds."""
    if found := _DURATION.fullmatch(str(node.value).strip().lower()):
        seconds = float(found[1]) * _SECONDS_IN[found[2][:1] or "s"]
        if 0 < seconds <= _LONGEST_LIMIT and not found[0].endswith("ms"):
            return seconds
    raise node.mismatch("a number of seconds, or a time such as 10m or 2h, up to a year")
