"""The output, the loss and the first δ. The default serves any task, and a task may add to it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from labapp.data.dataset import Example
from labapp.engine.arrays import Array
from labapp.engine.layers import Output
from labapp.tasks import ClassTask, Regression, Tagging
from labapp.tasks.several_numbers import SeveralNumbers
from labapp.teaching.explainers.elementwise import Elementwise
from labapp.teaching.explainers.explanation import (
    DELTA,
    NOW,
    Explanation,
    Focus,
    Grid,
    Piece,
    Step,
    bracketed,
    equation,
    factor,
    math,
    number,
    product,
    result,
    slope_of,
    superscript,
)
from labapp.teaching.explainers.grids import list_grid, word_grid
from labapp.teaching.explainers.loss_working import (
    LOSS_WORKINGS,
    SQUARES,
    LossWorking,
    Outputs,
    indexed,
)


class OutputExplainer(Elementwise):
    layer: Output
    takes_sums = True
    how_to_answer = ""  # where the student can give an example its true answer
    truth_title, likeliest_title = "true answer", "likeliest, Y"
    answer_choices: Sequence[str] = ()  # if the true answer is picked from a list
    asks_for_number = False
    output_range: tuple[float, float] | None = None

    @property
    def unit_names(self) -> Sequence[str]:
        return self.own_names or self.trace.task.output_names(len(self.trace.Y))

    def set_up(self) -> None:
        self.working = LOSS_WORKINGS.get(self.layer.function, LossWorking())

    def _outputs(self, focus: Focus) -> Outputs:
        a = self.value("a").ravel()
        return Outputs(a, self.trace.Y, self.trace.T, self.unit_names, focus.unit)

    def indexed(self, letter: str, k: int) -> str:
        return indexed(letter, k, len(self.trace.Y))

    def output_grid(self, focus: Focus, columns: dict[str, Array], main: str) -> Grid:
        """`main` is the column to keep where there is room for only one."""
        return list_grid(focus, self.unit_names, columns)

    def pictures(self, step: Step) -> dict[str, Array]:
        """If the outputs make up a picture: two pictures, then perhaps a map of their errors."""
        return {}

    def note_on(self, step: Step) -> str:
        """What the task has to add to any layer's step."""
        return ""

    def forward_steps(self) -> list[Step]:
        loss = self.explain_loss if self.trace.has_answer else self._explain_missing_answer
        return [
            Step("output", self.id, "Y", self.explain_output),
            Step("loss", self.id, "Loss", loss),
        ]

    def backward_steps(self) -> list[Step]:
        label = f"δ{superscript(self.before.r)}" if self.before.gives_sums else "∂L/∂Z"
        return [Step("delta", self.id, label, self.explain_delta)]

    def explain_output(self, focus: Focus) -> Explanation:
        out, loss = self._outputs(focus), self.trace.network.loss
        words, lines, columns = self.working.output(out)
        grid = self.output_grid(focus, {"a": out.a} | columns | {"Y": out.Y}, "Y")
        return Explanation(
            f"{loss.function_name}: the output Y", words, loss.formulas[:1], lines, grid
        )

    def _explain_missing_answer(self, focus: Focus) -> Explanation:
        words = f"The loss, the gradients and the update all need the true answer T. {self.how_to_answer}"
        grid = list_grid(focus, self.unit_names, {"Y": self.trace.Y})
        return Explanation("No true answer yet", words, grid=grid)

    def explain_loss(self, focus: Focus) -> Explanation:
        out, trace, loss = self._outputs(focus), self.trace, self.trace.network.loss
        words, working = self.working.loss(out)
        if not self.stage.shape.is_sequence:
            grid = self.output_grid(focus, {"Y": out.Y, "T": out.T}, "T")
            lines, formulas = [equation("L", working, trace.loss)], loss.formulas[1:]
            if len(out.Y) > 1 and self.working.summed_formula:
                formulas, k = (self.working.summed_formula,), focus.unit
                if self.working.summed_formula == SQUARES:
                    error = [Piece(f"({number(out.Y[k])} − {factor(out.T[k])})²", out.names[k])]
                    start = f"({self.indexed('Y', k)} - {self.indexed('T', k)})^2"
                    lines.insert(0, equation(start, error, (out.Y[k] - out.T[k]) ** 2))
            return Explanation(f"The loss: {loss.loss_name}", words, formulas, lines, grid)
        with np.errstate(all="ignore"):
            losses, _ = loss.by_row(trace.over_words(self.id, "a"), trace.over_words(self.id, "T"))
        mean = [*bracketed(self.summed_over_words(losses)), self.over_length]
        return Explanation(
            "The loss",
            f"Each {self.noun} has its own loss, against its {self.truth_title}, here "
            f"{self.truth(trace.word)[0]}. The {self.whole}'s loss is the mean over all "
            f"{trace.length} positions.",
            [loss.formulas[1].replace("L =", f"L{NOW} ="), rf"L = \frac{{1}}{{T_x}} \sum_t L{NOW}"],
            [equation(f"L{NOW}", working, losses[trace.word]), equation("L", mean, trace.loss)],
            word_grid(trace, {"L⟨t⟩": losses}),
        )

    def explain_delta(self, focus: Focus) -> Explanation:
        (_, Y, T, names, k), delta, last = self._outputs(focus), self.value("delta"), self.before

        def named(index: str) -> str:
            return (
                last.unit_symbol(DELTA, index) if last.gives_sums else slope_of(last.symbol(index))
            )

        title = "The error" if self.stage.shape.is_sequence else "The error at the output"
        words = (
            "Now the way back. δ = ∂L/∂a says how fast the loss would rise if a score rose. "
            "A negative δ means that the score should be higher."
        )
        formulas, working = [], []
        if self.working.delta:
            formula, numbers = self.working.delta(Y[k], T[k])
            working = [Piece(numbers, names[k])]
            if self.stage.shape.is_sequence:
                words += (
                    f" Each {self.noun} has its own δ, divided by Tₓ because the loss is a mean."
                )
                formula = f"[{formula}] / T_x"
                working = [Piece(f"[{numbers}]", names[k]), self.over_length]
            formulas = [f"{named('k')} = {formula}"]
        main = "δ" if last.gives_sums else "∂L/∂Z"
        grid = self.output_grid(focus, {"Y": Y, "T": T, main: delta}, main)
        lines = [equation(named(str(k + 1)), working, delta.flat[k])]
        return Explanation(title, words, formulas, lines, grid)

    # The true answer, as the page shows it and lets it be changed.

    def class_of(self, k: int) -> int | None:
        """The class that output k stands for."""
        return None

    def truth(self, word: int) -> tuple[str, int | None]:
        """Its name, and its class if it has one."""
        T = self.trace.over_words(self.id, "T")[word]
        return self.unit_names[int(T.argmax())], None

    def likeliest(self, word: int) -> tuple[str, float]:
        Y = self.trace.over_words(self.id)[word]
        return self.unit_names[int(Y.argmax())], float(Y.max())

    def with_next_answer(self, word: int) -> Example | None:
        """If a word's true answer is changed by clicking on it."""
        return None

    def first_word(self) -> int:
        """Not the very first, which has no state to show yet."""
        return min(1, self.trace.length - 1)

    def distances_to(self, rows: Array) -> Array:
        """How unlike this example each row is."""
        answer = self.trace.example.answer
        if answer is None:
            return np.zeros(len(rows))
        return np.abs(self.trace.task.answers(rows) - answer).reshape(len(rows), -1).sum(axis=1)


