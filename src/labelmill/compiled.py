"""Decorators for numba kernels.

Importing this module imports numba, which takes longer than most fits. So kernels live in modules
of their own, imported inside the function that calls them.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from labelmill.fingerprint import code_fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

# Division by zero gives inf or NaN, as in Java and numpy. There is no fast-math: exact ties count.
_OPTIONS = {"error_model": "numpy", "nogil": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk.

    numba notices edits only to the kernel's own file, but a kernel holds the code of every step
    that it calls. numba names its cache files after the function, so that name gets a fingerprint
    of all the modules involved.
    """
    function.__qualname__ += "_" + code_fingerprint(function.__module__)[:12]
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def step(function: Function) -> Function:
    """Compile a function that kernels call."""
    return cast(Function, numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small step of an inner loop into its callers."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
