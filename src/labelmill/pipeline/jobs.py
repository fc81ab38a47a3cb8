"""Jobs, and the cache keys that name them.

Snakemake's own rerun triggers can leave a stale result. So all that decides a job's result is
hashed into the name of its folder, and a job runs exactly when its outputs do not exist.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from labelmill.components import components_in, to_spec
from labelmill.fingerprint import code_fingerprint, imported_names
from labelmill.home import HOME

#: The installed packages, besides numpy and those of its components, that decide a stage's result.
_LIBRARIES = {
    "parse": ("liac-arff",),
    "score": ("scipy",),
    "plot": ("matplotlib", "scipy"),
    "report": ("jinja2", "pyyaml", "scipy"),
}
# 64 bits: no two keys of even a million jobs are likely to agree by chance.
_KEY_DIGITS = 16


@dataclass(frozen=True)
class Job:
    """One run of a stage's script.

    Attributes
    ----------
    name : str
        A readable slug, then the cache key.
    inputs : dict
        Paths, by the name of the script's parameter.
    options : str
        The script's other parameters, as JSON.
    """

    stage: str
    name: str
    inputs: Mapping[str, Sequence[str]]
    options: str

    @property
    def cached_inputs(self) -> dict[str, list[str]]:
        return _cached(self.inputs)

    def output(self, file: str) -> str:
        return f"{self.folder}/{file}"

    @property
    def log(self) -> str:
        return f"logs/{self.stage}/{self.name}.log"

    @property
    def folder(self) -> str:
        return f"cache/{self.stage}/{self.name}"


def keyed_job(
    stage: str,
    slug: str,
    inputs: Mapping[str, Sequence[str]],
    options: Mapping[str, Any],
    unkeyed: Mapping[str, Any] | None = None,
) -> Job:
    """Name a job after its options, its code, its libraries and the keys of its inputs.

    An input from the cache carries its key in its path. The path of a user's file counts for
    nothing: its sha256 belongs among the options. `unkeyed` options cannot change a result.
    """
    spec = to_spec(options)
    components = list(components_in(options))
    modules = tuple(sorted({type(component).__module__ for component in components}))
    key = digest([spec, _cached(inputs), _stage_code(stage, modules), versions(stage, components)])
    return Job(
        stage, f"{slug}-{key}", inputs, json.dumps(spec | dict(unkeyed or {}), sort_keys=True)
    )


def versions(stage: str, components: Sequence[object]) -> dict[str, str]:
    """Return the version of each library that decides the result of a stage's job."""
    names = {"numpy", *_LIBRARIES.get(stage, ())}
    names.update(name for part in components for name in getattr(part, "libraries", ()))
    return {name: installed_version(name) for name in sorted(names)}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:_KEY_DIGITS]


installed_version = cache(version)


def _cached(inputs: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Leave out users' files, whose paths are absolute."""
    return {
        name: [path for path in paths if path.startswith("cache/")]
        for name, paths in inputs.items()
    }


@cache
def _stage_code(stage: str, modules: tuple[str, ...]) -> str:
    script = (HOME / "scripts" / f"{stage}.py").read_text(encoding="utf-8")
    return digest([script, code_fingerprint(*imported_names(script), *modules)])
