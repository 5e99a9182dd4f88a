import gzip
import io
import struct
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from labapp import limits
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.reading import is_pictures, read_pictures
from labapp.errors import LabError
from labapp.shipped import shipped

pytestmark = pytest.mark.filterwarnings("ignore:Image size", "ignore:Corrupt EXIF")


def encoded(picture, format="PNG", **options):
    file = io.BytesIO()
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(
        file, format, **options
    )
    return file.getvalue()


def noise(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


GREY = encoded(noise(8, 8))
PETS = {"cat/1.png": GREY, "dog/1.png": GREY}


def named(pictures):
    return " ".join(pictures.classes[label] if label >= 0 else "?" for label in pictures.labels)


@pytest.mark.parametrize(
    ("files", "labels", "test_from", "note"),
    [
        ("10/a.png 2/b.PNG 2/old/c.png", "2 2 10", None, ""),
        ("x/y/cat/1.png x/y/dog/1.png x/preview.png", "cat dog", None, "x/preview.png"),
        ("x/TEST/Cat/1.png x/Train/cat/1.png x/Train/dog/1.png", "cat dog cat", 2, ""),
        ("train/A/1.png train/B/1.png test/a/1.png", "A B A", 2, ""),
        ("train/a/1.png train/b/1.png val/b/1.png", "a b b", 2, ""),
        ("train/a/1.png train/b/1.png val/b/1.png test/a/1.png", "a b b a", 3, "validation"),
        ("train/a/1.png train/b/1.png test/a/1.png test/c/1.png", "a b a c", 2, "“c”"),
        ("train/a/1.png train/b/1.png test/1.png", "a b", None, "test/1.png"),
        ("train/a/1.png train/b/1.png test/unknown/1.png", "a b", None, "test/unknown"),
        ("my_train/x/a/1.png my_train/x/b/1.png my_test/y/b/1.png", "a b b", 2, ""),
        ("a/train/1.png a/test/1.png b/train/1.png b/test/1.png", "a b a b", 2, ""),
        ("car/1.png train/1.png train/2.png", "car train train", None, ""),
        ("train/car/1.png train/train/1.png test/train/1.png", "car train train", 2, ""),
        ("cafe\u0301/1.png 猫/1.png", "café 猫", None, ""),
        ("a/1.png b/1.png a/notes.txt", "a b", None, "notes.txt"),
        (
            "a/1.png b/1.png .DS_Store a/Thumbs.db a/._1.png __MACOSX/a/1.png "
            ".ipynb_checkpoints/1.png",
            "a b",
            None,
            "",
        ),
    ],
)
def test_folders_give_the_classes_and_the_test_part(read, files, labels, test_from, note):
    pictures = read(files)
    assert (named(pictures), pictures.test_from) == (labels, test_from)
    assert note in " ".join(pictures.notes) if note else not pictures.notes


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("", "no pictures"),
        ("marks.pdf", "marks.pdf"),
        ({"a/1.png": b"", "b/1.png": b"text"}, "a/1.png.*damaged"),
        ({"a/1.heic": b"...", "b/1.heic": b"..."}, "save as JPEG"),
    ],
)
def test_a_message_names_the_cause(read, files, cause):
    with pytest.raises(LabError, match=cause):
        read(files)


@pytest.mark.parametrize(
    ("files", "test_from"),
    [("1.png 2.png", None), ("train/1.png test/1.png", 1), ("cat/1.png 2.png", None)],
)
def test_pictures_without_classes_are_all_kept_to_be_rebuilt(read, files, test_from):
    pictures = read(files)
    assert (pictures.rows, pictures.classes, pictures.test_from) == (2, (), test_from)
    assert "not sorted into classes" in pictures.notes[0]
    assert PictureChoice.proposed(pictures).task == "reconstruction"


def test_a_truncated_picture_is_skipped_and_named(read):
    pictures = read(PETS | {"cat/cut.jpg": encoded(noise(64, 64, 3), "JPEG")[:2000]})
    assert pictures.files == tuple(PETS)
    assert "cat/cut.jpg" in pictures.notes[0]
    assert np.array_equal(pictures.pixels[0, :, :, 0], noise(8, 8))


