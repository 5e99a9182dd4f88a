"""Questions, and file dialogs that start in the folder that was used last."""

from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import message_box

Answer = QMessageBox.StandardButton


def ask_which(parent: QWidget, question: str, detail: str, buttons: dict[Answer, str]) -> int:
    """Enter presses the first button, and Escape cancels."""
    box = message_box(parent, question, detail)
    for answer, text in buttons.items():
        box.addButton(answer).setText(text)
    box.setDefaultButton(next(iter(buttons)))
    return box.exec()


def _last_folder() -> str:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    remembered = str(QSettings().value("folder", documents))
    return remembered if Path(remembered).is_dir() else str(Path.home())


def _answer(dialog: QFileDialog) -> Path | None:
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = Path(dialog.selectedFiles()[0])
    QSettings().setValue("folder", str(path.parent))
    return path


def _filters(kind: str, suffixes: list[str]) -> str:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    return f"{kind} ({patterns});;All files (*)"


def _opening(parent: QWidget, title: str, kind: str, suffixes: list[str]) -> QFileDialog:
    return QFileDialog(parent, title, _last_folder(), _filters(kind, suffixes))


def ask_for_files(parent: QWidget, title: str, kind: str, suffixes: list[str]) -> list[Path]:
    dialog = _opening(parent, title, kind, suffixes)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return [*map(Path, dialog.selectedFiles())] if _answer(dialog) else []


def ask_what_to_open(parent: QWidget, title: str, kind: str, suffixes: list[str]) -> Path | None:
    dialog = _opening(parent, title, kind, suffixes)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _answer(dialog)


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, _last_folder())
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _answer(dialog)


class _FolderOrFiles(QFileDialog):
    """No system's own dialog takes both."""

    def __init__(self, parent: QWidget, title: str, kinds: str) -> None:
        super().__init__(parent, title, _last_folder(), kinds)
        self.setOption(QFileDialog.Option.DontUseNativeDialog)
        self.setFileMode(QFileDialog.FileMode.ExistingFiles)
        self.chosen: list[Path] = []
        if box := self.findChild(QDialogButtonBox):
            whole = box.addButton("Use this folder", QDialogButtonBox.ButtonRole.ActionRole)
            whole.clicked.connect(lambda: self._take([self.directory().absolutePath()]))

    def accept(self) -> None:
        self._take(self.selectedFiles())

    def _take(self, names: list[str]) -> None:
        self.chosen = [*map(Path, names)]
        if self.chosen and all(each.exists() for each in self.chosen):
            here, first = Path(self.directory().absolutePath()), self.chosen[0]
            QSettings().setValue("folder", str(here if first == here else first.parent))
            self.done(QDialog.DialogCode.Accepted)
        else:
            super().accept()  # it says what is missing


def ask_for_folder_or_files(
    parent: QWidget, title: str, kind: str, suffixes: list[str]
) -> list[Path]:
    dialog = _FolderOrFiles(parent, title, _filters(kind, suffixes))
    chosen = dialog.chosen if dialog.exec() else []
    dialog.deleteLater()
    return chosen


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` names each suffix on offer. The dialog adds it, so that it can warn of overwriting."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(parent, title, _last_folder(), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(name)
    path = _answer(dialog)
    if path is None:
        return None
    if path.suffix.lower() not in kinds:  # a name such as "run 0.01" seems to have a suffix already
        path = path.with_name(path.name + filters[dialog.selectedNameFilter()])
        if path.exists():
            return ask_where_to_save(parent, title, path.name, kinds)
    return path


def ask_where_to_save_csv(
    parent: QWidget, title: str, name: str, document: Document
) -> Path | None:
    """Refuses a file with the name of the project's data, since it may be that data."""
    data_name = document.work.dataset.source.name.casefold()
    while path := ask_where_to_save(parent, title, name, {".csv": "CSV table"}):
        if document.project.data.sample or not path.exists() or path.stem.casefold() != data_name:
            break
        text = f"{path.name} is this project's data, so it is not replaced. Choose another name."
        message_box(parent, text).exec()
    return path
