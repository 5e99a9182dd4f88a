"""labapp inspect"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

from labapp.data.choice import DataChoice
from labapp.data.dataset import Source
from labapp.data.kinds import findings, fit_dataset, proposed
from labapp.data.pictures.pictures import Pictures
from labapp.data.pictures.reading import is_pictures
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.sentences import Sentences
from labapp.data.sources import open_source, recast
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.reading import read_table
from labapp.data.tables.table import Column, Table
from labapp.errors import LabError
from labapp.words import brief, counted


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a data file or a sample's name")
    parser.add_argument("--target", metavar="COLUMN", help="a name, or a position from 1")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> int:
    source, usual = open_source(arguments.data)
    source = source if usual else recast(source, arguments.target)
    choice = usual or proposed(source, arguments.target)
    if arguments.target and isinstance(source, Table) and isinstance(choice, TableChoice):
        choice = choice.with_target(source, source.column(arguments.target).name)
    found = _describe(source, choice)
    if isinstance(source, Pictures) and not usual and not is_pictures(Path(arguments.data)):
        table = read_table(arguments.data)  # a table of pixels has columns too
        found["columns"] = _columns(table, _pixel_roles(table, source))
    print(json.dumps(found) if arguments.json else _in_words(source.name, found))
    return 0


def _describe(source: Source, choice: DataChoice) -> dict[str, Any]:
    dataset = None
    try:
        dataset = fit_dataset(source, choice, seed=0)
        notes = [finding.text for finding in findings(dataset)]
    except LabError as error:  # how the file was read may be just what explains this
        notes = [f"It cannot be trained on as it is. {error}", *source.notes]
    found = {"kind": choice.kind, "rows": source.rows, "task": "classification", "notes": notes}
    if isinstance(source, Table) and isinstance(choice, TableChoice):
        classes = source.column(choice.target).labels if choice.task == "classification" else None
        return found | {
            "task": choice.task,
            "classes": classes,
            "columns": _columns(source, choice),
        }
    if isinstance(source, Sentences) and isinstance(choice, SentenceChoice):
        return found | {
            "task": "tagging" if source.per_word else "classification",
            "classes": dataset.classes if dataset else (),
            "words": len(source.words(choice.word_column).cells),
            "word_column": choice.word_column,
            "target": choice.tag_column,
            "entity_types": choice.entity_types(source),
        }
    assert isinstance(source, Pictures)
    return found | {"classes": source.classes, "shape": source.pixels.shape[1:]}


def _pixel_roles(table: Table, pictures: Pictures) -> TableChoice:
    ends = (table.columns[0], table.columns[-1])
    target = next((each.name for each in ends if each.labels == pictures.classes), "")
    return TableChoice(
        target=target, task="classification", features=tuple(each.name for each in table.columns)
    )


def _columns(table: Table, choice: TableChoice) -> list[dict[str, Any]]:
    return [_column(each, choice) for each in table.columns]


def _column(column: Column, choice: TableChoice) -> dict[str, Any]:
    role = choice.role(column.name)
    found = {"name": column.name, "type": column.type, "role": role, "missing": column.missing}
    known = ~np.isnan(column.values) & (column.counts > 0)
    if column.type == "number" and known.any():
        found["mean"] = float(
            column.values[known] @ (column.counts[known] / column.counts[known].sum())
        )
    return found


def _in_words(name: str, found: dict[str, Any]) -> str:
    if found["kind"] != "table":
        about = f"{name}: {found['rows']:,} {found['kind']} in {len(found['classes'])} classes."
        if found.get("task") == "tagging":
            tags = counted(len(found["classes"]), "tag")
            about = (
                f"{name}: {counted(found['rows'], 'sentence')}, {counted(found['words'], 'word')}, "
                f"{tags}."
            )
        return "\n".join([about, *found["notes"]])
    columns = found["columns"]
    classes = f" into {len(found['classes'])} classes" if found["classes"] else ""
    width = min(40, max(len(each["name"]) for each in columns) + 2)
    return "\n".join(
        [
            f"{name}: {counted(found['rows'], 'row')}, {counted(len(columns), 'column')}; "
            f"{found['task']}{classes}.",
            "",
            f"{'':{width}}{'type':10}{'role':9}{'missing':>8}{'mean':>12}",
            *(
                f"{' '.join(each['name'].split()):{width}}{each['type']:10}{each['role']:9}"
                f"{each['missing']:8,}{brief(each['mean'], 4) if 'mean' in each else '':>12}"
                for each in columns
            ),
            "",
            *found["notes"],
        ]
    )
