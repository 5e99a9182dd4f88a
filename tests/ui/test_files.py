from labapp.project import lab_file


def test_a_bad_file_is_explained_and_the_work_is_untouched(student, tmp_path):
    student.train()
    work = student.document.work
    (tmp_path / "empty.csv").touch()
    student.drop_file(tmp_path / "empty.csv")
    assert "empty" in student.read_message()
    (tmp_path / "broken.lab").write_text("not a zip")
    student.will_answer("Discard")
    student.drop_file(tmp_path / "broken.lab")
    assert "damaged" in student.read_message()
    assert student.document.work.checkpoint is work.checkpoint


def test_new_offers_to_save_and_the_file_becomes_a_recent_one(student, tmp_path):
    student.type(student.layer_field("units"), "5")
    student.will_answer("Save")
    student.will_name(tmp_path / "five units 0.1")
    student.press("Ctrl+N")
    path = tmp_path / "five units 0.1.lab"
    assert student.widths() == [4, 8, 3]
    assert lab_file.load(path).analysis.parameters == 43
    file_menu = student.window.menuBar().actions()[0].menu()
    student.choose_in(file_menu, "Open recent", f"{path.name} ({path.parent})")
    assert student.widths() == [4, 5, 3]


def test_f1_opens_the_manual_at_the_current_page(student):
    student.press("F1")
    assert "Train" in student.window.manual.text.toPlainText()
