"""Leads the student to features that lie too many clicks deep to be found by chance."""

from PySide6.QtCore import QMimeData, QPoint, QUrl
from PySide6.QtWidgets import QApplication, QMenu

from labapp.data.pictures import collection
from labapp.data.tables.formula_tokens import in_formula
from labapp.teaching.lessons.lesson_file import shipped_lessons
from labapp.ui.kinds.base import Workspace
from labapp.ui.kinds.pictures.collect.workspace import Collector
from labapp.ui.pages.compare.fold_panel import FoldPanel
from labapp.ui.pages.test.threshold import ThresholdView
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.room import reveal
from tests.ui.random_actions.chooser import Chooser, menus_of
from tests.ui.random_actions.desk import FORMULAS

ERRANDS = {
    **{"other_project": 4, "formula": 1, "folds": 0.7, "threshold": 0.7, "bring_in": 0.7},
    **{"collect": 0.8, "pretrained": 0.4, "take_lesson": 0.3, "write_lesson": 0.9},
    **{"mark": 0.3, "worksheets": 0.4},
}


class Errands(Chooser):
    def _open(self, *names):
        name = self.random.choice(names)
        self.note(f"  {name}")
        self.drop_file(str(self.desk / name))
        self.tidy_up()

    def _open_project(self, *names):
        self._open(*(f"projects/{name}.lab" for name in names))

    def _find_on(self, page, kind):
        self.hands.press(f"Ctrl+{page}")
        self.wait(10)
        for widget in self.window.page.findChildren(kind):
            reveal(widget)
            self.tidy_up()
            if widget.isVisible():
                return widget
        return None

    def _trigger(self, root, words):
        parts = [*root.findChildren(Workspace), *root.findChildren(Pane)]
        put_away = [each for each in parts if not each.isVisible()]
        unreachable = {menu for each in put_away for menu in each.findChildren(QMenu)}
        for menu in (each for each in root.findChildren(QMenu) if each not in unreachable):
            menu.aboutToShow.emit()
            for action in menu.actions():
                if words in action.text().replace("&", "") and action.isEnabled():
                    return action.trigger()
        return None

    def other_project(self):
        self._open_project(*sorted(path.stem for path in (self.desk / "projects").iterdir()))

    def some_formula(self):
        names = [each.name for each in self.document.work.dataset.extended.columns]
        return self.random.choice(FORMULAS).format(
            *(in_formula(self.random.choice(names)) for _ in range(2))
        )

    def formula(self):
        if self.document.project.data.kind != "table":
            self._open_project("formula-and-logarithm", "several-numbers", "reconstructed-rows")
        self.hands.press("Ctrl+1")
        self.wait(10)
        if self.document.project.data.kind == "table":
            self._trigger(self.window.page, "From a formula")

    def folds(self):
        if (panel := self._find_on(5, FoldPanel)) and panel.start.isVisible():
            self.hands.click(panel.start)
            self.wait_while(lambda: panel.watcher.is_busy)

    def threshold(self):
        if not ThresholdView.suits(self.document.work):
            self._open_project("threshold-and-class-weights", "pictures", "sentence-classes")
        if view := self._find_on(4, ThresholdView):
            self.wait_while(lambda: view.reason is not None)
            self.hands.drag(view, [self._spot(view), self._spot(view)])

    def bring_in(self):
        if self.random.random() < 0.5:
            self._open_project("pictures", "collection", "running-text", "denoised-pictures")
        self._trigger(self.window.build, "Bring in")

    def collect(self):
        if not getattr(self.document.project.data, "collecting", False):
            if self.random.random() < 0.5:
                self.window.files.open_sample(collection.NAME)
            else:
                self._open_project("collection")
        for _ in range(self.random.randint(1, 6)):
            if not (collector := self._find_on(1, Collector)):
                return
            if self.random.random() < 0.2:
                path = self.random.choice([self.desk / "photos", self.desk / "one.png"])
                (data := QMimeData()).setUrls([QUrl.fromLocalFile(str(path))])
                self._drop(self.random.choice([collector, *collector.cards]), data, QPoint(9, 9))
            else:
                pad = collector.surface
                self.hands.drag(pad, [self._spot(pad) for _ in range(3)])
                self._key(["1", "2", "3", "Return"])
            self.tidy_up()

    def pretrained(self):
        self._open_project("pretrained")
        if self.window.weights.isVisible() and self.random.random() < 0.3:
            self.hands.click(self.window.weights.browse)

    def take_lesson(self):
        self._open("ferns.lesson", "plants.lesson", str(self.random.choice(shipped_lessons())))

    def write_lesson(self):
        self.choose_in(menus_of(self.window)[0], "Write a lesson…")
        self.tidy_up()
        if self.window.is_writing and (editor := self.window.editor).add.isVisible():
            self.hands.click(editor.add)
            if QApplication.focusWidget() is editor.step.boxes["text"]:
                self.hands.type(self._text())
            if self.random.random() < 0.3:
                self.hands.click(editor.preview_button)

    def mark(self):
        self._open("two.zip", "two.zip", "nested.zip", "outside.zip", "projects")

    def worksheets(self):
        self.choose_in(menus_of(self.window)[0], "Make worksheets…")
