"""`labelmill init`: draft a study from a data file."""

import shlex
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labelmill.data.leaks import leak_warnings
from labelmill.errors import InputError, listing
from labelmill.files import write_text
from labelmill.report.wording import counted, one_line
from labelmill.study.drafting import Guess, guess, study_text, without_rare_labels

_MOST_NAMED = 12


def main(file: Path, output: Path, force: bool, **options: Any) -> None:
    if output.exists() and (not force or (file.exists() and output.samefile(file))):
        raise InputError(f"{output} exists. Replace it with --force, or name another with -o.")
    found = without_rare_labels(guess(file, options))
    labels = found.dataset.labels
    task, size = labels.structure.task, f"{labels.cardinality:.2f} labels a row"
    if task != "multi-label":
        size = f"a {task} problem"
    print(f"{file.name}: {counted(len(labels), 'row')}, {size}.")
    for role, names in _roles(found):
        print(f"  {role:13}{listing(map(one_line, names), _MOST_NAMED)}")
    for remark in (*found.remarks, *found.dataset.notes):
        print(_wrapped(f"Note: {remark}"))
    for warning in leak_warnings(found.dataset):
        print(_wrapped(f"Warning: {warning}"))
    write_text(output, study_text(found, output.parent))
    print(
        f"Wrote {output}. Check the guesses above, then: labelmill run {shlex.quote(str(output))}"
    )


def _roles(found: Guess) -> Iterator[tuple[str, list[str]]]:
    reading = found.source.reading
    by_role: dict[str, list[str]] = defaultdict(list)
    for role in ("tags", "candidates", "truth"):
        by_role[role] = [name] if (name := getattr(reading, role)) else []
    role = "labels" if reading.targets is None else "targets"
    by_role[role] = [column.name for column in found.dataset.labels.targets.columns]
    for column in found.dataset.layout.columns:
        by_role[column.type_name.replace("nominal", "categorical")].append(column.name)
    for role in ("id", "group"):
        by_role[role] = [name] if (name := getattr(reading, role)) else []
    by_role["ignored"] = list(reading.ignore)
    return ((role, names) for role, names in by_role.items() if names)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, subsequent_indent="  ")
