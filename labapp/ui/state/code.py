"""An autoencoder's code: where the examples lie in it, and the point that the student is moving."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, Signal

from labapp.data.dataset import Example
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.halves import code_of, decoder_of, encoder_of
from labapp.engine.network import Network
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment

MOST_ROWS = 400  # of each part
MOST_SOLVED = 100  # the side of a matrix whose eigenvectors are found within one frame
FARTHEST = 1e15  # keeps the codes of a diverged network drawable
NO_CODE = (
    "This network has no code. That takes a layer which everything passes through, with weights "
    "before and after it. Add a Dense layer of 2 units in the middle."
)


def why_no_code(moment: Moment) -> str | None:
    return None if moment.task.policy.code_size else NO_CODE


@dataclass(frozen=True, eq=False)
class CodeSpace:
    """The codes of some examples under one set of weights, and a flat map of them."""

    moment: Moment
    rows: Array
    inputs: Array
    earlier_directions: Array | None

    @cached_property
    def _halves(self) -> tuple[Network, Network]:
        network = self.moment.network
        code = code_of(network.plan)
        assert code is not None
        return encoder_of(network, code), decoder_of(network, code)

    def encode(self, X: Array) -> Array:
        codes = self._halves[0].scores(X.astype(np.float32)).reshape(len(X), -1)
        return np.clip(np.nan_to_num(codes), -FARTHEST, FARTHEST).astype(float)

    def decode(self, codes: Array) -> Array:
        """In the shape of the inputs."""
        decoder = self._halves[1]
        outputs = decoder.predict(codes.astype(np.float32).reshape(-1, *decoder.plan[0].shape))
        return outputs.reshape(len(codes), *self.moment.dataset.input_shape)

    @cached_property
    def codes(self) -> Array:
        return self.encode(self.inputs)

    @property
    def size(self) -> int:
        return int(self.codes.shape[1])

    @cached_property
    def directions(self) -> Array:
        """Of the map's axes, as rows. For a long code, the two in which the examples differ most."""
        if self.size <= 2:
            return np.eye(2, self.size)
        centred = self.codes - self.codes.mean(axis=0)
        if self.size <= MOST_SOLVED:
            main = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1].T
        else:  # from fewer examples, whose smaller product has the same eigenvalues
            centred = centred[spread_sample(np.arange(len(centred)), MOST_SOLVED)]
            main = np.linalg.eigh(centred @ centred.T).eigenvectors[:, :-3:-1].T
            main = np.linalg.qr((main @ centred).T).Q.T
        if self.earlier_directions is not None:  # their signs are arbitrary, and must not flicker
            main = main * np.where((main * self.earlier_directions).sum(axis=1) < 0, -1, 1)[:, None]
        return main

    @cached_property
    def places(self) -> Array:
        return self.codes @ self.directions.T

    def code_at(self, place: Array) -> Array:
        """A code that lies here on the map. What the map leaves out comes from examples nearby."""
        squares = ((self.places - place) ** 2).sum(axis=1)
        weights = ((squares.min() + 1e-30) / (squares + 1e-30)) ** 2
        near = weights @ self.codes / weights.sum()
        code: Array = near + (place - near @ self.directions.T) @ self.directions
        return code


class Probe(QObject):
    """The code that is decoded. It is the chosen example's, until the student moves it."""

    moved = Signal()
    displays_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.displays: set[int] = set()  # the views in sight that show what it decodes to
        self.placed: Array | None = None
        self.share = 1.0  # of the way from the earlier example to the chosen one
        self._space: CodeSpace | None = None
        self._basis: object = None
        self._example: Example | None = None
        self._earlier: Example | None = None
        self._ends: tuple[object, Array] | None = None
        document.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        work, example = self._document.work, self._document.example
        if (work.dataset, work.plan) != self._basis:
            self._basis, self._space, self._ends = (work.dataset, work.plan), None, None
            self._example = self._earlier = None
        if example is not self._example:
            if self._example and self._example.row not in (None, example.row):
                self._earlier = self._example
            self._example, self.placed, self.share = example, None, 1.0

    def space(self, moment: Moment) -> CodeSpace:
        self._follow()
        old, split = self._space, moment.dataset.split
        if old is None:
            most = moment.affordable(2 * MOST_ROWS) // 2
            rows = np.concatenate([spread_sample(p, most) for p in (split.train, split.held_out)])
            old = self._space = CodeSpace(moment, rows, moment.dataset.given(rows), None)
        if old.moment.checkpoint is not moment.checkpoint:
            old = self._space = CodeSpace(moment, old.rows, old.inputs, old.directions)
        return old

    def examples(self, space: CodeSpace) -> tuple[Example, Example]:
        """The one chosen before, or else one that is far from the chosen one; and the chosen one."""
        example = self._document.example
        if self._earlier is None:
            gaps = ((space.inputs - example.inputs) ** 2).reshape(len(space.rows), -1).sum(axis=1)
            far = np.argsort(gaps)[len(gaps) * 3 // 4]  # the very farthest is often a freak
            self._earlier = space.moment.dataset.example(int(space.rows[far]))
        return self._earlier, example

    def ends(self, space: CodeSpace) -> Array:
        """The codes of those two examples."""
        examples = self.examples(space)
        if self._ends is None or self._ends[0] != (space, examples):
            inputs = np.concatenate([each.inputs for each in examples])
            self._ends = (space, examples), space.encode(inputs)
        return self._ends[1]

    def between(self, space: CodeSpace, shares: Array) -> Array:
        start, end = self.ends(space)
        return np.outer(1 - shares, start) + np.outer(shares, end)

    def code(self, space: CodeSpace) -> Array:
        if self.placed is not None:
            return self.placed
        return self.between(space, np.array([self.share]))[0]

    def place(self, code: Array) -> None:
        self.placed = code
        self.moved.emit()

    def slide(self, share: float) -> None:
        self.placed, self.share = None, share
        self.moved.emit()
