"""Components as plain data.

A component is a frozen dataclass of options: a method, a learner, a split, a threshold. Its *spec*
is JSON that names its class and spells out every option. Specs go into cache keys, and carry
components to the jobs, which then import only what they use.
"""

import dataclasses
import inspect
from collections.abc import Iterator
from importlib import import_module
from typing import Any


def load_class(path: str) -> Any:
    """Import ``module:Class``."""
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)


def options_of(component: Any) -> dict[str, Any]:
    return {field.name: getattr(component, field.name) for field in dataclasses.fields(component)}


def reference_of(component: Any) -> str:
    """Return the References section of a component's docstring, on one line."""
    section = (inspect.getdoc(type(component)) or "").partition("References\n----------\n")[2]
    return " ".join(section.partition("\n\n")[0].split())


def to_spec(value: Any) -> Any:
    """Return `value` with every component in it replaced by its spec."""
    if dataclasses.is_dataclass(value):
        path = f"{type(value).__module__}:{type(value).__name__}"
        return {"__class__": path, **to_spec(options_of(value))}
    if isinstance(value, dict):
        return {key: to_spec(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_spec(item) for item in value]
    return value


def from_spec(value: Any) -> Any:
    """Undo `to_spec`. Lists come back as tuples."""
    if isinstance(value, dict):
        items = {key: from_spec(item) for key, item in value.items()}
        return load_class(items.pop("__class__"))(**items) if "__class__" in items else items
    if isinstance(value, list):
        return tuple(from_spec(item) for item in value)
    return value


def components_in(value: Any) -> Iterator[Any]:
    """Yield every component in `value`, those inside other components too."""
    if dataclasses.is_dataclass(value):
        yield value
        value = options_of(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from components_in(item)
