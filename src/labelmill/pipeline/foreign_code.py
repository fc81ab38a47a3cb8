"""Let a job import the user's own modules, as they were when the run was planned."""

from collections.abc import Mapping

from labelmill.errors import InputError
from labelmill.outside import origins, use_own_modules


def admit(planned: Mapping[str, str]) -> None:
    """Refuse code that differs from what the job's cache key names."""
    if planned:
        use_own_modules()
    for module, origin in planned.items():
        if origins(module).get(module) != origin:
            raise InputError(f"the module {module} changed while the study was running. Run again.")
