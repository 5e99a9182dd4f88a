import ast
import hashlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from labapp import pretrained_file
from labapp.cli.main import main
from labapp.pretrained_file import HUB_MODEL, HUB_NAME, NAME
from labapp.shipped import PACKAGE
from tests.hub import serving


@pytest.fixture
def hub(random_weights, monkeypatch):
    with serving(random_weights, monkeypatch) as hub:
        yield hub


def refusal(capsys, *words):
    assert main(["fetch", *map(str, words)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_it_downloads_once_and_sends_no_token(hub, weights_folder, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    assert main(["fetch"]) == main(["fetch"]) == main(["fetch", "--to", str(tmp_path / "a/b")]) == 0
    (request,) = hub.requests
    assert request.path == f"/{HUB_MODEL}/{HUB_NAME}"
    assert "made-up" not in str(request.headers)
    for folder in (weights_folder, tmp_path / "a/b"):
        assert [(each.name, each.read_bytes()) for each in folder.iterdir()] == [(NAME, hub.body)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"body": b"\n<!DOCTYPE html><p>Sign in"}, "web page"),
        ({"status": 403}, "HTTP 403"),
        ({"missing": 5}, "broke off"),
        ({"body": b"other weights"}, "checksum"),
        ({"body": bytes(pretrained_file.BYTES + 10**6)}, "checksum"),
    ],
)
def test_a_bad_reply_is_named_and_leaves_nothing(hub, weights_folder, capsys, reply, cause):
    vars(hub).update(reply)
    assert cause in refusal(capsys)
    assert not any(weights_folder.iterdir()) and not pretrained_file.is_here()


@pytest.mark.slow
def test_no_network(hub, capsys, monkeypatch):
    def unreachable(*_, **__):
        raise OSError("Network is unreachable")

    monkeypatch.setattr("socket.create_connection", unreachable)
    assert "could not be reached" in refusal(capsys)


def test_a_folder_that_cannot_be_written_is_refused_first(tmp_path, capsys, monkeypatch):
    def denied(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "touch", denied)
    assert refusal(capsys, "--to", tmp_path).endswith(f"kept in {tmp_path}: Permission denied.")


@pytest.mark.parametrize("name", [NAME, HUB_NAME, "class.LAB", f"pretrained/{NAME}"])
def test_from_a_folder(random_weights, weights_folder, tmp_path, name):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / "another.lab").write_text("no zip")
    if name.endswith(".LAB"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(NAME, random_weights)
    else:
        path.write_bytes(random_weights)
    assert main(["fetch", "--from", str(tmp_path)]) == 0
    assert (weights_folder / NAME).read_bytes() == random_weights


def test_a_wrong_source_is_named(tmp_path, capsys):
    assert "no file or folder" in refusal(capsys, "--from", tmp_path / "nowhere")
    zipfile.ZipFile(tmp_path / "a.lab", "w").close()
    assert "does not hold" in refusal(capsys, "--from", tmp_path / "a.lab")
    assert f"has no {NAME}" in refusal(capsys, "--from", tmp_path)
    (tmp_path / NAME).write_text("cut short")
    assert f"{NAME} is damaged" in refusal(capsys, "--from", tmp_path)


def test_a_damaged_copy_is_named_read_once_and_replaced(pretrained, tmp_path, monkeypatch):
    good = pretrained.rename(tmp_path / "any name")
    pretrained.write_text("cut short")
    hashed, sha256 = [], hashlib.sha256
    monkeypatch.setattr(hashlib, "sha256", lambda data: hashed.append(data) or sha256(data))
    assert not pretrained_file.is_here()
    assert f"{pretrained} is damaged" in pretrained_file.why_absent()
    assert len(hashed) == 1
    assert main(["fetch", "--from", str(good)]) == 0
    assert pretrained.read_bytes() == good.read_bytes()


def test_a_standalone_lab_looks_beside_itself(random_weights, tmp_path, monkeypatch):
    assert not pretrained_file.is_here()
    (tmp_path / "pretrained").mkdir()
    (tmp_path / "pretrained" / NAME).write_bytes(random_weights)
    monkeypatch.delenv(pretrained_file.FOLDER_VARIABLE)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "labapp"))
    assert pretrained_file.contents() == random_weights


@pytest.mark.slow
def test_only_the_download_imports_a_network_library():
    libraries = {"huggingface_hub", "socket", "ssl", "http", "request", "requests", "httpx"}
    libraries |= {"httpx2", "urllib3", "ftplib", "smtplib", "QtNetwork"}
    users = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", "") or "", *(each.name for each in node.names)]
                if libraries & {part for name in names for part in name.split(".")}:
                    users.add(path.name)
    assert users == {"fetching.py"}


WATCHED = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.__new__", "socket.getaddrinfo") and os._exit(9))
from labapp.cli.main import main
from labapp.project.work import Work
from labapp.ui.shell.app import QApplication, prepare
from labapp.ui.shell.window import MainWindow

assert main(["train", "groceries", "--epochs", "1"]) == 0
app = QApplication([])
collector, window = prepare(app), MainWindow(Work.of_sample("groceries"))
window.show()
for page in window.pages:
    window.show_page(page)
    app.processEvents()
assert window.weights.isVisible() and "huggingface_hub" not in sys.modules
window.runner.shut_down()
os._exit(0)
"""


@pytest.mark.slow
def test_photographs_without_the_weights_open_no_socket(tmp_path):
    own = dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    subprocess.run([sys.executable, "-c", WATCHED], env=os.environ | own, check=True)


@pytest.mark.slow
def test_the_hub_has_the_file_that_is_expected(real_pretrained):
    assert len(pretrained_file.contents()) == pretrained_file.BYTES
