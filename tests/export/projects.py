"""Small projects of every kind of data, and networks for them."""

from functools import cache

import numpy as np

from labapp.data.kinds import proposed
from labapp.data.pictures.pictures import Pictures
from labapp.data.sentences.sentences import Sentences, starts_of
from labapp.data.series.proposal import as_forecast
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import make_table
from labapp.data.text.text import Text
from labapp.design.analysis import analyse
from labapp.design.problems import LAST_DENSE
from labapp.engine import layers
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.graph import INPUT, OUTPUT, Graph
from labapp.project.work import Work

AWKWARD = (
    '"""); raise SystemExit("run") #',
    "it's\nraise SystemExit(1)\r{torch.x}",
    "=SUM(A1)",
    "'=SUM(A1)",
    "@<img src=x> \\ \u2028 é",
)
WORDS = ["Harry", "NASA", "J.", "met", "the", "ﬁsh", "it’s", "1984", "!", "猫", *AWKWARD[:2]]


def _table(target, classes, names=("size", "part", "weight", "colour"), colours=("red", "blue")):
    random = np.random.default_rng(0)
    size = random.normal(1000, 30, 60)
    answers = [classes[int(each) % len(classes)] for each in size] if classes else size * 3 + 7
    size[::7] = np.nan
    shades = [str(each) for each in random.choice([*colours, ""], 60)]
    shades[-1] = "met only when held out"
    if classes and len(classes) > 2:
        answers[-2] = "a class that training never meets"
    columns = (size, random.normal(size=60), random.integers(0, 9, 60), shades)
    table = make_table(names[0], dict(zip(names, columns, strict=True)) | {target: answers})
    task = "classification" if classes else "regression"
    choice = TableChoice(target=target, task=task, features=tuple(names))
    return table, choice.changed(split=choice.split.changed(method="order"))


def _pictures():
    pixels = np.random.default_rng(0).integers(0, 256, (30, 14, 12, 3), np.uint8)
    source = Pictures("snaps", pixels, np.arange(30, dtype=np.int32) % 3, AWKWARD[:3])
    return source, proposed(source)


def _sentences(per_word, **options):
    random = np.random.default_rng(0)
    texts = [[WORDS[at] for at in random.integers(0, len(WORDS), n % 6 + 1)] for n in range(30)]
    if per_word:
        words = [word for text in texts for word in text]
        columns = {"word": words, "answer": [AWKWARD[len(word) % 3] for word in words]}
    else:
        columns = {"word": [*map(" ".join, texts)], "answer": [*AWKWARD[:2]] * 15}
    starts = starts_of([*map(len, texts)]) if per_word else None
    source = Sentences(make_table("texts", columns), starts, "word", "answer")
    return source, proposed(source).changed(vocabulary_size=11, **options)


def _text(by_line=False, **options):
    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(WORDS[:10], n % 3 + 1)) for n in range(60)]
    source = Text("verse", "\n".join(['{0}"""\\', *lines, *AWKWARD]) + "\n")
    return source, proposed(source).with_lines(by_line).changed(context=7, **options)


def _reconstructed(source, choice):
    return source, choice.changed(task="reconstruction")


def _several():
    random = np.random.default_rng(0)
    x, y = random.uniform(1, 2, (2, 60))
    table = make_table("loads", {"x": x, "y": y, "heat": 900 * x * y, AWKWARD[2]: x / y / 50})
    choice = TableChoice(target="heat", task="regression", features=("x", "y"))
    return table, choice.with_targets(table, ["heat", AWKWARD[2]])


def _series():
    """One day is absent, and each column has a gap."""
    random, days = np.random.default_rng(0), np.delete(np.arange(81), 20)
    sales, warmth = 500 + days + random.normal(0, 9, 80), random.normal(15, 4, 80)
    sales[[9, 74]] = warmth[[0, 75]] = np.nan
    columns = {
        "day": [str(np.datetime64("2024-01-01") + np.timedelta64(each, "D")) for each in days],
        "sales": sales,
        "warmth": warmth,
        "part": [str(each) for each in random.choice(["sun", AWKWARD[2], ""], 80)],
    }
    table = make_table("shop", columns)
    choice = as_forecast(table, TableChoice(target="sales", task="regression", features=("day",)))
    return table, choice.changed(window=5, horizon=2, features=("warmth", "part"))


