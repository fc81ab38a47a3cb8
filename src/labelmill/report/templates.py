"""The templates of the report's page."""

from pathlib import Path


def templates() -> dict[str, str]:
    """Return each template's text by its file name."""
    files = sorted(Path(__file__).with_name("page_parts").glob("[!.]*"))
    return {file.name: file.read_text(encoding="utf-8") for file in files}
