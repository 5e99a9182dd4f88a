"""A teacher's step becomes actions that lead to the same project, and checks that tell it apart."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.reading import read_table
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.checks import check, in_words
from labapp.teaching.lessons.lesson import Lesson, Script, Step
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.mistakes import mistakes
from labapp.teaching.lessons.offers import offered_checks
from labapp.teaching.lessons.subjects import range_of, subjects
from tests.teaching.teacher import RandomTeacher, Teacher, played, started

start = cache(started)


def ticked(teacher):
    offers = offered_checks(teacher.start, teacher.work)
    return [each.sentence for each in offers if each.is_ticked]


def test_dithering_collapses_to_its_result():
    teacher = Teacher(start("penguins"))
    teacher.do("set learning rate to 1", "set learning rate to 0.3", "add Dropout", "choose row 3")
    teacher.do("remove Dropout", "set Dense 1 units to 2", "choose row 58")
    teacher.train(3)
    teacher.undo()
    assert teacher.recording.actions == ["set learning rate to 0.3", "choose row 58"]
    assert ticked(teacher) == ["learning rate is 0.3", "example is row 58"]


def test_a_real_sequence_keeps_its_order():
    teacher = Teacher(start("penguins"))
    steps = ["train for 2 epochs", "set learning rate to 0.1", "train for 3 steps", "reset"]
    teacher.do("train for 1 epoch", "train for 1 epoch", *steps[1:])
    assert teacher.recording.actions == steps


def test_a_setting_that_changed_during_training_is_recorded_at_its_step():
    teacher = Teacher(work := start("penguins"))
    trainer, project = work.trainer(), act(work, "set learning rate to 0.5").project
    trainer.run(3)
    trainer.change(project.training)
    trainer.run(2)
    teacher.show(work.edited(project).advanced(trainer.checkpoint()))
    said = ["train for 3 steps", "set learning rate to 0.5", "train for 2 steps"]
    assert teacher.recording.actions == said


def test_a_drag_is_one_weight_and_updates_are_counted():
    teacher = Teacher(start("by-hand"))
    teacher.do(*(f"set Dense 1 weight 1, 1 to {each}" for each in (1, 1.5, 0.1)))
    teacher.do("type 3", "set true answer to 4", "apply 1 step", "apply 2 steps")
    said = ["set Dense 1 weight 1, 1 to 0.1", "type 3", "set true answer to 4", "apply 3 steps"]
    assert teacher.recording.actions == said


def test_an_update_replays_where_the_teachers_row_is_held_out():
    teacher, student = Teacher(start("penguins")), start("penguins", 5)
    row = np.intersect1d(teacher.work.dataset.split.train, student.dataset.split.held_out)[0]
    teacher.do(f"choose row {row + 1}", "apply 1 step")
    done = played(student, teacher.recording.actions)
    assert done.checkpoint.by_hand and done.example.row in student.dataset.split.train
    assert done.example.answer == teacher.work.example.answer


def test_other_data_is_named_and_not_recorded(tmp_path):
    (path := tmp_path / "plants.csv").write_text("x,y\n" + "1,a\n2,b\n3,a\n4,b\n" * 5)
    teacher, table = Teacher(start("penguins")), read_table(path)
    teacher.replace(Work.start(table, TableChoice.proposed(table)))
    teacher.do("set epochs to 7")
    assert teacher.recording.actions == ["set epochs to 7"]
    assert "cannot open “plants" in teacher.recording.left_out[0]
    teacher.undo()
    teacher.undo()
    assert teacher.recording.actions == teacher.recording.left_out == []


def test_a_change_to_a_trained_network_is_not_enough_without_training():
    teacher = Teacher(played(start("penguins"), ["set epochs to 2", "train"]))
    teacher.do("set learning rate to 0.001", "reset", "train")
    (sentence,) = ticked(teacher)
    assert sentence == "learning rate when trained is 0.001"
    only_set = act(teacher.start, "set learning rate to 0.001")
    assert not check(Measures(only_set), sentence).passed


@pytest.mark.parametrize(
    ("sentence", "then"),
    [
        ("open Pass or fail", "data is Pass or fail"),
        ("use template small mlp", "template is Small MLP"),
        ("use template Linear: no hidden layer", "hidden layers is 0"),
        ("SET dense 1: Activation TO leaky relu", "Dense 1: activation is Leaky ReLU"),
        ("set target to Body mass g", "task is regression"),
    ],
)
def test_the_names_that_the_menus_show(sentence, then):
    assert check(Measures(act(start("penguins"), sentence)), then).passed


@pytest.mark.parametrize(
    ("sentence", "meant"),
    [
        ("open Pengins", "Penguins"),
        ("use template le net", "LeNet"),
        ("set lerning rate to 1", "learning rate"),
        ("set Dense 1 activation to tan", "tanh"),
        ("set role of iland to feature", "island"),
        ("add Dropuot", "Dropout"),
        ("trian", "train"),
    ],
)
def test_a_near_miss_gets_a_hint(sentence, meant):
    with pytest.raises(LabError, match=f"Did you mean “{meant}”"):
        act(start("penguins"), sentence)


def test_ranges():
    work = start("penguins")
    assert range_of(work, "held-out accuracy") == (0, 1, True)
    assert range_of(work, "Held-out share") == (0, 0.9, False)
    assert range_of(work, "Dense 1 weight 1, 1") == (-np.inf, np.inf, False)
    assert range_of(start("curve"), "held-out R2") == (-np.inf, 1, False)


def small(sample):
    few = [] if sample == "by-hand" else ["set training rows to 48", "set held-out share to 0.02"]
    bigram = ["use template Bigram"] if sample == "first-names" else []
    work = played(start(sample), [*few, *bigram])
    return replace(work, example=work.dataset.first_example())


EVERY_KIND = {"penguins": 15, "xor": 8, "by-hand": 10, "sunspots": 5}
EVERY_KIND |= {"shapes": 2, "reverse-digits": 2, "first-names": 1}


@pytest.mark.slow
@pytest.mark.parametrize("sample", EVERY_KIND)
def test_random_edits_replay_to_the_same_project(sample):
    work = small(sample)
    for seed in range(EVERY_KIND[sample]):
        teacher = RandomTeacher(work, seed, ("xor", "iris"))
        teacher.wander(10)
        assert teacher.recording.left_out == [], seed
        done, wanted = played(work, teacher.recording.actions), teacher.work
        assert described(done) == described(wanted), seed
        for part in ("train", "held_out"):
            assert np.array_equal(*(getattr(w.dataset.split, part) for w in (done, wanted))), seed
        if wanted.checkpoint:
            assert done.checkpoint.step == wanted.checkpoint.step, seed
            assert np.array_equal(done.network().parameters, wanted.network().parameters), seed


def described(work):
    project, names = work.project, work.analysis.names
    layers = {
        names[id]: (layer, [names[each] for each in project.graph.sources(id)])
        for id, layer in project.graph.layers.items()
    }
    data = project.data.changed(split=project.data.split.changed(seed=None))
    return layers, data, project.training, project.seed, project.threshold


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["penguins", "penguin-mass"])
def test_students_with_other_seeds_meet_the_ticked_checks(sample):
    teacher = Teacher(start(sample))
    teacher.do("set Dense 1 units to 5", "train")
    checks = ticked(teacher)
    assert checks[:2] == ["Dense 1 units is 5", "run is finished"] and "held-out" in checks[2]
    assert not any(check(Measures(teacher.start), each).passed for each in checks)
    for seed in (101, 202, 303):
        student = Measures(played(started(sample, seed), teacher.recording.actions))
        assert [each for each in checks if not check(student, each).passed] == []


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["pass-fail", "by-hand", "sunspots", "reverse-digits"])
def test_every_listed_subject_and_value_makes_a_check(sample):
    measures = Measures(work := small(sample))
    for subject in subjects(work):
        for value in subject.values or ["1"]:
            assert check(measures, f"{subject.words} {subject.verbs[-2]} {value}").found


def test_a_recorded_lesson_reads_without_mistakes(tmp_path):
    teacher = Teacher(start("penguins"))
    teacher.do("train for 2 epochs", "rewind to epoch 1")
    teacher.do("set Dense 1 unit 2 to off")
    step = Step(text="Do it.", show=teacher.recording.actions, check=ticked(teacher))
    assert "rewind to epoch 1" in step.show and "Dense 1 unit 2 is off" in step.check
    assert mistakes(Lesson(tmp_path / "a.lesson", Script(title="A", step=[step]))) == []
    assert in_words("Dense 1 unit 2 is off") == "In Dense 1, unit 2 is off"
    assert in_words("Dense 1 units when trained is 2") == (
        "In Dense 1, “units” is set to 2, and a run with that has finished"
    )


def test_no_held_out_score_is_offered_if_another_student_may_have_none(monkeypatch):
    before = act(start("penguins"), "set epochs to 5")
    other = act(act(before, "set held out to 0"), "train")
    monkeypatch.setattr("labapp.teaching.lessons.offers.with_other_seeds", lambda _: [other])
    sentences = [each.sentence for each in offered_checks(before, act(before, "train"))]
    assert "run is finished" in sentences
    assert not [each for each in sentences if "held-out" in each]
