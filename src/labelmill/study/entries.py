"""Resolve the entries of a study that name a component: a name, or a name with options.

An option with several values is a *sweep*, which makes an entry for each, or a *tune*, which makes
candidates within one entry.
"""

import dataclasses
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import product
from typing import Any, Generic, NamedTuple, TypeVar

from labelmill.components import load_class, options_of
from labelmill.errors import InputError
from labelmill.learners.base import Learner
from labelmill.learners.registry import LEARNERS
from labelmill.outside import default_arguments, use_own_modules
from labelmill.registry import Registry
from labelmill.study.durations import read_duration
from labelmill.study.node import Node, matching
from labelmill.validation import checked, option_types

Component = TypeVar("Component")

_MOST_COMBINATIONS = 10_000
#: The options that are lengths of time.
_DURATIONS = ("budget",)
#: What stands for a class that is named by its import path.
_IMPORTED = {
    "learner": "labelmill.learners.scikit.imported:ImportedLearner",
    "method": "labelmill.methods.imported:ImportedMethod",
}
# So alike to a registered name, a name with a dot is a slip and not an import path.
_SLIP_LIKENESS = 0.8


@dataclass(frozen=True)
class Candidate(Generic[Component]):
    """A component, or an option's value, with the values of the tuned options in it."""

    component: Component
    tuned: dict[str, Any]


@dataclass(frozen=True)
class Entry(Generic[Component]):
    """A component, or several to tune among, with the `title` that tables give it.

    Attributes
    ----------
    name : str
        The registered name, or the import path.
    options : dict
        All options as a study file would have them.
    """

    title: str
    name: str
    options: dict[str, Any]
    candidates: tuple[Candidate[Component], ...]

    @property
    def component(self) -> Component:
        return self.candidates[0].component

    def resolved(self, name_key: str = "name") -> dict[str, Any]:
        return {name_key: self.name, **self.options}


class _Setting(NamedTuple):
    """What one entry has for one option."""

    shown: str
    written: Any
    candidates: tuple[Candidate[Any], ...]


def read_entries(
    node: Node,
    registry: Registry,
    seed: int,
    inherited: Mapping[str, Any] | None = None,
    name_key: str = "name",
) -> list[Entry[Any]]:
    """Build the components that `node` names.

    One that takes a seed defaults to the study's. An option that is left at None takes any value
    that is `inherited` from the study.
    """
    name_node = _name_in(node, name_key)
    builder = _builder(name_node, registry, seed, inherited or {})
    given = builder.fields(node, name_key) if isinstance(node.value, Mapping) else {}
    sweeps = {
        key: _settings(key, field, builder)
        for key, field in sorted(given.items())
        if key not in (name_key, "as")
    }
    size = math.prod(sum(len(one.candidates) for one in sweep) for sweep in sweeps.values())
    if size > _MOST_COMBINATIONS:
        raise node.error(
            f"its options make {size:,} combinations; the limit is {_MOST_COMBINATIONS:,}."
        )
    entries = []
    for chosen in product(*sweeps.values()):
        settings = dict(zip(sweeps, chosen, strict=True))
        with node.blamed():
            candidates = tuple(_candidates(settings, builder))
        written = {key: setting.written for key, setting in settings.items()}
        written = {key: one for key, one in written.items() if one or key not in builder.inherited}
        titled = [key for key in settings if "as" not in given or len(sweeps[key]) > 1]
        spelt = ", ".join(f"{key}={settings[key].shown}" for key in titled)
        title = given.get("as", name_node).text() + (f"({spelt})" if spelt else "")
        options = builder.defaults(candidates[0].component) | written
        entries.append(Entry(title, builder.name, options, candidates))
    return entries


def read_value(node: Node, annotation: Any) -> Any:
    with node.blamed():
        return checked(node.value, annotation)


def _candidates(settings: Mapping[str, _Setting], builder: "_Builder") -> Iterator[Candidate[Any]]:
    for values in product(*(setting.candidates for setting in settings.values())):
        options = {key: value.component for key, value in zip(settings, values, strict=True)}
        tuned = {key: one for value in values for key, one in value.tuned.items()}
        yield Candidate(builder.build(options), tuned)


