import shutil

import pytest

from tests.workflow import Project, toy_arff

STUDY = {
    "datasets": [{"name": "toy", "path": "my data/toy {1}.arff"}],
    "methods": ["BR", "LC"],
    "learners": ["ZeroR"],
    "split": {"kind": "holdout", "train": 0.6, "shuffle": False},
    "metrics": ["accuracy", "hamming_loss"],
}


def new_project(folder):
    project = Project(folder / "it's a study", **STUDY)
    project.data = project.folder / STUDY["datasets"][0]["path"]
    project.data.parent.mkdir(exist_ok=True)
    project.data.write_text(toy_arff())
    return project


@pytest.fixture
def fresh(tmp_path):
    """A study that has not run, with spaces, a quote and braces in its paths."""
    return new_project(tmp_path)


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("first"))
    return project, project.run()


@pytest.fixture
def finished(first_run, tmp_path):
    """The same study after one run, in a folder of its own."""
    project = new_project(tmp_path)
    shutil.copytree(first_run[0].folder, project.folder, dirs_exist_ok=True)
    return project
