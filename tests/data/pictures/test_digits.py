import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw

from labapp.data.pictures.digits import are_centred, as_digit, as_mnist, has_mnist_form
from labapp.data.pictures.pictures import resized
from labapp.data.pictures.reading import read_pictures
from labapp.shipped import shipped

TWO = [(0, 0.2), (0.3, 0), (0.6, 0.15), (0.55, 0.45), (0, 1), (0.7, 1)]


def drawn(size=180, pen=18, corner=(60, 40), sheet=(280, 280)):
    picture = Image.new("L", sheet)
    points = [(corner[0] + x * size, corner[1] + y * size) for x, y in TWO]
    ImageDraw.Draw(picture).line(points, 255, pen, joint="curve")
    return np.array(picture)


def likeness(digit):
    """Centring rounds to whole pixels, so a like digit can lie one pixel off."""
    usual = as_mnist(drawn()).ravel()
    nearby = [np.roll(digit, (y, x), (0, 1)).ravel() for y in (-1, 0, 1) for x in (-1, 0, 1)]
    return np.corrcoef(usual, nearby)[0, 1:].max()


@pytest.mark.parametrize(
    ("size", "pen", "corner"),
    [(250, 2, (20, 10)), (250, 18, (20, 10)), (60, 18, (200, 200)), (25, 3, (5, 240))],
)
def test_any_size_pen_and_place_give_the_same_digit(size, pen, corner):
    digit = as_mnist(drawn(size, pen, corner))
    assert (digit.dtype, digit.shape, digit.max()) == (np.uint8, (28, 28), 255)
    assert np.count_nonzero(digit.any(axis=1)) == 20
    for place in np.indices((28, 28)):
        assert np.average(place, weights=digit) == pytest.approx(14, abs=0.5)
    assert digit.mean() == pytest.approx(as_mnist(drawn()).mean(), rel=0.2)
    assert likeness(digit) > 0.85


@pytest.mark.parametrize(("paper", "ink"), [(230, 40), (110, 30), (220, 150), (50, 220)])
def test_a_photo_with_a_shadow_grain_and_a_speck(paper, ink):
    strokes = drawn(250, 8, (380, 100), (640, 480)) / 255
    strokes[400:405, 50:55] = 1
    rows, columns = np.indices(strokes.shape)
    light = (1 - columns / 2500) * np.where(rows + columns > 700, 0.7, 1)
    grain = np.random.default_rng(0).normal(0, 2, strokes.shape)
    photos = np.array([paper + (ink - paper) * strokes, paper + 0 * strokes]) * light + grain
    written, blank = np.rint(photos).clip(0, 255).astype(np.uint8)
    assert likeness(as_mnist(written)) > 0.9
    assert as_mnist(blank) is None


def test_the_ink_colour_makes_no_difference():
    assert np.array_equal(as_mnist(255 - drawn()), as_mnist(drawn()))


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_gives_nothing(level):
    assert as_mnist(np.full((280, 280), level, np.uint8)) is None


def test_without_centring_the_digit_stays_in_its_corner():
    digit = as_mnist(drawn(60, 18, (200, 200)), centre=False)
    assert digit[18:, 18:].sum() == digit.sum() > 0


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=200)), st.booleans())
def test_any_sheet_gives_a_digit_or_nothing(sheet, centre):
    digit = as_mnist(sheet, centre)
    assert digit is None or digit.shape == (28, 28)


def test_every_mnist_digit_is_left_as_it_is():
    assert has_mnist_form(read_pictures(shipped("sample_data", "mnist")).pixels).all()


def test_a_set_with_another_framing_keeps_it_but_a_blank_is_still_blank():
    large = resized(drawn(size=250, corner=(10, 10))[None, :, :, None], 28, 28, 1)
    assert not are_centred(large)
    assert np.array_equal(as_digit(large[0], centred=False), large[0])
    assert has_mnist_form(as_digit(large[0], centred=True)[None]).all()
    assert as_digit(0 * large[0], centred=False) is None
