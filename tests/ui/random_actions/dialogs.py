"""Answers whatever dialog comes up. File dialogs only ever get a path on the desk."""

import time
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QProgressDialog,
    QPushButton,
)
from shiboken6 import isValid

from labapp.ui.canvas.borrow_dialog import BorrowDialog
from labapp.ui.kinds.tables.formula_dialog import FormulaDialog
from labapp.ui.lessons.names import NameDialog

PATIENCE = 1.5  # seconds of this process's own work behind a progress bar, before Cancel is pressed


class Answerer:
    def __init__(self, student):
        self.student, self.random = student, student.random
        self._answering, self._idle_at = [], time.process_time()
        self.timer = QTimer(interval=5)
        self.timer.timeout.connect(self._look)
        self.timer.start()

    def _look(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QProgressDialog):
            cancel = dialog.findChild(QPushButton)
            if cancel and time.process_time() - self._idle_at > PATIENCE:
                self.student.note("  cancels the work")
                self.student.reach["dialog: Cancel, in a progress bar"] += 1
                cancel.click()
            return
        self._idle_at = time.process_time()
        if dialog and dialog not in self._answering:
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
                odds = [6 if "Don't save" in each.text() else 1 for each in dialog.buttons()]
                (button,) = self.random.choices(dialog.buttons(), odds)
                self.student.note(f"  {dialog.text()[:90]!r}: {button.text()}")
                button.click()
            elif isinstance(dialog, QDialog):
                if not self.student.explore(dialog):
                    return
                if self.random.random() < 0.8:
                    self._fill_in_well(dialog)
                if isValid(dialog) and dialog.isVisible():
                    self.student.hands.press("Return")
            if isValid(dialog) and dialog.isVisible():
                dialog.reject()
        finally:
            self._answering.remove(dialog)

    def _fill_in_well(self, dialog):
        student = self.student
        if isinstance(dialog, FormulaDialog):
            student.note(f"  types {(text := student.some_formula())!r}")
            dialog.text.setFocus()
            dialog.text.selectAll()
            student.hands.type(text)
            student.wait_while(lambda: isValid(dialog) and not dialog.ok.isEnabled(), 0.3)
        elif isinstance(dialog, BorrowDialog):
            student.wait_while(lambda: isValid(dialog) and dialog.is_busy, 2)
        elif isinstance(dialog, NameDialog):
            student.hands.type("Student C")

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
            path = desk / random.choice(["photos", "out", "projects"])
            path = desk / "weights" if "weights" in dialog.windowTitle() else path
        elif "*.lesson)" in dialog.nameFilters()[0] and random.random() < 0.8:
            path = random.choice([desk / "plants.lesson", *sorted(desk.rglob("*.lesson"))])
        else:
            path = self.student.some_file()
        self.student.note(f"  {dialog.windowTitle()}: {path.name}")
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
