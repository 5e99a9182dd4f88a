import pytest

from labapp.data.split import SplitChoice
from labapp.project.settings import settings_of
from labapp.project.work import Work
from labapp.training.settings import TrainingSettings


@pytest.mark.parametrize(
    ("owner", "name", "typed", "value", "shown"),
    [
        (TrainingSettings, "learning_rate", "3e-5", 0.00003, "0.00003"),
        (TrainingSettings, "learning_rate", "0,125", 0.125, "0.125"),
        (TrainingSettings, "epochs", "1,000", 1000, "1000"),
        (TrainingSettings, "batch_size", " all  ROWS", None, "All rows"),
        (TrainingSettings, "l2", "off", 0, "Off"),
        (TrainingSettings, "keep_best", "yes", True, "On"),
        (SplitChoice, "held_out", "20%", 0.2, "0.2"),
        (SplitChoice, "method", "in order", "order", "In order"),
        (SplitChoice, "column", "50%", "50%", "50%"),
    ],
)
def test_typed_text_becomes_a_value_and_is_shown_again(owner, name, typed, value, shown):
    assert owner.parse_value(name, typed) == value
    assert owner.text_of(name, value) == shown


@pytest.mark.parametrize("sample", ["penguins", "mnist", "names"])
def test_every_setting_in_a_form_reads_back_its_own_text(sample):
    work = Work.of_sample(sample)
    offered = [each for each in settings_of(work.project, work.analysis.names) if each.control]
    assert {"Learning rate", "Seed", "Held-out share"} <= {each.title for each in offered}
    for each in offered:
        value = each.owner.parse_value(each.name, each.text)
        assert each.changed_in(work.project, value) == work.project, each.title
