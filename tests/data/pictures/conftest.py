import pytest

from labapp.data.pictures.reading import is_pictures, read_pictures
from tests.data.pictures.test_reading import GREY, zipped


@pytest.fixture(params=["folder", "zip"])
def read(request, folder):
    def save_and_read(files, **options):
        files = files if isinstance(files, dict) else dict.fromkeys(files.split(), GREY)
        is_zip = request.param == "zip"
        path = folder({"pets.zip": zipped(files)}) / "pets.zip" if is_zip else folder(files)
        assert is_pictures(path)
        return read_pictures(path, **options)

    return save_and_read
