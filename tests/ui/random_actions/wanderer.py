"""A student who does anything at all, as a seeded generator decides."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)
from shiboken6 import isValid

from labapp.data.samples import OFFERED as OFFERED_SAMPLES
from labapp.data.samples import SAMPLES
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.ui.canvas.palette import OFFERED
from labapp.ui.pages.compare.fold_panel import FoldPanel
from labapp.ui.pages.compare.vary import Sweeper
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.parts import Line
from tests.ui.random_actions import checks
from tests.ui.random_actions.chooser import menus_of
from tests.ui.random_actions.desk import TABLES
from tests.ui.random_actions.errands import ERRANDS, Errands
from tests.ui.random_actions.hands import settle
from tests.ui.student import LEFT, PLAIN

HABITS = {
    **{"add_layer": 1, "mend": 1, "template": 1.5},
    **{"press_button": 16, "choose": 8, "fill_in": 9, "poke": 14, "pick_cell": 4, "slide": 2},
    **{"any_key": 4, "command": 3, "undo": 4, "run": 8, "rewind": 2, "turn_page": 9, "view": 5},
    **{"sample": 1, "open_file": 2, "paste_table": 0.3, "save": 1.5, "lessons": 0.5},
    **{"other_task": 0.5, "present": 0.1, "resize": 0.3, "overshoot": 1},
    **ERRANDS,
}
ON_CANVAS = {"add_layer": 16, "rewire": 8, "move_card": 8, "edit_cards": 10, "mend": 12}
MODIFIERS = [PLAIN] * 4 + [Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier]
HEAVY_WORK, HEAVY_ROWS = 3e6, 20_000


class Wanderer(Errands):
    def act(self):
        habits = HABITS | ON_CANVAS if self.window.page is self.window.build else HABITS
        (habit,) = self.random.choices(list(habits), list(habits.values()))
        self.note(f"{habit} on {self.window.page.title}, {self.document.work.dataset.name}")
        getattr(self, habit)()
        self.tidy_up()
        self.reach.look_at(self.window)
        self._keep_it_cheap()
        checks.canvas_agrees(self.board)
        checks.own_work_can_come_back(self.window)

    def _keep_it_cheap(self):
        work = self.document.work
        is_heavy = work.analysis.work > HEAVY_WORK or work.dataset.split.rows > HEAVY_ROWS
        if self.window.presentation.magnifier and self.random.random() < 0.03:
            self.present()  # everything is slower to draw in it
        if self.random.random() < (0.5 if is_heavy else 0.12):
            self.runner.pause()
            for sweeper in self.document.findChildren(Sweeper):
                sweeper.cancel()
            for panel in self.window.findChildren(FoldPanel):
                panel.cancel.click()
        if is_heavy and self.random.random() < 0.15:
            self.other_project()
            self.tidy_up()

    def _on_canvas(self):
        self.hands.press("Ctrl+2")
        settle()
        return self.canvas.viewport()

    def _some_card(self):
        return self.random.choice(list(self.board.cards))

    def _some_place(self):
        if self.board.wires and self.random.random() < 0.75:
            return self.wire(*self.random.choice(sorted(self.board.wires)))
        return self._spot(self.canvas.viewport())

    def _interruption(self):
        """Now and then a key is pressed while the mouse is still down."""
        keys = ["Ctrl+Z", "Del", "Esc", "]", "Ctrl+Y"]
        return (lambda: self._key(keys)) if self.random.random() < 0.15 else None

    def add_layer(self):
        self._on_canvas()
        title = self.random.choice(list(OFFERED))
        self.note(f"  {title}")
        if self.window.build.palette_panel.layers.findItems(title, Qt.MatchFlag.MatchExactly):
            self.drop_layer(title, self._some_place())

    def rewire(self):
        canvas, outgoing = self._on_canvas(), self.random.random() < 0.6
        start = self.port(self._some_card(), outgoing)
        end = self.random.choice([self.port(self._some_card(), not outgoing), self._spot(canvas)])
        self.hands.drag(canvas, [start, end], meanwhile=self._interruption())

    def move_card(self):
        canvas = self._on_canvas()
        points = [self.card(self._some_card()), self._some_place()]
        self.hands.drag(canvas, points, meanwhile=self._interruption())

    def edit_cards(self):
        canvas = self._on_canvas()
        for _ in range(self.random.randint(1, 2)):
            at = self.random.choice([self.card(self._some_card()), self._some_place()])
            self.hands.click(canvas, at, self.random.choice(MODIFIERS))
        for _ in range(self.random.randrange(3)):
            self._key(["Del", "Ctrl+X", "Ctrl+C", "Ctrl+V", "Ctrl+V", "Ctrl+D", "Ctrl+A"])

    def mend(self):
        for _ in range(4):
            if troubled := [card for card in self.board.cards.values() if card.problem]:
                canvas, card = self._on_canvas(), self.random.choice(troubled)
                self.canvas.fit()
                fix = self.canvas.mapFromScene(card.pos() + card.fix_button.center())
                self.hands.click(canvas, fix)

    def template(self):
        self._pick_from(self.window.build.canvas_panel.templates)

    def press_button(self):
        in_window = self.hands.top is self.window and self.random.random() < 0.7
        page = self.window.page
        if button := self._any(
            QAbstractButton, where=lambda each: not in_window or page.isAncestorOf(each)
        ):
            if menu := getattr(button, "menu", lambda: None)():
                self._pick_from(menu)
            else:
                self.hands.click(button, QPoint(min(9, button.width() // 2), button.height() // 2))

    def choose(self):
        if box := self._any(QComboBox):
            box.showPopup()
            if popup := QApplication.activePopupWidget():
                self._use_popup(popup)

    def fill_in(self):
        if field := self._any(
            QLineEdit, QPlainTextEdit, QTextEdit, where=lambda each: not each.isReadOnly()
        ):
            field.setFocus()
            field.selectAll()
            self.hands.type(self._text())
            if self.random.random() < 0.9:
                self._key(["Return", "Return", "Tab"])

    def poke(self):
        """Hovers, clicks, draws and scrolls on a plot, a diagram or anything else that is drawn."""
        widget = self._any(
            QWidget,
            where=lambda each: (
                (isinstance(each, QGraphicsView) or _handles_the_mouse(type(each)))
                and not isinstance(each, QComboBox | Line)
            ),
        )
        if isinstance(widget, QAbstractScrollArea):
            widget = widget.viewport()
        for _ in range(3):
            if not (widget and isValid(widget) and widget.isVisible()):
                return
            if QApplication.activePopupWidget() or QApplication.activeModalWidget():
                return
            at = self._spot(widget)
            how = self.random.choice(["click", "click", "twice", "drag", "drag", "scroll", "menu"])
            self.note(f"  {how} at {at.toTuple()}")
            self.hands.hover(widget, at)
            if how == "drag":
                points = [at, self._spot(widget), self._spot(widget) * 1.2]
                button = self.random.choice([LEFT] * 5 + [Qt.MouseButton.MiddleButton])
                self.hands.drag(widget, points, button, self._interruption())
            elif how == "scroll":
                self.hands.scroll(widget, at, self.random.choice([-1200, -120, 120, 1200]))
            elif how == "menu":
                self.hands.ask_for_menu(widget, at)
            else:
                self.hands.click(widget, at, self.random.choice(MODIFIERS), how == "twice")
            settle()

    def pick_cell(self):
        if view := self._any(QAbstractItemView):
            cells, twice = view.viewport(), self.random.random() < 0.5
            at = self._spot(cells)
            self.hands.click(cells, QPoint(at.x(), at.y() // 2), twice=twice)
            settle()
            if twice and not QApplication.activePopupWidget():
                self.hands.type(self._text())
                self.hands.press("Return")

    def slide(self):
        if slider := self._any(QAbstractSlider):
            self.hands.drag(slider, [self._spot(slider), self._spot(slider)])

    def any_key(self):
        for _ in range(3):
            self._key()

    def command(self):
        self._pick_from(self.random.choice(menus_of(self.window)))

    def undo(self):
        for _ in range(self.random.randint(1, 4)):
            self._key(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"])

    def run(self):
        transport = self.window.transport
        transport.pace.setValue(self.random.choice([10, 50, 100, 100]))
        self.random.choice([*transport.commands, transport.commands[0]]).trigger()
        if self.runner.is_running:
            self.wait(50)

    def overshoot(self):
        """Huge and overflowing weights are the hardest thing for a view to draw."""
        self._on_canvas()
        rate = self.training_field("learning_rate")
        if rate.isVisible() and rate.isEnabled():
            self.type(rate, self.random.choice(["10", "100", "1000", "1e6"]))
            self.window.transport.pace.setValue(100)
            self.hands.press("F5")
            self.wait(80)
            self.turn_page()

    def rewind(self):
        slider = self.window.status.rewind.slider
        self.hands.drag(slider, [self._spot(slider), self._spot(slider)])
        self._key(["Alt+Left", "Alt+Right"])

    def turn_page(self):
        self.hands.click(self.random.choice(self.window.tabs))
        self.wait(10)

    def view(self):
        if not any(pane.isVisible() for pane in self.window.page.findChildren(Pane)):
            self._key(["Ctrl+2", "Ctrl+4"])
            self.wait(10)
        for _ in range(3):
            if pane := self._any(Pane):
                self._pick_from(pane.menu)
                self.wait(30)
                self.reach.look_at(self.window, only_views=True)

    def sample(self):
        name = self.random.choice(list(OFFERED_SAMPLES))
        if not self._shuns(name):
            self.note(f"  {name}")
            self.choose_in(menus_of(self.window)[0], "Open sample", SAMPLES[name].title)

    def other_task(self):
        """Those that no sample opens with, as the Data page would set them."""
        name = self.random.choice(["shapes", "penguins", "iris", "sunspots"])
        if self._shuns(name):
            return
        self.note(f"  {name}")
        source, choice = SAMPLES[name].load()
        if name == "iris":
            choice = choice.with_targets(source, choice.features[:2])
        elif name == "sunspots":
            choice = choice.changed(horizon=self.random.choice([1, 5]))
        else:
            choice = choice.changed(task="reconstruction")
        self.document.replace("Open data", Work.start(source, choice))

    def open_file(self):
        path = self.random.choice([self.some_file()] * 5 + [self.desk / "photos"])
        self.note(f"  {path.name}")
        self.drop_file(str(path))

    def paste_table(self):
        QApplication.clipboard().setText(self.random.choice(list(TABLES.values())))
        self.hands.press("Ctrl+Shift+V")

    def save(self):
        self.runner.pause()
        self.hands.press("Ctrl+S")
        self.tidy_up()
        document = self.document
        if document.path and not document.is_modified:
            saved = document.whole_work()
            checks.same_work(saved, lab_file.load(document.path))
            # Opening a file leaves a lesson first, for the student's own work.
            in_lesson = "lessons" in vars(self.window) and self.window.lessons.tutor.lesson
            if self.random.random() < 0.4 and not (in_lesson or document.set_aside):
                self.note("  and reopens it")
                self.drop_file(str(document.path))
                self.tidy_up()
                checks.same_work(saved, document.whole_work())

    def lessons(self):
        self.hands.press("Ctrl+L")

    def present(self):
        self.hands.press("F11")

    def resize(self):
        self.window.resize(*self.random.choice([(1366, 768), (1280, 720), (1024, 600), (700, 500)]))


def _handles_the_mouse(kind):
    own = (base for base in kind.__mro__ if base.__module__.startswith("labapp"))
    names = ("mousePressEvent", "mouseMoveEvent", "paintEvent")
    return any(name in vars(base) for base in own for name in names)
