import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QMessageBox

from labapp.data.samples import SAMPLES
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import make_table
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.ui.files.reading_dialog import ReadingDialog
from labapp.ui.pages.build import BuildPage
from labapp.ui.pages.data.page import DataPage
from tests.tools.small_files import declared_tables, delimited, zipped


@pytest.fixture
def page(student):
    student.press("Ctrl+1")
    return student.window.page.workspace


def open_sample(student, name):
    samples = student.window.show_page(DataPage).gallery.samples
    (entry,) = samples.findItems(SAMPLES[name].title, Qt.MatchFlag.MatchExactly)
    samples.scrollToItem(entry)
    student.click(samples.viewport(), samples.visualItemRect(entry).center())


def test_the_colours_of_a_regression_have_a_key(student, page):
    open_sample(student, "penguin-mass")
    dataset = student.document.work.dataset
    answers = dataset.answers[dataset.split.train]
    _, low, high = page.points.view.plot.colour_bar
    assert (float(low), float(high)) == (answers.min(), answers.max())


def test_counts_are_spread_out_and_classes_0_and_1_are_named(student, page, tmp_path):
    path = tmp_path / "loans.csv"
    lines = [f"{row % 3},{row % 5},{row % 2}" for row in range(120)]
    path.write_text("\n".join(["rooms,children,defaulted", *lines]))
    student.window.files.open(path)
    view = page.points.view
    across = view.points.data["x"]
    assert len(set(across)) > 100
    assert np.array_equal(np.rint(across), view.rows % 3)
    assert [name for name, _ in view.plot.key] == ["defaulted = 0", "defaulted = 1"]


def click_heading(student, page, index, modifier=Qt.KeyboardModifier.NoModifier):
    headings = page.table.grid.horizontalHeader()
    page.table.grid.scrollTo(page.table.grid.cells.index(0, index))
    student.click(
        headings.viewport(), QPoint(headings.sectionViewportPosition(index) + 30, 20), modifier
    )


def report(student, page):
    student.qtbot.waitUntil(lambda: "Looking" not in page.report.findings[0].text)
    return " ".join(finding.text for finding in page.report.findings)


def press_button(student, parent, text):
    (found,) = (each for each in parent.findChildren(QAbstractButton) if each.text() == text)
    student.click(found)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in ("iris", "moons") else [pytest.mark.slow])
        for name, each in SAMPLES.items()
        if each.kind == "table"
    ],
)
def test_a_sample_is_one_click_from_a_network_that_learns_it(student, page, name, tmp_path):
    open_sample(student, name)
    assert SAMPLES[name].credit in page.table.about.text()
    student.start_training()
    assert isinstance(student.window.page, BuildPage)
    student.window.transport.pace.setValue(100)
    student.wait_for_the_end()
    assert student.checkpoint.history["held_out_score"][-1] > 0.8
    lab_file.save(student.document.work, tmp_path / "a.lab")
    assert lab_file.load(tmp_path / "a.lab").project == student.document.project


def test_many_columns_change_role_and_type_at_once(student, page):
    click_heading(student, page, 6)
    click_heading(student, page, 7, Qt.KeyboardModifier.ShiftModifier)
    student.choose_in(page.table.roles, "Feature")
    assert student.widths()[0] == 4 + 3 + 1  # female, male and missing; the year
    student.choose_in(page.table.types, "Category")
    assert student.widths()[0] == 4 + 3 + 3
    student.choose_in(page.table.types, "Number")
    assert "“sex” holds no numbers" in student.status and student.widths()[0] == 10


def test_a_numeric_target_turns_the_network_to_regression(student, page):
    student.choose(page.target, "body_mass_g")
    assert page.task.currentText() == "A number"
    assert student.widths() == [6, 8, 1] and student.window.transport.train.isEnabled()


