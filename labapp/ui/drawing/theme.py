"""One set of colour tokens, light or dark, that the widgets, the cards and the plots all share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from labapp.shipped import shipped


@dataclass(frozen=True)
class Colours:
    ground: str
    panel: str
    canvas: str
    well: str
    line: str
    edge: str
    ink: str
    muted: str
    faint: str
    disabled: str
    accent: str
    button: str
    tint: str
    good: str
    warning: str
    bad: str
    held_out: str
    positive: str
    negative: str
    classes: tuple[str, ...]  # Okabe and Ito's colours, which colour-blind eyes can tell apart


LIGHT = Colours(
    *("#f2f4f8", "#ffffff", "#fafbfd", "#f2f4f8", "#dfe3ec", "#c3cad8"),
    *("#18202f", "#5d6980", "#98a2b5", "#a6aebe", "#2b5ce6", "#2b5ce6", "#e6edfe"),
    *("#16a35b", "#b86e00", "#d12f3f", "#c2187a", "#5b21a8", "#96580a"),
    ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b5a800", "#6b6b6b"),
)
DARK = Colours(
    *("#11151d", "#1b212d", "#161b25", "#252c3b", "#2e3647", "#48536a"),
    *("#e8ecf4", "#9ba7bd", "#66728a", "#5a657c", "#7ca0ff", "#3866ea", "#26345a"),
    *("#3ccb85", "#f0b04a", "#ff7580", "#ff70bc", "#b98cff", "#d9983f"),
    ("#3b9ee0", "#f0ad1a", "#14bd8e", "#dd8fba", "#9ad6f8", "#f0762a", "#e5da48", "#b0b0b0"),
)
PAPER = replace(LIGHT, canvas=LIGHT.panel)
# A projector washes out pale lines and grey text.
STARK_LIGHT = replace(
    LIGHT,
    ground="#e6e9f0",
    line="#8791a5",
    edge="#566076",
    ink="#000000",
    muted="#222a3a",
    faint="#566076",
    disabled="#737e94",
    accent="#123fc0",
    button="#123fc0",
    tint="#d3dffd",
    good="#08733c",
    warning="#854d00",
    bad="#ad1020",
    held_out="#a30060",
)
STARK_DARK = replace(
    DARK,
    ground="#000000",
    panel="#07090e",
    canvas="#000000",
    line="#66728a",
    edge="#98a2b5",
    ink="#ffffff",
    muted="#e0e5ef",
    faint="#a7b1c4",
    disabled="#7d889e",
    accent="#a3bcff",
)
GROUP_COLOURS = {
    "Basics": "#2b5ce6",
    "Images": "#0b8577",
    "Sequences": "#b8327a",
    "Attention": "#8f6400",
    "Combine": "#8a47d1",
    "Input": "#64708a",
    "Output": "#c2510a",
}
TEXT_SIZE = 13
SLIDE_WIDTH, SLIDE_HEIGHT = 780, 560  # the least room that a page has in presentation mode
THICK_LINES = 1.5


def magnification(width: int, height: int) -> float:
    """How much larger presentation mode draws everything on a screen of this size."""
    return max(1, min(width / SLIDE_WIDTH, height / SLIDE_HEIGHT))


class Look(QObject):
    """The colours in force. Whatever draws itself asks again when `changed` is emitted."""

    changed = Signal()
    presenting = Signal(bool)
    _restyling = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self.preference = "system"
        self.is_presenting = False
        self.paper_ratio: float | None = None  # dots to a pixel, while a picture is being made
        self._sheet = ""

    @contextmanager
    def on_paper(self, ratio: float = 1) -> Iterator[None]:
        """Light colours for whatever is drawn inside this block. The window is not told."""
        before = self.colours, self.is_presenting, self.paper_ratio
        self.colours, self.is_presenting, self.paper_ratio = PAPER, False, ratio
        try:
            yield
        finally:
            self.colours, self.is_presenting, self.paper_ratio = before

    def style(self, window: QWidget) -> None:
        """Gives the style sheet to a window, and so to its parts, menus and dialogs.

        With one sheet for the whole application, Qt would style a new part again each time that it
        is put into a larger one. Pages would take three times as long to make.
        """
        window.setStyleSheet(self._sheet)
        self._restyling.connect(window.setStyleSheet)

    def unstyle(self, window: QWidget) -> None:
        self._restyling.disconnect(window.setStyleSheet)
        window.setStyleSheet("")

    def choose(self, preference: str) -> None:
        """One of "system", "light" and "dark"."""
        self.preference = preference
        self._apply()

    def present(self, is_presenting: bool) -> None:
        self.is_presenting = is_presenting
        self.presenting.emit(is_presenting)
        self._apply()

    def _apply(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.preference == "system" else self.preference == "dark"
        colours = DARK if dark else LIGHT
        if self.is_presenting:
            colours = STARK_DARK if dark else STARK_LIGHT
        if self._sheet and colours is self.colours:
            return
        if not self._sheet:
            for file in shipped("resources", "fonts").glob("*.otf"):
                QFontDatabase.addApplicationFont(str(file))
            app.setStyle("Fusion")
            app.setFont(font())
            app.styleHints().colorSchemeChanged.connect(self._apply)
        self.colours = colours
        self._restyling.emit("")  # or widgets keep colours from the sheet before
        app.setPalette(_palette(colours))
        sheet = Template(shipped("resources", "style.qss").read_text("utf-8"))
        icons = shipped("resources", "icons").as_posix()
        self._sheet = sheet.substitute(asdict(colours), icons=icons)
        self._restyling.emit(self._sheet)
        self.changed.emit()

    def class_colour(self, index: int) -> QColor:
        named = self.colours.classes
        if index < len(named):
            return QColor(named[index])
        # Steps of the golden angle keep any number of further hues apart.
        return QColor.fromHslF((index * 0.382 + 0.7) % 1, 0.55, (0.42, 0.62, 0.52)[index % 3])


look = Look()


@cache
def font(size: int = TEXT_SIZE, bold: bool = False) -> QFont:
    chosen = QFont("Inter")
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    chosen.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return chosen


def icon(name: str) -> QIcon:
    return QIcon(str(shipped("resources", "icons", f"{name}.svg")))


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.panel), QColor(colours.ground))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), colours.ink),
        ((role.Base, role.ToolTipBase), colours.panel),
        ((role.AlternateBase,), colours.well),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight,), colours.button),
        ((role.HighlightedText,), "#ffffff"),
        ((role.Link, role.LinkVisited), colours.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    return palette