ON_THE_LEFT = "Only you know it for this example: set it on the left."
FROM_THE_DATA = "Go to an example from the data with ‹ and ›."


class RegressionExplainer(OutputExplainer):
    """Of one number or several. Each has its own scale."""

    def set_up(self) -> None:
        super().set_up()
        task = self.trace.task
        assert isinstance(task, Regression | SeveralNumbers)
        self.targets = task.each_target if isinstance(task, SeveralNumbers) else (task.target,)
        self.asks_for_number = len(self.targets) == 1
        self.how_to_answer = ON_THE_LEFT if self.asks_for_number else FROM_THE_DATA
        self._is_scaled = any((t.centre, t.scale) != (0, 1) or t.log for t in self.targets)

    def explain_output(self, focus: Focus) -> Explanation:
        shown, target = super().explain_output(focus), self.targets[focus.unit]
        Y = self.trace.Y[[focus.unit]]
        if not self._is_scaled:
            return shown
        unscaling = [
            Piece(product(Y[0], target.scale), "Y · spread"),
            Piece(f"+ {factor(target.centre)}", "mean"),
        ]
        if log := target.log:
            value = float(Y[0]) * target.scale + target.centre
            logarithm = [*unscaling, result(value, log.written(target.name))]
            power = f"exp({number(min(value, log.ceiling), 6)})" + (
                f" − {log.shift:g}" if log.shift else ""
            )
            answer = [Piece(power), result(target.unscaled(Y).item(), target.name)]
            more = "The network learns a scaled logarithm; the next lines undo both steps."
            if value > log.ceiling:
                more += " This one is far above every training answer, so it is limited."
            lines = [*shown.lines, logarithm, answer]
            return replace(shown, words=f"{shown.words} {more}", lines=lines)
        undone = [*unscaling, result(target.unscaled(Y).item(), target.name)]
        more = "It is on the scale that the network learns on; the second line undoes that."
        return replace(shown, words=f"{shown.words} {more}", lines=[*shown.lines, undone])

    def explain_loss(self, focus: Focus) -> Explanation:
        shown = super().explain_loss(focus)
        k = focus.unit
        if self._is_scaled:
            target, answer = self.targets[k], np.ravel(self.trace.example.answer)[k]
            written, log = number(answer, 7), target.log
            if log:  # an answer that has no logarithm counts as the least in training
                written = log.written(
                    number(answer if answer > -log.shift else log.least - log.shift, 7)
                )
            scaled = f"({written} − {factor(target.centre)}) / {number(target.scale)}"
            working = [Piece(scaled, f"{target.name}, scaled")]
            shown.lines.insert(0, equation(self.indexed("T", k), working, self.trace.T[k]))
        return shown


