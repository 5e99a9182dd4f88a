"""One layer in one example's pass: its neighbours, and the course's symbols and names for it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from labapp.engine.arrays import Array
from labapp.engine.layers import Layer
from labapp.project import naming
from labapp.project.parameters import index_in
from labapp.teaching.explainers.explanation import Focus, Grid, Line, Piece, summed, superscript
from labapp.teaching.explainers.grids import PixelNames, counting, list_grid, map_grid
from labapp.teaching.trace import Trace, as_tokens

if TYPE_CHECKING:
    from labapp.teaching.explainers.default import Explainer


class Notation:
    layer: Layer
    letter = ""  # for its output, in LaTeX, if that is neither a nor Z
    unit_word = "unit"
    is_numbered = True  # if it has weights, whether it counts toward the r of W⁽ʳ⁾
    is_skipped = False  # whether it does nothing outside training
    takes_sums = False  # whether it only applies a function to the sums a of the layer before
    own_names: Sequence[str] | None = None  # for its outputs, if it has better ones than "unit 1"

    def __init__(self, trace: Trace, id: str, look_up: Callable[[Trace, str], "Explainer"]) -> None:
        self.trace, self.id, self.look_up = trace, id, look_up
        self.stage, self.name = trace.stage(id), trace.work.analysis.names[id]
        self.layer, self.weights = self.stage.layer, trace.weights.get(id, {})
        self.when = r"\langle t \rangle" if self.stage.shape.is_sequence else ""
        self.noun, self.whole = trace.noun, trace.whole
        self.set_up()

    def set_up(self) -> None:
        """Sets the attributes that depend on the layer's settings or on the data."""

    def value(self, name: str = "output") -> Array:
        return self.trace.value(self.id, name)

    @property
    def X(self) -> Array:
        return self.trace.arriving(self.id)

    @property
    def places_of_ones(self) -> list[int] | None:
        """If its input is one-hot, the columns of W that the present word picks out."""
        is_one_hot = self.stage.input_shapes[0].is_one_hot
        return as_tokens(self.trace).positions[self.trace.word].tolist() if is_one_hot else None

    @property
    def sources(self) -> list["Explainer"]:
        return [self.look_up(self.trace, id) for id in self.stage.sources]

    @property
    def before(self) -> "Explainer":
        """What feeds this layer, past any that is skipped."""
        source = self.sources[0]
        return source.before if source.is_skipped else source

    @property
    def fed(self) -> list["Explainer"]:
        return [self.look_up(self.trace, s.id) for s in self.trace.plan if self.id in s.sources]

    @property
    def after(self) -> "Explainer | None":
        """What this layer feeds, if that is one layer."""
        if len(fed := self.fed) != 1:
            return None
        return fed[0].after if fed[0].is_skipped else fed[0]

    @cached_property
    def r(self) -> int:
        """How many layers of weights there are, up to and including this one."""
        so_far = self.trace.plan[: 1 + [stage.id for stage in self.trace.plan].index(self.id)]
        return sum(self.look_up(self.trace, s.id).is_numbered for s in so_far if s.parameters)

    @property
    def gives_sums(self) -> bool:
        """Whether it puts out a, and leaves the activation to the next layer."""
        return False

    def unit_symbol(self, letter: str, index: str) -> str:
        return f"{letter}_{{{index}}}^{{({self.r}){self.when}}}"

    def symbol(self, index: str) -> str:
        """Of one number of its output, in LaTeX."""
        if not self.letter:
            return self.unit_symbol("a" if self.gives_sums else "Z", index)
        return f"{self.letter}_{{{index}}}" + (f"^{{{self.when}}}" if self.when else "")

    @property
    def label(self) -> str:
        """Of its output, in plain text."""
        return self.letter or ("a" if self.gives_sums else "Z") + superscript(self.r)

    def index_of(self, unit: int) -> str:
        shape = self.stage.shape[self.stage.shape.is_sequence :]
        return ",".join(str(each + 1) for each in index_in(shape, unit))

    @property
    def unit_names(self) -> Sequence[str]:
        shape = self.stage.shape
        if shape.is_maps:
            return PixelNames(shape)
        output = self.trace.plan[-1]
        if self.id in output.sources and (names := self.look_up(self.trace, output.id).own_names):
            return names
        names = self.own_names or naming.unit_names(self.trace.work, self.id)
        return names or counting(shape[-1], self.unit_word)

    def unit_grid(self, focus: Focus, columns: dict[str, Array]) -> Grid:
        """A row per unit; or, of maps, the one in focus, for the last of the columns."""
        if self.stage.shape.is_maps:
            return map_grid(focus, "unit", *list(columns.items())[-1])
        return list_grid(focus, self.unit_names, columns)

    def summed_over_words(self, *factors: Array) -> Line:
        return summed(factors, self.trace.labels, self.trace.word)

    @property
    def over_length(self) -> Piece:
        """The division that makes a sum over the words a mean."""
        return Piece(f"/ {self.trace.length}", "Tₓ")
