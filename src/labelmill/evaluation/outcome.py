"""What a metric is computed from, and what it returns."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from labelmill.arrays import MISSING, Bools, Floats, Ints

#: Whose treatment of ties and empty sets to follow.
Conventions: TypeAlias = Literal["textbook", "meka", "mulan"]


@dataclass(frozen=True, eq=False)
class Outcome:
    """The truth and a method's answer. All arrays have the shape (n_rows, n_labels).

    Every row has a known label. Where a label is not `known`, `truth` and `sets` are both false.
    """

    truth: Bools
    known: Bools
    sets: Bools
    scores: Floats
    conventions: Conventions

    @classmethod
    def of(
        cls, truth: Ints, sets: Bools, scores: Floats, conventions: Conventions = "textbook"
    ) -> "Outcome":
        """Pair an answer with labels that are 0, 1 or MISSING."""
        known = truth != MISSING
        rows = known.any(axis=1)
        return cls(truth[rows] == 1, known[rows], (sets & known)[rows], scores[rows], conventions)


class Measured(NamedTuple):
    """A metric's value, NaN if undefined, and a note wherever a part of it was undefined."""

    value: float
    note: str = ""

    @classmethod
    def undefined(cls, reason: str) -> "Measured":
        return cls(math.nan, f"undefined: {reason}")


def note_on(cases: ArrayLike, unit: str, what: str) -> str:
    """Say how many rows or labels were a special case, if any."""
    count = np.count_nonzero(cases)
    return f"{count} of {np.size(cases)} {unit} {what}" if count else ""
