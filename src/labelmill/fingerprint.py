"""Fingerprints of source code: a module, and every labelmill module that it imports."""

import ast
import hashlib
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_SOURCE_ROOT = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(r"^ *((?:from|import) labelmill\b(?:.*\([^)]*\)|.*))", re.MULTILINE)


def code_fingerprint(*modules: str) -> str:
    """Hash the source of `modules` and of all that they import from labelmill, however deep."""
    digest = hashlib.sha256()
    for module in sorted(import_closure(*modules)):
        digest.update(f"{module}\0{_source(module)}\0".encode())
    return digest.hexdigest()


def import_closure(*modules: str) -> set[str]:
    """Return the labelmill modules that `modules` reach, counting imports inside functions."""
    reached: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in reached and _source(module) is not None:
            reached.add(module)
            waiting.extend(_imports(module))
    return reached


def imported_names(source: str | bytes) -> Iterator[str]:
    """Yield every dotted name that the absolute imports in `source` could load as a module."""
    waiting: list[ast.AST] = [ast.parse(source)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        else:
            # Imports are statements, so expressions, the bulk of the tree, need no visit.
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                waiting.extend(getattr(node, block, ()))


def own_imports(source: str) -> Iterator[str]:
    """Yield what formatted source imports from labelmill, without the time of parsing it all."""
    return imported_names("\n".join(_OWN_IMPORT.findall(source)))


@cache
def _imports(module: str) -> tuple[str, ...]:
    return tuple(own_imports(_source(module) or ""))


@cache
def _source(module: str) -> str | None:
    """Return a labelmill module's text; None for packages, other projects and non-modules."""
    if not module.startswith("labelmill."):
        return None
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    # Compare the listed names: a case-blind file system would take class `J48` for `j48.py`.
    if not path.is_file() or path.name not in os.listdir(path.parent):  # noqa: PTH208
        return None
    return path.read_text(encoding="utf-8")
