"""A text as the network's inputs, its passages as a JSON file, and the code that writes more."""

import json
from typing import Any

import numpy as np

from labapp.data.text import text
from labapp.data.text.dataset import TextDataset
from labapp.engine.arrays import UNKNOWN, Array
from labapp.engine.graph import INPUT, OUTPUT
from labapp.export.data.base import EXAMPLES, PREPARING, DataCode, borrow, parts
from labapp.export.data.sentences import TORCH_BATCH
from labapp.export.listing import Companions, Section, literal, stored
from labapp.export.tasks.base import TaskCode
from labapp.tasks.writing import Sampling

RECIPE = (
    "X is (batch, tokens): each token's place in vocabulary, 1 if it has none, and 0 for padding "
    "at the end. A text starts with a line break. Give at most context tokens. The output has, "
    "after each token, the probability of every next one: output k stands for vocabulary[k + 1]."
)
NEXT_TOKEN = '''
def next_probabilities(prompt):
    """The probability of each token coming next."""
    return dict(zip(VOCABULARY[1:], predict([encode(prompt)])[-1].tolist()))

def draw(probabilities, temperature, top_k, random):
    """Chooses the next token. At a temperature of 0 it is always the likeliest."""
    scores = np.log(probabilities.astype(float) + 1e-300)
    scores[0] = -np.inf  # "unknown" cannot be written
    if temperature == 0:
        return VOCABULARY[scores.argmax() + 1]
    if top_k:
        scores[np.argsort(-scores, kind="stable")[top_k:]] = -np.inf
    chances = np.exp((scores - scores.max()) / temperature)  # softmax, once divided by its sum
    return VOCABULARY[random.choice(len(chances), p=chances / chances.sum()) + 1]
'''
SLIDING = 'X, answers = load("train", shift=random.integers(CONTEXT))  # cut at other places'


def _by_words(dataset: TextDataset) -> bool:
    return dataset.choice.unit == "word"


def preparation(dataset: TextDataset, task: TaskCode, companions: Companions | None) -> Section:
    choice = dataset.choice
    section = Section(
        PREPARING,
        f"Each {choice.unit} is a token, and the network reads its index in the vocabulary. "
        "Index 0 is padding, and 1 is any unknown token.",
    )
    if _by_words(dataset):
        borrow(section, companions, [text.tokenised, text.spaced])
    vocabulary = stored(dataset.encoder.vocabulary, "vocabulary.json", companions)
    section.block(f"VOCABULARY = {vocabulary}")
    section.add(f"""
        INDEX = {{token: index for index, token in enumerate(VOCABULARY[2:], start=2)}}
        CONTEXT = {choice.context}  # the most tokens that the network sees at once""")
    about, prompt = "A prompt starts a line.", "prompt"
    if choice.by_line:
        about, prompt = f"{about} Only its last item matters.", r'prompt.split("\n")[-1]'
    cut = f'tokenised({prompt}, "word")' if _by_words(dataset) else prompt
    section.block(
        f'''
        def indices_of(tokens):
            return np.array([INDEX.get(token, {UNKNOWN}) for token in tokens], np.int64)

        def tokens_of(prompt):
            """{about}"""
            prompt = unicodedata.normalize("NFC", prompt.replace("\\r\\n", "\\n"))  # é is one code
            return ["\\n", *{cut}]

        def encode(prompt):
            return indices_of(tokens_of(prompt)[-CONTEXT:])''',
        INPUT,
    )
    return section


def answering(dataset: TextDataset, task: TaskCode) -> Section:
    section = Section(
        "Writing",
        "Draw a token, read it, and draw again. The network has no output for padding, so "
        "output k stands for VOCABULARY[k + 1].",
    )
    section.add(NEXT_TOKEN, OUTPUT)
    section.block(f"""
        def write(prompt="", length=200, temperature={Sampling().temperature}, top_k=None, seed=None):
            random, tokens, written = np.random.default_rng(seed), tokens_of(prompt), []
            for _ in range(length):
                probabilities = predict([indices_of(tokens[-CONTEXT:])])[-1]
                written.append(draw(probabilities, temperature, top_k, random))
                tokens.append(written[-1])""")
    if dataset.choice.by_line:
        section.add('if tokens[-1] == "\\n":  # each item starts afresh', depth=2)
        section.add('tokens = ["\\n"]', depth=3)
    pieces = 'spaced(written, "word", tokens_of(prompt)[-1])' if _by_words(dataset) else "written"
    section.add(f'return prompt + "".join({pieces})', depth=1)
    return section


def demonstration(dataset: TextDataset) -> str:
    """A running text is prompted with its first word."""
    first, prompt = int(dataset.split.train[0]), ""
    if not dataset.choice.by_line:
        tokens = dataset.example(first).raw
        prompt = "".join("".join(text.spaced(tokens, dataset.choice.unit)).split()[:1])
    settings = f"length=200, temperature={Sampling().temperature}, top_k=40"
    return f"print(write({literal(prompt)}, {settings}))"


def examples(dataset: TextDataset, task: TaskCode, companions: Companions) -> Section:
    section = Section(
        EXAMPLES,
        f"Each {'item' if dataset.choice.by_line else 'passage'} in the file is cut into windows. "
        "Every token of a window is an input, and the token after it is its answer.",
    )
    path = companions.path("examples.json", lambda: _json(dataset))
    slides = bool(each_epoch(dataset))
    section.add(f"""
        PASSAGES = json.loads(({path}).read_text())

        def load(part{", shift=0" * slides}):
            windows = []
            for indices in map(indices_of, PASSAGES[part]):
                starts = np.arange(0, len(indices) - 1, CONTEXT)""")
    section.add("starts[:-1] += shift" * slides, depth=2)
    section.add("windows += [indices[start : start + CONTEXT + 1] for start in starts]", depth=2)
    section.add(
        """
        X = np.fromiter((window[:-1] for window in windows), object)  # lengths differ
        answers = np.fromiter((window[1:] - 1 for window in windows), object)  # index − 1
        return X, answers""",
        depth=1,
    )
    return section


def each_epoch(dataset: TextDataset) -> str:
    return "" if dataset.choice.by_line else SLIDING


def _json(dataset: TextDataset) -> bytes:
    def passages(rows: Array) -> list[Any]:
        """Windows that follow each other are joined, with the last one's last answer."""
        ends, items = rows + dataset.windows.lengths(rows), dataset.windows.item_of(rows)
        is_first = np.append(True, (rows[1:] != ends[:-1]) | (items[1:] != items[:-1]))
        spans = zip(rows[is_first].tolist(), ends[np.roll(is_first, -1)].tolist(), strict=True)
        found = (dataset.tokens(start, end + 1) for start, end in spans)
        return list(found if _by_words(dataset) else map("".join, found))

    return json.dumps({name: passages(rows) for name, rows in parts(dataset).items()}).encode()


def records(dataset: TextDataset, task: TaskCode) -> dict[str, Any]:
    choice = dataset.choice.model_dump(include={"unit", "by_line", "context"})
    return choice | {"vocabulary": dataset.encoder.vocabulary}


CODE = DataCode(
    preparation,
    examples,
    answering,
    RECIPE,
    records,
    TORCH_BATCH.replace("words", "window"),
    has_bare_indices=True,
    each_epoch=each_epoch,
    demonstration=demonstration,
)
