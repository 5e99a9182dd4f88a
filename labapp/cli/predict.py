"""labapp predict"""

import argparse
import csv
import sys
from pathlib import Path

from labapp.cli.output import declare_overwrite, is_same_file, output_csv
from labapp.cli.reading import declare_reading, read_options
from labapp.data.sources import open_source
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.predicting import predictions_csv

HEADER = (
    r"(file\t|sentence\tposition\tword\t)?prediction(\tP\([^\t]*\))*(\tnote)?"
    r"|(prediction\([^\t]*\)\t)+prediction\([^\t]*\)(\tnote)?"
    r"|(file\t)?(z\d+\t)+error(\tnote)?"
    r"|position\ttoken\tprobability"
)
OURS = "a file of predictions from this command"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="FILE.lab")
    parser.add_argument("data", metavar="DATA", help="a data file or a sample's name")
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="default: standard output")
    parser.add_argument("--keep", metavar="A,B", help="columns of DATA to copy, such as its ID")
    parser.add_argument(
        "--submission",
        action="store_true",
        help="write only the ID column and the answer, as a competition wants",
    )
    declare_overwrite(parser)
    declare_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    out = arguments.out
    if out and any(is_same_file(out, Path(each)) for each in (arguments.project, arguments.data)):
        raise LabError(f"--out would overwrite {out.name}. Choose another name.")
    output_csv(arguments, lambda: _predict(arguments), HEADER, OURS, arguments.submission)
    return 0


def _names(listed: str | None) -> list[str]:
    """A name that holds a comma goes in double quotes, as in CSV."""
    rows = csv.reader((listed or "").splitlines(), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def _predict(arguments: argparse.Namespace) -> str:
    work = lab_file.load(arguments.project)
    new, _ = open_source(arguments.data, read_options(arguments), like=work.dataset.source)
    text, notes = predictions_csv(work, new, _names(arguments.keep), arguments.submission)
    for note in notes:
        print(note, file=sys.stderr)
    return text