def _settings(key: str, node: Node, builder: "_Builder") -> list[_Setting]:
    """Return an option's setting in each entry of its sweep."""
    kind = None
    if isinstance(node.value, Mapping) and len(node.value) == 1:
        [(word, listed)] = node.fields().items()
        kind = matching(word, ["sweep", "tune"])
    if kind is None:
        is_one_value = not isinstance(node.value, list) or builder.takes_list(key, node.value)
        nodes = [node] if is_one_value else node.items()
    else:
        nodes = listed.items()
    if not nodes:
        raise node.mismatch("at least one value")
    settings = [setting for one in nodes for setting in builder.read(key, one)]
    if kind != "tune":
        return settings
    candidates = tuple(
        Candidate(one.component, {key: setting.shown} | one.tuned)
        for setting in settings
        for one in setting.candidates
    )
    shown = "tune[" + ", ".join(setting.shown for setting in settings) + "]"
    return [_Setting(shown, {"tune": [setting.written for setting in settings]}, candidates)]


def _plain(value: Any) -> _Setting:
    shown = value if isinstance(value, str) else json.dumps(value, default=str)
    written = {"sweep": [value]} if isinstance(value, list) else value
    return _Setting(shown, written, (Candidate(value, {}),))


class _Builder:
    """Reads the options of a registered class, and builds it."""

    def __init__(
        self, name: str, component_class: Any, seed: int, inherited: Mapping[str, Any]
    ) -> None:
        self.name, self.component_class, self.seed = name, component_class, seed
        self.types = option_types(component_class)
        self.inherited = {key: value for key, value in inherited.items() if key in self.types}

    def fields(self, node: Node, name_key: str) -> dict[str, Node]:
        return node.fields([*self.types, name_key, "as"], f"{self.name} option")

    def takes_list(self, key: str, value: list[Any]) -> bool:
        try:
            checked(value, self.types[key] if self.types[key] is not Learner else None)
        except InputError:
            return False
        return True

    def read(self, key: str, node: Node) -> list[_Setting]:
        if key in _DURATIONS and node.value is not None:
            return [_plain(read_duration(node))]
        if self.types[key] is not Learner:
            return [_plain(read_value(node, self.types[key]))]
        entries = read_entries(node, LEARNERS, self.seed)
        return [_Setting(entry.title, entry.resolved(), entry.candidates) for entry in entries]

    def build(self, options: dict[str, Any]) -> Any:
        fields = dataclasses.fields(self.component_class)
        # Where the default seed is None, giving one asks for randomness.
        seeded = any(field.name == "seed" and field.default is not None for field in fields)
        unset = {key: value for key, value in self.inherited.items() if options.get(key) is None}
        return self.component_class(**({"seed": self.seed} if seeded else {}) | options | unset)

    def defaults(self, component: Any) -> dict[str, Any]:
        return {
            key: {"name": LEARNERS.name_of(value), **self.defaults(value)}
            if isinstance(value, Learner)
            else value
            for key, value in options_of(component).items()
        }


class _ImportBuilder(_Builder):
    """Passes options on to a class that is named by its import path."""

    def fields(self, node: Node, name_key: str) -> dict[str, Node]:
        own = (name_key, "as")
        return {matching(key, own) or key: field for key, field in node.fields().items()}

    def takes_list(self, key: str, value: list[Any]) -> bool:
        nested = any(isinstance(item, list) for item in value)
        return isinstance(default_arguments(self.name).get(key), tuple | list) and not nested

    def read(self, key: str, node: Node) -> list[_Setting]:
        try:
            json.dumps(node.value, sort_keys=True)
        except (TypeError, ValueError):
            raise node.mismatch("numbers, text, true, false or null, or lists of them") from None
        return [_plain(node.value)]

    def build(self, options: dict[str, Any]) -> Any:
        defaults = default_arguments(self.name)
        # A default that is spelt out must not change the cache key.
        changed = {
            key: value
            for key, value in options.items()
            if key == "random_state" or key not in defaults or repr(defaults[key]) != repr(value)
        }
        component = self.component_class(self.name, changed, self.seed)
        component.check()
        return component

    def defaults(self, component: Any) -> dict[str, Any]:
        return {}


def _builder(
    name_node: Node, registry: Registry, seed: int, inherited: Mapping[str, Any]
) -> _Builder:
    typed = name_node.text()
    names = [name.casefold() for name in (*registry, *registry.aliases)]
    is_slip = get_close_matches(typed.casefold(), names, cutoff=_SLIP_LIKENESS)
    if "." in typed and registry.kind in _IMPORTED and not is_slip:
        use_own_modules()
        return _ImportBuilder(typed, load_class(_IMPORTED[registry.kind]), seed, {})
    with name_node.blamed():
        return _Builder(registry.find(typed) or typed, registry.load(typed), seed, inherited)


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
