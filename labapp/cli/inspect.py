"""labapp inspect"""

import argparse
import json
from typing import Any

import numpy as np

from labapp.data.report import ignored_columns, report
from labapp.data.sources import open_source
from labapp.data.table_choice import TableChoice
from labapp.data.table_dataset import TableDataset
from labapp.data.tables.table import Column, Table
from labapp.errors import LabError
from labapp.words import brief, counted


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a data file or a sample's name")
    parser.add_argument("--target", metavar="COLUMN", help="a name, or a position from 1")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> int:
    table, usual = open_source(arguments.data)
    choice = usual or TableChoice.proposed(table, arguments.target)
    if arguments.target and (target := table.column(arguments.target).name) != choice.target:
        choice = choice.with_target(table, target)
    found = _describe(table, choice)
    print(json.dumps(found) if arguments.json else _in_words(table.name, found))
    return 0


def _describe(table: Table, choice: TableChoice) -> dict[str, Any]:
    try:
        findings = report(TableDataset.fit(table, choice, seed=0, validation=False))
        notes = [finding.text for finding in findings]
    except LabError as error:  # how the table was read may be just what explains this
        ignored = (finding.text for finding in ignored_columns(table, choice))
        notes = [f"It cannot be trained on as it is. {error}", *ignored, *table.notes]
    has_classes = choice.task == "classification"
    return {
        "kind": "table",
        "rows": table.rows,
        "task": choice.task,
        "classes": list(table.column(choice.target).labels) if has_classes else None,
        "notes": notes,
        "columns": [_column(each, choice) for each in table.columns],
    }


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
