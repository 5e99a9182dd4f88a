"""Answers whatever dialog comes up. File dialogs only ever get a path on the desk."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QProgressDialog,
)
from shiboken6 import isValid


class Answerer:
    def __init__(self, student):
        self.student, self.random = student, student.random
        self._answering = []
        self.timer = QTimer(interval=5)
        self.timer.timeout.connect(self._look)
        self.timer.start()

    def _look(self):
        dialog = QApplication.activeModalWidget()
        if dialog and dialog not in self._answering and not isinstance(dialog, QProgressDialog):
            self._answering.append(dialog)
            # An answer may raise another dialog, which this timer has to be free to see.
            QTimer.singleShot(0, partial(self._answer, dialog))

    def _answer(self, dialog):
        try:
            if not (isValid(dialog) and dialog.isVisible()):
                return
            if isinstance(dialog, QFileDialog):
                self._name_a_file(dialog)
            elif isinstance(dialog, QMessageBox):
                button = self.random.choice(dialog.buttons())
                self.student.note(f"  {dialog.text()[:90]!r}: {button.text()}")
                button.click()
            elif isinstance(dialog, QDialog):
                self.student.note(f"  in {type(dialog).__name__}")
                for _ in range(self.random.randrange(5)):
                    self.random.choice([self.student.choose, self.student.press_button])()
                    if not (isValid(dialog) and dialog.isVisible()):
                        return
                self.student.hands.press("Return")
            if isValid(dialog) and dialog.isVisible():
                dialog.reject()
        finally:
            self._answering.remove(dialog)

    def _name_a_file(self, dialog):
        desk, random = self.student.desk, self.random
        if random.random() < 0.1:
            return
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            kind = random.choice(dialog.nameFilters())
            dialog.selectNameFilter(kind)
            dialog.filterSelected.emit(kind)
            path = desk / "out" / random.choice(["mine", "run 0.01", "é & ü", "a", "b", "c"])
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = desk / random.choice(["photos", "out"])
        else:
            path = self.student.some_file()
        self.student.note(f"  {dialog.windowTitle()}: {path.name}")
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
