import math
from collections import Counter
from itertools import islice

import numpy as np
import pytest

from labapp.data.kinds import fit_dataset, joined, proposed
from labapp.data.text.text import Text, cleaned, spaced, tokenised
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.tasks.next_token import LOSS
from labapp.tasks.ngrams import ngram_probabilities
from labapp.tasks.scoring import evaluate
from labapp.tasks.writing import Sampling, written

RANDOM = np.random.default_rng(0)
WORDS = ["the", "cat", "sat", "on", "a", "mat", "and", "then", "ran", "home,", "Zoë"]
PROSE = "\n".join(" ".join(RANDOM.choice(WORDS, 14)) for _ in range(30))
NAMES = ["".join(RANDOM.choice(list("abcde"), RANDOM.integers(2, 5))) for _ in range(200)]


def text_of(words):
    return Text("t", cleaned(words))


def dataset_of(words, validation=False, sealed=False, **changes):
    text = text_of(words)
    choice = proposed(text).changed(**changes)
    return fit_dataset(
        text, choice.changed(split=choice.split.changed(sealed=sealed)), 0, validation
    )


def answered(dataset, rows):
    return "".join(dataset.encoder.vocabulary[each + 1] for each in dataset.answers_of(rows))


def test_every_character_is_an_answer_once_and_the_end_is_held_out():
    dataset = dataset_of(PROSE.replace("\n", "\r\n"))
    train, held_out = (
        answered(dataset, rows) for rows in (dataset.split.train, dataset.split.held_out)
    )
    assert train + held_out == PROSE + "\n" and len(held_out) == pytest.approx(
        len(PROSE) / 10, abs=64
    )
    example = dataset.example(int(dataset.split.train[1]))
    assert "".join(example.raw) == PROSE[31:63]
    assert [dataset.encoder.vocabulary[tag + 1] for tag in example.tags] == list(PROSE[32:64])


def test_training_windows_slide_but_never_reach_another_part():
    dataset = dataset_of(PROSE, validation=True, sealed=True)
    allowed, starts = set(dataset.windows.places(dataset.split.train)), set()
    for seed in range(20):
        order = dataset.shuffled(np.random.default_rng(seed))
        starts.add(order.min())
        assert set(dataset.windows.places(order)) <= allowed
    assert len(starts) > 5


def test_a_list_is_learned_item_by_item_with_repeats_on_one_side():
    dataset = dataset_of("\n\n".join([*NAMES, *(f" {name.upper()}" for name in NAMES[:50])]))
    parts = dataset.split.train, dataset.split.held_out
    train, held_out = (answered(dataset, rows).lower().split() for rows in parts)
    assert dataset.choice.by_line and held_out and not set(train) & set(held_out)
    assert len(train + held_out) == 250
    assert (dataset.inputs(dataset.split.train)[:, 0, 0] == dataset.encoder.encode(["\n"])).all()


def test_sealed_items_stay_sealed_when_the_context_changes():
    sealed = [dataset_of("\n".join(NAMES), sealed=True, context=each) for each in (2, 32)]
    first, second = (answered(each, each.split.sealed) for each in sealed)
    assert first == second != ""


def test_only_training_text_sets_the_vocabulary():
    dataset = dataset_of(PROSE + "§§§")
    assert "§" not in dataset.encoder.tokens
    assert answered(dataset, dataset.split.held_out).endswith("⟨unknown⟩" * 3 + "\n")


@pytest.mark.parametrize("unit", ["character", "word"])
def test_another_file_is_held_out_whole(unit):
    text, more = text_of(PROSE), text_of("the cat sat\non a mat")
    choice = proposed(text).changed(unit=unit)
    choice = choice.changed(split=choice.split.changed(held_out_from=text.rows))
    dataset = fit_dataset(joined(text, more, choice), choice, 0)
    assert answered(dataset, dataset.split.held_out).replace(" ", "") == "thecatsat\nonamat\n"


def test_words_are_written_back_with_their_spaces():
    line = "Well, (she said) it's 3.5 km!\nIs it?"
    assert "".join(spaced(tokenised(line, "word"), "word")) == line


def test_a_tiny_text_is_refused():
    with pytest.raises(LabError, match="too few to learn from"):
        dataset_of("Hello.")


def plain_kneser_ney(train, context, token, order, classes, is_top=True):
    """The textbook's recursion, on a list of (tokens before, token)."""
    if order == 0:
        return 1 / classes
    lower = plain_kneser_ney(train, context, token, order - 1, classes, False)
    grams = [(*before[: order - is_top], each) for before, each in train]
    counts = Counter(grams if is_top else [(*g[:-2], g[-1]) for g in set(grams)])
    sizes = Counter(counts.values())
    discount = min(max(sizes[1] / max(sizes[1] + 2 * sizes[2], 1), 0.1), 0.9)
    seen = {g[-1]: n for g, n in counts.items() if g[:-1] == context[: order - 1]}
    kept = max(seen.get(token, 0) - discount, 0) + discount * len(seen) * lower
    return kept / sum(seen.values()) if seen else lower


def test_the_n_gram_baselines_follow_the_textbook():
    dataset = dataset_of("\n".join(NAMES))

    def with_contexts(rows):
        items = answered(dataset, rows).splitlines(keepends=True)
        return [((*w[:t][::-1], "\n", 0, 0, 0, 0), w[t]) for w in items for t in range(len(w))]

    train, held_out = with_contexts(dataset.split.train), with_contexts(dataset.split.held_out)
    models = ngram_probabilities(dataset, dataset.split.held_out, 4)
    for order, ours in enumerate(models, 1):
        plain = [
            plain_kneser_ney(train, *each, order, len(dataset.classes)) for each in held_out[:12]
        ]
        assert ours[:12] == pytest.approx(plain, rel=1e-5)


@pytest.mark.parametrize("words", [PROSE, "\n".join(NAMES)], ids=["prose", "list"])
def test_a_writer_trains_saves_and_writes_the_same_again(words, tmp_path):
    text = text_of(words)
    work = Work.start(text, proposed(text).changed(context=8))
    trainer = work.trainer()
    trainer.run(12)
    work = work.advanced(trainer.checkpoint())
    result = evaluate(work.network(), work.task, work.dataset.split.held_out)
    assert LOSS.value(result) == pytest.approx(result.loss, rel=1e-5)
    assert result.score == pytest.approx(math.exp(result.loss), rel=1e-5)
    assert result.loss < math.log(len(work.dataset.classes))
    lab_file.save(work, tmp_path / "w.lab")
    texts = [
        "".join(islice(written(each.network(), each.dataset, "a", Sampling(), 1), 40))
        for each in (work, lab_file.load(tmp_path / "w.lab"))
    ]
    assert texts[0] == texts[1] and len(texts[0]) == 40


def test_temperature_and_top_k_shape_the_chances():
    scores = np.log([50.0, 1, 2, 4])  # the first class is "unknown"
    assert Sampling(temperature=1).chances(scores) == pytest.approx(np.array([0, 1, 2, 4]) / 7)
    assert Sampling(temperature=0.5, top_k=2).chances(scores) == pytest.approx([0, 0, 0.2, 0.8])
    assert Sampling(temperature=0).chances(scores) == pytest.approx([0, 0, 0, 1])
