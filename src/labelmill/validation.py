"""Check an option's value against the type and bounds that its component declares."""

import dataclasses
import math
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from labelmill.errors import InputError


def option_types(component_class: Any) -> dict[str, Any]:
    hints = get_type_hints(component_class, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(component_class)}


def checked(value: Any, annotation: Any) -> Any:
    """Return `value` as the annotated type has it, so that 2 and 2.0 make one cache key."""
    try:
        # A lenient check would take `true` for the number 1.
        result = _adapter(annotation).validate_python(value, strict=isinstance(value, bool))
    except ValidationError as error:
        wishes = (item["msg"].removeprefix("Input should be ") for item in error.errors())
        raise InputError(
            f"found {value!r}; expected {' or '.join(dict.fromkeys(wishes))}."
        ) from error
    if isinstance(result, float) and not math.isfinite(result):
        raise InputError(f"found {value!r}; expected a finite number.")
    return result


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)
