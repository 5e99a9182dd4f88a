"""A bar that offers the pretrained weights where they would help, and gets them on a click."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from labapp import pretrained_file
from labapp.background import Cancelled
from labapp.errors import LabError
from labapp.project import fetching
from labapp.project.templates import TEMPLATES
from labapp.project.waiting import waiting_run
from labapp.project.work import Work
from labapp.ui.drawing.theme import look
from labapp.ui.files import file_dialogs
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import Panel, button, label, message_box, row

DOWNLOAD, FROM_FOLDER = "Download (10 MB)", "From a folder…"
FROM_SCRATCH, PRETRAINED = 51, 87  # per cent of the groceries held out, the mean of three seeds
GAIN = (
    f"You can train from scratch, but a pretrained network does far better on photographs: "
    f"{PRETRAINED}% right instead of {FROM_SCRATCH}% on the groceries sample."
)
NEEDED = "The Pretrained card needs its weights, which are not on this computer."
KEPT = "Your trained layers are kept, and will work once the weights are here."


def _would_gain(work: Work) -> bool:
    return work.project.data.gains_from_pretrained(work.dataset.source)


def _is_untouched_starter(work: Work) -> bool:
    design = work.project.graph, work.project.training
    return _would_gain(work) and design == TEMPLATES["small-cnn"].build(work.dataset)


class WeightsOffer(Panel):
    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__()
        self.setParent(window)
        self.document, self._window = document, window
        self._is_declined = False
        self.text = label(wrap=True)
        source = (
            f"{pretrained_file.HUB_MODEL}, from the Hugging Face hub. Nothing of yours is sent."
        )
        self.get = button(DOWNLOAD, self.download, help=source)
        self.browse = button(FROM_FOLDER, self.ask_for_folder, help="Such as one from your teacher")
        self.decline = button("Not now", self._decline, "quiet", "The File menu also offers them")
        self.hold(row(self.text, self.get, self.browse, self.decline, grow=self.text), 13, 5)
        # Showing the bar resizes the page, which must first have caught up with the edit.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._look_again)
        document.edited.connect(self._soon.start)
        # Queued, as the card that was clicked is replaced once the weights are here.
        document.weights_wanted.connect(self.download, Qt.ConnectionType.QueuedConnection)
        look.presenting.connect(self._sync)
        if isinstance(app := QGuiApplication.instance(), QGuiApplication):
            app.applicationStateChanged.connect(self._look_again)
        self._sync()

    def download(self) -> None:
        self._get("Downloading the pretrained weights…", fetching.download)

    def ask_for_folder(self) -> None:
        if folder := file_dialogs.ask_for_folder(self._window, "The folder with the weights"):
            self._get("Reading the pretrained weights…", partial(fetching.take_from, folder))

    def _get(self, message: str, obtain: Callable[[], None]) -> None:
        def get() -> str:
            """Returns why they could not be kept. They can be used all the same."""
            if not pretrained_file.is_here():
                obtain()
            try:
                if not pretrained_file.kept_in(*pretrained_file.folders()):
                    fetching.keep(pretrained_file.own_folder())
            except LabError as error:
                return f"{error} You can use them until you quit, and saved projects hold them."
            return ""

        were_here = pretrained_file.is_here()
        try:
            warning = run_with_progress(message, get)
        except Cancelled as cancelled:
            self.document.tell(str(cancelled))
        except LabError as error:
            message_box(self._window, str(error)).open()
        else:
            self._put_to_use(may_switch=not were_here)
            if warning:
                message_box(self._window, warning).open()
        self._look_again()

    def _put_to_use(self, may_switch: bool) -> None:
        document, work = self.document, self.document.work
        notice = "The pretrained weights are on this computer."
        if may_switch and not document.is_in_lesson and _is_untouched_starter(work):
            if not document.rework(
                "Use the pretrained network", partial(work.with_template, "starter")
            ):
                return
            notice = (
                "The network now starts from the pretrained weights. Undo brings the old one back."
            )
        elif _would_gain(work) and not work.project.graph.has_pretrained:
            notice += " To use them, choose Templates › Pretrained."
        document.tell(notice)

    def _decline(self) -> None:
        self._is_declined = True
        self._sync()

    def _look_again(self) -> None:
        """The weights may also come from outside, such as from `labapp fetch` in a terminal."""
        self.document.wake()
        self._sync()

    def _sync(self) -> None:
        work = self.document.work
        is_needed = work.project.graph.has_pretrained
        may_suggest = not (self._is_declined or look.is_presenting or self.document.is_in_lesson)
        is_wanted = is_needed or (may_suggest and _would_gain(work))
        reason = pretrained_file.why_absent() if is_wanted else None
        if reason:
            usual = NEEDED if is_needed else GAIN
            text = usual if reason == pretrained_file.ABSENT else reason
            self.text.setText(
                f"{text} {KEPT}" if waiting_run(work, self.document.runs.log) else text
            )
            self.decline.setVisible(not is_needed)
        self.setVisible(bool(reason))
