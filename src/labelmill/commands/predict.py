"""`labelmill predict`: label the rows of a file."""

import csv
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from labelmill.data.reading import Spelling
from labelmill.errors import InputError, listing
from labelmill.evaluation.results import Cell
from labelmill.files import replacing
from labelmill.outside import keep_modules_in, use_own_modules
from labelmill.predicting.model_file import load_model
from labelmill.predicting.new_rows import rows_in_file
from labelmill.predicting.tagger import Tagged, Tagger
from labelmill.report.tables import csv_cell
from labelmill.report.wording import counted


def main(
    source: Path, file: Path, output: Path | None, explain: bool, trust: list[str], **options: Any
) -> None:
    titles = {field: options.pop(field) for field in Cell._fields if field in options}
    spelling = Spelling(**options)
    if not file.is_file():
        raise InputError(f"there is no file {file}.")
    if (
        output
        and output.exists()
        and any(map(output.samefile, filter(Path.exists, (file, source))))
    ):
        raise InputError(f"writing {output} would replace what is being read. Choose another name.")
    tagger = _tagger(source, titles, trust)
    batches = tagger.tagged(rows_in_file(file, tagger.layout, spelling), explain=explain)
    unseen: Counter[str] = Counter()
    n_rows = n_unlabelled = 0
    with _opened(output) as stream, tqdm(unit=" rows", disable=None, leave=False) as bar:
        writer = csv.writer(stream, lineterminator="\n")
        for tagged in batches:
            if not n_rows:
                names = ["id"] * (tagged.ids is not None) + ["labels", *tagged.values]
                names += tagger.score_names
                writer.writerow(map(csv_cell, names + ["explanation"] * explain))
            writer.writerows(_rows(tagged))
            unseen.update(tagged.unseen)
            n_rows, n_unlabelled = (
                n_rows + len(tagged.labels),
                n_unlabelled + tagged.labels.count([]),
            )
            bar.update(len(tagged.labels))
    if columns := [f"{name!r} ({counted(count, 'row')})" for name, count in (+unseen).items()]:
        print(f"New categories count as missing, in {listing(columns, 10)}.", file=sys.stderr)
    ending = f"; {n_unlabelled:,} with no label." if n_unlabelled else "."
    print(
        f"Wrote {counted(n_rows, 'row')}{f' to {output}' if output else ''}{ending}",
        file=sys.stderr,
    )


def _tagger(source: Path, titles: dict[str, str], trust: list[str]) -> Tagger:
    if not source.is_file():
        from labelmill.commands.choosing import refitted

        return refitted(source, titles)
    if titles:
        raise InputError(f"a saved model is one cell, so --{next(iter(titles))} does not apply.")
    if trust:
        keep_modules_in(Path.cwd())
        use_own_modules()
    return load_model(source, trust=trust)


def _rows(tagged: Tagged) -> Iterator[list[object]]:
    for at, (labels, scores) in enumerate(zip(tagged.labels, tagged.scores.tolist(), strict=True)):
        before = [*([tagged.ids[at]] if tagged.ids else []), ";".join(labels)]
        before += [own[at] for own in tagged.values.values()]
        after = [csv_cell(tagged.explanations[at])] if tagged.explanations else []
        yield [*map(csv_cell, before), *(f"{score:.6g}" for score in scores), *after]


@contextmanager
def _opened(output: Path | None) -> Iterator[IO[str]]:
    """Yield standard output, or a file that appears only once it is whole."""
    if output is None:
        yield sys.stdout
    elif output.exists() and not output.is_file():
        # A pipe or a device cannot be replaced, and must not be.
        with output.open("w", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        with replacing(output) as path, path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
