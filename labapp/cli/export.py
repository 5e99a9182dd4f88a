"""labapp export"""

import argparse
import sys
from pathlib import Path

from labapp.errors import LabError
from labapp.export import bundle
from labapp.files import require_writable
from labapp.project import lab_file


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="FILE.lab")
    parser.add_argument("--to", required=True, choices=list(bundle.SUFFIXES))
    parser.add_argument(
        "--out",
        required=True,
        type=Path,
        metavar="PATH",
        help="a .py script, an .ipynb notebook, an .onnx model, or a folder to put one in",
    )
    parser.add_argument(
        "--afresh", action="store_true", help="the code trains new weights instead of loading these"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace files that differ")


def run(arguments: argparse.Namespace) -> int:
    work, to, out = lab_file.load(arguments.project), arguments.to, arguments.out
    if out.is_dir():
        out /= bundle.usual_stem(work, to)
    out = out.with_suffix(out.suffix or bundle.SUFFIXES[to][0])
    require_writable(out, "exported")
    files = bundle.bundle(work, to, out, arguments.afresh)
    for path in files:
        require_writable(path, "exported")
    if not arguments.overwrite and (taken := bundle.would_replace(files)):
        names = ", ".join(path.name for path in taken)
        raise LabError(f"This would replace {names}. Choose another name, or add --overwrite.")
    bundle.write(files)
    if not arguments.afresh and work.checkpoint and work.checkpoint.step == 0:
        print("This network has not been trained.", file=sys.stderr)
    print(*files, sep="\n")
    return 0
