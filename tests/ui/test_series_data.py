import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from labapp.project import lab_file

pytestmark = pytest.mark.slow
DAYS = np.datetime64("2020-01-01") + np.arange(80).astype("m8[D]")


def opened(student, path, heading, rows):
    path.write_text("\n".join([heading, *rows]))
    student.drop_file(path)
    student.qtbot.waitUntil(lambda: student.document.work.dataset.name == path.stem)
    QApplication.processEvents()
    return student.window.page.workspace


def test_a_series_opens_without_a_question_and_shows_its_window(student, tmp_path):
    rows = [f"{day},{100 + 2 * n + n % 7}" for n, day in enumerate(DAYS)]
    page = opened(student, tmp_path / "calls.csv", "day,calls", rows)
    student.choose(page.form.fields["window"], "4")
    student.choose(page.form.fields["horizon"], "3")
    cells, example = page.numbers.cells, student.document.example
    assert cells.times == [*map(str, DAYS[example.row - 3 : example.row + 4])]
    assert [cells.text(line, 0) for line in range(7)] == [
        row.split(",")[1] for row in rows[example.row - 3 : example.row + 4]
    ]
    assert cells.text(3, 1) == "X = 0.000"


def test_a_dated_table_becomes_a_forecast_and_goes_back(student, tmp_path):
    rows = [
        f"{day},{shop},{n * 7 % 11 + 0.5},{size * (50 + n + n % 7)}"
        for n, day in enumerate(DAYS)
        for shop, size in (("north", 1), ("south", 2))
    ]
    page = opened(student, tmp_path / "shops.csv", "date,shop,rain,sales", rows)
    table = student.document.project.data
    student.choose(page.read_as.kind, "A forecast")
    QApplication.processEvents()
    page = student.window.page.workspace
    student.choose(page.only, "south")
    page.others.aboutToShow.emit()
    student.choose_in(page.others, "rain")
    work = student.document.work
    assert work.dataset.values[0] == 100 and work.dataset.input_names == ["sales", "rain"]
    lab_file.save(work, tmp_path / "shops.lab")
    assert lab_file.load(tmp_path / "shops.lab").project == work.project

    student.choose(page.read_as.kind, "A table")
    assert student.document.project.data == table
    student.press("Ctrl+Z")
    assert student.document.project == work.project
