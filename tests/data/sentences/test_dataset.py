import numpy as np
import pytest

from labapp.data.kinds import fit_dataset
from labapp.data.samples import SAMPLES
from labapp.data.sentences.editing import with_sentence, with_tag
from labapp.data.sentences.tokens import entry
from labapp.engine.arrays import UNKNOWN
from labapp.tasks import task_of


@pytest.fixture(scope="module")
def names():
    return fit_dataset(*SAMPLES["names"].load(), seed=0)


def test_the_vocabulary_is_the_training_sentences(names):
    words = [entry(word) for row in names.split.train for word in names.words.sentence(row)]
    assert set(names.encoder.words) == set(words)
    assert names.encoder.times(names.encoder.index("the")) == words.count("the")
    assert names.encoder.index("Hermione") == UNKNOWN
    assert names.encoder.search("he")[0] == names.encoder.index("he") != UNKNOWN
    small = fit_dataset(
        names.source, names.choice.changed(vocabulary_size=50, word_shapes=False), 0
    )
    assert small.encoded.max(axis=0).tolist() == [49, 0]


def test_a_word_is_hidden_once_in_one_more_than_its_count(names):
    rare = next(each for each in names.encoder.search("") if names.encoder.times(each) == 3)
    X = np.tile(np.array([[rare, 2], [0, 0]], np.int32), (4000, 1, 1))
    varied = names.varied(X, np.random.default_rng(0))
    assert (varied[:, 0, 0] == UNKNOWN).mean() == pytest.approx(1 / 4, abs=0.03)
    assert (varied[:, 0, 1] == 2).all() and not varied[:, 1].any()


def test_a_common_name_is_hidden_more_than_a_common_word(names):
    indices = names.encoded[names.answers == 1, 0]
    name = np.bincount(indices[indices > UNKNOWN]).argmax()
    X = np.tile(np.array([[name, 2], [names.encoder.index("the"), 1]], np.int32), (4000, 1, 1))
    hidden = (names.varied(X, np.random.default_rng(0))[..., 0] == UNKNOWN).mean(axis=0)
    assert hidden[0] > 0.2 and hidden[1] < 0.01


def test_an_epoch_has_each_sentence_once_and_little_padding(names):
    order = names.shuffled(np.random.default_rng(0))
    assert (np.sort(order) == names.split.train).all()
    masks = [mask.ravel() for _, _, mask in task_of(names).batches(order, 32)]
    assert np.concatenate(masks).mean() > 0.8


def test_a_very_long_sentence_does_not_pad_a_whole_batch(names):
    longer = fit_dataset(with_sentence(names, ["word"] * 5000, [0] * 5000), names.choice, 0)
    batches = [
        X for X, _, _ in task_of(longer).batches(longer.shuffled(np.random.default_rng(0)), 32)
    ]
    assert sum(map(len, batches)) == len(longer.split.train)
    assert max(X[..., 0].size for X in batches) == 5000


def test_the_first_example_is_known_and_has_a_name(names):
    example = names.first_example()
    assert 1 in example.tags and (example.inputs[..., 0] > UNKNOWN).all()


@pytest.mark.parametrize(("entity", "person"), [("PER", "1"), (None, "B-PER")])
def test_sentences_can_be_added_and_retagged(names, entity, person):
    choice = names.choice.changed(entity=entity)
    before = fit_dataset(names.source, choice, 0)
    tag, row = before.classes.index(person), before.source.rows
    added = fit_dataset(with_sentence(before, ["Zog", "sang"], [tag, 0]), choice, 0)
    assert row in added.split.train and (added.split.held_out == before.split.held_out).all()
    assert (added.example(row).raw, added.example(row).tags) == (("Zog", "sang"), (tag, 0))
    retagged = fit_dataset(with_tag(added, row, 1, tag), choice, 0)
    assert retagged.example(row).tags == (tag, tag)
    assert (retagged.answers[:-2] == before.answers).all()
