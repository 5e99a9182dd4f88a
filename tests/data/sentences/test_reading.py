import gzip

import pytest

from labapp.data.kinds import fit_dataset, proposed
from labapp.data.sentences.sentences import Sentences
from labapp.data.sources import read_source, recast
from labapp.data.tables.table import Table
from labapp.errors import LabError
from labapp.tasks import task_of

# Each word with its tag as BIO, I- only, BIOES and 0/1.
SENTENCES = [
    [
        ("Zoë", "B-PER", "I-PER", "B-PER", "1"),
        ("de", "I-PER", "I-PER", "I-PER", "1"),
        ("Wit", "I-PER", "I-PER", "E-PER", "1"),
        *((word, "O", "O", "O", "0") for word in ("wrote", '"', "NA", '"', ",", "twice", ".")),
    ],
    [
        *((word, "O", "O", "O", "0") for word in ("#hashtag", "is", "#", "1", "for")),
        ("Omar", "B-PER", "I-PER", "S-PER", "1"),
    ],
    [
        ("Li", "B-PER", "I-PER", "S-PER", "1"),
        *((word, "O", "O", "O", "0") for word in ("has", "a", "café", "by", "the", "sea")),
    ],
]


def conll(line="{word} {tag}", scheme=1, gap="\n\n"):
    return gap.join(
        "\n".join(line.format(n=n, word=w[0], tag=w[scheme]) for n, w in enumerate(words, 1))
        for words in SENTENCES
    )


def opened(tmp_path, content, name="file.txt"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_source(path)


@pytest.mark.parametrize("name", ["file.conll", "file.csv"])
@pytest.mark.parametrize(("mark", "marks"), [(",", "commas"), (";", "semicolons")])
def test_tags_after_another_separator_are_explained(tmp_path, name, mark, marks):
    with pytest.raises(LabError, match=f"has {marks} between its words and their tags"):
        opened(tmp_path, conll("{word}" + mark + "{tag}"), name)


def trained_on(source):
    choice = proposed(source)
    return fit_dataset(source, choice.changed(split=choice.split.changed(held_out=0)), 0)


FORMS = {
    "spaces": conll() + "\n\n",
    "no final line end": conll(),
    "tabs": conll("{word}\t{tag}"),
    "saved by a spreadsheet": conll('"{word}"\t"{tag}"').replace('"""', '""""'),
    "padded": conll("  {word:12}{tag} "),
    "index": conll("{n}\t{word}\t{tag}"),
    "index and no blank lines": conll("{n} {word} {tag}", gap="\n"),
    "tag first": conll("{tag}\t{word}"),
    "tag in the middle": conll("{word} {tag} X"),
    "phrases before the tag": conll("{word} NN B-NP {tag}").replace("has NN B-NP", "has VB O"),
    "I- only": conll(scheme=2),
    "BIOES": conll(scheme=3),
    "0 and 1": conll(scheme=4),
    "0 and 1 after an index": conll("{n} {word} {tag}", scheme=4),
    "documents": "-DOCSTART- -X- -X- O\n\n" + conll(gap="\n\n-DOCSTART- O\n\n"),
    "comments": "# newdoc\n" + conll(gap="\n\n# id = 2\n#text here\n"),
    "white space in breaks": conll(gap="\n \t\n\n"),
    "blank words": conll("{word}\t{tag}").replace("café\tO", "café\tO\n \tO\n\tO"),
    "blank words after an index": conll("{n}\t{word}\t{tag}").replace("sea\tO", "sea\tO\n8\t \tO"),
    "header": "word\ttag\n" + conll("{word}\t{tag}"),
    "Windows": conll().replace("\n", "\r\n").encode("cp1252"),
    "byte order mark": conll().encode("utf-8-sig"),
    "UTF-16": conll("{word}\t{tag}").encode("utf-16"),
    "gzip": gzip.compress(conll().encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_words_and_entities(tmp_path, form):
    dataset = trained_on(opened(tmp_path, FORMS[form]))
    rows = dataset.split.train
    assert [dataset.example(row).raw for row in rows] == [
        tuple(word[0] for word in words) for words in SENTENCES
    ]
    spans = dataset.scheme.spans(dataset.answers, dataset.words.positions(rows))
    assert (spans.first.tolist(), spans.last.tolist()) == ([0, 15, 16], [2, 15, 16])


def test_another_column_can_be_the_tags(tmp_path):
    source = opened(tmp_path, conll("{word} NN {tag}").replace("has NN", "has VB"))
    choice = proposed(source, "2")
    dataset = fit_dataset(source, choice.changed(split=choice.split.changed(held_out=0)), 0)
    assert (dataset.classes, task_of(dataset).metric.label) == (("NN", "VB"), "accuracy")


def test_a_line_without_its_tag_is_named(tmp_path):
    with pytest.raises(LabError, match=r"Line 4 .*wrote.* 1 column"):
        opened(tmp_path, conll().replace("wrote O", "wrote"))


@pytest.mark.parametrize("content", ["", "\n \n", "# only a comment\n"])
def test_a_file_without_words_says_so(tmp_path, content):
    with pytest.raises(LabError, match="holds no words"):
        opened(tmp_path, content, "file.conll")


def reviews(extra=""):
    return "\n".join(
        f'{n},"the film, part {n}, was {"good" if n % 2 else "bad"} from start to end",'
        f"{extra.format(n * 1.7 % 5)}{'yes' if n % 2 else 'no'}"
        for n in range(1, 41)
    )


def test_texts_and_labels_are_sentences_unless_there_are_measurements(tmp_path):
    texts = opened(tmp_path, "id,review,liked\n" + reviews(), "a.csv")
    assert (texts.word_column, texts.tag_column, texts.per_word) == ("review", "liked", False)
    assert recast(texts, None, ["id"]) is texts.table

    table = opened(tmp_path, "id,review,hours,liked\n" + reviews("{:.2f},"), "b.csv")
    assert isinstance(table, Table)
    assert isinstance(recast(table, "liked", ["review"]), Sentences)


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(
            "\n".join(f"bird{g}{n} {n * 1.3:.1f} {n % 2}" for n in range(9)) for g in "abc"
        ),
        "\n\n".join(
            "\n".join(f"{c} {n % 2}" for n, c in enumerate(["red", "blue"] * 5)) for _ in "ab"
        ),
        "name,group\n" + "\n".join(f"Ana Maria{'x' * n},{'OAB'[n % 3]}" for n in range(30)),
        "name blood\n" + "\n".join(f"Ana{'x' * n} {'OOAB'[n % 4]}" for n in range(30)),
    ],
)
def test_tables_that_look_a_little_like_sentences_stay_tables(tmp_path, text):
    assert isinstance(opened(tmp_path, text), Table)
