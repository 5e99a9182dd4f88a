"""Given a raw sentence or picture file, every export answers as `labapp predict` does."""

import re
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from PIL import Image, ImageDraw

from labapp.data.kinds import proposed
from labapp.data.pictures.pictures import Pictures
from labapp.data.pictures.reading import read_pictures
from labapp.data.sentences.tokens import tokenise
from labapp.data.sources import read_source
from labapp.engine import layers
from labapp.export import bundle
from labapp.project.work import Work
from labapp.shipped import shipped
from tests.export.projects import chained, stirred
from tests.export.raw import PROGRAMS, OnnxModel, lab_answers, probabilities, with_layers
from tests.export.running import assert_close, run_script

TEXTS = [
    "Harry's ﬁsh didn’t meet Dr. J. Smith of the U.S. in 1984...",
    "NASA met Ana\u200b Lee, well-known O'Neil: 3.5 猫が #tag!",
    "cafe\u0301 हिन्दी met the Harry",
    "Lee",
]


@pytest.fixture
def tagger(tmp_path):
    tagged = ["Harry B-PER", "Lee I-PER", "met O", "the O", "NASA B-ORG", "Club I-ORG", "! O"]
    sentences = ["\n".join([*tagged[2 * (n % 2) :], f"w{n} O"]) for n in range(30)]
    (path := tmp_path / "tagged.conll").write_text("\n\n".join(sentences))
    source = read_source(path)
    return with_layers(Work.start(source, proposed(source)), layers.Embedding(size=4))


@pytest.fixture
def texts(tmp_path):
    (path := tmp_path / "texts.txt").write_text("\n".join(TEXTS), "utf-8")
    return path


def test_onnx_metadata_tags_raw_text(tagger, texts, tmp_path):
    expected, model = lab_answers(tagger, texts, tmp_path), OnnxModel(tagger)
    found, names = [model.outputs(text) for text in TEXTS], model.records["class_names"]
    assert_close(np.concatenate(found), probabilities(expected))
    tags = [names[tag] for Y in found for tag in model.code["best_tags"](Y)]
    assert tags == [row["prediction"] for row in expected]
    assert tags != [names[tag] for tag in np.concatenate(found).argmax(axis=1)]
    assert model.preparation["only_after"]["I-PER"] == ["B-PER", "I-PER"]

    patterns = model.preparation["tokeniser"]
    for text in TEXTS:
        plain = unicodedata.normalize("NFC", re.sub(patterns["invisible"], "", text))
        cuts = [
            (re.fullmatch(patterns["ending"], w), w) for w in re.findall(patterns["word"], plain)
        ]
        words = [part for cut, word in cuts for part in (cut.groups() if cut else [word])]
        assert tuple(words) == tokenise(text)


@pytest.mark.slow
def test_a_program_tags_raw_text(tagger, texts, tmp_path):
    expected, script = lab_answers(tagger, texts, tmp_path), run_script(tagger, "pytorch", tmp_path)
    found = [pair for text in TEXTS for pair in script["predict_sentence"](text)]
    assert found == [(row["word"], row["prediction"]) for row in expected]
    assert script["predict_sentence"](" ") == []
    dataset, rows = tagger.dataset, tagger.dataset.split.held_out
    guesses = tagger.task.guesses(script["Y"], dataset.words.lengths[rows])
    assert script["predictions"].tolist() == guesses.tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"recased": 0.6}, {"recased": 0.6, "name_list": True}], ids=str
)
def test_training_varies_sentences_as_the_lab_does(tagger, options, tmp_path):
    tagger = tagger.edited(tagger.project.changed(data=tagger.project.data.changed(**options)))
    script, rows = run_script(tagger, "pytorch", tmp_path), tagger.dataset.split.train
    script["random"].bit_generator.state = (random := np.random.default_rng(5)).bit_generator.state
    for words, row in zip(script["load"]("train")[0], rows, strict=True):
        varied = tagger.dataset.varied(tagger.dataset.inputs(np.array([row])), random)[0]
        varied[:, 1] += len(tagger.dataset.encoder.vocabulary)
        assert script["varied"]([words])[0].tolist() == varied.tolist()


