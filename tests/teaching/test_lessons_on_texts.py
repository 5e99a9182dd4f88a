import math

import pytest

from labapp.errors import LabError
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.measures import Measures
from tests.project.every_kind import running_text


def test_a_lesson_sets_a_block_types_a_prompt_and_reads_the_scores():
    work = running_text()
    for sentence in ("set Transformer block 1 heads to 4", "type Ada ca", "set true answer to m"):
        work = act(work, sentence)
    measures, classes = Measures(work), work.dataset.classes
    value = measures.value
    following = work.network().predict(work.dataset.typed_example("Ada ca").inputs)[0, -1]
    assert (value("Transformer block heads"), value("example")) == (4, "Ada ca")
    assert value("prediction") == classes[following.argmax()]
    assert value("true answer") == "m"
    for name, token in (("A", "A"), ("a", "a"), ("the true class", "m")):
        assert value(f"probability of {name}") == pytest.approx(following[classes.index(token)])
    assert value("held-out perplexity") == pytest.approx(math.exp(value("held-out loss")), 1e-4)
    assert value("baseline 5-gram") < value("baseline bigram") < value("held-out score")
    assert math.isfinite(value("Transformer block output 1"))
    with pytest.raises(LabError, match="no accuracy"):
        value("held-out accuracy")


def test_a_row_is_a_window_and_is_dropped_when_the_tokens_change():
    work = act(running_text(), "choose row 150")
    assert Measures(work).value("true answer") == work.task.truth_text(work.example)
    by_words = act(work, "set tokens to words")
    assert by_words.example is None
    with pytest.raises(LabError, match="no row 150"):
        act(by_words, "choose row 150")
