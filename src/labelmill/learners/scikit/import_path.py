"""Find, check and build a scikit-learn-style estimator that a study names by its import path."""

import inspect
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from labelmill.errors import InputError, unknown
from labelmill.outside import distributions


def build_estimator(path: str, options: Mapping[str, Any], seed: int) -> Any:
    """Return an unfitted estimator. The seed is its `random_state`, unless the options set that."""
    estimator_class = _find_class(path)
    parameters = inspect.signature(estimator_class).parameters.values()
    named = [
        one.name for one in parameters if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)
    ]
    arguments = {name: _as_written(name, value) for name, value in options.items()}
    if any(one.kind is one.VAR_KEYWORD for one in parameters):
        named.extend(_inherited_options(estimator_class))
    else:
        for name in arguments:
            if name not in named:
                raise InputError(unknown(f"{path} option", name, named))
    if "random_state" in named:
        arguments.setdefault("random_state", seed % 2**32)
    try:
        estimator = estimator_class(**arguments)
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} cannot be built from these options: {error}") from error
    # scikit-learn's own estimators declare their legal values, and otherwise check them in `fit`.
    if hasattr(estimator, "_parameter_constraints") and hasattr(estimator, "_validate_params"):
        try:
            estimator._validate_params()
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error
    require_estimator(estimator, path)
    return estimator


def require_estimator(estimator: Any, name: str) -> None:
    """Refuse what is neither a classifier nor a regressor."""
    if isinstance(estimator, type):
        raise InputError(
            f"{name} is a class; expected an instance, such as {estimator.__name__}()."
        )
    for method in ("fit", "predict"):
        if not callable(getattr(estimator, method, None)):
            raise InputError(f"{name} is not a classifier or a regressor: it has no `{method}`.")
    if (kind := kind_of(estimator)) not in (None, "classifier", "regressor"):
        raise InputError(f"{name} is not a classifier or a regressor: it is a {kind}.")


def tags_of(estimator: Any) -> Any:
    """Return scikit-learn's tags, or None for an estimator that has none."""
    try:
        return estimator.__sklearn_tags__()
    except AttributeError:
        return None


def kind_of(estimator: Any) -> str | None:
    """Return "classifier", "regressor" and so on, if the estimator says what it is."""
    kind = getattr(tags_of(estimator), "estimator_type", None)
    return kind or getattr(estimator, "_estimator_type", None)


def libraries_behind(path: str) -> tuple[str, ...]:
    """Return the installed packages whose version can change the estimator's results."""
    return tuple(sorted({"scikit-learn", "scipy", *distributions(path.partition(".")[0])}))


def _find_class(path: str) -> type:
    module_name, _, name = path.rpartition(".")
    if not all(part.isidentifier() for part in (*module_name.split("."), name)):
        raise InputError(f"{path!r} is not an import path, such as sklearn.svm.LinearSVC.")
    try:
        module = import_module(module_name)
        found = getattr(module, name, None)
    # A user's module can raise anything as it loads.
    except Exception as error:
        raise InputError(f"{path} cannot be imported: {type(error).__name__}: {error}") from error
    if found is None:
        classes = [key for key, value in vars(module).items() if hasattr(value, "fit")]
        raise InputError(f"{module_name}: {unknown('class', name, classes)}")
    if not isinstance(found, type) or not hasattr(found, "fit"):
        raise InputError(f"{path} is not an estimator: expected a class with `fit` and `predict`.")
    return found


def _inherited_options(estimator_class: type) -> list[str]:
    """Return the options that a constructor with ``**kwargs`` can pass on to its bases."""
    constructors = (vars(base).get("__init__") for base in estimator_class.__mro__[1:-1])
    return [name for one in constructors if one for name in inspect.signature(one).parameters]


def _as_written(name: str, value: Any) -> Any:
    """Undo a spec's trip through JSON, which makes tuples of lists and text of a mapping's keys."""
    if isinstance(value, tuple | list):
        return [_as_written(name, item) for item in value]
    if isinstance(value, Mapping) and name == "class_weight":
        return {int(key) if str(key).isdecimal() else key: item for key, item in value.items()}
    return value