def test_every_mode_is_read_as_it_looks(folder):
    looks = noise(6, 9)
    looks[0] = 255
    see_through = np.dstack([looks] * 3 + [np.full_like(looks, 255)])
    see_through[0] = 0
    turned = Image.Exif()
    turned[0x0112] = 6
    files = {
        "a/16-bit.png": encoded(looks * np.uint16(257)),
        "a/16-bit.pgm": encoded(looks * np.uint16(257), "PPM"),
        "a/float.tif": encoded(looks / np.float32(255), "TIFF"),
        "a/alpha.png": encoded(see_through),
        "a/palette.gif": encoded(looks, "GIF"),
        "b/cmyk.tif": encoded(Image.fromarray(looks).convert("CMYK"), "TIFF"),
        "b/exif.png": encoded(np.rot90(looks), exif=turned),
        "b/misnamed.jpg": encoded(looks, "BMP"),
    }
    assert np.array_equal(read_pictures(folder(files)).pixels[..., 0], [looks] * len(files))


def test_white_strokes_on_nothing_stay_visible(folder):
    strokes = np.dstack([np.full((8, 8, 3), 255, np.uint8), noise(8, 8)])
    pictures = read_pictures(folder(PETS | {"cat/1.png": encoded(strokes)}))
    assert np.array_equal(pictures.pixels[0], pictures.pixels[1])


def test_mixed_pictures_get_one_size_and_the_same_pixels_when_predicted(read):
    files = {
        "a/1.png": GREY,
        "a/2.jpg": encoded(noise(700, 1100, 3), "JPEG"),
        "b/3.png": encoded(noise(40, 30, 3)),
        "b/10.png": encoded(noise(600, 600)),
    }
    learned = read(files)
    assert learned.pixels.shape == (4, 160, 160, 3)
    again = read({name[2:]: content for name, content in files.items()}, like=learned)
    assert again.files == ("1.png", "2.jpg", "3.png", "10.png")
    assert (named(again), again.classes) == ("? ? ? ?", ("a", "b"))
    assert np.array_equal(again.pixels, learned.pixels)


def test_new_pictures_are_labelled_with_the_known_classes(read):
    assert named(read("x/DOG/1.png x/fox/1.png", like=read(PETS))) == "dog ?"


def test_a_single_file_can_be_predicted_but_not_learned_from(folder):
    root = folder(PETS)
    assert read_pictures(root / "cat/1.png", like=read_pictures(root)).rows == 1
    with pytest.raises(LabError, match="single file"):
        read_pictures(root / "cat/1.png")


def test_a_link_to_a_folder_above_is_not_followed(folder):
    root = folder(PETS)
    try:
        (root / "cat/up").symlink_to(root.parent, target_is_directory=True)
    except OSError:
        pytest.skip("This account cannot make links.")
    assert read_pictures(root).rows == 2


def test_mnist_and_new_digits(folder):
    mnist = read_pictures(shipped("sample_data", "mnist"))
    assert (mnist.rows, mnist.test_from) == (70_000, 60_000)
    assert mnist.are_digits is True
    assert mnist.labels[[0, 60_000]].tolist() == [5, 7]
    seven = mnist.pixels[60_000, :, :, 0]
    photo = Image.fromarray(255 - np.pad(seven, ((0, 30), (50, 0)))).resize((1560, 1160))
    files = {"1.png": encoded(seven), "2.jpg": encoded(photo.convert("RGB"), "JPEG")}
    new = read_pictures(folder(files | {"3.png": encoded(Image.new("L", (50, 50)))}), like=mnist)
    assert np.array_equal(new.pixels[0, :, :, 0], seven)
    assert np.corrcoef(new.pixels.reshape(2, -1))[0, 1] > 0.85
    assert "blank" in new.notes[0]


IDX = {
    "train-images-idx3-ubyte": idx(noise(3, 4, 5)),
    "train-labels-idx1-ubyte": idx(np.uint8([10, 2, 10])),
    "t10k-images.idx3-ubyte.gz": gzip.compress(idx(noise(1, 4, 5)), mtime=0),
    "t10k-labels.idx1-ubyte": idx(np.uint8([2])),
}


def test_idx_files(read):
    twice = {"train-images-idx3-ubyte.gz": gzip.compress(IDX["train-images-idx3-ubyte"])}
    pictures = read({f"raw/{name}": content for name, content in (IDX | twice).items()})
    assert (named(pictures), pictures.test_from) == ("10 2 10 2", 3)
    assert np.array_equal(pictures.pixels[..., 0], [*noise(3, 4, 5), *noise(1, 4, 5)])


