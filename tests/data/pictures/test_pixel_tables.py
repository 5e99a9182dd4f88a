import numpy as np
import pytest

from labapp.data.pictures.pictures import resized
from labapp.data.pictures.reading import pictures_from_table, read_pictures
from labapp.data.tables.reading import read_text
from labapp.shipped import shipped

MNIST = read_pictures(shipped("sample_data", "mnist", "t10k-images-idx3-ubyte.gz"))
PIXELS, LABELS = MNIST.pixels[:40], MNIST.labels[:40]
FLAT = PIXELS.reshape(40, -1)
NAMES = [f"pixel{i}" for i in range(784)]


def table(columns, header=None):
    rows = ([header] if header else []) + np.column_stack(columns).tolist()
    return read_text("\n".join(",".join(map(str, row)) for row in rows), "digits")


@pytest.mark.parametrize(
    ("columns", "header"),
    [
        ([LABELS, FLAT], ["label", *NAMES]),
        ([FLAT, LABELS], [*NAMES, "class"]),
        ([FLAT, LABELS], [*range(784), "y"]),
        ([FLAT[:, ::-1], LABELS], [*NAMES[::-1], "label"]),
        ([LABELS, FLAT, LABELS % 2], ["label", *NAMES, "writer"]),
        ([LABELS, FLAT], None),
        ([FLAT, LABELS], None),
        ([np.arange(40), FLAT, LABELS], ["", *NAMES, "label"]),
        ([LABELS, (FLAT / 255).round(4)], None),
    ],
)
def test_the_label_and_pixels_are_found(columns, header):
    pictures = pictures_from_table(table(columns, header))
    assert np.array_equal(pictures.pixels, PIXELS)
    assert [float(pictures.classes[label]) for label in pictures.labels] == LABELS.tolist()
    assert pictures.are_digits


@pytest.mark.parametrize(
    ("columns", "header"),
    [([FLAT], None), ([FLAT], NAMES), ([np.arange(40), FLAT], ["id", *NAMES])],
)
def test_a_table_to_predict_needs_no_label(columns, header):
    pictures = pictures_from_table(table(columns, header))
    assert np.array_equal(pictures.pixels, PIXELS)
    assert set(pictures.labels) == {-1}


def test_one_new_row_gets_the_known_classes():
    pictures = pictures_from_table(table([LABELS[:1], FLAT[:1]]), like=MNIST)
    assert (pictures.classes, pictures.labels.tolist()) == (MNIST.classes, [7])


def test_other_sizes_must_look_like_pictures():
    small = resized(PIXELS, 16, 16, 1)
    assert np.array_equal(pictures_from_table(table([LABELS, small.reshape(40, -1)])).pixels, small)
    random = np.random.default_rng(0)
    counts = random.integers(0, 256, (40, 100))
    spectra = 128 + random.integers(-3, 4, (40, 100)).cumsum(axis=1)
    for values in (counts, spectra, counts % 5, FLAT - 0.5):
        assert pictures_from_table(table([LABELS, values])) is None


def test_a_label_never_stands_in_for_a_lost_pixel():
    assert pictures_from_table(table([LABELS, FLAT[:, :-1]], ["label", *NAMES[:-1]])) is None
