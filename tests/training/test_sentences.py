from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from labapp.data.samples import SAMPLES
from labapp.data.sentences.tags import Scheme
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.tasks import task_of
from labapp.tasks.scoring import baselines, evaluate
from labapp.tasks.tagging import CAPITALS, NO_NAMES, EntityTagging, TaggedWords
from labapp.teaching.coach import judge
from labapp.training.health import gradient_sizes, unit_health
from tests.training.runs import assert_same_run

COURSE = "Harry Potter and Hermione Granger invented a new spell"
TAGS = ("O", "B-LOC", "I-LOC", "B-PER", "I-PER")


def trained(work, **limits):
    trainer = work.trainer()
    trainer.run(**limits)
    return work.at(trainer.checkpoint())


@pytest.fixture(scope="module")
def work():
    source, choice = SAMPLES["names"].load()
    fewer = choice.changed(split=choice.split.changed(training_rows=300))
    return trained(Work.start(source, fewer, "rnn-tagger"), steps=100)


def tagged(answers, guesses):
    flat = [np.array([TAGS.index(t) for tags in each for t in tags]) for each in (answers, guesses)]
    rows = np.repeat(np.arange(len(answers)), [*map(len, answers)])
    task = EntityTagging(SimpleNamespace(scheme=Scheme.of(TAGS)))
    return TaggedWords(task, rows, flat[0], np.eye(5)[flat[1]], flat[1])


def test_an_entity_counts_only_if_it_is_whole_and_of_the_right_type():
    answers = [["B-PER", "I-PER", "O", "B-LOC"], ["B-LOC", "B-PER", "I-PER"]]
    guesses = [["B-PER", "O", "O", "I-LOC"], ["I-LOC", "B-LOC", "I-LOC"]]
    predictions = tagged(answers, guesses)
    assert predictions.by_type == {"LOC": (2, 3, 2), "PER": (0, 1, 2)}
    assert predictions.score == 0.5


@pytest.mark.slow
def test_entity_scores_agree_with_seqeval():
    from seqeval.metrics import classification_report

    random = np.random.default_rng(0)
    answers = [random.choice(TAGS, n).tolist() for n in random.integers(1, 12, 500)]
    guesses = [
        [t if random.random() < 0.8 else str(random.choice(TAGS)) for t in s] for s in answers
    ]
    theirs = classification_report(answers, guesses, output_dict=True)
    entities = tagged(answers, guesses)
    for name, tally in {"micro avg": entities.total, **entities.by_type}.items():
        ours = [tally.precision, tally.recall, tally.f1, tally.truly]
        assert ours == pytest.approx(list(theirs[name].values()))


def test_scores_are_those_of_each_sentence_alone(work):
    rows, network = work.dataset.split.held_out[::-5], work.network()
    together = evaluate(network, work.task, rows)
    alone = np.concatenate([network.predict(work.dataset.example(row).inputs)[0] for row in rows])
    assert together.values == pytest.approx(alone, abs=1e-5)
    truth = alone[np.arange(len(alone)), together.answers]
    assert together.loss == pytest.approx(-np.log(truth).mean(), rel=1e-4)
    assert np.isnan(evaluate(network, work.task, rows[:0]).score)


def test_the_baselines_and_their_ranges(work):
    dataset, rows = work.dataset, work.dataset.split.held_out
    rules = baselines(task_of(dataset), rows)
    assert rules[NO_NAMES].score == 0 and rules[NO_NAMES].right.mean() > 0.7
    words = [word for row in rows for word in dataset.words.sentence(row)]
    assert rules[CAPITALS].guesses.tolist() == [word[0].isupper() for word in words]
    value, low, high = rules[CAPITALS].estimate()
    assert value - 0.06 < low < value < high < value + 0.06


def test_a_run_saved_in_mid_epoch_goes_on_the_same(work, tmp_path):
    assert work.checkpoint.position
    example = work.dataset.typed_example("Ana's here", tags=(1, 0, 0))
    lab_file.save(replace(work, example=example), tmp_path / "a.lab")
    opened = lab_file.load(tmp_path / "a.lab")
    assert (opened.example.raw, opened.example.tags) == (("Ana", "'s", "here"), (1, 0, 0))
    unbroken = trained(work.reset(), steps=130)
    assert_same_run(trained(opened, steps=30), unbroken)


def test_the_coach_and_the_vital_signs_read_sentences(work):
    assert "no word is a name" in " ".join(judge(work).evidence)
    network, rows = work.network(), work.dataset.split.train[:20]
    assert all(size > 0 for size in gradient_sizes(network, work.task, rows).values())
    for health in unit_health(network, work.task, rows).values():
        assert len(health.values) == work.dataset.words.lengths[rows].sum()


@pytest.mark.slow
@pytest.mark.parametrize("template", ["rnn-tagger", "lstm-tagger"])
def test_the_taggers_beat_both_baselines_and_at_worst_meet_drift(template):
    work = trained(Work.start(*SAMPLES["names"].load(), template))
    rows = work.dataset.split.held_out
    best = max(rule.score for rule in baselines(work.task, rows).values())
    assert evaluate(work.network(), work.task, rows).score > best + 0.05
    assert judge(work).fault in (None, "drift")  # the test file has other names


@pytest.mark.slow
def test_the_lstm_finds_the_names_in_the_courses_sentence():
    right = 0
    for seed in range(10):
        work = trained(Work.of_sample("names", seed))
        outputs = work.network().predict(work.dataset.typed_example(COURSE).inputs)
        right += outputs[0].argmax(axis=1).tolist() == [1, 1, 0, 1, 1, 0, 0, 0, 0]
    assert right >= 9


@pytest.mark.slow
def test_the_lstm_finds_people_in_real_sentences():
    work = trained(Work.of_sample("people"))
    assert evaluate(work.network(), work.task, work.dataset.split.held_out).score >= 0.83
    outputs = work.network().predict(work.dataset.typed_example(COURSE).inputs)
    assert outputs[0].argmax(axis=1).tolist() == [1, 1, 0, 1, 1, 0, 0, 0, 0]
