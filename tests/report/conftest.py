import pytest

from tests.report import DATASET, LABEL, LEARNER, METHOD
from tests.workflow import Project, toy_arff


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """A finished study in which every name could pass for markup, maths or a formula."""
    project = Project(
        tmp_path_factory.mktemp("awkward"),
        datasets=[{"name": DATASET, "path": "toy.arff"}],
        methods=[{"name": "BR", "as": METHOD}, "LC"],
        learners=["ZeroR", {"name": "kNN", "k": 3, "as": LEARNER}],
        thresholds=["native", "pcut1"],
        baseline={"method": "LC", "learner": "ZeroR", "threshold": "native"},
        claims=[{"text": "<b>bold</b>", "better": METHOD, "than": "LC"}],
    )
    header, rows = toy_arff().split("@data\n")
    extra = "1,1,1,0,0,0,0\n" * 5
    header = header.replace("@attribute red", f"@attribute '{LABEL}'")
    (project.folder / "toy.arff").write_text(f"{header}@data\n{rows}{extra}")
    return project, project.run()
