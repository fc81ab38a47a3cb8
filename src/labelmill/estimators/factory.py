"""Derive an estimator class from the dataclass of a method or a learner."""

import dataclasses
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from labelmill.components import load_class
from labelmill.estimators.base import ComponentEstimator, LearnerEstimator, is_learner_type
from labelmill.estimators.methods import MethodEstimator, TableMethodEstimator
from labelmill.learners.base import Learner
from labelmill.methods.base import TableMethod
from labelmill.validation import option_types

_PARAMETERS = "\n\nParameters\n----------\n"
_LEARNER_PARAMETER = """learner : estimator, optional
    One of labelmill's learners, or any scikit-learn classifier or regressor. Logistic by default.
"""


@cache
def estimator_class(path: str) -> type[ComponentEstimator]:
    """Return the estimator for the dataclass at ``module:Class``."""
    component_class = load_class(path)
    base: type[ComponentEstimator] = MethodEstimator
    if issubclass(component_class, Learner):
        base = LearnerEstimator
    elif issubclass(component_class, TableMethod):
        base = TableMethodEstimator
    name = component_class.__name__
    members = {
        # Pickle finds the class again under this name.
        "__module__": "labelmill",
        "__doc__": _docstring(component_class),
        "__init__": _constructor(name, _signature(component_class)),
        "_component_class": component_class,
    }
    return type(name, (base,), members)


def _signature(component_class: Any) -> inspect.Signature:
    """Put any learner first. All other options are keywords, so that more can be added."""
    Parameter = inspect.Parameter
    first = [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)]
    if issubclass(component_class, TableMethod):
        first.append(Parameter("learner", Parameter.POSITIONAL_OR_KEYWORD, default=None))
    types, keywords = option_types(component_class), []
    for field in dataclasses.fields(component_class):
        if is_learner_type(types[field.name]):
            first.append(Parameter(field.name, Parameter.POSITIONAL_OR_KEYWORD, default=None))
            continue
        default = Parameter.empty if field.default is dataclasses.MISSING else field.default
        if field.default_factory is not dataclasses.MISSING:
            default = field.default_factory()
        keywords.append(
            Parameter(
                field.name, Parameter.KEYWORD_ONLY, default=default, annotation=types[field.name]
            )
        )
    return inspect.Signature(first + keywords)


def _constructor(name: str, signature: inspect.Signature) -> Callable[..., None]:
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        try:
            bound = signature.bind(self, *args, **kwargs)
        except TypeError as error:
            options = ", ".join(list(signature.parameters)[1:]) or "none"
            raise TypeError(f"{name}: {error}. Its options: {options}.") from None
        bound.apply_defaults()
        for option, value in list(bound.arguments.items())[1:]:
            setattr(self, option, value)

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    __init__.__qualname__ = f"{name}.__init__"
    return __init__


def _docstring(component_class: Any) -> str:
    text = inspect.getdoc(component_class) or ""
    if not issubclass(component_class, TableMethod):
        return text
    before, _, after = text.partition(_PARAMETERS)
    return before + _PARAMETERS + _LEARNER_PARAMETER + after
