import pytest


@pytest.fixture
def folder(tmp_path_factory):
    def save(files):
        root = tmp_path_factory.mktemp("pets")
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        return root

    return save
