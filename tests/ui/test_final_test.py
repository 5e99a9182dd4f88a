from labapp.data.kinds import proposed
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import ReadOptions
from labapp.project import lab_file
from labapp.project.experiments.recording import restored
from labapp.project.work import Work
from labapp.teaching.handouts.report import report
from tests.training.runs import trained, with_settings
from tests.ui.test_test_page import visit


def revealed(student):
    seal = visit(student).seal
    student.click(seal.seal)
    student.train()
    student.click(seal.reveal)
    return seal


def lines_of(work):
    return [block.text for block in report(work, None, None).blocks if hasattr(block, "text")]


def test_the_same_weights_show_their_score_without_another_look(student, tmp_path):
    document, seal = student.document, revealed(student)
    words, newest = seal.words.text(), document.work.checkpoint

    def is_on_show():
        assert document.runs.log.looks_at(document.work.dataset) == 1
        return seal.words.text() == words and not seal.reveal.isEnabled()

    assert "% right" in words and is_on_show()
    document.rewind(document.work.timeline.checkpoints[1])
    assert not is_on_show()
    document.rewind(newest)
    assert is_on_show()
    student.runner.reset()
    assert not is_on_show()
    document.history.undo()
    assert is_on_show()
    document.history.redo()
    document.replace("Restore", restored(document.runs.log.runs[-1], document.work.dataset))
    assert is_on_show()
    lab_file.save(document.whole_work(), tmp_path / "a.lab")
    document.open(Work.of_sample(), None)
    document.open(lab_file.load(tmp_path / "a.lab"), None)
    assert is_on_show()


def test_the_score_leads_the_report_and_says_if_the_weights_have_changed(student):
    score = revealed(student).words.text().partition(". ")[0]
    work = student.document.whole_work()
    heading, headline, explanation = lines_of(work)[2:5]
    assert (heading, headline) == ("Final test", f"{score} on 51 sealed rows")
    assert explanation.endswith("looked at 1 time.")
    later = trained(with_settings(work, epochs=1000), steps=3)
    assert lines_of(later)[3] == f"{headline}, with other weights than this report's"


def test_leakage_is_beside_the_reports_score():
    rows = "".join(f"{n * 37 % 101},{n % 2 + n / 1000},{'ab'[n % 2]}\n" for n in range(200))
    table = read_text("x,giveaway,kind\n" + rows, "leaky", ReadOptions())
    lines = lines_of(trained(Work.start(table, proposed(table, "kind")), steps=5))
    assert lines[lines.index("Held-out score") + 2].startswith("Leakage may make this too good: ")
