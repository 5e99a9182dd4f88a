"""Asks who is at the computer, and whose a piece of work is."""

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from labapp.background import Cancelled
from labapp.ui.files.file_dialogs import Answer, ask_which
from labapp.ui.widgets.parts import STRETCH, button, column, label, row


class NameField(QLineEdit):
    def __init__(self) -> None:
        super().__init__(placeholderText="Your name")
        self.setAccessibleName("Your name")

    @property
    def name(self) -> str:
        return " ".join(self.text().split())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self.isModified():  # Qt does not count opening a menu as the end of an edit
            self.editingFinished.emit()


class NameDialog(QDialog):
    """With a `claim`, it also asks whether the open work is this student's."""

    def __init__(self, parent: QWidget, reason: str, claim: str = "", is_mine: bool = True) -> None:
        super().__init__(parent)
        self.setWindowTitle("Your name")
        self.field, self.is_mine = NameField(), QCheckBox(claim, self)
        self.is_mine.setChecked(is_mine)
        self.is_mine.setVisible(bool(claim))
        self.ok = button("OK", self.accept, "primary")
        self.ok.setDefault(True)
        self.ok.setEnabled(False)
        self.field.textChanged.connect(lambda: self.ok.setEnabled(bool(self.field.name)))
        buttons = row(STRETCH, button("Cancel", self.reject), self.ok)
        layout = column(label(reason, wrap=True), self.field, self.is_mine, buttons)
        layout.setContentsMargins(16, 14, 16, 14)
        self.setLayout(layout)
        self.setMinimumWidth(380)
        self.field.setFocus()

    def ask(self) -> tuple[str, bool]:
        """The name, and whether the work is theirs."""
        accepted = self.exec()
        self.deleteLater()
        if not accepted:
            raise Cancelled
        return self.field.name, self.is_mine.isChecked()


def agrees(parent: QWidget, question: str, yes: str, no: str) -> bool:
    """`no` is the default button, so it must be the answer that loses no work."""
    choices = {Answer.No: no, Answer.Yes: yes, Answer.Cancel: "Cancel"}
    if (answer := ask_which(parent, question, "", choices)) == Answer.Cancel:
        raise Cancelled
    return answer == Answer.Yes
