"""labapp check"""

import argparse
import sys
from pathlib import Path

from labapp.cli.output import declare_overwrite, output_csv
from labapp.errors import LabError
from labapp.teaching.lessons.class_words import marks_csv
from labapp.teaching.lessons.lesson_file import find_lesson
from labapp.teaching.lessons.mistakes import Mistakes
from labapp.teaching.lessons.trial import trial
from labapp.words import counted

HEADER = (
    r"file\tstudent\tproblem\tsteps passed\tof\tsteps shown"
    r"(\tstep \d+( found| prediction| answer| state)?)*"
    r"(\tsteps done\tpredictions right\tin common with)?"
)


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lesson", metavar="LESSON", help="a .lesson file, or a shipped lesson's number")
    add(
        "folder",
        type=Path,
        metavar="FOLDER",
        nargs="?",
        help="or a zip; without one, the lesson itself is tried",
    )
    add("--out", type=Path, metavar="FILE.csv", help="default: standard output")
    declare_overwrite(parser)
    add("--seed", type=int, default=0, metavar="N", help="for trying the lesson")


def run(arguments: argparse.Namespace) -> int:
    try:
        return _check(arguments)
    except Mistakes as mistakes:
        for line in mistakes.lines:
            print(f"labapp: {mistakes.name}, {' '.join(line.split())}", file=sys.stderr)
        return 2


def _check(arguments: argparse.Namespace) -> int:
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
    output_csv(arguments, lambda: marks_csv(lesson, arguments.folder), HEADER, "a file of marks")
    return 0
