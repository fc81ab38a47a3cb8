"""Compile a learner's kernels into numba's cache, and write a file to say so."""

from pathlib import Path

from labelmill.files import write_text
from labelmill.learners.base import Learner
from labelmill.learners.warm_up import warm_up
from labelmill.pipeline.script import run


def compile_kernels(learner: Learner, output: Path) -> None:
    warm_up(learner)
    write_text(output, "")


if __name__ == "__main__":
    run(compile_kernels)
