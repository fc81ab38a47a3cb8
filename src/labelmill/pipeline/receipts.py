"""A job's last act is to list the sizes of its files, so that one cut short or lost is noticed."""

import json
from pathlib import Path

from labelmill.files import write_text

_RECEIPT = "receipt.json"


def write_receipt(folder: Path) -> None:
    files = (path for path in folder.rglob("[!.]*") if path.is_file() and path.name != _RECEIPT)
    sizes = {str(path.relative_to(folder)): path.stat().st_size for path in files}
    write_text(folder / _RECEIPT, json.dumps(sizes))


def is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / _RECEIPT).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False
