"""Write a data set's features, and apart from them its labels, which more stages need."""

from pathlib import Path
from typing import Any

from labelmill.data.load import load_dataset
from labelmill.errors import InputError
from labelmill.files import sha256_of
from labelmill.pipeline.script import logger, run
from labelmill.pipeline.storage import save


def parse(
    checksums: dict[str, str],
    reading: dict[str, Any],
    files: list[Path],
    features: Path,
    labels: Path,
) -> None:
    paths = dict(zip(sorted(checksums), files, strict=True))
    if "labels" in paths:
        reading["labels"] = paths["labels"]
    try:
        dataset = load_dataset(paths["data"], paths.get("test"), **reading)
    finally:
        # The cache key holds these checksums, so it must never name another content.
        for role, path in paths.items():
            if sha256_of(path) != checksums[role]:
                raise InputError(
                    f"{path} is not the file that this run expects (sha256 {checksums[role]}). "
                    "If it is a download, delete it. Then run again."
                )
    logger.info("%d rows, %d features", len(dataset.labels), len(dataset.features.columns))
    save(features, dataset.features)
    save(labels, dataset.labels)


if __name__ == "__main__":
    run(parse)
