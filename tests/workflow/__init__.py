"""Run the real workflow in a folder, and tell which jobs ran."""

import csv
import os
import re
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

ROOT = Path(__file__).parents[2]
LAST_STAGES = {"plot": 1, "report": 1}


@dataclass
class Run:
    status: int
    output: str

    @property
    def jobs(self):
        """How many jobs of each rule Snakemake started, apart from `all` and `compile`."""
        rules = re.findall(r"^(?:local)?rule (\w+):$", self.output, re.MULTILINE)
        return dict(Counter(rule for rule in rules if rule not in ("all", "compile")))

    def cells(self, stage):
        """The readable names of a stage's jobs."""
        return sorted(re.findall(rf"log: logs/{stage}/(.+)-[0-9a-f]+\.log$", self.output, re.M))


class Project:
    """A folder with a study file in it."""

    def __init__(self, folder, root=ROOT, **study):
        self.folder, self.root, self.study, self.env = folder, root, study, {}
        folder.mkdir(parents=True, exist_ok=True)

    def attempt(self, *flags, **changes):
        """Run the study with `changes`, which hold for this run only."""
        return self.snakemake("--configfile", self.write(**changes), *flags)

    def write(self, **changes):
        path = self.folder / "study.yaml"
        path.write_text(yaml.safe_dump(self.study | changes, sort_keys=False))
        return path

    def snakemake(self, *flags):
        command = [
            "-m",
            "snakemake",
            "-s",
            self.root / "Snakefile",
            "-d",
            self.folder,
        ]
        return self.python(*command, "--cores", "2", *flags)

    def start(self, *flags, **options):
        """Start `labelmill run` in a process group of its own, as a terminal would."""
        return subprocess.Popen(
            [sys.executable, "-m", "labelmill", "run", "study.yaml", *flags],
            cwd=self.folder,
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )

    def receipts(self):
        """When each finished job ended, by its folder in the cache."""
        paths = self.folder.glob("cache/*/*/receipt.json")
        return {f"{path.parts[-3]}/{path.parts[-2]}": path.stat().st_mtime_ns for path in paths}

    def python(self, *arguments):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return Run(done.returncode, done.stdout)

    def run(self, *flags, **changes):
        run = self.attempt(*flags, **changes)
        assert run.status == 0, run.output
        return run

    def result(self, file, name="study"):
        return self.folder / "results" / name / file

    def table(self, file="metrics.csv", name="study"):
        with self.result(file, name).open(encoding="utf-8", newline="") as opened:
            return list(csv.DictReader(opened))

    def values(self, name="study"):
        """The values of a single split, by data set, method, learner and metric."""
        keys = ("dataset", "method", "learner", "metric")
        rows = self.table(name=name)
        return {tuple(row[key] for key in keys): float(row["value"] or "nan") for row in rows}


def ended(process):
    output = process.communicate(timeout=600)[0]
    return Run(process.returncode, output)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.01)


def toy_arff(seed=0, n_rows=60):
    """Return a small file with three labels that its four features mostly explain."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(n_rows, 4)).round(3)
    labels = features[:, :3] + random.normal(size=(n_rows, 3)) / 2 > 0.2
    lines = ["@relation 'toy: -C 3'"]
    lines += [f"@attribute {name} {{0,1}}" for name in ("red", "green", "blue")]
    lines += [f"@attribute x{index} numeric" for index in range(4)]
    lines += ["@data", *(",".join(f"{v:g}" for v in row) for row in np.hstack([labels, features]))]
    return "\n".join(lines) + "\n"
