"""labapp check"""

import argparse
import sys
from pathlib import Path

from labapp.cli.output import declare_overwrite, has_header, require_replaceable
from labapp.errors import LabError
from labapp.files import write_text
from labapp.teaching.lessons.lesson import find_lesson
from labapp.teaching.lessons.marking import marks_csv, trial
from labapp.words import counted

HEADER = (
    r"file\tstudent\tproblem\tsteps passed\tof\tsteps shown"
    r"(\tstep \d+( found| prediction| answer)?)*"
)


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lesson", metavar="LESSON", help="a .lesson file, or a shipped lesson's number")
    add(
        "folder",
        type=Path,
        metavar="FOLDER",
        nargs="?",
        help="without one, the lesson itself is tried",
    )
    add("--out", type=Path, metavar="FILE.csv", help="default: standard output")
    declare_overwrite(parser)
    add("--seed", type=int, default=0, metavar="N", help="for trying the lesson")


def run(arguments: argparse.Namespace) -> int:
    lesson = find_lesson(arguments.lesson)
    if arguments.folder is None:
        if arguments.out:
            raise LabError("--out saves marks, so it needs a FOLDER of hand-ins.")
        faults = list(trial(lesson, abs(arguments.seed) % 2**32))
        success = f"{lesson.script.title}: all {counted(len(lesson.steps), 'step')} work."
        print("\n".join(faults) or success)
        return int(bool(faults))
    if arguments.out and arguments.out.suffix.lower() != ".csv":
        raise LabError("--out writes a table, so its name must end in .csv.")
    if arguments.out:
        require_replaceable(arguments, lambda path: has_header(path, HEADER), "a file of marks")
    text = marks_csv(lesson, arguments.folder)
    if arguments.out:
        write_text(arguments.out, text)
    else:
        sys.stdout.write(text)
    return 0
