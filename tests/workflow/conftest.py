import shutil

import pytest

from labelmill.commands.main import main
from tests.workflow import Project, Run, toy_arff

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
def undisturbed(first_run):
    return first_run[0].result("metrics.csv").read_bytes()


@pytest.fixture
def command(monkeypatch, capsys):
    """Run a labelmill command in a project's folder, in this process."""

    def command(project, *arguments):
        monkeypatch.chdir(project.folder)
        status = main(list(map(str, arguments)))
        return Run(status, "".join(capsys.readouterr()))

    return command


@pytest.fixture
def finished(first_run, tmp_path):
    """The same study after one run, in a folder of its own."""
    project = new_project(tmp_path)
    shutil.copytree(first_run[0].folder, project.folder, dirs_exist_ok=True)
    return project


@pytest.fixture(scope="session")
def paper(public, tmp_path_factory):
    """The paper's study, run by the bare command."""
    project = Project(tmp_path_factory.mktemp("paper"))
    project.env = {"LABELMILL_MIRROR": str(public.mirror_with("meka/scene", "meka/enron"))}
    return project, project.snakemake()
