"""The code that turns the network's output into an answer, and gives one for raw input."""

from labapp.data.dataset import Dataset
from labapp.data.targets import ClassTarget
from labapp.engine.graph import OUTPUT
from labapp.export.listing import Section, literal
from labapp.export.preparation import tag_order
from labapp.project.work import Work


def answering_section(work: Work) -> Section:
    dataset, target = work.dataset, work.dataset.target
    section = Section(
        "Answering", f"Call predict_{dataset.noun} to get the answer for a {dataset.noun} of yours."
    )
    if isinstance(target, ClassTarget):
        section.add(f"CLASSES = {literal(target.classes)}")
        if tag_order(dataset):
            decoded = "best_tags(Y)  # places in CLASSES, for one sentence"
        elif work.project.graph.output.function == "softmax":
            decoded = "Y.argmax(axis=1)  # places in CLASSES"
        else:
            decoded = "(Y[:, 0] > 0.5).astype(int)  # Y is the chance of CLASSES[1]"
    else:
        section.add(
            f"CENTRE, SCALE = {target.centre!r}, {target.scale!r}  # the answers are scaled too"
        )
        decoded = "Y[:, 0].astype(float) * SCALE + CENTRE  # in the answer's own units"
    section.block(f"def decode(Y):\n    return {decoded}", OUTPUT)
    section.block(_entry_point(dataset))
    return section


def _entry_point(dataset: Dataset) -> str:
    answer = "CLASSES[decode(Y)[0]]" if dataset.classes else "float(decode(Y)[0])"
    if dataset.per_word:
        return '''
            def predict_sentence(sentence):
                """Each word with its tag."""
                words = words_of(sentence)
                tags = decode(predict(encode(words)[None])) if words else []
                return [(word, CLASSES[tag]) for word, tag in zip(words, tags)]'''
    if dataset.noun == "sentence":
        return f"""
            def predict_sentence(sentence):
                if not words_of(sentence):
                    return None  # there is nothing to go on
                Y = predict(encode(sentence)[None])
                return {answer}"""
    if dataset.noun == "picture":
        return f"""
            def predict_picture(path):
                Y = predict(encode(path)[None])
                return {answer}"""
    return f'''
        def predict_row(row):
            """The cells by column name, or in the file's order: as text or as numbers."""
            cells = parsed(row)
            if all(cell == "" for cell in cells.values()):
                return None  # there is nothing to go on
            Y = predict(scaled(cells)[None])
            return {answer}'''
