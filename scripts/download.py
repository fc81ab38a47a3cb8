"""Write one file of the catalogue, from the mirror or the network."""

from pathlib import Path

from labelmill.data.catalogue import CatalogueFile
from labelmill.data.download import fetch
from labelmill.pipeline.script import run


def download(path: str, size: int | None, sha256: str, url: str | None, output: Path) -> None:
    fetch(CatalogueFile(path, size, sha256, url), output)


if __name__ == "__main__":
    run(download)
