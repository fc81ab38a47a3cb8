"""After any sequence of edits, the results equal those of a run from nothing, on one core."""

import os
import random
import shutil

from tests.workflow import Project, toy_arff

LEARNER = """
import numpy as np

class Own:
    def fit(self, X, y):
        self.centres = np.array([X[y == one, :WIDTH].mean(axis=0) for one in np.unique(y)])
        return self

    def predict(self, X):
        return ((X[:, None, :WIDTH] - self.centres) ** 2).sum(axis=2).argmin(axis=1)
"""
#: Each thing that can be edited, and the two states that it goes back and forth between.
STATES = {
    "data": (0, 1),
    "width": (2, 3),
    "seed": (1, 2),
    "threshold": ("native", "top-k"),
    "methods": (["BR", "LC"], ["BR", {"name": "PS", "prune": 6, "as": "LC"}]),
    "learners": (["mine.Own", "ZeroR"], ["mine.Own"]),
}
#: LABELMILL_TEST_EDITS asks for a longer sequence.
N_EDITS = int(os.environ.get("LABELMILL_TEST_EDITS", 4))


def run(project, state, *flags):
    chosen = {key: STATES[key][which] for key, which in state.items()}
    (project.folder / "toy.arff").write_text(toy_arff(chosen.pop("data")))
    (project.folder / "mine.py").write_text(f"{LEARNER}\nWIDTH = {chosen.pop('width')}\n")
    # An edit that keeps a file's size and time must count too.
    for name in ("toy.arff", "mine.py"):
        os.utime(project.folder / name, (1e9, 1e9))
    project.run(*flags, **chosen)
    return [project.result(name).read_bytes() for name in ("metrics.csv", "labels.csv")]


def test_edits_leave_no_stale_result(tmp_path):
    study = {"datasets": [{"path": "toy.arff"}], "split": "holdout", "metrics": ["accuracy"]}
    project, chance = Project(tmp_path / "edited", **study), random.Random(3)
    state, seen = dict.fromkeys(STATES, 0), []
    for step in range(N_EDITS):
        state = state | {key: 1 - state[key] for key in chance.sample(sorted(STATES), 2)}
        seen.append(run(project, state))
        if step % 2:
            anew = Project(tmp_path / "anew", **study)
            if step >= N_EDITS - 2:  # Once is enough: jobs start slowly without the launcher.
                anew.env = {"LABELMILL_LAUNCHER": "off"}
            assert seen[-1] == run(anew, state, "--cores", "1"), state
            shutil.rmtree(anew.folder)
    assert len({tables[0] for tables in seen}) > 2
