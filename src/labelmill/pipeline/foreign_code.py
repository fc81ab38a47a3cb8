"""Let a job import the user's own modules, as they were when the run was planned."""

import os
from collections.abc import Mapping
from pathlib import Path

from labelmill.errors import InputError
from labelmill.outside import FOLDER_VARIABLE, origins, use_modules_in


def admit(planned: Mapping[str, str]) -> None:
    """Refuse code that differs from what the job's cache key names."""
    if planned:
        use_modules_in(Path(os.environ[FOLDER_VARIABLE]))
    for module, origin in planned.items():
        if origins(module).get(module) != origin:
            raise InputError(f"the module {module} changed while the study was running. Run again.")