@pytest.mark.parametrize("name", list(IDX)[:2])
def test_one_idx_file_finds_its_partner(folder, name):
    assert named(read_pictures(folder(IDX) / name)) == "10 2 10"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"train-images-idx3-ubyte": idx(noise(3, 4, 5))[:-1]}, "incomplete"),
        ({"train-labels-idx1-ubyte": idx(noise(2))}, "2 labels for 3"),
        ({"train-images-idx3-ubyte": idx(noise(3, 5, 5))}, "differ in size"),
        ({"train-images-idx3-ubyte": b"\0\0\x08\x03\x7f\0\0\0\0\0\0\4\0\0\0\5"}, "limit"),
        ({"other-images-idx3-ubyte": idx(noise(3, 4, 5))}, "several sets"),
    ],
)
def test_faulty_idx_files(read, change, cause):
    with pytest.raises(LabError, match=cause):
        read(IDX | change)


def test_tables_and_workbooks_are_not_pictures(folder):
    files = {
        "a.csv": b"a,b\n1,2",
        "a.csv.gz": gzip.compress(b"a,b\n1,2"),
        "a.xlsx": zipped({"[Content_Types].xml": b""}),
        "cut.xlsx": zipped(PETS)[:50],
    }
    root = folder(files)
    assert not any(is_pictures(root / name) for name in [*files, "absent.csv"])


def test_a_huge_picture_is_skipped_unread(folder):
    huge = {f"cat/{side}.pgm": b"P5 %d %d 255 " % (side, side) for side in (8_000, 10_000, 50_000)}
    assert "3 files (over the limit" in read_pictures(folder(PETS | huge)).notes[0]


def test_a_zip_that_unpacks_to_far_more_is_refused(folder, monkeypatch):
    monkeypatch.setattr("labapp.data.listing.LARGE_ZIP", 1000)
    root = folder({"a.zip": zipped(PETS | {"cat/2.bmp": bytes(1_000_000)})})
    with pytest.raises(LabError, match="times its size"):
        read_pictures(root / "a.zip")


def test_too_many_classes_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "CLASSES", 2)
    with pytest.raises(LabError, match="3 classes"):
        read("a/1.png b/1.png c/1.png")


def test_short_memory_gives_a_smaller_size_and_then_a_refusal(read, monkeypatch):
    files = dict.fromkeys(PETS, encoded(noise(200, 200, 3)))
    monkeypatch.setattr(limits, "memory_allowance", lambda: 100_000)
    assert read(files).pixels.shape == (2, 48, 48, 3)
    monkeypatch.setattr(limits, "memory_allowance", lambda: 10_000)
    with pytest.raises(LabError, match="memory"):
        read(files)


@pytest.mark.parametrize("files", [PETS, IDX])
def test_progress_rises_and_can_cancel(read, files, monkeypatch):
    def read_with(listener):
        for module in ("reading", "idx"):
            monkeypatch.setattr(f"labapp.data.pictures.{module}.report_progress", listener)
        read(files)

    shares = []
    read_with(shares.append)
    assert shares == sorted(shares) and len(set(shares)) > 1

    def cancel(share):
        if 0 < share < 1:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        read_with(cancel)


SOUND = [
    zipped(PETS),
    zipped(IDX),
    *IDX.values(),
    *(encoded(noise(9, 7, 3), kind) for kind in ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")),
]


@pytest.mark.slow
@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=list(HealthCheck),
)
@given(
    st.sampled_from([b"", *SOUND]),
    st.lists(st.tuples(st.integers(0, 700), st.binary(max_size=4)), max_size=3),
    st.sampled_from(["a.zip", "a.png", "a-idx3-ubyte", "a"]),
)
def test_any_bytes_give_pictures_or_a_message(folder, content, changes, name):
    for place, new in changes:
        place %= len(content) + 1
        content = content[:place] + new + content[place + len(new) :] if new else content[:place]
    root = folder({name: content} | PETS)
    digits = read_pictures(folder(dict.fromkeys(PETS, encoded(np.eye(28, dtype=np.uint8) * 255))))
    for path, like in [(root / name, None), (root / name, digits), (root, None)]:
        try:
            pictures = read_pictures(path, like=like)
        except LabError as error:
            assert "\n" not in str(error)
        else:
            assert pictures.rows == len(pictures.labels) > 0
