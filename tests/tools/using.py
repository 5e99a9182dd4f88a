"""What the fuzzing does with a file. It may raise a LabError, and nothing else."""

from functools import cache

from labapp.data.kinds import findings, proposed
from labapp.data.pictures import collection
from labapp.data.pictures.collection_files import with_files
from labapp.data.series.proposal import as_forecast
from labapp.data.sources import read_pasted, read_source
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.formula_edits import with_formula
from labapp.data.tables.formulas import Formula
from labapp.export.bundle import program
from labapp.project import lab_file
from labapp.project.borrowing import bring_in, usual_cut
from labapp.project.picture_edits import collection_of, with_collection
from labapp.project.predicting import predictions_csv
from labapp.project.work import Work
from labapp.teaching.coach import judge
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.checks import filled_in
from labapp.teaching.lessons.class_marks import mark_class
from labapp.teaching.lessons.class_words import marks_table, overview, summaries
from labapp.teaching.lessons.hand_ins import Pile
from labapp.teaching.lessons.lesson_file import read_lesson
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.outcomes import outcomes
from labapp.teaching.trace import trace_of
from tests.tools.small_files import delimited
from tests.tools.small_projects import CLASS_LESSON, with_random_weights

STEPS = 3


def use(path, rng):
    if path.suffix == ".lesson":
        return _use_lesson(read_lesson(path))
    if path.suffix == ".lab":
        return _use_work(lab_file.load(path), rng)
    source = read_source(path)
    choice = proposed(source)
    is_slow = choice.kind == "text" and rng.random() < 0.9  # its starter is a transformer
    work = Work.start(source, choice, "bigram" if is_slow else None)
    if isinstance(work.dataset, TableDataset) and rng.random() < 0.4:
        work = work.with_data(_for_another_task(source, work.project.data, rng))
    return _use_work(work, rng)


def _for_another_task(table, choice, rng):
    match rng.randrange(3):
        case 0:
            return as_forecast(table, choice)
        case 1:
            return choice.reconstructing(table)
    numbers = [each.name for each in table.columns if each.type == "number"]
    return choice.with_targets(table, numbers[:2]) if len(numbers) > 2 else choice


def _use_work(work, rng):
    """Trains a little, and then does one of the things that a student might do next."""
    findings(work.dataset)
    trainer = work.trainer()
    trainer.run(STEPS)
    rng.choice(NEXT)(rng.choice([work, work.advanced(trainer.checkpoint())]))


def _predict(work):
    predictions_csv(work, work.dataset.source)


def _save(work):
    lab_file.from_bytes(lab_file.as_bytes(work), "again.lab")


def _export(work):
    program(work, "pytorch", "network", afresh=False).script()


def _look_inside(work):
    trace_of(work, work.example or work.dataset.first_example())


def _lend(work):
    bring_in(work, work, "other", usual_cut(work), frozen=True).work.trainer().run(1)


def _take_another_seed(work):
    data = work.project.data
    data = data.changed(split=data.split.changed(seed=5))
    work.edited(work.project.changed(data=data, seed=5)).trainer().run(1)


NEXT = _predict, _predict, _save, _export, _look_inside, _lend, _take_another_seed, judge


def _use_lesson(lesson):
    start = work = lesson.starting_work(0)
    for index, step in enumerate(lesson.steps):
        for sentence in step.show:
            if "train" not in sentence.lower().split():  # a lesson may ask for any length of run
                work = act(work, sentence)
        outcomes(lesson, index, start, work)
        filled_in(Measures(work), f"{step.text} {step.hint} {step.then}")


def use_pretrained(path, rng):
    with with_random_weights(are_here=rng.random() < 0.6):
        work = lab_file.load(path)
        _save(work)  # without the weights, this is all that can be done
        _use_work(work, rng)


@cache
def _class_lesson():
    return read_lesson(CLASS_LESSON)


def use_as_hand_ins(path, rng):
    pile = Pile.of([path])
    pile.is_from_a_class()
    pile.lesson_title()
    marks = mark_class(_class_lesson(), pile)
    return overview(marks), summaries(marks), marks_table(marks)


@cache
def _empty_collection():
    return Work.of_sample(collection.NAME)


def use_in_collection(path, rng):
    work = _empty_collection()
    pictures, _ = with_files(collection_of(work), [path], 0, by_folder=rng.random() < 0.7)
    _save(with_collection(work, pictures))


@cache
def _table():
    return read_pasted(delimited(","))


def use_as_formula(path, rng):
    table, text = _table(), path.read_text("utf-8", "replace")
    choice = with_formula(table, proposed(table), Formula(name="made", text=text))
    _use_work(Work.start(table, choice), rng)
