"""Write `signatures.pyi`, from which editors and type checkers learn the estimators' options.

Run ``python -m labelmill.estimators.stub`` after changing an option. An estimator that the file
lacks still works, and type checkers take it for `Any`.
"""

import inspect
import json
import types
import typing
from pathlib import Path
from typing import Annotated, Any, Literal

from labelmill.estimators.factory import estimator_class
from labelmill.estimators.names import component_paths

STUB = Path(__file__).with_name("signatures.pyi")

_HEADER = """# Written by `python -m labelmill.estimators.stub`. Do not edit.
# fmt: off
from collections.abc import Sequence
from typing import Any, Literal

from labelmill.estimators.base import LearnerEstimator
from labelmill.estimators.methods import MethodEstimator, TableMethodEstimator
"""


def class_stub(path: str) -> str:
    """Return the declaration of the estimator for the dataclass at ``module:Class``."""
    estimator = estimator_class(path)
    lines = ["self"]
    for option in inspect.signature(estimator).parameters.values():
        if option.kind is option.KEYWORD_ONLY and "*" not in lines:
            lines.append("*")
        lines.append(f"{option.name}: {_spelt(option.annotation)}{_default(option)}")
    parameters = "".join(f"        {line},\n" for line in lines)
    return (
        f"class {estimator.__name__}({estimator.__bases__[0].__name__}):\n"
        f"    def __init__(\n{parameters}    ) -> None: ...\n"
    )


def _default(option: inspect.Parameter) -> str:
    if option.default is option.empty:
        return ""
    value = option.default
    return f" = {json.dumps(value) if isinstance(value, str) else repr(value)}"


def _spelt(annotation: Any) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _spelt(arguments[0])
    if origin is Literal:
        return f"Literal[{', '.join(json.dumps(value) for value in arguments)}]"
    if origin in (typing.Union, types.UnionType):
        return " | ".join(map(_spelt, arguments))
    if origin is tuple and arguments[-1] is ...:
        return f"Sequence[{_spelt(arguments[0])}]"
    if annotation is type(None):
        return "None"
    return annotation.__name__ if annotation in (bool, int, float, str) else "Any"


if __name__ == "__main__":
    classes = map(class_stub, component_paths().values())
    STUB.write_text("\n".join([_HEADER, *classes]), encoding="utf-8")
