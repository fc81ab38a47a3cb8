"""Code from outside labelmill that a study names by its import path."""

import hashlib
import inspect
import os
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from labelmill.fingerprint import imported_names

#: Tells the jobs in which folder the user's own modules are.
FOLDER_VARIABLE = "LABELMILL_MODULES"


def keep_modules_in(folder: Path) -> None:
    """Tell this process and its children where the user's own modules are."""
    os.environ[FOLDER_VARIABLE] = str(folder)


def use_own_modules() -> None:
    """Let this process import from that folder, after the installed packages."""
    if (folder := os.environ.get(FOLDER_VARIABLE)) and folder not in sys.path:
        sys.path.append(folder)
    # Python would reuse a module's bytecode after an edit that kept its size and its time.
    sys.dont_write_bytecode = True


@cache
def default_arguments(path: str) -> dict[str, Any]:
    """Return the defaults of a class's constructor; none if the class cannot be had."""
    module, _, name = path.rpartition(".")
    try:
        parameters = inspect.signature(getattr(import_module(module), name)).parameters
    # A user's module can raise anything. Building the class then reports it.
    except Exception:
        return {}
    return {key: one.default for key, one in parameters.items() if one.default is not one.empty}


def origins(path: str) -> dict[str, str]:
    """Return what identifies the code behind an import path, by top-level module.

    For a user's own module or package that is a hash of its source, and those that it imports are
    followed. For an installed one it is its version.
    """
    found: dict[str, str] = {}
    waiting = [path.partition(".")[0]]
    while waiting:
        module = waiting.pop()
        if module in found or module in sys.stdlib_module_names:
            continue
        if files := _own_files(module):
            sources = [file.read_bytes() for file in files]
            found[module] = hashlib.sha256(b"\0".join(sources)).hexdigest()
            waiting.extend(name for source in sources for name in _top_level_imports(source))
        elif version := _version(module):
            found[module] = version
    return found


def _own_files(module: str) -> list[Path]:
    if (spec := find_spec(module)) is None:
        return []
    folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
    places = folders or ([Path(spec.origin)] if spec.origin and spec.has_location else [])
    if any({"site-packages", "dist-packages"} & set(place.parts) for place in places):
        return []
    return (
        sorted(file for folder in folders for file in folder.rglob("*.py")) if folders else places
    )


def _top_level_imports(source: bytes) -> list[str]:
    try:
        return [name.partition(".")[0] for name in imported_names(source)]
    # A file that does not parse cannot be imported either, and so imports nothing.
    except (SyntaxError, ValueError):
        return []


@cache
def _version(module: str) -> str:
    from importlib.metadata import version

    return " ".join(version(name) for name in sorted(set(distributions(module))))


def distributions(module: str) -> list[str]:
    """Return the installed packages that provide a top-level module."""
    # Looking a module up reads the file list of every installed package.
    common = {"sklearn": ["scikit-learn"], "numpy": ["numpy"], "scipy": ["scipy"]}
    return common.get(module) or _all_distributions().get(module, [])


@cache
def _all_distributions() -> dict[str, list[str]]:
    from importlib.metadata import packages_distributions

    return dict(packages_distributions())
