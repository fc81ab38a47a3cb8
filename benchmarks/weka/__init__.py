"""Weka 3.9.7 as a black box: the peer of the benchmarks and the oracle of the optional tests.

`make weka` fetches the jar and compiles the driver into `.weka/`.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labelmill.arrays import MISSING, Floats
from labelmill.data.arff_writer import arff_lines
from labelmill.data.features import Features
from labelmill.data.target import Target

HOME = Path(__file__).parents[2] / ".weka"
CLASSES = {
    "J48": "weka.classifiers.trees.J48",
    "JRip": "weka.classifiers.rules.JRip",
    "NaiveBayes": "weka.classifiers.bayes.NaiveBayes",
    "ZeroR": "weka.classifiers.rules.ZeroR",
}


@dataclass(frozen=True)
class Task:
    """One learner, with Weka's own option string, on one table."""

    learner: str
    options: str
    train: Features
    target: Target
    test: Features


@dataclass(frozen=True)
class Answer:
    """Weka's probabilities for the test rows, its printed model, and the CPU time of both."""

    probabilities: Floats
    model: str
    seconds: float


@dataclass(frozen=True)
class Refusal:
    """The exception that Weka threw."""

    message: str


def is_installed() -> bool:
    return shutil.which("java") is not None and (HOME / "Driver.class").exists()


def run(tasks: Sequence[Task]) -> list[Answer | Refusal]:
    """Run all tasks in one Java process."""
    with tempfile.TemporaryDirectory() as folder:
        stems = [Path(folder, str(number)) for number in range(len(tasks))]
        run_orders([write_order(task, stem) for task, stem in zip(tasks, stems, strict=True)])
        return [read_answer(stem, len(task.test)) for task, stem in zip(tasks, stems, strict=True)]


def write_order(task: Task, stem: Path) -> str:
    """Write the task's two tables beside `stem`, and return the driver's line for it."""
    rows = len(task.test)
    unknown = replace(task.target, classes=np.full(rows, MISSING), weights=np.ones(rows))
    train, test = stem.with_suffix(".train"), stem.with_suffix(".test")
    train.write_text("".join(arff_lines("train", task.train, task.target)), encoding="utf-8")
    test.write_text("".join(arff_lines("test", task.test, unknown)), encoding="utf-8")
    output = stem.with_suffix(".out")
    fields = (CLASSES[task.learner], task.options, train, test, task.target.position, output)
    return "\t".join(map(str, fields)) + "\n"


def run_orders(orders: Sequence[str]) -> None:
    class_path = os.pathsep.join([str(HOME), str(HOME / "*")])
    java = subprocess.run(
        ["java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", class_path, "Driver"],
        input="".join(orders).encode(),
        env=os.environ | {"WEKA_HOME": str(HOME / "settings")},
        capture_output=True,
    )
    if java.returncode:
        raise RuntimeError(java.stderr.decode())


def read_answer(stem: Path, n_rows: int) -> Answer | Refusal:
    first, _, rest = stem.with_suffix(".out").read_text(encoding="utf-8").partition("\n")
    status, _, detail = first.partition(" ")
    if status != "ok":
        return Refusal(detail)
    *rows, model = rest.split("\n", n_rows)
    return Answer(np.array([row.split() for row in rows], dtype=float), model, float(detail))
