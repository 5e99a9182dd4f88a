"""What is particular to Windows and macOS. Most of it can be checked on any system."""

import sys
import threading

import pytest
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_info

from labapp import blas, in_use
from labapp.cli import launcher
from labapp.cli import main as command_line
from labapp.data.tables.files import read_bytes
from labapp.errors import LabError
from labapp.export import bundle
from labapp.files import require_writable, write_text
from labapp.training.threads import limit_blas_threads
from labapp.ui.drawing.theme import look

IS_OPEN = r"marks\.csv is open in another program"


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.mark.skipif(sys.platform == "darwin", reason="Apple's BLAS cannot be asked")
def test_a_job_can_lower_the_windows_blas_limit():
    def job():
        with blas.one_thread():
            seen.append(blas_threads())

    seen = []
    blas.set_threads(2)
    try:
        thread = threading.Thread(target=job)
        thread.start()
        thread.join()
        assert (seen, blas_threads()) == ([{1}], {2})
    finally:
        limit_blas_threads()


@pytest.fixture
def open_in_excel(tmp_path, monkeypatch):
    path = tmp_path / "marks.csv"
    path.write_text("old")
    monkeypatch.setattr(in_use, "WAITS", (0,))
    if sys.platform != "win32":
        monkeypatch.setattr(in_use, "_is_open", lambda asked: asked.name == path.name)
    with path.open():
        yield path


@pytest.mark.parametrize(
    "attempt",
    [
        require_writable,
        lambda path: write_text(path, "new"),
        lambda path: bundle.write({path.with_name("net.py"): b"new", path: b"new"}),
    ],
)
def test_a_file_that_is_open_elsewhere_is_named_and_left_alone(open_in_excel, attempt):
    with pytest.raises(LabError, match=IS_OPEN):
        attempt(open_in_excel)
    assert [each.read_text() for each in open_in_excel.parent.iterdir()] == ["old"]


def test_a_table_that_is_locked_against_reading_is_named(open_in_excel, monkeypatch):
    def refuse(_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(type(open_in_excel), "read_bytes", refuse)
    with pytest.raises(LabError, match=IS_OPEN):
        read_bytes(open_in_excel)


def test_saving_waits_for_a_virus_scanner(tmp_path, monkeypatch):
    answers = [False, True]
    monkeypatch.setattr(in_use, "_is_open", lambda _: answers.pop())
    write_text(tmp_path / "a", "new")
    assert ((tmp_path / "a").read_text(), answers) == ("new", [])


@pytest.mark.parametrize("error", [ImportError("DLL load failed"), LabError("No such file.")])
def test_with_no_terminal_an_error_is_shown_and_logged(error, tmp_path, monkeypatch):
    def fail(_):
        raise error

    shown = []
    monkeypatch.setattr(command_line, "_open_window", fail)
    monkeypatch.setattr(launcher, "_show_box", shown.append)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    with monkeypatch.context() as pythonw:
        pythonw.setattr(sys, "stdout", None)
        pythonw.setattr(sys, "stderr", None)
        assert command_line.main([])
        sys.stdout.close()
        sys.stderr.close()
    (log,), (text,) = tmp_path.rglob("*.log"), shown
    assert str(error) in text and str(log) in text and "in fail" in log.read_text("utf-8")


def test_menus_lists_and_tips_have_the_labs_font(qapp):
    look.choose(look.preference)
    kinds = "QMenu", "QAbstractItemView", "QMessageBox", "QTipLabel"
    assert {QApplication.font(kind).family() for kind in kinds} == {"Inter"}
