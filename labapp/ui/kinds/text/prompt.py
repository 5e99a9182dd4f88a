"""The text whose end is the chosen example. The student types it, and the network can go on."""

import time
import unicodedata
from collections import deque
from collections.abc import Iterator

from PySide6.QtCore import QObject, Signal

from labapp.background import pause_point
from labapp.data.dataset import Example
from labapp.data.text.dataset import RECENT, TextDataset
from labapp.data.text.text import BREAK, spaced
from labapp.tasks.writing import Sampling, written
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher

WRITTEN_AT_ONCE, WRITTEN_PER_SECOND = 1000, 400  # characters; any faster could not be watched
TICK_MS = 40


class Prompt(QObject):
    writing_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self.sampling = document, Sampling()
        self._typed: tuple[Example, TextDataset] | None = None
        self.page: int | None = None  # which press of Write made the latest change, if any did
        self._drawn: deque[str] = deque()
        self._seed = 0
        self._watcher = Watcher(self, TICK_MS)
        self._watcher.ticked.connect(self._collect)
        self._watcher.ended.connect(self._finish)
        document.closing.connect(self._forget)
        document.edited.connect(self._follow_edit)
        document.changed.connect(self._follow_selection)
        self._follow_selection()

    @property
    def dataset(self) -> TextDataset | None:
        dataset = self._document.work.dataset
        return dataset if isinstance(dataset, TextDataset) else None

    @property
    def text(self) -> str:
        example, dataset = self._document.example, self.dataset
        if example.prompt is not None:
            return example.prompt
        if dataset is None:
            return ""
        # Every prompt is read as if a line break came before it.
        return "".join(spaced(example.raw, dataset.choice.unit)).removeprefix(BREAK)

    @property
    def is_writing(self) -> bool:
        return self._watcher.is_busy

    def type(self, text: str, answer: float | None = None) -> None:
        self.stop()
        self._choose(unicodedata.normalize("NFC", text), answer)

    def add(self, token: str) -> None:
        self.stop()
        self._append([token])

    def answer_with(self, answer: float | None) -> None:
        """The true next token, as a class."""
        self.type(self.text, answer)

    def _append(self, tokens: list[str], page: int | None = None) -> None:
        if tokens and (dataset := self.dataset):
            text = self.text
            before = BREAK if not text or text[-1].isspace() else text[-1]
            self._choose(text + "".join(spaced(tokens, dataset.choice.unit, before)), page=page)

    def _choose(self, text: str, answer: float | None = None, page: int | None = None) -> None:
        if dataset := self.dataset:  # a key can still arrive after other data is opened
            self._typed, self.page = (dataset.typed_example(text, answer), dataset), page
            self._document.choose_example(self._typed[0])

    def write(self) -> None:
        """With the weights of this moment, until it is stopped or has written a page."""
        moment, dataset, text = self._document.moment, self.dataset, self.text
        if moment is None or dataset is None:
            return
        self.type(text)
        self._seed += 1
        tokens = written(moment.network, dataset, text[-RECENT:], self.sampling, self._seed)
        drawn = self._drawn = deque[str]()
        self._watcher.ask(
            lambda: drawn.extend(_paced(tokens, dataset)), wait=0, failed=self._document.warn
        )
        self.writing_changed.emit()

    def stop(self) -> None:
        if self.is_writing:
            self._watcher.stop()
            self.writing_changed.emit()

    def _collect(self) -> None:
        self._append([self._drawn.popleft() for _ in range(len(self._drawn))], self._seed)

    def _finish(self) -> None:
        self._collect()
        self.writing_changed.emit()

    def _forget(self) -> None:
        self._typed = self.page = None
        self.stop()

    def _follow_selection(self) -> None:
        example, dataset = self._document.example, self.dataset
        if self._typed and self._typed[0] is not example:
            self._forget()
        if not self._typed and dataset and example.prompt is not None:  # as from a saved project
            self._typed = example, dataset

    def _follow_edit(self) -> None:
        """The prompt outlives a change of the tokens, the context or the split."""
        dataset = self.dataset
        if self._typed and dataset is not self._typed[1]:
            example, before = self._typed
            self._forget()
            if dataset and dataset.source is before.source:
                self._typed = dataset.typed_example(example.prompt), dataset
                self._document.example = self._typed[0]  # the edit is about to announce it


def _paced(tokens: Iterator[str], dataset: TextDataset) -> Iterator[str]:
    """A page. A list's last item is finished, unless it shows no sign of ending."""
    started, letters = time.perf_counter(), 0
    for token in tokens:
        yield token
        letters += len(token)
        may_end = token == BREAK or not dataset.choice.by_line
        if letters >= WRITTEN_AT_ONCE * (1 if may_end else 2):
            return
        pause_point(max(started + letters / WRITTEN_PER_SECOND - time.perf_counter(), 0))
