"""Counts the actions that ended with each feature in use, to show what a run has really tried."""

from collections import Counter

from labapp.engine.layers import LAYER_KINDS
from labapp.tasks import TASKS
from labapp.teaching.handouts.exercises import EXERCISES
from labapp.ui.views.base import View
from labapp.ui.views.pane import NoView


def _part(window, name):
    """None if the window has not made it yet."""
    return vars(window).get(name)


def _in_use(window):
    document = window.document
    work, data = document.work, document.project.data
    editor, marking = _part(window, "editor"), _part(window, "marking")
    return {
        "threshold": work.project.policy.has_threshold,
        "folds": document.runs.log.cross_validations,
        "formulas": getattr(data, "formulas", ()),
        "collecting": getattr(data, "collecting", False),
        "layers brought in": work.project.borrowed,
        "pretrained, running": work.project.graph.has_pretrained and work.checkpoint,
        "pretrained, waiting": work.project.graph.has_pretrained and not work.checkpoint,
        "a lesson": document.is_in_lesson,
        "lesson editor": window.is_writing,
        "lesson preview": editor and editor.preview.isVisible(),
        "a student's work, in marking": marking and marking.panel.isVisible(),
    }


class Reach(Counter):
    """The keys are such as "page: Test". What could be reached starts at 0."""

    def expect(self, window):
        names = {
            "page": (page.title for page in window.pages),
            "task": TASKS,
            "layer": (kind.title for kind in LAYER_KINDS),
            "feature": _in_use(window),
            "worksheet": (kind.title for kind in EXERCISES),
            "view": (
                kind.__name__
                for kind in _below(View)
                if kind is not NoView and "title" in vars(kind)
            ),
        }
        self.update({f"{group}: {name}": 0 for group in names for name in names[group]})
        for kind in EXERCISES:
            kind.handout = self._counting(f"worksheet: {kind.title}", kind.handout)

    def _counting(self, key, function):
        def counted(*arguments, **options):
            self[key] += 1
            return function(*arguments, **options)

        return counted

    def look_at(self, window, only_views=False):
        work = window.document.work
        views = (v for v in window.page.findChildren(View) if v.isVisible() and not v.reason)
        self.update({f"view: {kind.__name__}" for view in views for kind in _titled(view)})
        if only_views:
            return
        self.update(
            {
                f"page: {window.page.title}",
                f"data: {work.project.data.kind}",
                f"task: {work.dataset.task_name}",
                *(f"layer: {layer.title}" for layer in work.project.graph.layers.values()),
                *(f"feature: {name}" for name, is_on in _in_use(window).items() if is_on),
            }
        )


def _titled(view):
    return [kind for kind in type(view).__mro__ if "title" in vars(kind)]


def _below(kind):
    for each in kind.__subclasses__():
        yield each
        yield from _below(each)
