import pytest
from PySide6.QtWidgets import QApplication

from labapp.project import lab_file
from labapp.ui.files.drafts import Drafts, Unsaved
from labapp.ui.files.reading_dialog import ReadingDialog
from labapp.ui.files.text_dialog import TextDialog
from labapp.ui.pages.data.page import DataPage
from tests.tools.small_files import BOOK, STORY


def opened(student, path, content):
    path.write_text(content, newline="")
    student.drop_file(path)
    student.qtbot.waitUntil(lambda: student.document.work.dataset.name == path.stem)
    QApplication.processEvents()
    return student.window.page.workspace


def will_write(student, words):
    def write(dialog):
        dialog.editor.setPlainText(words)
        student.click(dialog.use)

    student.when_asked(TextDialog, write)


def test_a_click_shows_a_window_above_its_targets(student, tmp_path):
    page = opened(student, tmp_path / "boots.txt", BOOK)
    page.text.verticalScrollBar().setValue(0)
    page.text.grab()
    box = next(box for box, window in page.text.boxes if window == 1)
    student.click(page.text.viewport(), box.center().toPoint())
    grid, visible = page.tokens.grid, STORY.replace(" ", "␣").replace("\n", "↵")
    assert "".join(text for text, _ in grid.inputs) == visible[31:63]
    assert "".join(text for text, _ in grid.targets) == visible[32:64]
    assert grid.inputs[1:] == grid.targets[:-1]
    assert [page.text.part_of(each) for each in (0, -1)] == ["training", "held out"]

    student.choose(page.part, "Held out")
    student.choose(page.form.fields["unit"], "Words")
    assert student.document.example.row in student.document.work.dataset.split.held_out
    student.type(page.vocabulary.search, "cat", enter=False)
    assert [page.vocabulary.model.index(0, at).data() for at in (1, 2)] == ["cat", "4"]


@pytest.mark.slow
def test_a_typed_text_is_edited_saved_and_swapped_for_another(student, tmp_path, monkeypatch):
    document = student.document
    student.window.show_page(DataPage)
    will_write(student, STORY)
    student.click(student.window.page.gallery.typing)
    page = student.window.page.workspace
    will_write(student, STORY + "The\xa0end.")
    student.click(page.editing)
    student.choose(page.form.fields["context"], "8")
    assert student.window.files.save_to(tmp_path / "mine.lab")
    assert lab_file.load(tmp_path / "mine.lab").dataset.source.text == STORY + "The\xa0end.\n"
    folder = tmp_path / "drafts"
    monkeypatch.setattr("labapp.ui.files.own_folders.writable_folder", lambda _: folder)
    folder.mkdir()
    (drafts := Drafts()).match({"open": Unsaved(document.whole_work(), None)})
    assert lab_file.load(next(folder.glob("*/first.lab"))).dataset.source.text.endswith("end.\n")
    drafts.match({})
    document.history.undo()
    document.history.undo()
    assert document.work.dataset.source.text == STORY

    document.history.setIndex(2)
    graph = document.project.graph
    QApplication.clipboard().setText(STORY.upper())
    student.will_answer("Discard")
    student.window.files.paste(keeps_network=True)
    assert document.work.dataset.source.text == STORY.upper()
    assert (document.project.graph, document.project.data.context) == (graph, 8)


@pytest.mark.slow
def test_a_file_that_was_taken_for_the_wrong_kind_can_be_switched(student, tmp_path):
    lines = "".join(f"it is the line of day {i * 7},{'AB'[i % 2]}\n" for i in range(30))
    page = opened(student, tmp_path / "play.txt", "said,who\n" + lines)
    for title, kind in (("One text", "text"), ("A table", "sentences")):
        student.when_asked(ReadingDialog, lambda dialog: dialog.use.click())
        student.choose(page.read_as.kind, title)
        assert student.document.project.data.kind == kind
        page = student.window.page.workspace
