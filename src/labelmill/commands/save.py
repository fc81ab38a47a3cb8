"""`labelmill save`: keep a study's model in one file."""

from pathlib import Path

from labelmill.commands.choosing import refitted
from labelmill.predicting.model_file import save_model


def main(results: Path, output: Path, **titles: str) -> None:
    save_model(refitted(results, titles), output)
    print(f"Wrote {output} ({output.stat().st_size / 1e6:,.2f} MB).")
