"""`labelmill run`: Snakemake, pointed at the workflow that ships with the package."""

import os
import sys
from pathlib import Path

from labelmill.home import HOME
from labelmill.study.node import read_yaml


def main(study: Path, flags: list[str]) -> None:
    # Snakemake reads the file too, but would not say on which line its syntax is broken.
    read_yaml(study).fields()
    command = [
        *(sys.executable, "-m", "snakemake"),
        *("--configfile", study.absolute()),
        *("--snakefile", HOME / "Snakefile"),
        *("--workflow-profile", HOME / "workflow" / "profiles" / "default"),
        *("--cores", "all"),
        *flags,
    ]
    os.execv(sys.executable, list(map(str, command)))
