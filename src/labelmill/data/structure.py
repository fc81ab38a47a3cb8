"""What kind of problem a data set poses, and how its labels hang together.

Every task keeps its labels as yes-or-no columns, so that all share the splits, the cache, the
statistics and the report:

multi-label
    A row has any labels.
hierarchical
    A row has, with each label, all of its ancestors.
multi-target
    There is a label for each value of each target, and a row has one label of each target.
multiple-label
    A training row's labels are candidates, of which exactly one is true.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal, TypeAlias

from labelmill.data.features import Column
from labelmill.data.hierarchy import Hierarchy

Task: TypeAlias = Literal["multi-label", "hierarchical", "multi-target", "multiple-label"]

#: The tasks whose labels are yes-or-no by nature.
BINARY_TASKS: tuple[Task, ...] = ("multi-label", "hierarchical", "multiple-label")
ALL_TASKS: tuple[Task, ...] = (*BINARY_TASKS, "multi-target")


@dataclass(frozen=True)
class Structure:
    """A task, with the `hierarchy` of a hierarchical one or the `targets` of a multi-target one."""

    task: Task = "multi-label"
    hierarchy: Hierarchy | None = None
    targets: tuple[Column, ...] = ()

    @property
    def spans(self) -> list[slice]:
        """The labels of each target, which follow the order of its values."""
        sizes = (len(target.values or ()) for target in self.targets)
        return [slice(*bounds) for bounds in pairwise(accumulate(sizes, initial=0))]


FLAT = Structure()
