"""labapp inspect"""

import argparse
import json
from pathlib import Path
from typing import Any

from labapp.cli.reading import (
    declare_reading,
    declare_task,
    first_target,
    open_data,
    read_options,
    require_task_fits,
)
from labapp.data.choice import DataChoice, Options
from labapp.data.dataset import Source
from labapp.data.kinds import findings, fit_dataset, proposed, with_options
from labapp.data.pictures.reading import is_pictures
from labapp.data.sources import recast
from labapp.data.tables.reading import read_table
from labapp.data.tables.table import Table
from labapp.data.target_guess import guess_target
from labapp.errors import LabError
from labapp.words import brief, counted


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a data file or a sample's name")
    parser.add_argument("--target", metavar="COLUMN", help="a name, or a position from 1; or A,B")
    declare_task(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    declare_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    options = read_options(arguments)
    source, usual = open_data(arguments)
    require_task_fits(arguments, source)
    first = first_target(arguments, source)
    source = source if usual else recast(source, first)
    asked = Options(
        arguments.target, task=arguments.task, window=arguments.window, horizon=arguments.horizon
    )
    choice = with_options(usual or proposed(source, first), source, asked)
    found = _describe(source, choice)
    is_given = usual or arguments.target or arguments.task == "reconstruction"
    if not is_given and (guess := guess_target(source)):
        found["notes"].append(guess.note())
        found["likely_targets"] = [each.name for each in guess.named]
    if "shape" in found and not usual and not is_pictures(Path(arguments.data)):
        found["columns"] = _pixel_columns(read_table(arguments.data, options), found["classes"])
    print(json.dumps(found) if arguments.json else _in_words(source.name, found))
    return 0


def _describe(source: Source, choice: DataChoice) -> dict[str, Any]:
    found: dict[str, Any] = {"kind": choice.kind, "rows": source.rows, "classes": ()}
    try:
        dataset = fit_dataset(source, choice, seed=0)
        found |= {"classes": dataset.classes, "notes": [each.text for each in findings(dataset)]}
    except LabError as error:  # the notes on how the file was read may explain the error
        found["notes"] = [f"It cannot be trained on as it is. {error}", *source.notes]
    return found | choice.described(source)


def _pixel_columns(table: Table, classes: tuple[str, ...]) -> list[dict[str, Any]]:
    """Pictures that came as a table have columns too."""
    ends = (table.columns[0], table.columns[-1])
    label = next((each for each in ends if each.labels == classes), None)
    return [
        each.described() | {"role": "target" if each is label else "feature"}
        for each in table.columns
    ]


def _in_words(name: str, found: dict[str, Any]) -> str:
    if found["kind"] == "text":
        form = "a list of" if found["item_on_each_line"] else "a text of"
        lines = counted(found["lines"], "item" if found["item_on_each_line"] else "line")
        tokens = counted(found["tokens"], found["task"].removeprefix("next-"))
        about = f"{name}: {form} {lines}, with {tokens} ({found['different_tokens']:,} different)"
        return "\n".join([f"{about}; {found['task']}.", *found["notes"]])
    if found["kind"] not in ("table", "series"):
        labels = f" in {len(found['classes'])} classes" if found["classes"] else ""
        about = f"{name}: {found['rows']:,} {found['kind']}{labels}."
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
