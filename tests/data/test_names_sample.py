"""What the `names` sample promises, checked on the shipped files."""

import re
from collections import Counter

import pytest

from tests.tools import make_names

PARTS = ["train", "test"]


def text_of(part):
    return (make_names.SAMPLE / f"{part}.conll").read_text(encoding="utf-8")


def sentences_of(part):
    blocks = text_of(part).split("\n\n")
    return [[tuple(line.split(" ")) for line in block.splitlines()] for block in blocks]


def words_tagged(part, *kinds):
    return [word for s in sentences_of(part) for word, tag in s if tag.split("-")[-1] in kinds]


def outline(sentence):
    """The sentence as text, with each word of a person's name replaced by @."""
    return " ".join("@" if tag.endswith("PER") else word for word, tag in sentence)


@pytest.mark.parametrize("part", PARTS)
def test_the_script_reproduces_the_file(part):
    assert make_names.make_part(part).splitlines() == text_of(part).splitlines()


@pytest.mark.parametrize(("part", "count"), [("train", 3500), ("test", 800)])
def test_sentences_are_distinct_and_well_formed(part, count):
    sentences = sentences_of(part)
    assert len(set(map(tuple, sentences))) == len(sentences) == count
    for sentence in sentences:
        assert 3 <= len(sentence) <= 35
        before = "O"
        for word, tag in sentence:
            assert re.fullmatch(r"""[\w'-]+|[A-Z][a-z]{0,2}\.|al\.|[.,;:!?"()]""", word)
            assert re.fullmatch("O|[BI]-(PER|LOC|ORG)", tag)
            assert not tag.startswith("I") or before[1:] == tag[1:]
            before = tag


@pytest.mark.parametrize("part", PARTS)
def test_each_part_mixes_kinds_of_sentence(part):
    outlines = [outline(sentence) for sentence in sentences_of(part)]

    def share(pattern):
        return sum(bool(re.search(pattern, text)) for text in outlines) / len(outlines)

    assert 0.2 < share("^[^@]*$") < 0.3
    assert 0.05 < share(r"\w$|@$") < 0.25
    assert share("^@") > 0.1
    assert share("@ and @") > 0.05
    assert share("@ 's") > 0.005
    assert share(r"(\S+ ){19}") > 0.01


def test_the_parts_share_no_pattern():
    train, test = (set(make_names.patterns_of(part)) for part in PARTS)
    assert len(train) > 250 and len(test) > 60
    assert not train & test
    train, test = (set(make_names.slots_of(part)["clause"]) for part in PARTS)
    assert not train & test
    train, test = ({outline(s) for s in sentences_of(part)} for part in PARTS)
    assert not train & test


def test_few_test_names_are_known_from_training():
    known, names = set(words_tagged("train", "PER")), words_tagged("test", "PER")
    assert sum(name in known for name in names) < 0.1 * len(names)
    assert len(known & set(names)) < 0.1 * len(set(names))


def test_training_meets_many_rare_words():
    names, others = (Counter(words_tagged("train", kind)) for kind in ("PER", "O"))
    assert len(names) > 500
    assert sum(count <= 3 for count in names.values()) > 50
    assert sum(count <= 3 for word, count in others.items() if word.islower()) > 300
    assert sum(count <= 3 for word, count in others.items() if word.istitle()) > 50


@pytest.mark.parametrize("word", ["May", "Rose", "Will", "Mark", "Jordan", "Florence"])
def test_training_meets_both_uses_of_a_word(word):
    assert word in words_tagged("train", "PER")
    assert word in words_tagged("train", "O", "LOC")


def test_titles_are_not_part_of_a_name():
    titles = {"Mr", "Mrs", "Dr", "Professor", "Captain"}
    assert titles <= set(words_tagged("train", "O"))
    assert not titles & set(words_tagged("train", "PER"))


@pytest.mark.parametrize("part", PARTS)
def test_the_courses_sentence_is_left_to_generalisation(part):
    assert not re.search("harry|potter|hermione|granger", text_of(part), re.IGNORECASE)
    for sentence in sentences_of(part):
        assert not re.fullmatch(r"@ @ and @ @ \w+ an? \w+ \w+( \.)?", outline(sentence))
