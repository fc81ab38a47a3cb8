"""A study file's values, each knowing its place, so that an error can point at it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from labelmill.errors import InputError, shown, unknown


@dataclass(frozen=True)
class Node:
    """A value in a study file.

    Attributes
    ----------
    place : str
        The way to it, such as ``methods[2].prune``.
    syntax : yaml.Node or None
        Its text in the file; None for a default or a value from the command line.
    """

    value: Any
    file: Path
    place: str = ""
    syntax: yaml.Node | None = None

    def error(self, message: str) -> InputError:
        line = f", line {self.syntax.start_mark.line + 1}" if self.syntax else ""
        place = f" ({self.place})" if self.place else ""
        return InputError(f"{self.file.name}{line}{place}: {message}")

    def mismatch(self, expected: str) -> InputError:
        found = "nothing" if self.value is None else shown(str(self.value))
        return self.error(f"found {found}; expected {expected}.")

    def holding(self, value: Any) -> "Node":
        """Return a node at the same place with another value."""
        return replace(self, value=value)

    def text(self) -> str:
        """Return a name or a path, spelt as in the file even where YAML sees a number or a date."""
        if self.value in (None, "") or isinstance(self.value, Mapping | list):
            raise self.mismatch("a name")
        if not isinstance(self.value, str) and isinstance(self.syntax, yaml.ScalarNode):
            return str(self.syntax.value)
        return str(self.value).strip()

    def one_of(self, what: str, allowed: Iterable[str]) -> str:
        """Return the allowed name that this is, whatever its letter case."""
        allowed = list(allowed)
        if (name := matching(self.text(), allowed)) is None:
            raise self.error(unknown(what, self.text(), allowed))
        return name

    def existing_file(self) -> Path:
        """Return the file that this names. A relative path starts at the study file's folder."""
        path = self.file.parent / Path(self.text()).expanduser()
        if not path.is_file():
            raise self.error(f"there is no file {path}.")
        return path

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this place to the `InputError` of a block."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error)) from None

    def items(self) -> list["Node"]:
        """Return the entries of a list. A lone entry needs no brackets."""
        if not isinstance(self.value, list):
            return [self]
        parts = self.syntax.value if isinstance(self.syntax, yaml.SequenceNode) else None
        return [
            Node(item, self.file, f"{self.place}[{index}]", parts[index] if parts else self.syntax)
            for index, item in enumerate(self.value)
        ]

    def fields(self, allowed: Iterable[str] | None = None, what: str = "key") -> dict[str, "Node"]:
        """Return the entries of a mapping, under the spelling that `allowed` has for each key."""
        if not isinstance(self.value, Mapping):
            raise self.mismatch("keys and values, such as {name: ...}")
        pairs = self.syntax.value if isinstance(self.syntax, yaml.MappingNode) else []
        parts = {key.value: (key, value) for key, value in pairs if isinstance(key.value, str)}
        nodes = {}
        for key, value in self.value.items():
            key_syntax, syntax = parts.get(key, (self.syntax, self.syntax))
            name = str(key)
            if allowed is not None:
                name = Node(name, self.file, self.place, key_syntax).one_of(what, allowed)
            node = Node(value, self.file, f"{self.place}.{name}".lstrip("."), syntax)
            if name in nodes:
                raise node.error(f"{name!r} is given twice.")
            nodes[name] = node
        return nodes


def matching(typed: str, names: Iterable[str]) -> str | None:
    """Return the name that is `typed`, or else one that differs only in letter case."""
    alike = [name for name in names if name.casefold() == typed.casefold()]
    return typed if typed in alike else next(iter(alike), None)


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, whose first value YAML would drop in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value!r} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# PyYAML takes 1e-3 for text, since it has no decimal point.
_Loader.add_implicit_resolver(  # type: ignore[no-untyped-call, unused-ignore]
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?[0-9][0-9.]*[eE][-+]?[0-9]+$"), "-+0123456789"
)


def read_yaml(path: Path) -> Node:
    try:
        loader = _Loader(path.read_bytes())
        syntax = loader.get_single_node()
        return Node(syntax and loader.construct_document(syntax), path, "", syntax)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = f", line {mark.line + 1}" if mark else ""
        cause = ", ".join(filter(None, [error.context, error.problem]))
        raise InputError(f"{path.name}{line}: not valid YAML: {cause}.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path.name} is not valid YAML in UTF-8: {error}") from error
