"""A sentence as the network's inputs, and the examples as a JSON file."""

import json
from collections.abc import Callable
from typing import Any

from labapp.data.sentences import tokens
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.name_list import name_list
from labapp.data.sentences.tags import likeliest_tags
from labapp.engine.arrays import UNKNOWN, Array
from labapp.engine.graph import INPUT
from labapp.export.data.base import EXAMPLES, PREPARING, DataCode, answering_with, borrow, parts
from labapp.export.listing import Companions, Section, literal, stored
from labapp.export.tasks.base import TaskCode

RECIPE = (
    "X is (batch, words, 2), with zeros after a sentence's end. To cut a text into "
    "words, use the tokeniser's Python patterns: remove invisible, apply NFC, find every word, and "
    "split a word that wholly matches ending into its two groups. Each word gives its place in "
    "vocabulary (1 if it has none), after NFKC, ’ to ' and lower case; then its place in shapes, "
    "or 0 if word_shapes is false. name_list.words has those of each kind, in lower case and parted "
    "by white space; such a word takes the shape “case, kind” if there is one. A tag in only_after "
    "must follow one of those listed for it: take the likeliest sequence that keeps this rule."
)
ENTRY_POINT = """
def predict_sentence(sentence):
    words = words_of(sentence)
    if not words:
        return {task.no_answer}
    Y = predict(encode(words)[None])
    return {task.answer}"""
TORCH_BATCH = "rnn.pad_sequence([torch.tensor(words) for words in X], batch_first=True)"


def preparation(dataset: SentenceDataset, task: TaskCode, companions: Companions | None) -> Section:
    section = Section(
        PREPARING,
        "The vocabulary holds the commonest training words, and how often each was met. "
        "Index 0 is padding, and 1 is any unknown word.",
    )
    encoder, only_after = dataset.encoder, task.only_after
    functions: list[Callable[..., object]] = [tokens.tokenise, tokens.entry]
    functions += [tokens.shape_of] if encoder.word_shapes else []
    borrow(section, companions, [*functions, likeliest_tags] if only_after else functions)
    counts = dict(zip(encoder.words, encoder.counts, strict=True))
    section.block(f"COUNTS = {stored(counts, 'vocabulary.json', companions)}")
    section.add("INDEX = {word: index for index, word in enumerate(COUNTS, start=2)}")
    shape_of = "shape_of(word, KINDS)" if encoder.name_list else "shape_of(word)"
    if encoder.name_list:
        section.block(f"""
            NAME_LIST = {stored(name_list(), "name-list.json", companions)}["words"]
            KINDS = {{w: k for k, words in enumerate(NAME_LIST.values()) for w in words.split()}}""")
    section.block(
        '''
        def words_of(sentence):
            """A sentence is a string, or a list of its words."""
            return tokenise(sentence) if isinstance(sentence, str) else sentence''',
        INPUT,
    )
    gives = "For each word, its index and its shape."
    if companions is None:  # an ONNX model always takes two numbers, and counts shapes from 0
        shape = f", {shape_of}" if encoder.word_shapes else ", 0"
    elif encoder.word_shapes:
        shape = f", len(INDEX) + 2 + {shape_of}"
        gives = "Two indices for each word: its own, and its shape's. Shapes come after all words."
    else:
        shape, gives = "", "Each word's index."
    section.block(
        f'''
        def encode(sentence):
            """{gives}"""
            words = words_of(sentence)
            return np.array([[INDEX.get(entry(word), {UNKNOWN}){shape}] for word in words])''',
        INPUT,
    )
    if only_after:
        section.block(f'''
            ONLY_AFTER = {literal(only_after)}  # places among the classes

            def best_tags(Y):
                """One sentence's likeliest tags, where I-x comes only after B-x or I-x."""
                return likeliest_tags(Y, np.arange(len(Y)), ONLY_AFTER)''')
    return section


def examples(dataset: SentenceDataset, task: TaskCode, companions: Companions) -> Section:
    section = Section(EXAMPLES, "The file holds each sentence as its words.")
    answers = task.answers.format(f'row["{task.key}"]')
    path = companions.path("examples.json", lambda: _json(dataset, task))
    section.block(f"""
        def load(part):
            rows = json.loads(({path}).read_text())[part]
            X = np.fromiter((encode(row["words"]) for row in rows), object)  # lengths differ
            answers = {answers}
            return X, answers""")
    chances = dict(zip(dataset.encoder.words, dataset.chance_unknown[2:].tolist(), strict=True))
    section.block(f"""
        HIDING = {stored(chances, "hiding.json", companions)}
        CHANCE_UNKNOWN = np.array([0, 0, *HIDING.values()])  # by index""")
    if dataset.share_recased:
        section.block(_recasing(dataset))
    section.block(f'''
        def varied(X):
            """Hides some words at random, so that the network learns about unknown ones."""
            X = [words.copy() for words in X]
            for words in X:
                words[random.random(len(words)) < CHANCE_UNKNOWN[words[:, 0]], 0] = 1
            return {"[recased(words) for words in X]" if dataset.share_recased else "X"}''')
    return section


def _recasing(dataset: SentenceDataset) -> str:
    count = len(dataset.encoder.shapes)
    return f'''
        SHARE_RECASED = {dataset.share_recased}
        FIRST_SHAPE = len(INDEX) + 2
        IN_CAPITALS = np.array({list(tokens.IN_CAPITALS[:count])})
        IN_LOWER_CASE = np.array({list(tokens.IN_LOWER_CASE[:count])})

        def recased(words):
            """Now and then, a sentence gets the shapes that it would have all in one case."""
            chance, shapes = random.random(), words[:, 1] - FIRST_SHAPE
            if chance < SHARE_RECASED / 2:
                words[:, 1] = FIRST_SHAPE + IN_CAPITALS[shapes]
            elif chance > 1 - SHARE_RECASED / 2:
                words[:, 1] = FIRST_SHAPE + IN_LOWER_CASE[shapes]
            return words'''


def _json(dataset: SentenceDataset, task: TaskCode) -> bytes:
    def lines(rows: Array) -> str:
        """One sentence a line, so that people can read the file."""
        pairs = zip(map(dataset.words.sentence, rows.tolist()), task.written(rows), strict=True)
        return ",\n".join(json.dumps({"words": words, task.key: answer}) for words, answer in pairs)

    lists = (f'"{name}": [\n{lines(rows)}\n]' for name, rows in parts(dataset).items())
    return ("{" + ",\n".join(lists) + "}\n").encode()


def records(dataset: SentenceDataset, task: TaskCode) -> dict[str, Any]:
    names = task.classes
    return {
        "tokeniser": {
            "invisible": tokens.INVISIBLE.pattern,
            "word": f"(?x){tokens.word_pattern().pattern}",
            "ending": f"(?i){tokens.ENDING.pattern}",
        },
        "vocabulary": dataset.encoder.vocabulary,
        "shapes": dataset.encoder.shapes or tokens.SHAPES,
        "name_list": name_list() if dataset.encoder.name_list else {},
        "only_after": {names[k]: [names[j] for j in js] for k, js in task.only_after.items()},
    }


CODE = DataCode(preparation, examples, answering_with(ENTRY_POINT), RECIPE, records, TORCH_BATCH)
