"""labapp predict"""

import argparse
import sys
from pathlib import Path

from labapp.cli.output import declare_overwrite, is_same_file, output_csv
from labapp.cli.reading import declare_reading, read_options
from labapp.data.sources import open_source
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.predicting import predictions_csv

HEADER = r"(file\t|sentence\tposition\tword\t)?prediction(\tP\([^\t]*\))*(\tnote)?"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="FILE.lab")
    parser.add_argument("data", metavar="DATA", help="a data file or a sample's name")
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="default: standard output")
    declare_overwrite(parser)
    declare_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    out = arguments.out
    if out and any(is_same_file(out, Path(each)) for each in (arguments.project, arguments.data)):
        raise LabError(f"--out would overwrite {out.name}. Choose another name.")
    output_csv(arguments, lambda: _predict(arguments), HEADER, "a file of predictions")
    return 0


def _predict(arguments: argparse.Namespace) -> str:
    work = lab_file.load(arguments.project)
    new, _ = open_source(arguments.data, read_options(arguments), like=work.dataset.source)
    text, notes = predictions_csv(work, new)
    if work.checkpoint and work.checkpoint.step == 0:
        notes.append("This network has not been trained.")
    for note in notes:
        print(note, file=sys.stderr)
    return text
