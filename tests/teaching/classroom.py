"""Makes hand-ins as the lab does."""

from dataclasses import replace

from labapp.project import lab_file
from labapp.project.journal import Journal, Record, seed_of
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.lesson_file import read_lesson

LESSON = """
title = "Few epochs"
start = ["set epochs to 2"]
notes = "Allow ten minutes."
[[step]]
title = "Shrink it"
page = "Data"
text = "Use 3 units."
check = "Dense 1 units is 3"
show = "set Dense 1 units to 3"
[[step]]
page = "Test"
text = "Train."
predict = "What will the loss do?"
choices = ["Fall", "Rise"]
correct = 1
check = "run is finished"
show = "train"
ask = "Why does the loss of the small network on the training rows change from one epoch to the next one?"
answer = "Each step goes downhill."
"""
LONG = (
    "I think that every update nudges all weights a little way down their gradient so errors shrink"
)


def lesson_in(folder, text=LESSON):
    folder.mkdir(exist_ok=True)
    (path := folder / "few.lesson").write_text(text)
    return read_lesson(path)


def taken(lesson, name, steps=None, seed=None, shown=(), prediction=0, answer="It learns."):
    """The work of a student who did the first `steps` steps, and stopped at the next."""
    work = lesson.starting_work(seed_of(name) if seed is None else seed)
    journal = Journal(Record(student=name, lesson=lesson.script.title))
    for index, step in enumerate(lesson.steps[:steps]):
        for sentence in step.show:
            work = act(work, sentence)
        if step.check:
            journal = journal.with_evidence(index, lab_file.as_bytes(work.as_evidence()))
        journal = journal.with_entry(
            index,
            is_done=True,
            was_unmet=True,
            was_shown=index in shown,
            prediction=prediction if step.predict else None,
            answer=answer if step.ask else "",
        ).changed(step=min(index + 1, len(lesson.steps) - 1))
    return replace(work, journal=journal)


def renamed(work, name):
    return replace(work, journal=work.journal.changed(student=name))


def hand_in(folder, *works):
    folder.mkdir(exist_ok=True)
    for number, work in enumerate(works):
        lab_file.save(work, folder / f"{number}.lab")
    return folder
