import io
import zipfile

import numpy as np
import pytest

from labapp.project.array_archive import write_arrays

NOISE = np.random.default_rng(0).integers(0, 256, (40, 64, 64, 3), np.uint8)


@pytest.mark.parametrize(
    ("pixels", "packing"),
    [
        (NOISE, zipfile.ZIP_STORED),
        (NOISE * (NOISE > 230), zipfile.ZIP_DEFLATED),
        (np.concatenate([NOISE[:5], 0 * NOISE]), zipfile.ZIP_DEFLATED),
        (NOISE.T, zipfile.ZIP_STORED),
    ],
)
def test_data_is_deflated_only_if_that_makes_it_much_smaller(pixels, packing):
    (member,) = write_arrays(file := io.BytesIO(), {"pixels": pixels}, lambda _: True)
    assert member.compress_type == packing
    file.seek(0)
    assert np.array_equal(np.load(file)["pixels"], pixels)
