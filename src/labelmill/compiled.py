"""Decorators for numba kernels.

Importing this module imports numba, which takes longer than most fits. So kernels live in modules
of their own, imported inside the function that calls them.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.extending import register_jitable

from labelmill.fingerprint import code_fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

# Division by zero gives inf or NaN, as in Java and numpy. There is no fast-math: exact ties count.
_OPTIONS = {"error_model": "numpy", "nogil": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk.

    numba notices edits only to the kernel's own file, but a kernel holds the code of every step
    that it calls. numba names its cache files after the function, so that name gets a fingerprint
    of all the modules involved. It gets one of the processor too: on a shared file system, two
    kinds that compile at the same moment could otherwise be given each other's machine code.
    """
    function.__qualname__ += f"_{code_fingerprint(function.__module__)[:12]}_{_processor()}"
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        # Neither the package's folder nor the home folder can be written to.
        numba.config.CACHE_DIR = str(Path("cache/kernels").absolute())
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


@cache
def _processor() -> str:
    kind = numba.config.CPU_NAME or llvm.get_host_cpu_name()
    features = numba.config.CPU_FEATURES or llvm.get_host_cpu_features().flatten()
    return hashlib.sha256(f"{kind} {features}".encode()).hexdigest()[:6]


def step(function: Function) -> Function:
    """Compile a function that kernels call."""
    return cast(Function, numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small step of an inner loop into its callers."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def lean_step(function: Function) -> Function:
    """Compile a step that makes no array and returns none.

    Such a step need not count references to its arrays, which numba otherwise does for each array
    of each call, at a cost above that of the work in a small node.
    """
    return cast(
        Function, register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function)
    )
