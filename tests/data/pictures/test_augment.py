import numpy as np
import pytest
from PIL import Image

from labapp.data.pictures.augment import Augmentation, augmented, moved

X = np.random.default_rng(0).random((200, 9, 9, 3), np.float32)
X.flags.writeable = False


def changed(batch, **settings):
    result = augmented(batch, Augmentation(**settings), np.random.default_rng(1))
    assert (result.dtype, result.shape) == (np.float32, batch.shape)
    return result


def dots():
    batch = np.zeros((500, 21, 21, 1), np.float32)
    batch[:, 10, 17] = 1
    return batch


def places(batch):
    return np.divmod(batch.reshape(len(batch), -1).argmax(axis=1), 21)


def test_it_is_off_by_default():
    assert not Augmentation().is_on and Augmentation(flip=True).is_on
    assert changed(X) is X


def test_each_picture_gets_its_own_shift():
    found = set(zip(*places(changed(dots(), shift=2)), strict=True))
    assert found == {(y, x) for y in range(8, 13) for x in range(15, 20)}


def test_each_picture_gets_its_own_turn():
    rows, _ = places(changed(dots(), rotate=25))
    assert set(rows) == set(range(7, 14))


def test_about_half_are_mirrored():
    result = changed(X, flip=True)
    mirrored = (result == X[:, :, ::-1]).all(axis=(1, 2, 3))
    assert 80 < mirrored.sum() < 120
    assert np.array_equal(result[~mirrored], X[~mirrored])


def test_noise_has_the_stated_deviation():
    assert (changed(X, noise=0.1) - X).std() == pytest.approx(0.1, rel=0.02)


def test_moving_goes_down_right_and_anticlockwise():
    assert np.array_equal(moved(X, (2, -1))[:, 2:, :-1], X[:, :-2, 1:])
    assert np.allclose(moved(X, degrees=90), np.rot90(X, axes=(1, 2)), atol=1e-5)
    wide = np.random.default_rng(0).random((20, 30), np.float32)
    expected = np.asarray(Image.fromarray(wide).rotate(17, Image.Resampling.BILINEAR))
    turned = moved(wide[None, :, :, None], degrees=17)[0, :, :, 0]
    assert np.allclose(turned[5:-5, 5:-5], expected[5:-5, 5:-5], atol=1e-4)
