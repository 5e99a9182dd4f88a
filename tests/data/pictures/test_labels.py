"""Classes that come from a table of labels, or from the files' names."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp import limits
from labapp.data.sources import read_source
from labapp.errors import LabError
from tests.data.pictures.test_reading import GREY, named, zipped

FOUR = "images/1.png images/2.png images/3.png images/4.png"
KAGGLE = "train/1.png train/2.png train/3.png train/4.png test/1.png test/2.png"


def table(heading, name="{}", row="{name},{label}"):
    labels = enumerate(["cat", "dog", "dog", "cat"], 1)
    rows = [row.format(name=name.format(n), label=label, n=n) for n, label in labels]
    return "\n".join(filter(None, [heading, *rows]))


def files(pictures, tables=None):
    texts = {name: text.encode() for name, text in (tables or {}).items()}
    return dict.fromkeys(pictures.split(), GREY) | texts


@pytest.mark.parametrize(
    "text",
    [
        table("file,label", "{}.png"),
        table("", "{}.png", '{{"file_name": "{name}", "label": "{label}"}}'),
        table("", "{}.png"),
        table(""),
        table("id,breed", "00{}"),
        table("path;kind", "./images/{}.PNG", "{name};{label}"),
        table("label\tpath", "C:\\Ana\\images\\{}.png", "{label}\t{name}"),
        table("", "{}.png", "{name} {label}"),
        table(",Width,Image,Class,class_id", "{}.png", "{n},8,{name},{label},{n}"),
        "filename, cat, dog, Unlabeled\n1.png, 1, 0, 0\n2.png, 0, 1, 0\n3.png, 0, 1, 0\n4.png, 1, 0, 0",
    ],
)
def test_a_table_gives_the_classes(read, text):
    pictures = read(files(FOUR, {"labels.csv": text}))
    assert (named(pictures), pictures.test_from) == ("cat dog dog cat", None)
    assert len(pictures.notes) == 1 and "labels.csv" in pictures.notes[0]


@pytest.mark.parametrize(
    ("pictures", "tables", "labels", "test_from", "note"),
    [
        (
            KAGGLE,
            {
                "train.csv": table("id,label"),
                "test.csv": "id,camera\n1,a\n2,b",
                "sample_submission.csv": "id,label\n1,cat\n2,dog",
            },
            "cat dog dog cat",
            None,
            "test/1.png",
        ),
        (KAGGLE, {"labels.csv": table("id,label")}, "cat dog dog cat", None, "test/1.png"),
        (
            KAGGLE,
            {"train.csv": table("id,label"), "test.csv": "id,label\n1,dog\n2,Dog"},
            "cat dog dog cat dog dog",
            4,
            "",
        ),
        (
            KAGGLE,
            {
                "train/_classes.csv": "filename,a,b\n1.png,1,0\n2.png,0,1\n3.png,0,1\n4.png,1,1",
                "test/_classes.csv": "filename,a,b\n1.png,0,1\n2.png,1,0",
            },
            "a b b b a",
            3,
            "train/4.png",
        ),
        (
            FOUR,
            {"a.csv": "id,set,kind\n1,test,a\n2,train,a\n3,train,b\n4,train,b"},
            "a b b a",
            3,
            "",
        ),
        (FOUR, {"a.csv": table("id,label") + "\n9,cat"}, "cat dog dog cat", None, "no file: “9”"),
        (FOUR, {"a.csv": table("id,label") + "\n1,dog"}, "dog dog cat", None, "more than one"),
        (FOUR, {"a.csv": "id,label\n1,a\n2,\n3,b\n4,b"}, "a b b", None, "images/2.png"),
        (
            "images_part_1/1.png images_part_1/2.png images_part_2/3.png images_part_2/4.png",
            {"metadata.csv": table("id,dx")},
            "cat dog dog cat",
            None,
            "",
        ),
        ("a/1.png a/2.png b/3.png b/4.png", {"x.csv": table("id,owner")}, "a a b b", None, "x.csv"),
        (
            "a/1.png a/2.png b/3.png b/4.png",
            {"x.csv": table("id,label")},
            "cat dog dog cat",
            None,
            "",
        ),
        (
            "a_1.png a_2.png b_1.png b_2.png",
            {"list.txt": "a_1 1 0\na_2 1 0\nb_1 2 1\nb_2 2 1"},
            "a a b b",
            None,
            "names",
        ),
        (
            "1_left.png 1_right.png 2_left.png 2_right.png",
            {"x.csv": "image,level\n1_left,0\n1_right,0\n2_left,3\n2_right,3"},
            "0 0 3 3",
            None,
            "level",
        ),
        ("cat_images/1.png dog_images/2.png", {}, "cat_images dog_images", None, ""),
        ("cat.0.png cat.12.png dog.1.png dog.2.png", {}, "cat cat dog dog", None, "names"),
        ("1_cat.png 2_dog.png 3_Cat.png 4-dog.png", {}, "cat dog cat dog", None, ""),
        ("a1.png a2.png b(1).png b(2).png", {}, "a a b b", None, ""),
        (
            "images/Manx_1.png images/Manx_2.png images/shiba_inu_1.png images/shiba_inu_2.png "
            "annotations/trimaps/Manx_1.png",
            {},
            "Manx Manx shiba_inu shiba_inu",
            None,
            "trimaps",
        ),
        (
            "train/a.1.png train/a.2.png train/b.1.png train/b.2.png test1/1.png",
            {},
            "a a b b",
            None,
            "test1/1.png",
        ),
        ("train/a1.png train/b1.png test/a_test.png test/b_test.png", {}, "a b a b", 2, ""),
        ("train/a.1.png train/b.1.png test/a.2.png test/b.2.png", {}, "a b a b", 2, ""),
    ],
)
def test_layouts(read, pictures, tables, labels, test_from, note):
    found = read(files(pictures, tables))
    assert (named(found), found.test_from) == (labels, test_from)
    assert note in " ".join(found.notes)


@pytest.mark.parametrize(
    "starts",
    [
        "IMG_001 DSC_001",
        "DSCN001 P101000",
        "ABCD001 WXYZ001",
        "image photo_",
        "img_ IMG_E001",
        "train_ test_",
        "Screenshot_2020-01-01_at_ PXL_20200101_",
    ],
)
def test_no_classes_are_made_of_names_that_a_machine_gave(read, starts):
    files = " ".join(f"{start}{n}.png" for start in starts.split() for n in range(3))
    assert read(files).classes == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("id,label", "other{}"), "No column of “a.csv” holds the files' names"),
        (table("id,weight", row="{name},{n}.5"), "“a.csv” has no column with one class"),
        ("id,a,b,c\n1,1,1,0\n2,0,1,1\n3,1,0,1\n4,1,1,1", "no column with one class"),
        ("id,label", "“a.csv” could not be read"),
    ],
)
def test_a_refusal_speaks_of_the_table(read, text, cause):
    with pytest.raises(LabError, match=cause):
        read(files(FOUR, {"a.csv": text}))


def test_the_table_alone_points_to_its_folder_unless_it_has_features(folder):
    measured = table("file,width,label", "{}.png", "{name},{n}.5,{label}")
    root = folder(files("", {"a.csv": table("file,label", "{}.png"), "b.csv": measured}))
    assert read_source(root / "b.csv").rows == 4
    with pytest.raises(LabError, match="Open the folder that holds both"):
        read_source(root / "a.csv")


def test_new_pictures_are_labelled_in_the_same_ways(read):
    like = read("cat/1.png dog/1.png")
    assert named(read("Dog.1.png fox.1.png", like=like)) == "dog ?"
    assert named(read(files(FOUR, {"a.csv": table("id,label")}), like=like)) == "cat dog dog cat"
    assert named(read(files(FOUR, {"a.csv": "\0"}), like=like)) == "? ? ? ?"


def test_too_many_classes_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "CLASSES", 1)
    with pytest.raises(LabError, match="2 classes"):
        read(files(FOUR, {"a.csv": table("id,label")}))


CELLS = st.sampled_from(
    ["1", "2", "0", "1.png", "a_1", "cat", "dog", "label", "test", "1.5", '"', ""]
)
PATHS = st.tuples(
    st.sampled_from(["", "train/", "test/", "images/", "cat/", "train/dog/", "unsup/", "masks/"]),
    st.sampled_from(["1", "2", "a_1", "a_2", "b_1", "b_2", "IMG_0001", "_"]),
).map("".join)


@pytest.mark.slow
@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sets(PATHS, max_size=8),
    st.dictionaries(
        st.sampled_from(["a.csv", "train.csv", "test.csv", "test/a.txt"]),
        st.lists(st.lists(CELLS, min_size=2, max_size=3).map(",".join), max_size=6).map("\n".join),
    ),
)
def test_any_folder_gives_pictures_or_a_message(names, tables):
    with tempfile.TemporaryDirectory() as root:
        path = Path(root, "any.zip")
        path.write_bytes(zipped(files(" ".join(f"{name}.png" for name in {*names, "1"}), tables)))
        try:
            pictures = read_source(path)
        except LabError as error:
            assert "\n" not in str(error)
        else:
            if pictures.classes:
                assert len(pictures.classes) > 1 and pictures.labels.min() >= 0
            else:
                assert pictures.labels.max() < 0 and "not sorted into classes" in pictures.notes[0]
            assert read_source(path, like=pictures).rows == len({*names, "1"})
