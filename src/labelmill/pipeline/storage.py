"""The cache's files. Pickle is safe here because the cache is never shared or kept."""

import json
import pickle
from pathlib import Path
from typing import Any

from labelmill.components import from_spec
from labelmill.errors import InputError
from labelmill.files import replacing


def save(path: Path, value: object) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)


def load(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return pickle.load(file)
    except (EOFError, pickle.UnpicklingError) as error:
        raise _damaged(path) from error


def load_json(path: Path) -> Any:
    try:
        return from_spec(json.loads(path.read_bytes()))
    except json.JSONDecodeError as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged. Delete it and run again.")
