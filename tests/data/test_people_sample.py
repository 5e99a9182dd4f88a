"""What the `people` sample promises, checked on the shipped files."""

import zlib

import numpy as np
import pytest

from labapp.data.samples import OFFERED, SAMPLES
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.editing import with_sentence
from labapp.data.sentences.name_list import name_list, word_kinds
from labapp.data.sentences.people import people
from labapp.data.sentences.sentences import pack, unpack
from labapp.data.sentences.tokens import WORD_KINDS
from labapp.data.split import Fold, FoldChoice
from labapp.engine.graph import INPUT
from labapp.project.work import Work
from labapp.teaching.explainers.explanation import Focus
from labapp.teaching.stepper.steps import explain, steps_through
from labapp.teaching.trace import trace_of

SPLITS = [
    {},
    {"sealed": True},
    {"held_out_from": None, "copies_together": False, "sealed": True},
    {"held_out_from": None, "method": "order"},
    {"held_out_from": None, "method": "group"},
    {"fold": Fold(1, 5)},
    {"fold": Fold(0, 3), "held_out_from": None},
]


def divided(source, seed=0, **changes):
    choice = SAMPLES["people"].load()[1]
    how = choice.split.model_dump() | changes
    split = FoldChoice(**how) if "fold" in how else choice.split.changed(**changes)
    return SentenceDataset.divide(source, choice.model_copy(update={"split": split}), seed, True)


def test_it_takes_the_place_of_names_which_still_opens():
    assert "people" in OFFERED and "names" in SAMPLES.keys() - OFFERED.keys()


@pytest.mark.parametrize(("seed", "changes"), list(enumerate(SPLITS)))
def test_only_real_sentences_are_scored_and_no_article_is_cut(seed, changes):
    source = SAMPLES["people"].load()[0]
    split, invented = divided(source, seed, **changes), np.arange(*source.invented)
    assert len(invented) == 4300 and np.isin(invented, split.train).all()
    assert len(split.held_out) and len(split.validation)
    assert len(np.unique(split.every_row)) == split.rows
    for groups in (np.array(source.articles), source.words("word").copies):
        in_parts = np.concatenate([np.unique(groups[part]) for part in vars(split).values()])
        assert len(np.unique(in_parts)) == len(in_parts)


@pytest.mark.parametrize("count", [100, 7000])
def test_a_limit_on_training_rows_counts_the_invented_ones(count):
    source = SAMPLES["people"].load()[0]
    split = divided(source, training_rows=count)
    assert len(split.train) + len(split.validation) == count and split.rows == source.rows


def test_training_sees_some_sentences_in_one_case():
    source, choice = SAMPLES["people"].load()
    dataset = SentenceDataset.fit(source, choice, 0, False)
    X = dataset.typed_example("Ana met J. Qwxz!").inputs.repeat(2000, axis=0)
    shapes = dataset.varied(X, np.random.default_rng(0))[..., 1]
    seen, counts = np.unique(shapes, axis=0, return_counts=True)
    assert [[dataset.encoder.shapes[shape] for shape in each] for each in seen] == [
        ["lower case, first name", "lower case, not a name", "lower case", "lower case", "sign"],
        ["Capitalised, first name", "lower case, not a name", "Initial", "Capitalised", "sign"],
        ["CAPITALS, first name", "CAPITALS, not a name", "Initial", "CAPITALS", "sign"],
    ]
    assert counts / 2000 == pytest.approx([0.05, 0.9, 0.05], abs=0.02)


@pytest.mark.slow
def test_an_edited_and_saved_copy_is_split_in_the_same_way():
    source, choice = SAMPLES["people"].load()
    edited = with_sentence(SentenceDataset.fit(source, choice, 0, False), ["Hi", "Ana"], [0, 1])
    before, after = (divided(each, sealed=True) for each in (source, unpack(*pack(edited))))
    assert after.train.tolist() == [*before.train, source.rows]
    assert after.sealed.tolist() == before.sealed.tolist()


@pytest.mark.slow
def test_the_list_of_names_gives_shapes_to_words_that_training_never_met():
    source, choice = SAMPLES["people"].load()
    words = ["Hermione", "weasley", "OSLO", "J."]
    listed = ["Capitalised, first name", "lower case, surname", "CAPITALS, not a name", "Initial"]
    for changes, shapes in (
        ({}, listed),
        ({"name_list": False}, ["Capitalised", "lower case", "CAPITALS", "Initial"]),
    ):
        encoder = SentenceDataset.fit(source, choice.changed(**changes), 0, False).encoder
        assert [encoder.shapes[shape] for shape in encoder.encode(words)[:, 1]] == shapes
    assert not SentenceDataset.fit(
        source, choice.changed(word_shapes=False), 0, False
    ).encoder.shapes


@pytest.mark.slow
def test_a_source_can_be_left_wholly_out_of_training():
    source = people(unseen="crossner-science")
    assert source.rows - source.test_from > 1000
    assert source.test_from < SAMPLES["people"].load()[0].test_from


def test_the_first_example_is_a_plain_sentence_with_a_name():
    dataset = Work.of_sample("people").dataset
    example = dataset.first_example()
    assert example.row in dataset.split.held_out and any(example.tags)
    assert " ".join(example.raw).endswith("a colleague and friend of John Milton .")


def test_the_list_of_names_is_the_one_that_saved_weights_were_trained_with():
    words = name_list()["words"]
    assert tuple(words) == WORD_KINDS
    assert len(word_kinds()) == 307_172
    assert zlib.crc32("|".join(words.values()).encode()) == 1934438533


@pytest.mark.slow
def test_look_inside_names_the_shape_of_a_first_name():
    work = Work.of_sample("people").with_template("rnn-tagger")
    trace = trace_of(work, work.dataset.typed_example("Hermione smiled")).at(0)
    shown = explain(trace, steps_through(trace)[0], Focus(INPUT, 0))
    assert shown.lines[-1][-1].caption == "Capitalised, first name"