@pytest.mark.parametrize("data", ["labels", "name list", "shapeless"])
@pytest.mark.parametrize("to", ["onnx", PROGRAMS[1]])
def test_raw_texts_are_classified(data, to, texts, tmp_path):
    work = stirred(chained(data, layers.Embedding(size=4), layers.MeanOverWords()))
    expected = probabilities(lab_answers(work, texts, tmp_path))
    if to == "onnx":
        assert_close(list(map(OnnxModel(work).outputs, TEXTS)), expected)
        return
    script = run_script(work, to, tmp_path)
    assert_close(script["predict"](list(map(script["encode"], TEXTS))), expected)
    classes = [work.dataset.classes[each] for each in np.argmax(expected, axis=1)]
    assert list(map(script["predict_sentence"], [*TEXTS, ""])) == [*classes, None]


@pytest.fixture
def pictures(tmp_path):
    """A seven: on its side with EXIF to say so, transparent, 16-bit, with a palette, and large."""
    (folder := tmp_path / "new").mkdir()
    sheet = Image.new("RGBA", (90, 130))
    ImageDraw.Draw(sheet).line([(20, 20), (70, 25), (35, 110)], (10, 30, 140, 255), 6)
    sheet.save(folder / "transparent.png")
    photo = Image.alpha_composite(Image.new("RGBA", sheet.size, "ivory"), sheet).convert("RGB")
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.rotate(90, expand=True).save(folder / "turned.jpg", exif=exif)
    Image.fromarray(np.asarray(photo.convert("L"), np.uint16) * 257).save(folder / "deep.png")
    photo.save(folder / "palette.gif")
    photo.resize((1100, 1500)).save(folder / "large.jpg")
    return folder


def picture_project(kind):
    if kind == "digits":
        pixels = np.zeros((20, 28, 28, 1), np.uint8)
        pixels[np.arange(20), np.arange(20) + 4, 4:24] = 255
    else:
        pixels = np.random.default_rng(0).integers(0, 256, (20, 14, 12, 3), np.uint8)
    labels = np.arange(20, dtype=np.int32) % 3
    source = Pictures("snaps", pixels, labels, ("a", "b", "c"), are_digits=kind == "digits")
    choice = proposed(source).changed(**({"size": 8, "colour": False} if kind == "shrunk" else {}))
    return with_layers(Work.start(source, choice), layers.Flatten())


@pytest.mark.parametrize("kind", ["colour", "shrunk", "digits"])
@pytest.mark.parametrize("to", PROGRAMS)
def test_picture_files_are_classified(kind, to, pictures, tmp_path):
    work = picture_project(kind)
    expected, script = lab_answers(work, pictures, tmp_path), run_script(work, to, tmp_path)
    files = [pictures / row["file"] for row in expected]
    assert len(files) == 5
    assert list(map(script["predict_picture"], files)) == [row["prediction"] for row in expected]
    X = np.array(list(map(script["encode"], files)))
    assert_close(script["predict"](X), probabilities(expected))
    assert_close(list(map(OnnxModel(work).outputs, files)), probabilities(expected))
    assert ("as_mnist" in script["lab"]) == (kind == "digits")


def test_a_small_digit_is_centred_and_a_blank_refused_as_in_the_lab(tmp_path):
    pixels = read_pictures(shipped("sample_data", "mnist")).pixels[:20]
    source = Pictures("digits", pixels, np.arange(20) % 2, ("a", "b"), are_digits=True)
    work = with_layers(Work.start(source, proposed(source)), layers.Flatten())
    encode, path = run_script(work, "numpy", tmp_path)["encode"], tmp_path / "digit.png"
    for shift in (0, 3):
        Image.fromarray(np.roll(pixels[0, :, :, 0], shift, axis=1)).save(path)
        assert_close(encode(path), read_pictures(path, like=source).pixels[0] / 255)
        assert np.allclose(encode(path), pixels[0] / 255) == (shift == 0)
    Image.new("L", (28, 28)).save(path)
    with pytest.raises(ValueError, match="blank"):
        encode(path)


def test_a_program_runs_from_another_folder_without_the_lab(pictures, tmp_path):
    work, path = picture_project("digits"), tmp_path / "net.py"
    bundle.write(bundle.bundle(work, "numpy", path))
    code = (
        "import sys; sys.modules.update(labapp=None, pydantic=None, psutil=None, pandas=None)\n"
        f"sys.path.append({str(tmp_path)!r}); import net; print(net.predict_picture('turned.jpg'))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=pictures, text=True)
    (expected,) = lab_answers(work, pictures / "turned.jpg", tmp_path)
    assert printed.split()[-1] == expected["prediction"]
