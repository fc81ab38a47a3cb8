"""Fill a study's folder under `results/`."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from labelmill.evaluation.claims import Claim, check
from labelmill.evaluation.results import Cell, Results
from labelmill.files import slug, write_text
from labelmill.report.page import render_page
from labelmill.report.tables import claims_csv, metrics_csv, summary_csv


def write_results(
    folder: Path,
    study: Mapping[str, Any],
    credits: Mapping[str, str],
    results: Results,
    claims: Sequence[Claim],
    figures: Mapping[str, Path],
    models: Mapping[Cell, Path],
) -> None:
    """Write the tables and the page, and copy in the figures and the readable models."""
    checked = [check(claim, results) for claim in claims]
    study_text = yaml.safe_dump(study, sort_keys=False, allow_unicode=True, default_flow_style=None)
    write_text(folder / "metrics.csv", metrics_csv(results))
    write_text(folder / "summary.csv", summary_csv(results))
    write_text(folder / "claims.csv", claims_csv(checked))
    write_text(folder / "study.yaml", study_text)

    stems = _file_stems([dataset] for dataset in figures)
    _copy_into(
        folder / "figures",
        {
            f"{stem}_{figure.name}": figure
            for stem, source in zip(stems, figures.values(), strict=True)
            for figure in source.glob("[!.]*")
        },
    )
    names = (f"{stem}.txt" for stem in _file_stems(models))
    _copy_into(folder / "models", dict(zip(names, models.values(), strict=True)))
    page = render_page(study, study_text, credits, results, checked, figures)
    write_text(folder / "report.html", page)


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


def _copy_into(folder: Path, files: Mapping[str, Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in files.items():
        shutil.copyfile(source, folder / name)
