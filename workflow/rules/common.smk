# The study, its plan, and the functions through which rules look up their jobs.

import atexit
import os
import shlex
import sys
import time
from pathlib import Path

ROOT = Path(workflow.basedir)

# A checkout runs its own library, even if another copy is installed.
if (ROOT / "src" / "labelmill").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(ROOT / "src"), os.environ.get("PYTHONPATH")])
    )

from labelmill.errors import InputError
from labelmill.pipeline.plan import Plan
from labelmill.study.study import load_study


def plan_study():
    files = workflow.config_settings.configfiles or [ROOT / "config.yaml"]
    try:
        if len(files) > 1:
            raise InputError("give one study file to --configfile; a study inherits nothing.")
        plan = Plan(load_study(files[0], workflow.config_settings.config))
    except InputError as error:
        sys.exit(f"Error: {error}")
    plan.write_manifests()
    return plan


STARTED = time.time()
PLAN = plan_study()
RESULTS = f"results/{PLAN.study.name}"


def script(stage):
    """Return the start of the command that runs a stage's script."""
    # With -P, the other scripts cannot hide a user's module of the same name.
    command = shlex.join([sys.executable, "-P", str(ROOT / "scripts" / f"{stage}.py")])
    literal = command.replace("{", "{{").replace("}", "}}")
    return literal + " --options {params.options:q} --log {log:q}"


def inputs_of(job):
    """Return a job's cached inputs. Its name holds its whole key, so their age means nothing."""
    return {name: [ancient(path) for path in paths] for name, paths in job.cached_inputs.items()}


def planned_inputs(stage):
    return unpack(lambda wildcards: inputs_of(PLAN.jobs[stage][wildcards.job]))


def planned_options(stage):
    return lambda wildcards: PLAN.jobs[stage][wildcards.job].options


wildcard_constraints:
    job="[^/]+",


onsuccess:
    # Printed on the way out, so that it follows Snakemake's own last words.
    if Path(RESULTS, f".key-{PLAN.report.name}").exists():
        leaderboard = Path(RESULTS, "leaderboard.txt").read_text(encoding="utf-8")
        atexit.register(print, f"\n{leaderboard}\nReport: {Path(RESULTS, 'report.html').absolute()}")


onerror:
    from labelmill.pipeline.salvage import salvage

    atexit.register(print, salvage(PLAN, Path(RESULTS), since=STARTED), file=sys.stderr)
