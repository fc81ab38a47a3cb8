"""Make any method's answer one that its task allows."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from labelmill.arrays import Bools, Floats, Ints
from labelmill.data.dataset import Labels
from labelmill.data.hierarchy import Hierarchy
from labelmill.data.structure import FLAT, Structure
from labelmill.methods.base import Labelling

#: Whether a label that outdoes an ancestor is lowered to it, or raises it.
Consistency: TypeAlias = Literal["cap", "lift"]

_ROOT = -1


@dataclass(frozen=True)
class Constraint:
    """What every answer must meet. An answer that meets it already stays as it is.

    A row gets one value of each target, or one class of a multiple-label problem. In a hierarchy,
    no label is predicted, or scored higher, than its ancestors.

    Attributes
    ----------
    one_path : bool
        Whether a row gets no more than one path, as all training rows have.
    from_top, to_leaf : bool
        Whether that path is never empty, and whether it never stops short of a leaf.
    """

    structure: Structure = FLAT
    consistency: Consistency = "cap"
    one_path: bool = False
    from_top: bool = False
    to_leaf: bool = False

    @classmethod
    def of(cls, training: Labels, consistency: Consistency = "cap") -> "Constraint":
        if (hierarchy := training.structure.hierarchy) is None:
            return cls(training.structure)
        ends = hierarchy.ends(training.relevant[(training.values >= 0).all(axis=1)])
        n_paths = ends.sum(axis=1)
        if n_paths.max(initial=0) != 1:
            return cls(training.structure, consistency)
        inner = [parent for parent, _ in hierarchy.edges]
        from_top, to_leaf = bool(n_paths.all()), not ends[:, inner].any()
        return cls(training.structure, consistency, True, from_top, to_leaf)

    def __call__(self, answer: Labelling) -> Labelling:
        if hierarchy := self.structure.hierarchy:
            mend = hierarchy.capped if self.consistency == "cap" else hierarchy.lifted
            sets, scores = mend(answer.sets), mend(answer.scores)
            return Labelling(self._path(hierarchy, sets, scores) if self.one_path else sets, scores)
        if self.structure.task == "multi-label":
            return answer
        sets, rows = np.zeros_like(answer.sets), np.arange(len(answer.sets))
        for span in self.structure.spans or [slice(None)]:
            sets[:, span][rows, _best(answer.sets[:, span], answer.scores[:, span])] = True
        return Labelling(sets, answer.scores)

    def _path(self, hierarchy: Hierarchy, sets: Bools, scores: Floats) -> Bools:
        """Walk down from the root, always to the best child, for as long as one is predicted."""
        children = {_ROOT: [label for label, own in enumerate(hierarchy.parents) if not own]}
        for parent, child in sorted(hierarchy.edges):
            children.setdefault(parent, []).append(child)
        ends = np.full(len(sets), _ROOT)
        for parent, listed in children.items():
            rows, own = np.flatnonzero(ends == parent), np.array(listed)
            if not (self.from_top if parent == _ROOT else self.to_leaf):
                rows = rows[sets[np.ix_(rows, own)].any(axis=1)]
            cells = np.ix_(rows, own)
            ends[rows] = own[_best(sets[cells], scores[cells])]
        return hierarchy.lifted(ends[:, None] == np.arange(sets.shape[1]))


UNCONSTRAINED = Constraint()


def _best(sets: Bools, scores: Floats) -> Ints:
    """Return each row's top label among those predicted, or among all if none is."""
    competes = sets | ~sets.any(axis=1, keepdims=True)
    return np.where(competes, scores, -np.inf).argmax(axis=1)