def test_twelve_rows_of_the_pool_set_the_scaling(student, page):
    student.type(page.split.form.fields["training_rows"], "12")
    assert page.split.sizes.text() == "12 training · 102 held out · 228 unused"
    grid = page.table.grid
    grid.scrollTo(grid.cells.index(57, 0))
    student.click(grid.viewport(), grid.visualRect(grid.cells.index(57, 0)).center())
    dataset = student.document.work.dataset
    lengths = dataset.table.column("bill_length_mm").numbers[dataset.split.train]
    shown = float(page.encoded.inputs.topLevelItem(0).text(2))
    assert shown == pytest.approx((40.6 - lengths.mean()) / lengths.std(), abs=1e-3)
    assert page.encoded.caption.text() == "row 58 · truly Adelie"


def test_a_split_by_group_keeps_each_island_on_one_side(student, page):
    student.choose(page.split.method.fields["method"], "By group")
    student.choose(page.split.by, "island")
    dataset = student.document.work.dataset
    islands = dataset.table.column("island").codes
    assert not set(islands[dataset.split.train]) & set(islands[dataset.split.held_out])


def test_pasted_cells_are_reported_on_and_put_right_with_a_click(student, page):
    random = np.random.default_rng(0)
    lines = ["id\theat\tcopy\tcost"]
    for n, (heat, cost) in enumerate(random.normal(20, 3, (80, 2))):
        lines.append(f"{n + 1}\t{-999 if n % 8 == 0 else heat:.2f}\t{2 * cost:.4f}\t{cost:.4f}")
    QGuiApplication.clipboard().setText("\n".join(lines))
    student.press("Ctrl+V")
    text = report(student, page)
    assert "-999" in text and "“copy”" in text and "Ignored: “id”" in text
    press_button(student, page.report, "Treat as missing")
    assert "10 in “heat”" in report(student, page)
    student.glance()
    press_button(student, page.report, "Leave out “copy”")
    assert student.document.project.data.features == ("heat",)


def test_the_preview_overrules_the_reader(student, page, tmp_path):
    path = tmp_path / "sizes.csv"
    path.write_text(
        "size;kind\n" + "".join(f"{n % 9 + 1},{250 + n};{'ab'[n % 2]}\n" for n in range(30))
    )
    student.drop_file(path)
    student.qtbot.waitUntil(page.table.reading.isVisible)

    def read_with(mark):
        def overrule(dialog):
            student.choose(dialog.fields["decimal"], mark)
            dialog.accept()

        student.when_asked(ReadingDialog, overrule)
        student.click(page.table.reading)
        return student.document.work.dataset.table.columns[0].numbers[0]

    assert read_with("Comma (1.234,5)") == 1.25
    assert read_with("Point (1,234.5)") == 1250


def test_every_format_opens_when_it_is_dropped(student, tmp_path):
    for name in (
        "dense.arff",
        "orange.tab",
        "nested.json",
        "lines.jsonl",
        "table.npy",
        "table.npz",
    ):
        before = student.document.work.dataset
        (tmp_path / name).write_bytes(declared_tables()[name])
        student.drop_file(tmp_path / name)
        student.qtbot.waitUntil(lambda old=before: student.document.work.dataset is not old)
        assert student.document.work.dataset.table.rows == 12


def test_another_table_of_an_archive_can_be_chosen(student, page, tmp_path):
    files = declared_tables()
    path = tmp_path / "pets.zip"
    path.write_bytes(zipped({"train.csv": delimited(","), "more.arff": files["dense.arff"]}))
    student.drop_file(path)
    student.qtbot.waitUntil(lambda: student.document.work.dataset.name == "train")
    seen = []

    def overrule(dialog):
        student.choose(dialog.fields["sheet"], "more.arff")
        seen.extend(name for name, field in dialog.fields.items() if field.isVisible())
        dialog.accept()

    student.when_asked(ReadingDialog, overrule)
    student.click(page.table.reading)
    assert seen == ["sheet", "decimal", "encoding", "as_text"]
    assert student.document.work.dataset.table.declared_target == "kind"


