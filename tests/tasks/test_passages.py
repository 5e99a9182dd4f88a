"""Copied passages, and each token's probability in a passage."""

import numpy as np
import pytest

from labapp.data.text.choice import TextChoice
from labapp.data.text.text import Text, tokenised
from labapp.engine.losses import softmax
from labapp.project.work import Work
from labapp.tasks.copying import SHORTEST_COPY, copied
from labapp.tasks.passages import held_out_passage, read
from labapp.tasks.scoring import evaluate
from labapp.tasks.writing import next_scores


def gibberish(words=1500, between=" ", **choices):
    random = np.random.default_rng(0)
    known = ["".join(random.choice([*"abcdefg"], random.integers(2, 7))) for _ in range(80)]
    text = Text("gibberish", between.join(random.choice(known, words)) + "\n")
    return Work.start(text, TextChoice.proposed(text).changed(context=8, **choices), "transformer")


@pytest.mark.parametrize("unit", SHORTEST_COPY)
def test_only_a_long_passage_of_the_training_text_is_a_copy(unit):
    dataset, length = gibberish(unit=unit).dataset, SHORTEST_COPY[unit]
    for start in range(1, 12):
        passage = dataset.tokens(start, start + length)
        marks = copied(dataset, ["?", *passage, "?"])
        assert marks.tolist() == [False, *[True] * length, False]
        assert not copied(dataset, passage[1:]).any()
    edge = int(dataset.split.held_out.min()) + 1
    across = copied(dataset, dataset.tokens(edge - length, edge + 2 * length))
    assert across.tolist() == [True] * length + [False] * 2 * length
    assert copied(dataset, []).tolist() == []


def test_only_a_whole_training_item_is_a_copy():
    dataset = gibberish(200, "\n").dataset
    old, new = (
        "".join(dataset.example(int(rows[0])).raw[1:])
        for rows in (dataset.split.train, dataset.split.held_out)
    )
    marks = copied(dataset, tokenised(f"{old}\n{new}\nz{old}\n{old}", "character"))
    assert marks[: len(old) + 1].all() and not marks[len(old) + 1 :].any()


@pytest.mark.parametrize("between", [" ", "\n"])
def test_a_passage_is_read_as_its_prompts_would_be(between):
    work = gibberish(200, between)
    network, dataset = work.network(), work.dataset
    tokens = ["\n", *held_out_passage(dataset, 1, 30)[1:]]
    reading = read(network, dataset, tokens)
    for t, token in enumerate(reading.tokens):
        before = dataset.prompt_tokens("".join(tokens[1 : t + 1]))
        shares = softmax(next_scores(network, dataset, before))
        assert reading.probabilities[t] == pytest.approx(
            shares[dataset.encoder.encode([token])[0] - 1], rel=1e-4
        )
        assert reading.favourites[t] == shares.argmax()


def test_the_loss_on_the_curve_is_the_loss_on_the_score_card(monkeypatch):
    monkeypatch.setattr("labapp.data.text.dataset.SCORES_AT_ONCE", 300)
    work = gibberish(203)
    rows = work.dataset.split.held_out
    assert len(set(work.dataset.windows.lengths(rows))) > 1  # only the last piece has padding
    result = evaluate(work.network(), work.task, rows)
    assert result.loss == pytest.approx(np.log(result.score), rel=1e-5)
