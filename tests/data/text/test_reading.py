import gzip
from itertools import pairwise

import numpy as np
import pytest

from labapp.data.kinds import findings, fit_dataset, proposed
from labapp.data.sources import read_pasted, read_source
from labapp.data.tables.table import ReadOptions, Table
from labapp.data.text.text import Text, tokenised
from labapp.errors import LabError
from labapp.shipped import shipped
from tests.tools.small_files import BOOK, STORY, zipped

PLAY = shipped("sample_data", "text", "tiny-shakespeare.txt").read_text()[:3000].strip() + "\n"
NAMES = shipped("sample_data", "text", "first-names.txt").read_text().split()[:60]
LIST = "".join(f"{name}\n" for name in NAMES)
PEOPLE = "".join(f"{a} {b}\n".title() for a, b in zip(NAMES, NAMES[::-1], strict=True))
VERSE = "".join(f"O {a},\nmy {b} sings\nand is gone.\n\n" for a, b in pairwise(NAMES))[:-1]
CHINESE = "床前明月光，\n疑是地上霜。\n举头望明月，\n低头思故乡。\n" * 8
CODE = "".join(f"def {name}(a, b):\n    a += 1\n    return max(a,b)\n\n" for name in NAMES)[:-1]
MARKDOWN = f"<div align=center>Notes</div>\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n{STORY}"
ONE_LINE = " ".join(PLAY.split()) + "\n"
FRENCH = "Le garçon déçu préféra s'éloigner, et la forêt répéta « déjà ! »\n" + STORY


def opened(tmp_path, name, content, **options):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_source(path, ReadOptions(**options))


RUNNING = {
    "play.txt": (PLAY, PLAY),
    "windows.txt": (PLAY.replace("\n", "\r\n").encode("utf-8-sig"), PLAY),
    "wide.txt": (PLAY.encode("utf-16"), PLAY),
    "no suffix": (ONE_LINE, ONE_LINE),
    "verse.txt": (VERSE, VERSE),
    "chinese.txt": (CHINESE, CHINESE),
    "code.py": (CODE, CODE),
    "notes.md": (MARKDOWN, MARKDOWN),
    "french.txt": (FRENCH.encode("cp1252"), FRENCH),
    "play.txt.gz": (gzip.compress(PLAY.encode()), PLAY),
    "play.zip": (zipped({"README.txt": "About it.", "play.md": PLAY}), PLAY),
    "two.zip": (zipped({"10.txt": PLAY, "9.txt": STORY}), f"{STORY}\n{PLAY}"),
    "book.txt": (BOOK, STORY),
    "books.txt": (BOOK * 2, f"{STORY}\n{STORY}"),
}
LISTS = {
    "names.txt": (LIST, LIST),
    "names.zip": (zipped({"names.txt": LIST}), LIST),
    "gaps.txt": (LIST.replace("\n", "\n\n"), LIST),
    "people.txt": (PEOPLE, PEOPLE),
    "bare.csv": (LIST, LIST),
    "heading.csv": ("name\n" + LIST, LIST),
    "dinosaurs.csv": ("dinosaur\n" + LIST, LIST),
    "quoted.csv": ("".join(f'"{each}",\r\n' for each in ["Who", *NAMES]), LIST),
    "underlined.txt": ("My friends\n=====\n" + LIST, LIST),
}


@pytest.mark.parametrize("name", RUNNING | LISTS)
def test_a_text_opens_with_just_its_own_words(tmp_path, name):
    content, words = (RUNNING | LISTS)[name]
    text = opened(tmp_path, name, content)
    assert proposed(text).by_line == (name in LISTS)
    assert text.text.replace("\n\n", "\n" if name in LISTS else "\n\n") == words


def test_what_was_left_out_is_said(tmp_path):
    assert "Gutenberg's header and licence" in opened(tmp_path, "b.txt", BOOK).notes[0]
    assert "heading: “name”" in opened(tmp_path, "b.csv", "name\n" + LIST).notes[0]


TABLES = {
    "words.txt": "".join(f"{name} {'mf'[i % 2]} {'abc'[i % 3]}\n" for i, name in enumerate(NAMES)),
    "loose.txt": "".join(f"I met {name} today., {'pn'[i % 2]}\n" for i, name in enumerate(NAMES)),
    "below notes.txt": STORY + "who;age\n" + "".join(f"{name};7\n" for name in NAMES[:9]),
    "pipes.md": "".join(f"| {name} | {len(name)} |\n" for name in NAMES),
    "gaps.txt": "who,note\n" + LIST.replace("\n", ",\n"),
    "numbers.txt": "1.5\n2\n" * 20,
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_no_text_unless_that_is_asked_for(tmp_path, name):
    assert not isinstance(opened(tmp_path, name, TABLES[name]), Text)
    assert opened(tmp_path, name, TABLES[name], as_text=True).text == TABLES[name]


ROWS = "".join(f"{name},a fine name,yes\n" for name in NAMES)
EPUB = zipped({"mimetype": "application/epub+zip", "text.html": STORY})
REFUSED = [
    ("ragged.txt", f"who,note,ok\n{ROWS}a,b,c,d,e\n{ROWS}", "has 5 cells"),
    ("quote.csv", f'who,note,ok\nann,"oh,no\n{ROWS}', "does not close"),
    ("header.csv", "who, note, ok\n", "no rows"),
    ("book.epub", EPUB, "e-book.*plain text"),
    ("book.pdf", b"%PDF-1.7\n", "PDF.*Copy its text"),
    ("book.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "Word.*plain text"),
    ("book.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "Word.*plain text"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[each[0] for each in REFUSED])
def test_what_is_broken_or_foreign_gets_advice(tmp_path, name, content, cause):
    with pytest.raises(LabError, match=cause):
        opened(tmp_path, name, content)


def test_what_is_pasted_is_told_apart_too():
    assert read_pasted(PLAY).text == PLAY
    assert isinstance(read_pasted(ROWS.replace(",", "\t")), Table)


def test_a_text_and_a_prompt_are_cut_into_the_same_words():
    words = "Mr. J. Smith's  well-known U.S. pals -- 3.5, 你好!\n\n\tOK\n"
    spellings, cells = Text("", words).tokens("word", False)
    cut = ["Mr.", "J.", "Smith's", "well-known", "U.S.", "pals", "--", "3.5", ",", "你", "好", "!"]
    assert [spellings[each] for each in cells[1:]] == tokenised(words, "word")
    assert tokenised(words, "word") == [*cut, "\n", "\n", "OK", "\n"]


def test_a_long_item_stays_on_one_side_and_is_trained_on_from_every_start():
    text = Text("", PEOPLE)
    choice = proposed(text).changed(context=4)
    choice = choice.changed(split=choice.split.changed(copies_together=False))
    dataset = fit_dataset(text, choice, 0)
    windows, split = dataset.windows, dataset.split
    items = set(windows.item_of(split.train))
    assert items.isdisjoint(windows.item_of(split.held_out))
    starts = {row for seed in range(60) for row in dataset.shuffled(np.random.default_rng(seed))}
    first, end = windows.breaks[min(items) :][:2]
    assert {row for row in starts if first <= row < end} == set(range(first, end - 3))
    assert set(windows.item_of(np.array([*starts]))) == items
    assert not any("repeat" in each.text for each in findings(dataset))


def test_held_out_passages_that_training_has_are_a_leak():
    for words, leaks in ((PLAY, False), (PLAY * 3, True)):
        text = Text("", words)
        assert any(each.leak for each in findings(fit_dataset(text, proposed(text), 0))) == leaks
