"""A decorator for the steps of this package's kernels."""

from typing import cast

from numba.extending import register_jitable

from labelmill.compiled import Function


def lean_step(function: Function) -> Function:
    """Compile a step that makes no array and returns none.

    Such a step need not count references to its arrays, which numba otherwise does for each array
    of each call, at a cost above that of the work in a small node.
    """
    return cast(
        Function, register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function)
    )
