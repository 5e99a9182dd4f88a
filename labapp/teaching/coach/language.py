"""Judges a language model. Its baselines are n-grams, and its scores are compared in nats."""

import math
from functools import cached_property

import numpy as np

from labapp.engine.optimizers import RULES
from labapp.project import language_templates
from labapp.tasks import scoring
from labapp.tasks.next_token import NGRAMS
from labapp.teaching.coach import fit, fixes
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.training.settings import TrainingSettings
from labapp.words import counted

BIGRAM, TRIGRAM, LONGEST = NGRAMS[2], NGRAMS[3], NGRAMS[max(NGRAMS)]
CLEAR_NATS = 0.1
RATE_FACTOR = 4  # a rate this many times the usual one, or this much smaller, is suspect
NEAR_GUESSING = 0.9


class LanguageCase(Case):
    """Counting n-grams in a long text takes seconds, so it waits for the run to end."""

    def gain(self, new: float, old: float) -> float:
        return float(np.log(old) - np.log(new))

    @cached_property
    def guessing_loss(self) -> float:
        counts = np.bincount(self.task.answers(self.rows))
        shares = counts[counts > 0] / counts.sum()
        return max(float(-shares @ np.log(shares)), 1e-6)

    @property
    def only_guesses(self) -> bool:
        return self.now.loss > NEAR_GUESSING * self.guessing_loss

    @property
    def held_out_margin(self) -> float:
        """A good language model too does far better on the text that it has read."""
        return math.inf

    @cached_property
    def luck_nats(self) -> float:
        """Held-out losses that are closer than this could differ by the luck of the text."""
        tokens = len(self.dataset.split.held_out) * self.dataset.input_shape[0]
        return 3 / math.sqrt(max(tokens, 1))

    @property
    def clear_nats(self) -> float:
        return max(CLEAR_NATS, self.luck_nats)

    @cached_property
    def ngrams(self) -> dict[str, float]:
        """The Test page's perplexities. Empty until the run is over, or if nothing is held out."""
        fitted = scoring.baselines(self.task, self.dataset.split.held_out) if self.is_over else {}
        return {name: predictions.score for name, predictions in fitted.items()}

    def lead(self, name: str) -> float:
        """Over an n-gram, in nats. NaN if it has not been counted."""
        return self.gain(self.held_out_score, self.ngrams.get(name, math.nan))

    @property
    def has_context(self) -> bool:
        """Whether a prediction can use more than the last token."""
        return self.work.analysis.has_context and self.dataset.input_shape.longest > 1

    @cached_property
    def usual(self) -> TrainingSettings:
        """Of the template that is most like this network. They follow from the text's length."""
        if self.attends:
            return language_templates.transformer(self.dataset)[1]
        if self.has_context:
            return language_templates.lstm_writer(self.dataset)[1]
        return language_templates.bigram(self.dataset)[1]

    @property
    def lags(self) -> bool:
        """Whether it falls short of what such a network usually reaches."""
        if not self.ngrams:
            return self.work.epochs_done > self.settings.epochs / 4 and self.only_guesses
        return self.lead(TRIGRAM) < 0 if self.has_context else self.lead(BIGRAM) < -CLEAR_NATS

    def comparison(self) -> str:
        token = self.task.answered
        if not self.ngrams:
            return (
                f"The training loss is {self.now.loss:.2f} nats a {token}. Guessing from how "
                f"common each {token} is gives {self.guessing_loss:.2f}."
            )
        rules = ", ".join(f"{name} {np.log(each):.2f}" for name, each in self.ngrams.items())
        said = (
            f"On the held-out text the network scores {self.metric.named(self.held_out_score)}, "
            f"which is a loss of {np.log(self.held_out_score):.2f} nats a {token}. "
            f"The baselines' losses: {rules}."
        )
        if self.has_context and self.lead(LONGEST) < 0 < self.lead(BIGRAM):
            said += f" A network needs far more text and training to beat the {LONGEST} reliably."
        return said

    @property
    def calmer_rate(self) -> float:
        return min(super().calmer_rate, self.usual.learning_rate)

    @property
    def all_clear(self) -> str:
        if not self.has_context:
            return f"Nothing is wrong. It sees one {self.task.answered}, as the {BIGRAM} does."
        if abs(self.lead(LONGEST)) < self.luck_nats:
            return f"Nothing is wrong. It is about level with the {LONGEST}."
        if self.lead(LONGEST) >= 0:
            return f"Nothing is wrong. It beats even the {LONGEST}."
        return f"Nothing is wrong. The {LONGEST} wins, which is normal at this size."


