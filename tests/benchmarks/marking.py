"""How long `labapp check` takes over a class's hand-ins.

python -m tests.benchmarks.marking 2 9
"""

import argparse
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from labapp.cli.main import main
from labapp.project import lab_file
from labapp.project.journal import Journal, Record
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.lesson_file import find_lesson
from labapp.training.threads import limit_blas_threads

CLASS = 40


def hand_in(lesson):
    work, journal = lesson.starting_work(0), Journal(Record(lesson=lesson.script.title))
    for index, step in enumerate(lesson.steps):
        for sentence in step.show:
            work = act(work, sentence)
        if step.check:
            journal = journal.with_evidence(index, lab_file.as_bytes(work.as_evidence()))
        journal = journal.with_entry(index, is_done=True, was_unmet=True)
    return replace(work, journal=journal)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lessons", nargs="+")
    limit_blas_threads()
    for name in parser.parse_args().lessons:
        with tempfile.TemporaryDirectory() as folder:
            lab_file.save(hand_in(find_lesson(name)), first := Path(folder, "0.lab"))
            for number in range(1, CLASS):
                shutil.copy(first, first.with_stem(str(number)))
            started, working = time.perf_counter(), time.process_time()
            main(["check", name, folder, "--out", f"{folder}/marks.csv"])
            waited, worked = time.perf_counter() - started, time.process_time() - working
            size = first.stat().st_size / 1e6
            print(
                f"lesson {name}: {CLASS} of {size:.1f} MB in {waited:.1f} s ({worked:.1f} s of CPU)"
            )
