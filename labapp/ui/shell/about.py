"""The version, and the credits."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QWidget

from labapp import __version__
from labapp.data.samples import SAMPLES
from labapp.data.sentences.name_list import name_list
from labapp.shipped import shipped
from labapp.ui.drawing.theme import font, icon
from labapp.ui.shell.help import ManualText
from labapp.ui.widgets.parts import Panel, column, label, row


def credits() -> str:
    titles: dict[str, list[str]] = {}
    for sample in SAMPLES.values():
        titles.setdefault(sample.credit, []).append(sample.title)
    lines = [f"- **{'; '.join(names)}**: {credit}" for credit, names in titles.items() if credit]
    lines.append(f"- **The list of names**, for sentences: {name_list()['credit']}")
    others = shipped("resources", "credits.md").read_text("utf-8")
    return "\n".join(["### Sample data", "", *lines, "", others])


def show_about(parent: QWidget) -> None:
    box = QDialog(parent)
    box.setWindowTitle("About Layer Lab")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    logo = QLabel(pixmap=icon("labapp").pixmap(48))
    logo.setFixedWidth(56)
    name = label(f"Layer Lab {__version__}")
    name.setFont(font(20))
    purpose = label("Build, train and look inside neural networks, offline.", style="muted")
    text = ManualText()
    text.setAccessibleName("Credits")
    text.document().setIndentWidth(18)
    text.show_markdown(credits())
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(box.reject)
    layout = column(row(logo, column(name, purpose)), Panel().hold(row(text)), close)
    layout.setContentsMargins(14, 14, 14, 14)
    box.setLayout(layout)
    box.resize(640, 600)
    box.open()