def overfitting(case: LanguageCase) -> Verdict | None:
    points = case.whole_epochs
    if len(points) < 3 or case.checkpoint.by_hand:
        return None
    lowest, last = points[points["held_out_loss"].argmin()], points[-1]
    rise = last["held_out_loss"] - lowest["held_out_loss"]
    if not (rise > case.clear_nats and last["train_loss"] < lowest["train_loss"]):
        return None
    size = int(case.dataset.input_shape[0] * len(case.dataset.split.train))
    evidence = (
        f"Since epoch {lowest['epoch']:.0f} the training loss went from "
        f"{lowest['train_loss']:.2f} to {last['train_loss']:.2f}, while the held-out loss rose "
        f"from {lowest['held_out_loss']:.2f} to {last['held_out_loss']:.2f}.",
        f"It has {counted(case.work.analysis.parameters, 'parameter')} for about "
        f"{counted(int(float(f'{size:.2g}')), case.task.answered)}. More text is the surest cure.",
        "No fix is taken from the held-out curve, as that would spoil it as a fair test.",
    )
    headline = "Overfitting: the network is learning its training text by heart."
    return Verdict("overfitting", headline, evidence, _restraint(case))


def _restraint(case: LanguageCase) -> Fix | None:
    settings, usual = case.settings, case.usual
    decays = RULES[usual.optimizer].decays_weights
    has_less = not RULES[settings.optimizer].decays_weights or (
        settings.weight_decay < usual.weight_decay / 2
    )
    if settings.epochs > 1.5 * usual.epochs or (decays and has_less):
        decay = f", with weight decay {usual.weight_decay:g}" if decays else ""
        return _usual_settings(case, f"Train for {counted(usual.epochs, 'epoch')}{decay}")
    if settings.keep_best:
        return None
    return Fix("Keep the best epoch, by validation text", fixes.training(keep_best=True))


def _usual_settings(case: LanguageCase, label: str) -> Fix:
    """The rate, the decay and the epochs suit each other, so they change together."""
    return Fix(label, fixes.training(**case.usual.model_dump(exclude={"patience", "keep_best"})))


def unsuited_rate(case: LanguageCase) -> Verdict | None:
    settings, usual = case.settings, case.usual
    rate, wanted = settings.learning_rate, usual.learning_rate
    if settings.optimizer not in ("adam", "adamw"):
        return None
    if 1 / RATE_FACTOR < rate / wanted < RATE_FACTOR or not case.lags:
        return None
    why = f"η is {rate:g}, where such a network usually does well near {wanted:g}."
    evidence, change = (case.comparison(), why), fixes.training(learning_rate=wanted)
    if rate > wanted:
        headline = "The learning rate is too large: the steps are too coarse to learn much."
        fix = Fix(f"Lower the learning rate to {wanted:g}", change)
        return Verdict("large learning rate", headline, evidence, fix)
    headline = "The learning rate is too small: the loss falls too slowly."
    fix = Fix(f"Raise the learning rate to {wanted:g}", change)
    return Verdict("small learning rate", headline, evidence, fix)


def too_few_epochs(case: LanguageCase) -> Verdict | None:
    wanted, done = case.usual.epochs, case.checkpoint.epoch
    if not case.is_over or case.checkpoint.ending or done > wanted / 2 or not case.lags:
        return None
    why = (
        f"It has read the text {counted(done, 'time')}, in {counted(case.checkpoint.step, 'step')}."
        f" A text of this length usually needs about {counted(wanted, 'epoch')}."
    )
    fix = Fix(f"Train for {counted(wanted, 'epoch')}", fixes.training(epochs=wanted))
    headline = "Underfitting: training ended too soon."
    return Verdict("underfitting", headline, (case.comparison(), why), fix)


def beaten_by_bigram(case: LanguageCase) -> Verdict | None:
    """Counting has better smoothing for rare pairs, so a network with no context gets more room."""
    room = case.clear_nats + (-CLEAR_NATS if case.has_context else 2 * CLEAR_NATS)
    if not case.lead(BIGRAM) < -room:
        return None
    headline = f"The {BIGRAM}, which only counts pairs of {case.task.answered}s, does better."
    why, fix = "The text may be too short, or the network too small. Try a template.", None
    if found := fit.heavy_dropout(case):
        why, fix = found
    elif case.settings.changed(patience=0, keep_best=False) != case.usual:
        why = "These are not the usual training settings for such a network and this much text."
        fix = _usual_settings(case, "Use the usual training settings")
    return Verdict("baseline", headline, (case.comparison(), why), fix)
