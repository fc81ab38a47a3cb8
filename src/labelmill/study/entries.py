"""Resolve the entries of a study that name a component: a name, or a name with options."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from labelmill.components import options_of
from labelmill.errors import InputError
from labelmill.registry import Registry
from labelmill.study.node import Node, matching
from labelmill.validation import checked, option_types

Component = TypeVar("Component")


@dataclass(frozen=True)
class Entry(Generic[Component]):
    """A component, with its registered `name` and the `title` that tables give it."""

    title: str
    name: str
    component: Component

    def resolved(self, name_key: str = "name") -> dict[str, Any]:
        """Return the entry as a study file would have it, with every option spelt out."""
        return {name_key: self.name, **options_of(self.component)}


def read_entry(node: Node, registry: Registry, seed: int, name_key: str = "name") -> Entry[Any]:
    """Build the component that `node` names. One that takes a seed defaults to the study's."""
    name_node = _name_in(node, name_key)
    try:
        component_class = registry.load(name_node.text())
    except InputError as error:
        raise name_node.error(str(error)) from None
    name = registry.find(name_node.text()) or name_node.text()
    types = option_types(component_class)
    given = {}
    if isinstance(node.value, Mapping):
        given = node.fields([*types, name_key, "as"], f"{name} option")
    options = {key: read_value(given[key], types[key]) for key in given if key in types}
    try:
        component = component_class(**({"seed": seed} if "seed" in types else {}) | options)
    except InputError as error:
        raise node.error(str(error)) from None
    title = given["as"].text() if "as" in given else _title(name_node.text(), options)
    return Entry(title, name, component)


def read_value(node: Node, annotation: Any) -> Any:
    try:
        return checked(node.value, annotation)
    except InputError as error:
        raise node.error(str(error)) from None


def require_distinct(nodes: Sequence[Node], titles: Sequence[str]) -> None:
    """Refuse entries that tables could not tell apart."""
    seen = set()
    for node, title in zip(nodes, titles, strict=True):
        if title.casefold() in seen:
            raise node.error(f"{title!r} is listed twice. Remove one, or give it another title.")
        seen.add(title.casefold())


def _name_in(node: Node, name_key: str) -> Node:
    if not isinstance(node.value, Mapping):
        return node
    fields = node.fields()
    if (key := matching(name_key, fields)) is None:
        raise node.error(f"found the keys {', '.join(fields)}; expected `{name_key}` among them.")
    return fields[key]


def _title(typed: str, options: Mapping[str, Any]) -> str:
    spelt = (
        f"{key}={value if isinstance(value, str) else json.dumps(value)}"
        for key, value in sorted(options.items())
    )
    return f"{typed}({', '.join(spelt)})" if options else typed
