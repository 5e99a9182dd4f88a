import csv
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

from labapp.ui.pages.data.page import DataPage
from labapp.ui.pages.test import page as module
from labapp.ui.widgets.room import reveal

FORMS = (("jpg", "RGB"), ("png", "RGBA"), ("png", "L"), ("bmp", "RGB"), ("webp", "RGB"))


def photograph(folder, count, seed):
    """Upright and lying bars, in mixed sizes, modes and formats, among a computer's litter."""
    random = np.random.default_rng(seed)
    for name in ("lying", "upright"):
        (folder / name).mkdir(parents=True)
        (folder / name / ".DS_Store").write_bytes(b"\0")
        for number in range(count):
            width, height = random.integers(60, 240, 2).tolist()
            photo = Image.new("RGB", (width, height), tuple(random.integers(170, 255, 3).tolist()))
            at = random.uniform(0.3, 0.7)
            line = (0, at * height, width, at * height)
            line = line if name == "lying" else (at * width, 0, at * width, height)
            ImageDraw.Draw(photo).line(line, tuple(random.integers(0, 90, 3).tolist()), 16)
            suffix, mode = FORMS[number % len(FORMS)]
            photo.convert(mode).save(folder / name / f"{number}.{suffix}")
    (folder / "lying" / "torn.jpg").write_bytes(b"\xff\xd8\xff")
    return folder


@pytest.fixture
def photos(tmp_path):
    return photograph(tmp_path / "photos", 20, 0), photograph(tmp_path / "new", 5, 1)


def assert_all_right(path):
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [row["prediction"] for row in rows] == ["lying"] * 5 + ["upright"] * 5
    assert all(row["file"].startswith(row["prediction"]) for row in rows)


def test_photos_train_and_predict_in_the_window_and_outlive_their_folder(student, photos, tmp_path):
    (folder, new), window, document = photos, student.window, student.document
    page = window.show_page(DataPage)
    student.will_name(folder)
    student.click(page.gallery.folder)
    report = page.workspace.report
    student.qtbot.waitUntil(lambda: any("torn.jpg" in each.text for each in report.findings))
    student.type(page.workspace.form.fields["size"], "16")
    assert document.work.dataset.input_shape.sizes == (16, 16, 3)
    student.train()
    window.files.save_to(tmp_path / "bars.lab")
    shutil.rmtree(folder)
    window.files.new()
    student.drop_file(tmp_path / "bars.lab")

    student.qtbot.waitUntil(lambda: document.path is not None)
    bench = window.show_page(module.TestPage).bench
    student.will_name(new / "upright" / "0.jpg")
    student.click(bench.pad.open)
    assert bench.pad.verdict.text().startswith("upright")
    assert not bench.pad.draw.isVisible()

    student.will_name(new)
    notes = student.will_save_predictions(tmp_path / "answers.csv")
    student.click(bench.predict_folder.button)
    assert "torn.jpg" in notes[0]
    assert_all_right(tmp_path / "answers.csv")


@pytest.mark.slow
def test_photos_train_and_predict_on_the_command_line(photos, tmp_path):
    def run(*words):
        subprocess.run([sys.executable, "-m", "labapp", *words], check=True, timeout=120)

    run("train", photos[0], "--out", tmp_path / "bars.lab")
    shutil.rmtree(photos[0])
    run("predict", tmp_path / "bars.lab", photos[1], "--out", tmp_path / "answers.csv")
    assert_all_right(tmp_path / "answers.csv")


def test_a_dropped_folder_or_zip_opens_and_an_empty_one_is_explained(student, photos, tmp_path):
    for path in (photos[0], shutil.make_archive(tmp_path / "zipped", "zip", photos[1])):
        before = student.document.work.dataset
        student.drop_file(path)
        student.qtbot.waitUntil(lambda old=before: student.document.work.dataset is not old)
        assert student.document.work.dataset.classes == ("lying", "upright")
    (tmp_path / "empty").mkdir()
    student.drop_file(tmp_path / "empty")
    assert "holds no pictures" in student.read_message()


def test_the_gallery_chooses_and_augmentation_is_previewed_on_training_pictures(student):
    document = student.document
    student.window.files.open_sample("shapes")
    workspace = student.window.show_page(DataPage).workspace
    grid, preview = workspace.pictures.grid, workspace.augmentation.preview
    student.choose(workspace.pictures.shown, "Held out")
    index = grid.bands.index(grid.bands.lines, 2)
    student.click(grid.viewport(), grid.visualRect(index).center())
    chosen, dataset = document.example, document.work.dataset
    assert chosen.answer == 1
    assert chosen.row in dataset.split.held_out
    assert (workspace.pixels.pixels.picture == chosen.raw).all()
    assert (preview.versions == preview.versions[0]).all()
    assert not np.allclose(preview.versions[0], chosen.inputs[0])

    student.choose(workspace.augmentation.form.fields["rotate"], "30")
    assert (preview.versions != preview.versions[0]).any()
    assert (document.example.inputs == chosen.inputs).all()
    student.choose(workspace.split.form.fields["training_rows"], "100")
    assert workspace.split.sizes.text().startswith("100 training")


def test_mistakes_are_pictures_to_click_and_the_pages_follow_the_kind_of_data(student):
    window, document = student.window, student.document
    table_bench = window.show_page(module.TestPage).bench
    window.files.open_sample("shapes")
    bench = window.page.bench
    reveal(bench.examples)
    tiles, model = bench.examples.table, bench.examples.model
    student.qtbot.waitUntil(lambda: len(model.rows) > 1, timeout=20_000)
    student.click(tiles.viewport(), tiles.visualRect(model.index(1, 0)).center())
    assert document.example.row == model.rows[1]
    reveal(bench.saliency)
    assert bench.saliency.view.said != document.example.answer
    assert bench.saliency.view.map.any()
    window.grab()
    window.show_page(DataPage).grab()
    window.files.open_sample("penguins")
    window.grab()
    assert window.show_page(module.TestPage).bench is table_bench
