import pytest
from PySide6.QtWidgets import QApplication, QWidget

from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import STRETCH, column, label, row
from tests.ui.legibility import is_cut_off, texts_in


@pytest.mark.parametrize("name", ["median_house_value", "Adelie Penguin (Pygoscelis)", "2.0255"])
@pytest.mark.parametrize("room", [170, 400])
def test_a_choice_widens_or_wraps_to_show_its_whole_value(qtbot, name, room):
    holder, choice, words = QWidget(), Choice("Target", [(0, "x"), (1, name)], 100), label("Target")
    qtbot.addWidget(holder)
    holder.setLayout(column(row(words, choice, grow=words), STRETCH))
    holder.setFixedSize(room, 200)
    holder.show()
    choice.show_value(1)
    for _ in range(3):
        QApplication.processEvents()
    lines = [text for text in texts_in(holder) if text.words != "Target"]
    assert "".join(line.words for line in lines).replace(" ", "") == name.replace(" ", "")
    assert not any(is_cut_off(choice, line.ink, line.ink & line.clip) for line in lines)
    assert len(lines) == 1 or room == 170
