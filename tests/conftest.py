import hashlib
import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

import labapp.ui  # noqa: F401  (before pytest-qt loads Qt, which under Anaconda needs it)
from labapp import pretrained_file
from labapp.training.threads import limit_blas_threads
from tests.random_mobilenet import random_file

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HF_HUB_OFFLINE"] = "1"  # a stray click on Download reaches nothing

_numbers = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def _threads_as_in_the_lab():
    """Spare BLAS threads spin while they wait, and take the cores from the other workers."""
    limit_blas_threads()


@pytest.fixture(scope="session", autouse=True)
def _weights_folders(tmp_path_factory):
    """Hides this computer's weights from fixtures that outlast one test."""
    folders = tmp_path_factory.mktemp("weights")
    os.environ[pretrained_file.FOLDER_VARIABLE] = str(folders / "none")
    return folders


@pytest.fixture(autouse=True)
def weights_folder(_weights_folders):
    """Where the lab looks for pretrained weights. Each test, and any process that it starts, has none."""
    folder = _weights_folders / str(next(_numbers))
    with pytest.MonkeyPatch.context() as patch:  # not the test's own, which the test may undo
        patch.setenv(pretrained_file.FOLDER_VARIABLE, str(folder))
        patch.setattr(pretrained_file, "_held", b"")
        yield folder


def _install(contents, folder):
    folder.mkdir(exist_ok=True)
    (folder / pretrained_file.NAME).write_bytes(contents)
    yield folder / pretrained_file.NAME
    (folder / pretrained_file.NAME).unlink(missing_ok=True)


@pytest.fixture
def random_weights(tmp_path_factory, monkeypatch):
    """The contents of a file that the lab takes for the real one. It is not yet fetched."""
    checksum = hashlib.sha256(random_file()).hexdigest()
    monkeypatch.setattr(pretrained_file, "SHA256", checksum)
    start_up = tmp_path_factory.mktemp("start-up")  # tells the processes that the test starts
    (start_up / "sitecustomize.py").write_text(
        f"from labapp import pretrained_file\npretrained_file.SHA256 = {checksum!r}\n"
    )
    for folder in (Path(__file__).parents[1], start_up):
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return random_file()


@pytest.fixture
def pretrained(random_weights, weights_folder):
    """The path of fetched weights. They are random, so they need no download."""
    yield from _install(random_weights, weights_folder)


@pytest.fixture(scope="session")
def _downloaded(tmp_path_factory):
    folder, online = tmp_path_factory.mktemp("hub"), os.environ | {"HF_HUB_OFFLINE": "0"}
    command = [sys.executable, "-m", "labapp", "fetch", "--to", folder]
    subprocess.run(command, env=online, cwd=Path(__file__).parents[1], check=True)
    return (folder / pretrained_file.NAME).read_bytes()


@pytest.fixture
def real_pretrained(request, weights_folder):
    """The path of the real weights, fetched. They are downloaded once."""
    assert request.node.get_closest_marker("slow"), "only a slow test may download"
    yield from _install(request.getfixturevalue("_downloaded"), weights_folder)
