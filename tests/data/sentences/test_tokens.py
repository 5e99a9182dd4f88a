import pytest

from labapp.data.samples import SAMPLES
from labapp.data.sentences.tokens import SHAPES, shape_of, tokenise


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ana's dog (a pug) didn’t bark!", "Ana 's dog ( a pug ) did n’t bark !"),
        (
            "Dr. J. O'Neil-Ross paid $1,200.50 in the U.S.",
            "Dr. J. O'Neil-Ross paid $ 1,200.50 in the U.S.",
        ),
        (
            "“Wait...” said the twins' aunt, and so did I.",
            "“ Wait ... ” said the twins ' aunt , and so did I .",
        ),
        ("Анна живёт в Москве.", "Анна живёт в Москве ."),
        ("राम दिल्ली गया।", "राम दिल्ली गया ।"),
        ("我叫Li。", "我 叫 Li 。"),
        (" \t", ""),
    ],
)
def test_words(text, words):
    assert tokenise(text) == tuple(words.split())


def test_typing_a_sample_sentence_gives_its_words():
    source, choice = SAMPLES["names"].load()
    for words in map(source.words(choice.word_column).sentence, range(source.rows)):
        typed = " ".join(words).replace(" ,", ",").replace(" 's", "'s").replace(" ?", "?")
        assert tokenise(typed) == words


def test_each_shape_has_a_word():
    words = ["spell", "Анна", "NATO", "J.", "1984", "?", "李"]
    assert [shape_of(word) for word in words] == list(range(1, len(SHAPES)))
