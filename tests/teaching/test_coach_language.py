"""The language templates' settings, and the coach on language models and on blocks."""

import numpy as np
import pytest

from labapp.data.samples import SAMPLES
from labapp.data.text.choice import TextChoice
from labapp.data.text.text import Text, cleaned
from labapp.engine import layers
from labapp.engine.layers import Context
from labapp.project.work import Work
from labapp.tasks import scoring
from labapp.teaching.coach import fit, fixes, judge
from labapp.teaching.coach.checks import case_of

slow = pytest.mark.slow


def on_plays(length, template="transformer", unit="character", **settings):
    text = Text("plays", cleaned(SAMPLES["shakespeare"].load()[0].text[600_000:][:length]))
    work = Work.start(text, TextChoice.proposed(text).changed(unit=unit), template)
    return work.edited(fixes.training(**settings)(work.project))


def trained(work):
    trainer = work.trainer()
    trainer.run()
    return work.at(trainer.checkpoint())


def loss(work):
    return work.checkpoint.history["held_out_loss"][-1]


def ngram_loss(work, name):
    return np.log(scoring.baselines(work.task, work.dataset.split.held_out)[name].score)


def without_positions(work):
    return work.edited(work.project.with_graph(work.project.graph.remove("positions1")))


def test_a_shorter_text_gets_more_epochs_and_more_decay():
    short, long = (on_plays(length).project.training for length in (3000, 500_000))
    assert short.epochs > 2 * long.epochs
    assert short.weight_decay > 5 * long.weight_decay


def test_the_curves_loss_counts_every_token_alike():
    work = on_plays(200_010, "bigram", epochs=1)
    assert len(list(work.dataset.pieces(work.dataset.split.held_out))) > 1
    last = trained(work).checkpoint.history[-1]
    assert last["held_out_loss"] == pytest.approx(np.log(last["held_out_score"]), abs=1e-4)


def test_missing_positions_are_named_in_the_texts_own_words():
    work = without_positions(on_plays(3000))
    verdict = judge(work)
    assert verdict.fault == "no positions"
    assert "order of the characters" in verdict.headline
    assert judge(verdict.fix.applied_to(work)) is None


def test_no_ngrams_are_counted_until_the_run_ends(monkeypatch):
    work = on_plays(3000)
    trainer = work.trainer()
    trainer.run(steps=2)
    monkeypatch.delattr(scoring, "baselines")
    assert judge(work.at(trainer.checkpoint())).fault is None


def test_a_blocks_dropout_is_lowered_on_its_card():
    work = on_plays(3000)
    work = work.edited(fixes.layers(["block1"], dropout=0.9)(work.project))
    why, fix = fit.heavy_dropout(case_of(work))
    assert "block 1 drops 90%" in why
    assert fix.change(work.project).graph.layers["block1"].dropout == 0.2


def test_a_tagger_with_a_block_gets_fixes_that_apply():
    work = Work.of_sample("reverse-digits")
    graph = work.project.graph.with_layer("attention1", layers.TransformerBlock())
    work = work.edited(work.project.with_graph(graph))
    case = case_of(work)
    assert judge(work) is None
    assert {*case.relus, *(stage.id for stage in case.dense)} <= set(graph.layers)


@pytest.fixture(scope="module")
def healthy():
    return trained(on_plays(15_000))


@slow
def test_losing_to_the_five_gram_is_no_fault(healthy):
    assert ngram_loss(healthy, "5-gram") < loss(healthy) < ngram_loss(healthy, "bigram")
    verdict = judge(healthy)
    assert verdict.is_sound
    assert "5-gram" in verdict.headline
    case = case_of(healthy)
    for factor, words in [(0.8, "5-gram wins, which is normal"), (0.99, "level"), (1.25, "beats")]:
        case.ngrams["5-gram"] = factor * case.held_out_score
        assert words in case.all_clear


@slow
@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"learning_rate": 0.2}, "large learning rate"),
        ({"learning_rate": 0.0001}, "small learning rate"),
        ({"epochs": 3}, "underfitting"),
        ({"epochs": 90, "weight_decay": 0}, "overfitting"),
        ({"optimizer": "sgd"}, "baseline"),
    ],
)
def test_a_fault_is_named_and_its_fix_gives_the_healthy_run(healthy, settings, fault):
    work = trained(healthy.edited(fixes.training(**settings)(healthy.project)).reset())
    verdict = judge(work)
    assert verdict.fault == fault
    assert verdict.fix.applied_to(work).project.training == healthy.project.training
    assert loss(healthy) < loss(work) - 0.1


@slow
def test_the_bigram_template_comes_close_to_counting():
    work = trained(Work.of_sample("shakespeare").with_template("bigram"))
    assert loss(work) == pytest.approx(ngram_loss(work, "bigram"), abs=0.02)
    assert judge(work).is_sound


@slow
def test_first_names_beat_the_trigram():
    work = trained(Work.of_sample("first-names"))
    assert loss(work) < ngram_loss(work, "trigram") - 0.1
    assert judge(work).is_sound


@slow
@pytest.mark.parametrize("seed", range(3, 7))
def test_one_head_reverses_digits_by_attending_to_the_mirror_position(seed):
    work = trained(Work.of_sample("reverse-digits", seed))
    scores, trace = work.checkpoint.history["held_out_score"], {}
    assert scores[1] < 0.6  # there is something to watch
    assert scores[-1] == 1
    work.network().forward(work.dataset.inputs(work.dataset.split.held_out), Context(trace=trace))
    assert np.fliplr(trace["attention1"]["attention"].mean(axis=(0, 1))).diagonal().min() > 0.7


@slow
def test_one_head_fails_without_positions_until_the_coach_adds_them():
    work = trained(without_positions(Work.of_sample("reverse-digits")))
    assert work.checkpoint.history["held_out_score"][-1] < 0.4
    mended = trained(judge(work).fix.applied_to(work))
    assert mended.checkpoint.history["held_out_score"][-1] == 1