def test_the_encoding_of_tagged_text_can_be_chosen(student, page, tmp_path):
    path = tmp_path / "people.conll"
    path.write_text("Иван B-PER\nушёл O\n\nОн O\nспит O\n\n" * 6, "cp1251")
    student.drop_file(path)
    student.qtbot.waitUntil(lambda: student.document.work.dataset.name == "people")
    seen = []

    def overrule(dialog):
        seen.append(dialog.notes.text())
        seen.append([name for name, field in dialog.fields.items() if field.isVisible()])
        student.choose(dialog.fields["encoding"], "Cyrillic (Windows-1251)")
        dialog.accept()

    student.when_asked(ReadingDialog, overrule)
    student.click(student.window.page.workspace.sentences.reading)
    assert "cp1252" in seen[0] and "“Èâàí”" in seen[0] and seen[1] == ["encoding", "as_text"]
    assert student.document.work.dataset.words.sentence(0) == ("Иван", "ушёл")


def test_a_file_that_cannot_be_used_as_read_can_be_read_another_way(student, tmp_path):
    path = tmp_path / "odd.csv"
    path.write_text("a,b\n1,x\n")
    seen = []

    def overrule(dialog):
        seen.append((dialog.error.text(), dialog.use.isEnabled()))
        dialog.reject()

    student.when_asked(
        QMessageBox, lambda box: press_button(student, box, "Choose how to read it…")
    )
    student.when_asked(ReadingDialog, overrule)
    student.drop_file(path)
    student.qtbot.waitUntil(lambda: bool(seen))
    assert seen[0][0] and not seen[0][1]
    assert student.document.work.dataset.name == "penguins"


def test_points_are_remade_painted_and_erased(student, page):
    def rows():
        return student.document.work.dataset.table.rows

    open_sample(student, "xor")
    student.type(page.recipe.fields["size"], "40")
    assert rows() == 40
    view = page.points.view
    start, end = view.rect().center(), view.rect().center() + QPoint(60, 0)
    press_button(student, view.brushes, "C")
    student.drag(start, end, view)
    painted = rows()
    assert painted > 40 and student.widths()[-1] == 3
    press_button(student, view.brushes, "Erase")
    student.drag(start, end, view)
    assert rows() < painted
    student.press("Ctrl+Z")
    assert rows() == painted


@pytest.mark.slow
def test_the_table_scrolls_to_its_millionth_row(student, page):
    count = np.arange(1_000_000)
    table = make_table("long", {"x": count % 1001, "y": count % 2})
    student.document.open(Work.start(table, TableChoice.proposed(table, "y")), None)
    grid = page.table.grid
    grid.scrollToBottom()
    last = grid.indexAt(QPoint(5, grid.rowViewportPosition(999_999) + 5))
    assert (last.row(), last.data()) == (999_999, str(999_999 % 1001))


def test_a_category_says_why_each_of_its_inputs_is_0_or_1(student, page):
    QGuiApplication.clipboard().setText("sex\ty\n" + "female\t1\nmale\t0\n" * 20)
    student.press("Ctrl+V")
    student.document.choose_row(0)
    inputs = page.encoded.inputs
    student.qtbot.waitUntil(lambda: inputs.topLevelItemCount() == 2)
    assert [(inputs.topLevelItem(n).text(1), inputs.topLevelItem(n).text(2)) for n in (0, 1)] == [
        ("yes, the cell says “female”", "1"),
        ("no, the cell says “female”", "0"),
    ]


def test_a_file_can_be_opened_while_the_samples_are_folded_away(student, page):
    data = student.window.page
    assert data.gallery.isVisible() and not data.opener.isVisible()
    student.window.resize(1000, 640)
    student.qtbot.waitUntil(lambda: data.opener.isVisible() and not data.gallery.isVisible())
