"""The names of the estimators, found without importing any."""

from labelmill.learners.registry import LEARNERS
from labelmill.methods.registry import METHODS


def component_paths() -> dict[str, str]:
    """Return the ``module:Class`` of each registered method and learner, by the class's name."""
    paths = [*METHODS.classes.values(), *LEARNERS.classes.values()]
    return {path.partition(":")[2]: path for path in paths}
