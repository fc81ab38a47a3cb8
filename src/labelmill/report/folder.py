"""Fill a study's folder under `results/`."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml

from labelmill.files import slug, write_text
from labelmill.report import tables
from labelmill.report.content import Report
from labelmill.report.grid import dataset_grid, ranks_grid
from labelmill.report.leaderboard import leaderboard
from labelmill.report.page import render_page
from labelmill.report.typeset import as_csv, as_latex, as_markdown

_CSV_FILES = {
    f"{rows.__name__}.csv": rows
    for rows in (
        *(tables.metrics, tables.summary, tables.cells, tables.labels),
        *(tables.targets, tables.depths),
        *(tables.choices, tables.comparisons, tables.ranks, tables.claims),
    )
}
#: The files besides the page, the study and the two main tables.
FURTHER_FILES = (*list(_CSV_FILES)[2:], "leaderboard.txt")


def write_results(folder: Path, report: Report) -> None:
    """Write the tables and the page, and copy in the figures and the readable models."""
    study = yaml.safe_dump(
        report.study, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    files = {name: tables.csv_text(rows(report)) for name, rows in _CSV_FILES.items()}
    files |= {"study.yaml": study, "leaderboard.txt": leaderboard(report)}

    datasets = report.results.datasets
    # The overview's stem is taken first, so that a data set called "ranks" yields to it.
    overview, *stems = _file_stems([title] for title in ["ranks", *datasets])
    grids = {stem: dataset_grid(report, title) for stem, title in zip(stems, datasets, strict=True)}
    grids |= {overview: ranks_grid(report)} if report.ranks else {}
    for stem, grid in grids.items():
        for extension, typeset in {"csv": as_csv, "md": as_markdown, "tex": as_latex}.items():
            files[f"tables/{stem}.{extension}"] = typeset(grid)

    drawn = {overview: report.overview} if report.overview else {}
    for stem, title in zip(stems, datasets, strict=True):
        drawn |= {stem: report.datasets[title].figures} if title in report.datasets else {}
    copies = {
        Path("figures", figure.parent.relative_to(source), f"{stem}_{figure.name}"): figure
        for stem, source in drawn.items()
        for figure in source.rglob("[!.]*.*")
    }
    scored = list(report.results.scores)
    several = len(report.thresholds) > 1
    model_names = _file_stems(cell if several else cell[:3] for cell in scored)
    models = {cell: f"models/{name}.txt" for cell, name in zip(scored, model_names, strict=True)}
    copies |= {Path(name): report.model_of(cell) for cell, name in models.items()}
    files["report.html"] = render_page(report, study, list(grids.values()), models)

    for name in ("figures", "tables", "models"):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir(parents=True)
    for path, source in copies.items():
        (folder / path).parent.mkdir(exist_ok=True)
        shutil.copyfile(source, folder / path)
    for name, text in files.items():
        write_text(folder / name, text)


def _file_stems(titles: Iterable[Sequence[str]]) -> list[str]:
    """Name files after titles, numbering those that would collide."""
    stems: dict[str, str] = {}
    for parts in titles:
        stem = plain = "_".join(slug(part) for part in parts if part)
        number = 1
        while stem.casefold() in stems:
            number += 1
            stem = f"{plain}-{number}"
        stems[stem.casefold()] = stem
    return list(stems.values())
