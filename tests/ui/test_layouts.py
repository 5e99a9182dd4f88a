"""Each way to lay out pictures and sentences trains, is saved, and predicts more of the same."""

import csv
import shutil

import numpy as np
import pytest
from PIL import Image

from labapp.cli.main import main
from labapp.data.pictures.reading import read_pictures
from labapp.shipped import shipped
from labapp.ui.pages.test import page as module
from tests.data.sentences.test_word_rows import SENTENCES, written

LABELS = ["moon"] * 6 + ["sun"] * 6
LENET = shipped("resources", "examples", "Digits with LeNet.lab")


def save_picture(path, n):
    pixels = np.random.default_rng(n).integers(0, 50, (8, 8), np.uint8)
    pixels[:, slice(4) if LABELS[n] == "moon" else slice(4, 8)] += 200
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def class_in_file_name(path):
    for n, label in enumerate(LABELS):
        save_picture(path / f"{label}.{n}.png", n)
    return path, 12, LABELS


def pictures_with_labels(path):
    for n in range(12):
        save_picture(path / "images" / f"{n}.png", n)
    rows = [f"{n}.png,{label}" for n, label in enumerate(LABELS)]
    (path / "labels.csv").write_text("\n".join(["file,label", *rows]))
    return path, 12, LABELS


def texts_in_class_folders(path):
    for n, label in enumerate(LABELS):
        (path / label).mkdir(parents=True, exist_ok=True)
        (path / label / f"{n}.txt").write_text(f"{label} {label} day {n}")
    return path, 12, LABELS


def word_per_row(path):
    (path := path.with_suffix(".csv")).write_text(written(), "cp1252", newline="")
    return path, 20, ["O" if at else "B-per" for words in SENTENCES for at in range(len(words))]


LAYOUTS = [class_in_file_name, pictures_with_labels, texts_in_class_folders, word_per_row]


def predictions(path):
    return [row["prediction"] for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_on_the_command_line(layout, tmp_path):
    (data, _, answers), lab, out = layout(tmp_path / "data"), tmp_path / "a.lab", tmp_path / "a.csv"
    assert main(["train", str(data), "--epochs", "60", "--out", str(lab)]) == 0
    more = shutil.make_archive(data, "zip", data) if data.is_dir() else data
    assert main(["predict", str(lab), str(more), "--out", str(out)]) == 0
    assert predictions(out) == answers


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_in_the_window(layout, student, tmp_path):
    (data, rows, answers), files = layout(tmp_path / "data"), student.window.files
    files.open(data)
    assert student.document.work.dataset.source.rows == rows
    student.train()
    files.save_to(tmp_path / "a.lab")
    files.new()
    files.open(tmp_path / "a.lab")
    bench = student.window.show_page(module.TestPage).bench
    student.will_name(data)
    student.will_save_predictions(tmp_path / "a.csv")
    student.click((bench.predict_folder if data.is_dir() else bench.predict).button)
    assert len(predictions(tmp_path / "a.csv")) == len(answers)
    assert set(answers) <= set(student.document.work.dataset.classes)


@pytest.fixture
def digits(tmp_path):
    seven = read_pictures(shipped("sample_data", "mnist")).pixels[60_000, :, :, 0]
    (folder := tmp_path / "digits").mkdir()
    Image.fromarray(np.roll(seven, (-7, -6), (0, 1))).save(folder / "corner.png")
    Image.new("L", (28, 28)).save(folder / "blank.png")
    return folder


def test_small_digits_are_centred_and_blanks_skipped(digits, student, tmp_path, capsys):
    assert main(["predict", str(LENET), str(digits), "--out", str(tmp_path / "a.csv")]) == 0
    assert predictions(tmp_path / "a.csv") == ["7"]
    assert "(blank): “blank.png”" in capsys.readouterr().err

    student.window.files.open_example("Digits with LeNet")
    pad = student.window.show_page(module.TestPage).bench.pad
    student.will_name(digits / "corner.png")
    student.click(pad.open)
    assert pad.verdict.text().startswith("7")
    student.will_name(digits / "blank.png")
    student.click(pad.open)
    assert student.read_message() == "blank.png is blank."