SOURCES = {
    "own rows": lambda: _reconstructed(*_table("kind", ["a", "b", "c"])),
    "own pictures": lambda: _reconstructed(*_pictures()),
    "several": _several,
    "series": _series,
    "table": lambda: _table("kind", ["a", "b", "c"]),
    "two classes": lambda: _table("kind", ["no", "yes"]),
    "regression": lambda: _table("price", None),
    "awkward": lambda: _table(AWKWARD[4], AWKWARD, AWKWARD[:4], (*AWKWARD, "a\rb")),
    "pictures": _pictures,
    "tags": lambda: _sentences(True),
    "labels": lambda: _sentences(False),
    "name list": lambda: _sentences(False, name_list=True),
    "shapeless": lambda: _sentences(False, word_shapes=False),
    "characters": _text,
    "words": lambda: _text(unit="word", vocabulary_size=14),
    "list": lambda: _text(by_line=True),
    "list of words": lambda: _text(by_line=True, unit="word"),
}


@cache
def started(data):
    return Work.start(*SOURCES[data]())


def with_graph(work, graph):
    return work.edited(work.project.changed(graph=graph, positions={}))


def chained(data, *hidden, function=None):
    work = started(data)
    output = layers.Output(function=function) if function else work.task.goal.usual_output
    return with_graph(work, Graph.chain(*hidden, LAST_DENSE, output=output))


def trained_with(work, **settings):
    return work.edited(work.project.changed(training=work.project.training.changed(**settings)))


def stirred(work):
    """No bias or running average keeps a first value, such as 0, that would hide a mistake."""
    random, weights = np.random.default_rng(1), work.network().weights
    for arrays in weights.values():
        for name, array in arrays.items():
            spread = 0.3 if array.ndim == 1 or name.startswith("b") else 0.03
            array += random.uniform(-spread, spread, array.shape)
    return work.set_by_hand(weights)


def _random_layer(shape, random):
    def pick(options):
        return list(options)[random.integers(len(options))]

    activation, size = pick(ACTIVATIONS), int(random.integers(1, 5))
    options = [
        layers.Activation(activation=activation),
        layers.Dropout(),
        layers.BatchNormalisation(),
    ]
    if shape.is_maps:
        mode = pick(["max", "average", "sum"])
        options += [
            layers.Convolution(filters=size, padding=1, activation=activation),
            layers.Convolution(filters=size, size=2, stride=pick([1, 2]), bias=False),
            layers.Pooling(mode=mode, size=pick([2, 3]), stride=pick([1, 2])),
        ]
    else:
        options += [layers.Dense(units=size, activation=activation, bias=pick([True, False]))] * 2
        options += [layers.Basis(sines=True, squares=False, bumps=size)] * (shape[-1] < 5)
    if shape.is_sequence:
        cells = (layers.RNN, layers.GRU, layers.LSTM)
        options += [cell(units=size, bidirectional=pick([True, False])) for cell in cells]
    return pick(options)


def random_network(data, seed):
    """Three forks, each of two random branches that are added or concatenated."""
    work, random = started(data), np.random.default_rng(seed)
    goal, end = work.task.goal, INPUT
    graph = Graph.chain(output=goal.usual_output).changed(wires=[])

    def grown(graph, layer, *sources):
        graph, id = graph.add(layer)
        for source in sources:
            graph = graph.connect(source, id)
        return graph, id

    if goal.input_shape.is_sequence:
        graph, end = grown(graph, layers.Embedding(size=3), end)
    forks = 0
    while forks < 3:
        trial, tips = graph, []
        for length in random.permutation([random.integers(0, 3), random.integers(1, 3)]):
            tip = end
            for _ in range(length):
                shape = analyse(trial, goal).stages.get(tip)
                trial, tip = grown(
                    trial, _random_layer(shape.shape if shape else (9,), random), tip
                )
            tips.append(tip)
        trial, join = grown(trial, (layers.Add(), layers.Concatenate())[random.integers(2)], *tips)
        if join in analyse(trial, goal).stages:
            graph, end, forks = trial, join, forks + 1
    if goal.input_shape.is_maps:
        graph, end = grown(graph, layers.Flatten(), end)
    elif goal.input_shape.is_sequence and not goal.per_word:
        graph, end = grown(graph, layers.MeanOverWords(), end)
    graph, end = grown(graph, LAST_DENSE, end)
    return with_graph(work, graph.connect(end, OUTPUT))
