"""Downloads, against a server on this machine."""

import hashlib
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from labelmill.data import download
from labelmill.data.catalogue import CatalogueFile, catalogue
from labelmill.data.download import fetch
from labelmill.errors import InputError

CONTENT = b"0123456789" * 30_000
FILE = CatalogueFile("sets/file.arff", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
#: The status, the promised length and the body.
ANSWERS = {
    "whole": (200, len(CONTENT), CONTENT),
    "cut off": (200, len(CONTENT), CONTENT[:1000]),
    "corrupt": (200, len(CONTENT), CONTENT[:-1] + b"x"),
    "too long": (200, len(CONTENT) + 1, CONTENT + b"x"),
    "busy": (503, 0, b""),
    "gone": (404, 0, b""),
}


@pytest.fixture(autouse=True)
def direct_and_quick(monkeypatch):
    monkeypatch.delenv("LABELMILL_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "_FIRST_PAUSE_SECONDS", 0)


@pytest.fixture
def server():
    """A server that gives the answers in its `script`, one to each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, length, body = ANSWERS[self.server.script.pop(0)]
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.file = replace(FILE, url=f"http://127.0.0.1:{running.server_port}/file.arff")
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("faults", [[], ["cut off"], ["corrupt", "busy"]])
def test_passing_faults_are_retried(server, tmp_path, capsys, faults):
    server.script = [*faults, "whole"]
    fetch(server.file, tmp_path / "file.arff")
    assert (tmp_path / "file.arff").read_bytes() == CONTENT
    assert server.script == []
    assert "file.arff: 100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (["cut off"] * 3, "was cut off"),
        (["corrupt"] * 3, f"expected {FILE.sha256}"),
        (["too long"], "larger than 300,000 bytes"),
        (["gone"], "answered 404"),
    ],
)
def test_lasting_fault_is_named_and_leaves_no_file(server, tmp_path, script, cause):
    server.script = list(script)
    with pytest.raises(InputError, match=cause):
        fetch(server.file, tmp_path / "file.arff")
    assert server.script == []
    assert list(tmp_path.iterdir()) == []


def test_offline_error_says_what_to_fetch_and_where_to_put_it(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/file.arff"
        with pytest.raises(InputError) as caught:
            fetch(replace(FILE, url=url), tmp_path / "file.arff")
    for part in (url, str(tmp_path / "file.arff"), "LABELMILL_MIRROR", "`make demo` needs no"):
        assert part in str(caught.value)


def test_mirror_replaces_the_network_and_is_checked_too(server, tmp_path, monkeypatch):
    server.script = ["whole"]
    monkeypatch.setenv("LABELMILL_MIRROR", str(tmp_path))
    (tmp_path / "sets").mkdir()
    (tmp_path / FILE.path).write_bytes(CONTENT)
    fetch(server.file, tmp_path / "good")
    assert (tmp_path / "good").read_bytes() == CONTENT

    (tmp_path / FILE.path).write_bytes(CONTENT[1:])
    with pytest.raises(InputError, match="is not the catalogue's file: its sha256 is"):
        fetch(server.file, tmp_path / "bad")
    assert not (tmp_path / "bad").exists()
    assert server.script == ["whole"]


def test_every_url_is_pinned_to_a_commit():
    urls = [file.url for entry in catalogue().values() for file in entry.files.values() if file.url]
    assert {len(url.split("/")[5]) for url in urls} == {40}
