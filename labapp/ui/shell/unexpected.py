"""What happens to an error that nothing expected: it is logged, and shown once."""

import logging
import platform
import sys
import threading
import time
import traceback
from contextlib import suppress
from functools import cached_property
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from labapp import __version__
from labapp.errors import LabError
from labapp.ui.files.autosave import Autosave
from labapp.ui.files.own_folders import writable_folder
from labapp.ui.widgets.parts import message_box

LOG_BYTES, OLD_LOGS = 500_000, 2
QUIET_SECONDS = 30  # painting or a timer can raise the same error many times a second


class ErrorReporter(QObject):
    _caught = Signal(str, bool)  # the details, and whether this error is a new one

    def __init__(self, window: QWidget, autosave: Autosave) -> None:
        super().__init__(window)
        self._window, self._autosave = window, autosave
        self._reported_at: dict[object, float] = {}
        self._box: QMessageBox | None = None
        # Queued, since a dialog can be opened neither from another thread nor while painting.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = self._catch
        threading.excepthook = lambda hook: self._catch(*hook[:3])

    def _catch(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        places = [(frame.f_code, line) for frame, line in traceback.walk_tb(trace)]
        fault, now = (kind, *places[-1:]), time.monotonic()
        before = self._reported_at.get(fault)
        if before is None or now - before > QUIET_SECONDS:
            self._reported_at[fault] = now
            heading = f"Layer Lab {__version__}, Python {platform.python_version()}, {sys.platform}"
            details = "".join([heading, "\n", *traceback.format_exception(kind, error, trace)])
            self._log[0].error(details)
            self._caught.emit(details, before is None)
        # A painter that the failed code still holds would make Qt crash when the painting ends.
        traceback.clear_frames(trace)

    @cached_property
    def _log(self) -> tuple[logging.Logger, Path | None]:
        log = logging.Logger("labapp")
        log.addHandler(logging.StreamHandler())
        with suppress(LabError, OSError):
            path = writable_folder("logs") / "errors.log"
            file = RotatingFileHandler(
                path, "a", LOG_BYTES, OLD_LOGS, "utf-8", errors="backslashreplace"
            )
            file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            log.addHandler(file)
            return log, path
        return log, None

    def _show(self, details: str, is_new: bool) -> None:
        if not is_new:
            notice = "The same thing went wrong again. Save your work, and restart Layer Lab."
            self._autosave.document.warn(notice)
        elif self._box:
            self._box.setDetailedText(f"{self._box.detailedText()}\n{details}")
        else:
            self._open_box(details)
            self._autosave.write()

    def _open_box(self, details: str) -> None:
        path = self._log[1]
        where = f"The details are also in {path}" if path else "No log could be written."
        self._box = box = message_box(
            self._window,
            "Something went wrong in Layer Lab.",
            f"Your work is still here, and can be saved.\n\n{where}",
        )
        box.setDetailedText(details)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Ok))
        box.setEscapeButton(QMessageBox.StandardButton.Ok)
        copy = box.addButton("&Copy details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.disconnect()  # or it would close the dialog
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(box.detailedText()))
        box.finished.connect(self._forget_box)
        box.show()

    def _forget_box(self) -> None:
        self._box = None
