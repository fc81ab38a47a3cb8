"""Write the study's results folder, and last a marker that names the study's cache key.

The other files have fixed names, so the marker alone tells Snakemake which study they are from.
"""

from pathlib import Path

from labelmill.files import write_text
from labelmill.pipeline.manifest import cell_of, results_of
from labelmill.pipeline.script import run
from labelmill.pipeline.storage import load_json
from labelmill.report.folder import write_results


def report(manifest: Path, marker: Path) -> None:
    for earlier in marker.parent.glob(".key-*"):
        earlier.unlink()
    listed = load_json(manifest)
    write_results(
        marker.parent,
        listed["study"],
        listed["credits"],
        results_of(listed),
        listed["claims"],
        {dataset: Path(folder) for dataset, folder in listed["figures"].items()},
        {cell_of(cell): Path(cell["model"]) for cell in listed["cells"]},
    )
    write_text(marker, "")


if __name__ == "__main__":
    run(report)
