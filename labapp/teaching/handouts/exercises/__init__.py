"""The kinds of worksheet. To add one, subclass `Exercise` in a new file and list it here."""

from typing import Any

from labapp.project.work import Work
from labapp.teaching.handouts.exercises.attention import AttentionExercise
from labapp.teaching.handouts.exercises.convolution import ConvolutionExercise
from labapp.teaching.handouts.exercises.dense import DenseExercise
from labapp.teaching.handouts.exercises.recurrent import RecurrentExercise
from labapp.teaching.handouts.worksheet import Exercise, layers_of

EXERCISES: tuple[type[Exercise[Any]], ...] = (  # in the order of the course
    DenseExercise,
    ConvolutionExercise,
    RecurrentExercise,
    AttentionExercise,
)


def kind_for(work: Work) -> type[Exercise[Any]]:
    """The latest in the course whose layer this network has."""
    suited = (kind for kind in reversed(EXERCISES) if layers_of(work, kind.teaches))
    return next(suited, EXERCISES[0])
