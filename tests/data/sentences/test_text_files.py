import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp import limits
from labapp.data.sentences.text_files import read_text_files
from labapp.data.sources import read_source
from labapp.data.tables.table import ReadOptions, make_table
from labapp.errors import LabError
from tests.data.pictures.test_reading import GREY, zipped

TEXT = b"It was a fine film, on the whole.\r\nI would see it again."
FOUR = "a/1.txt a/2.txt b/1.txt b/2.txt"


@pytest.fixture(params=["folder", "zip"])
def read(request, folder):
    def save_and_read(names, more=None, **options):
        files = dict.fromkeys(names.split(), TEXT) | (more or {})
        is_zip = request.param == "zip"
        return read_source(
            folder({"a.zip": zipped(files)}) / "a.zip" if is_zip else folder(files), **options
        )

    return save_and_read


def cells(texts, name="class"):
    return [texts.table.column(name).cell(row) for row in range(texts.rows)]


@pytest.mark.parametrize(
    ("names", "labels", "test_from", "note"),
    [
        (f"{FOUR} README.TXT a/readme .DS_Store", "aabb", None, ""),
        ("x/a/1 x/a/2 x/b/3.0f3a x/b/4.eml x/notes.txt", "aabb", None, "notes.txt"),
        ("n-train/a/1 n-train/b/1 n-test/b/2 n-test/b/3", "abbb", 2, ""),
        (
            "x/train/a/1.txt x/train/b/1.txt x/train/unsup/1.txt x/train/urls.txt x/test/a/1.txt "
            "x/README x/words.vocab",
            "aba",
            2,
            "unsup/1.txt",
        ),
        ("a_1.txt a_2.txt b_1.txt b_2.txt", "aabb", None, "names"),
    ],
)
def test_each_file_is_a_text(read, names, labels, test_from, note):
    texts = read(names)
    assert ("".join(cells(texts)), texts.test_from) == (labels, test_from)
    assert texts.words("text").sentence(0)[-3:] == ("it", "again", ".")
    assert note in " ".join(texts.notes) if note else not texts.notes


def test_each_file_has_its_own_encoding(read):
    text = "The café was naïve about its crème brûlée"
    files = {f"b/{n}.txt": text.encode(e) for n, e in enumerate(["utf-8-sig", "utf-16", "cp1252"])}
    texts = read("a/1.txt a/2.txt", files | {"b/8.txt": b" \n"})
    assert cells(texts, "text")[2:] == [text] * 3
    assert "b/8.txt" in texts.notes[0] and "cp1252" in texts.notes[1]
    files["b/2.txt"] = "Хороший фильм".encode("cp1251")
    chosen = read("a/1.txt", files, options=ReadOptions(encoding="cp1251"))
    assert cells(chosen, "text")[1:] == [text, text, "Хороший фильм"]


def test_new_texts_need_no_classes(read):
    new = read("1.txt 2.txt B/1.txt c/1.txt", like=read(FOUR))
    assert (cells(new), new.files[2]) == (["", "", "b", ""], "B/1.txt")


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("1.txt 2.txt 3.txt 4.txt", "texts of .* are not sorted into classes"),
        ("a/1.txt a/2.txt a/3.txt a/4.txt", "only one class, “a”.*class's texts"),
    ],
)
def test_a_refusal_speaks_of_texts(read, names, cause):
    with pytest.raises(LabError, match=cause):
        read(names)


@pytest.mark.parametrize(
    "content", [b"1.5 2.5\n" * 9, b"name,town\n" * 9, b"Ana B-PER\nran O\n\n" * 9, GREY]
)
def test_tables_and_other_files_are_not_texts(folder, content):
    assert read_text_files(folder(dict.fromkeys(FOUR.split(), content)), None, None) is None


def test_pictures_with_captions_stay_pictures(read):
    assert read(FOUR, dict.fromkeys(FOUR.replace("txt", "png").split(), GREY)).pixels.shape[0] == 4


def test_texts_that_would_fill_the_memory_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "memory_allowance", lambda: 1000)
    with pytest.raises(LabError, match="fewer texts"):
        read(FOUR)


@pytest.mark.slow
@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.from_regex(r"(train/|test/)?(a/|b/|unsup/)?[12](\.txt|\.csv)", fullmatch=True),
        st.binary(max_size=30) | st.text(max_size=30).map(str.encode),
        max_size=4,
    )
)
def test_any_files_give_texts_or_a_message(files):
    with tempfile.TemporaryDirectory() as root:
        path = Path(root, "any.zip")
        path.write_bytes(zipped(dict.fromkeys(FOUR.split(), TEXT) | files))
        try:
            texts = read_text_files(path, None, None)
        except LabError as error:
            assert "\n" not in str(error)
        else:
            assert texts is None or (len(set(cells(texts))) > 1 and all(cells(texts, "text")))


def test_texts_in_an_order_that_crashes_numpys_sort():
    texts = [f"Some words and then {n}" for n in (*range(0, 10_000, 2), *range(1, 10_000, 2))]
    column = make_table("texts", {"text": texts}).columns[0]
    assert column.spellings[column.cells].tolist() == texts
