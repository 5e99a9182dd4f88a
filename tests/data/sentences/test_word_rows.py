import csv
import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp.data.sentences.word_rows import tagged_from_table
from labapp.data.sources import read_source
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import Table

SENTENCES = [
    ("Zoë", "said", ",", '"', "None", "of", "it", '"', "."),
    ("NA", "is", "3.5", "miles", "from", "the", "café", "."),
    ("Word", "came", "?"),
    ("Omar", "ran", "home", "."),
] * 5


def written(sentences=SENTENCES, every_row=False, separator=",", tags=("B-per", "O"), header=True):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator)
    writer.writerows([["Sentence #", "Word", "POS", "Tag"]] * header)
    for number, words in enumerate(sentences, 1):
        for at, word in enumerate(words):
            shown = number if every_row else "" if at else f"Sentence: {number}"
            writer.writerow([shown, word, "NN" if word.isalpha() else word, tags[at > 0]])
    return file.getvalue()


def opened(tmp_path, text, **options):
    (tmp_path / "a.csv").write_text(text, "cp1252", newline="")
    return read_source(tmp_path / "a.csv", **options)


def words_of(source):
    return [source.words(source.word_column).sentence(row) for row in range(source.rows)]


@pytest.mark.parametrize("every_row", [False, True])
@pytest.mark.parametrize(
    "form",
    [
        {},
        {"separator": "\t"},
        {"separator": ";"},
        {"tags": ("PER", "O")},
        {"tags": (1, 0)},
        {"header": False},
    ],
    ids=str,
)
def test_every_word_is_kept_in_its_sentence(tmp_path, every_row, form):
    source = opened(tmp_path, written(every_row=every_row, **form))
    assert words_of(source) == SENTENCES
    assert source.tag_column == source.table.columns[-1].name


def test_spaces_may_part_the_columns(tmp_path):
    lines = [
        f"{number} {word} {'O' if at else 'B-per'}"
        for number, words in enumerate(SENTENCES)
        for at, word in enumerate(words)
    ]
    assert words_of(opened(tmp_path, "\n".join(lines))) == SENTENCES


def test_new_words_need_no_tags(tmp_path):
    like = opened(tmp_path, written())
    new = opened(tmp_path, "sentence,word\n1,Ana\n,ran\n,.\n2,NA\n,left\n,\n,.", like=like)
    assert words_of(new) == [("Ana", "ran", "."), ("NA", "left", ".")]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("patient,drug,blood", "{group},{word},{blood}"),
        ("family,name,survived", "{first},{word},{flag}"),
        ("order,item,returned", "A{group},{gappy},{flag}"),
        ("sentence,word,seconds,skipped", "{group},{word},0.{n},{flag}"),
    ],
)
def test_a_table_with_groups_stays_a_table(tmp_path, header, row):
    pick, words = random.Random(0).choice, ["tea", "milk", "rice", "soap", "salt", "oil", "jam"]
    rows = [
        row.format(
            n=n,
            group=n // 5,
            first="" if n % 5 else n,
            word=pick(words),
            gappy=pick([*words, "."]),
            blood=pick(["O", "O", "A", "B", "B-", "AB"]),
            flag=pick("01"),
        )
        for n in range(100)
    ]
    assert isinstance(opened(tmp_path, "\n".join([header, *rows])), Table)


WORDS = st.sampled_from(["NA", "None", "null", ".", ",", ";", "'", '"', "#", "007", "1,5", "Tag"])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(WORDS, max_size=3), min_size=3, max_size=8), st.booleans())
def test_any_words_come_back_as_written(endings, every_row):
    sentences = [("Ana", "met", "the", "cook", *ending) for ending in endings]
    assert words_of(tagged_from_table(read_text(written(sentences, every_row), "a"))) == sentences
