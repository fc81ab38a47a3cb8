"""After any fault, a run ends with an undisturbed run's results, and redoes no finished work."""

import os
import random
import resource
import shutil
import signal

from tests.workflow import ended, wait_until
from tests.workflow.conftest import new_project

# It is ZeroR, but for dying as a job does that the system kills for memory.
GREEDY_LEARNER = """
import os, pathlib
import numpy as np

class Greedy:
    def fit(self, X, y):
        if pathlib.Path("short of memory").exists():
            os.kill(os.getpid(), 9)
        self.answer = np.bincount(y).argmax()
        return self

    def predict(self, X):
        return np.full(len(X), self.answer)
"""


def assert_resumes(project, expected, kept):
    run = ended(project.start())
    assert run.status == 0, run.output
    assert project.result("metrics.csv").read_bytes() == expected
    assert kept
    assert kept.items() <= project.receipts().items()


def hear_ctrl_c():
    # A shell's background jobs, which the tests may be, ignore it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_kill_at_seeded_points_and_ctrl_c(fresh, undisturbed):
    fresh.write()
    points, kept = sorted(random.Random(1).sample(range(1, 10, 2), 4)), {}
    for point, number in zip(points, [signal.SIGKILL] * 3 + [signal.SIGINT], strict=True):
        process = fresh.start("--cores", "1", preexec_fn=hear_ctrl_c)
        wait_until(lambda: len(fresh.receipts()) >= max(point, len(kept) + 1), process)  # noqa: B023
        os.killpg(process.pid, number)
        run = ended(process)
        assert run.status != 0
        assert kept.items() <= fresh.receipts().items()
        kept = fresh.receipts()
    assert run.status == 130
    assert "run again to resume" in run.output
    assert "Traceback" not in run.output
    assert_resumes(fresh, undisturbed, kept)


def test_job_killed_for_memory(finished):
    (finished.folder / "mine.py").write_text(GREEDY_LEARNER)
    (finished.folder / "short of memory").touch()
    finished.write(methods=["LC"], learners=["ZeroR", "mine.Greedy"])
    run = ended(finished.start())
    assert run.status != 0
    assert "perhaps for lack of memory" in run.output
    (finished.folder / "short of memory").unlink()
    kept = finished.receipts()
    assert ended(finished.start()).status == 0
    assert kept.items() <= finished.receipts().items()
    values = [row["value"] for row in finished.table()]
    assert values[2:] == values[:2]


def test_no_room_to_write(fresh, undisturbed):
    def limit():
        # Writes then fail as on a full disk. The logs and the models fit, but no figure does.
        resource.setrlimit(resource.RLIMIT_FSIZE, (24_000, 24_000))

    fresh.write()
    fresh.env = {"PYTHONDONTWRITEBYTECODE": "1"}
    run = ended(fresh.start(preexec_fn=limit))
    assert run.status != 0
    assert "Error: [Errno 27] File too large" in run.output
    assert "Traceback" not in run.output
    assert_resumes(fresh, undisturbed, fresh.receipts())


def test_cut_and_lost_files_in_a_folder_that_was_moved(finished, undisturbed, tmp_path):
    [cut] = finished.folder.glob("cache/predict/*BR*/answers.pkl")
    cut.write_bytes(cut.read_bytes()[:50])
    [features] = finished.folder.glob("cache/parse/*/features.pkl")
    features.write_bytes(b"")
    for lost in finished.folder.glob("cache/score/*/scores.pkl"):
        lost.unlink()
    [manifest, *_] = finished.folder.glob("cache/manifest/*")
    manifest.write_text("{")
    shutil.rmtree(finished.folder / ".snakemake")
    finished.result("metrics.csv").unlink()
    finished.folder = finished.folder.rename(tmp_path / "moved")
    kept = {
        job: time
        for job, time in finished.receipts().items()
        if not job.startswith(("score", "parse")) and job != f"predict/{cut.parent.name}"
    }
    assert_resumes(finished, undisturbed, kept)


def test_two_studies_at_once_share_the_work(tmp_path, undisturbed):
    project = new_project(tmp_path)
    project.write()
    first = project.start()
    wait_until(project.receipts, first)
    os.killpg(first.pid, signal.SIGSTOP)
    second = project.start("--scroll", "--config", "name=other")
    assert any("Another run works in this folder" in line for line in second.stdout)
    os.killpg(first.pid, signal.SIGCONT)
    assert ended(first).status == 0
    assert ended(second).jobs == {"report": 1}
    for name in ("study", "other"):
        assert project.result("metrics.csv", name).read_bytes() == undisturbed