class ClassExplainer(OutputExplainer):
    how_to_answer, truth_title, output_range = ON_THE_LEFT, "true class", (0, 1)

    def set_up(self) -> None:
        super().set_up()
        assert isinstance(self.trace.task, ClassTask)
        self.classes = self.trace.task.classes
        self.answer_choices = () if self.stage.shape.is_sequence else self.classes

    def class_of(self, k: int) -> int:
        return len(self.classes) - len(self.trace.Y) + k

    def truth(self, word: int) -> tuple[str, int | None]:
        assert self.trace.targets is not None
        index = int(self.trace.targets.flat[word])
        return self.trace.task.answer_text(index), index

    def likeliest(self, word: int) -> tuple[str, float]:
        probabilities = self.trace.task.decode(self.trace.over_words(self.id)[word])
        return self.classes[int(probabilities.argmax())], float(probabilities.max())


class TagExplainer(ClassExplainer):
    truth_title = "true tag y⟨t⟩"

    def set_up(self) -> None:
        super().set_up()
        self._tags = list(self.trace.example.tags or [0] * len(self.trace.example.raw))
        self.how_to_answer = (
            "Click a true tag, in the top row, to set it. The other words then start as "
            f"{self.classes[0]}."
        )

    def explain_loss(self, focus: Focus) -> Explanation:
        shown = super().explain_loss(focus)
        if self._tags[self.trace.word] < len(self.classes):
            return shown
        shown.lines[0] = [math(f"L{NOW}"), shown.lines[0][-1]]
        return shown.adding("Training never met this tag, so no output stands for it.")

    def with_next_answer(self, word: int) -> Example:
        """The sentence is then the student's own."""
        tags = self._tags.copy()
        tags[word] = (tags[word] + 1) % len(self.classes)
        return replace(self.trace.example, tags=tuple(tags), row=None)

    def first_word(self) -> int:
        """One with a tag worth finding."""
        tags = self._tags[: self.trace.length]
        return next((t for t, tag in enumerate(tags) if t and tag), super().first_word())

    def distances_to(self, rows: Array) -> Array:
        assert isinstance(self.trace.task, Tagging)
        return np.abs(self.trace.task.dataset.words.lengths[rows] - len(self._tags))


class NextTokenExplainer(OutputExplainer):
    """Tokens are too many for a colour each, so none counts as a class."""

    truth_title, output_range, follows_answer = "true next", (0, 1), True
    LIKELIEST = 5
    FIRST_POSITION = 5  # it has a few positions to read, and a few that the mask hides

    def set_up(self) -> None:
        super().set_up()
        self.how_to_answer = (
            f"Set the true next {self.noun} on the left, or go to a part of the text with ‹ and ›."
        )

    def explain_output(self, focus: Focus) -> Explanation:
        shown, Y, names = super().explain_output(focus), self.trace.Y, self.unit_names
        best = np.argsort(-Y, kind="stable")[: self.LIKELIEST].tolist()
        shown.lines.append([Piece(number(Y[k]), names[k]) for k in best])
        return shown.adding(
            f"Y is each {self.noun}'s probability of coming next. The last line has the likeliest."
        )

    def first_word(self) -> int:
        """A prompt is typed to see what follows its end."""
        last = self.trace.length - 1
        return min(self.FIRST_POSITION, last) if self.trace.example.row is not None else last

    def distances_to(self, rows: Array) -> Array:
        return np.abs(rows - (self.trace.example.row or 0))
