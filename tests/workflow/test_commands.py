"""The commands around a run: the dry run, clean, export, describe and fetch."""

import csv
import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from labelmill.commands.arguments import parser
from labelmill.commands.main import main
from labelmill.data.arff_reader import read_arff
from tests.workflow import toy_arff


def said(run):
    return " ".join(run.output.split())


def test_dry_run_says_what_would_run_and_why(finished, command):
    def forecast(**changes):
        return said(command(finished, "run", finished.write(**changes), "--dry-run"))

    before = finished.receipts()
    assert "Nothing to do" in forecast()
    assert "fit 2 0 predict 2 0 score 0 2 2 with changed options" in forecast(threshold=0.3)
    assert "transform 2 0 fit 2 2 2 new" in forecast(learners=["ZeroR", "J48"])
    refusal = "Will be refused: RPC on 3 labels needs 3 models"
    assert refusal in forecast(methods=["RPC"], max_models=2)
    finished.data.write_text(toy_arff(seed=1))
    changed = forecast()
    assert "parse 0 1 1 with changed data or options split 0 1 1 after an earlier stage" in changed
    assert finished.receipts() == before


def test_cell_with_too_many_models_is_refused_and_clean_keeps_what_is_used(finished):
    run = finished.attempt(methods=["LC", "RPC"], max_models=2)
    assert "RPC on 3 labels needs 3 models" in run.output
    assert "1 of 2 cells failed" in run.output
    assert "fit" not in run.jobs

    before = finished.receipts()
    assert "Would remove" in finished.python("-m", "labelmill", "clean", "-n").output
    assert finished.receipts() == before
    assert "Current studies: study." in finished.python("-m", "labelmill", "clean").output
    gone = {job.rpartition("-")[0] for job in before.keys() - finished.receipts().keys()}
    learning = {f"{stage}/toy-1.BR.ZeroR" for stage in ("fit", "predict", "score")}
    assert gone == {"transform/toy-1.BR", "plot/toy-1", *learning}


def test_export_writes_the_tables_that_were_fitted(finished, command):
    study = finished.write()
    assert "give --method one of BR, LC" in command(finished, "export", study).output
    assert command(finished, "export", study, "--method", "br", "--format", "csv").status == 0
    with (finished.folder / "export" / "toy-1.BR.1.green.csv").open() as file:
        header, *rows = csv.reader(file)
    source = read_arff(finished.data).table.dense()[:36]
    assert header == ["x0", "x1", "x2", "x3", "green"]
    assert [list(map(float, row)) for row in rows] == source[:, [3, 4, 5, 6, 1]].tolist()


def test_weka_opens_an_exported_table(finished, command, weka):
    study = finished.write(methods=["copy-weight"])
    assert command(finished, "export", study).status == 0
    [path] = (finished.folder / "export").glob("*.arff")
    file = read_arff(path)
    n_copies = int(read_arff(finished.data).table.dense()[:36, :3].sum())
    assert (len(file.table), file.weights.sum()) == (n_copies, pytest.approx(3))
    place = next(at for at, column in enumerate(file.table.columns) if column.values)
    order = [weka.CLASSES["ZeroR"], "", path, path, place, path.with_suffix(".out")]
    weka.run_orders(["\t".join(map(str, order)) + "\n"])
    assert weka.read_answer(path, n_copies).probabilities == pytest.approx(1 / 3)


def test_describe_prints_what_the_report_has(finished, command):
    text = said(command(finished, "describe", finished.data))
    cardinality = read_arff(finished.data).table.dense()[:, :3].sum() / 60
    assert f"Rows 60 Features 4 (4 numeric) Labels 3 Cardinality {cardinality:.3f}" in text
    assert f"{cardinality:.3f}" in finished.result("report.html").read_text()
    assert "Rows 800" in said(command(finished, "describe", "demo"))


def test_url_is_fetched_once_and_then_needs_no_network(finished, command, monkeypatch, undisturbed):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    shutil.copy(finished.data, finished.folder / "toy {1}.arff")
    checksum = hashlib.sha256(finished.data.read_bytes()).hexdigest()
    handler = partial(SimpleHTTPRequestHandler, directory=finished.folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        entry = {"name": "toy", "path": f"http://127.0.0.1:{server.server_port}/toy%20%7B1%7D.arff"}
        unpinned = command(finished, "fetch", finished.write(datasets=[entry]))
        pinned = [entry | {"sha256": checksum}]
        fetched = command(finished, "fetch", finished.write(datasets=pinned))
        server.shutdown()
    assert "a URL needs the file's `sha256`" in unpinned.output
    assert fetched.status == 0
    assert "download" not in finished.run(datasets=pinned).jobs
    assert finished.result("metrics.csv").read_bytes() == undisturbed


def test_every_command_has_examples_that_parse(capsys):
    for name in ["init", "run", "predict", "save", "describe", "list", "export", "fetch", "clean"]:
        with pytest.raises(SystemExit):
            main([name, "--help"])
        examples = capsys.readouterr().out.partition("examples:")[2].strip().splitlines()
        assert examples
        for example in examples:
            _, rest = parser().parse_known_args(example.split()[1:])
            assert name == "run" or not rest
