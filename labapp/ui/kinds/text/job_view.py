"""A view of a text whose content takes too long for a frame, and so is worked out by a job."""

from collections.abc import Callable
from typing import ClassVar, Generic, NamedTuple

from labapp.background import Result
from labapp.data.text.dataset import TextDataset
from labapp.throttle import SHARE_OF_TIME, Throttle
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View

LEAST_REST = 0.7  # seconds; a text that changes faster cannot be read


class _Asked(NamedTuple):
    dataset: object
    question: object
    network: object


class JobView(View, Generic[Result]):
    """The old result stays on show until the new one is whole, so nothing flickers."""

    needs = (TextDataset,)
    uses_network: ClassVar[bool] = True
    dataset: TextDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.result: Result | None = None
        self.result_step = 0  # of the weights that gave it
        self._asked: _Asked | None = None
        self._failed: tuple[_Asked, str] | None = None
        self._taken = 0  # how many results
        self._painted: object = None
        self._watcher = Watcher(self)
        self._rest = Throttle(LEAST_REST, SHARE_OF_TIME, cpu_only=True)
        document.closing.connect(self._forget)

    def question(self) -> object:
        """All that the result depends on, apart from the data and the network."""
        raise NotImplementedError

    def job(self, moment: Moment) -> Callable[[], Result]:
        raise NotImplementedError

    def _wanted(self, moment: Moment) -> _Asked:
        network = (moment.checkpoint, moment.work.plan) if self.uses_network else None
        return _Asked(moment.dataset, self.question(), network)

    def _forget(self) -> None:
        self._watcher.stop()
        self.result = self._asked = self._failed = None

    def why_empty(self, moment: Moment) -> str | None:
        has_failed = self._failed and self._failed[0] == self._wanted(moment)
        return self._failed[1] if self._failed and has_failed else None

    def refresh(self, moment: Moment) -> None:
        """The job under way ends first, or nothing would be shown while Rewind is dragged."""
        wanted, asked = self._wanted(moment), self._asked
        if asked and asked.dataset is not wanted.dataset:
            self._forget()
        elif asked and asked.question == wanted.question:
            is_resting = self.document.is_training and not self._rest.is_due
            if is_resting or asked.network == wanted.network:
                return
        if self._watcher.is_busy:
            return

        job = self.job(moment)

        def timed() -> Result:
            self._rest.begin()  # on the job's own thread, whose processor time is the cost
            result = job()
            self._rest.end()
            return result

        def take(result: Result) -> None:
            self.result, self.result_step = result, moment.checkpoint.step
            self._taken += 1
            self.renew()

        def fail(message: str) -> None:
            self._failed = wanted, message
            self.renew()

        self._asked, self._failed = wanted, None
        self._watcher.ask(timed, take, wait=0, failed=fail)

    def finish(self) -> None:
        self._rest.make_due()
        self.renew()

    def redraw(self) -> None:
        """Most frames of training bring no new result."""
        if (state := (self.reason, self._built, self._taken)) != self._painted:
            self._painted = state
            self.update()
