"""Fixtures for what a test may need from outside the project: public data, and Weka."""

import os

import pytest

from benchmarks import weka as weka_peer


def unavailable(reason):
    """Skip a test that lacks something. CI provides everything, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def weka():
    if not weka_peer.is_installed():
        unavailable("needs Java and Weka's jar: run `make weka`")
    return weka_peer
