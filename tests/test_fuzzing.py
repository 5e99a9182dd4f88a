import json
from random import Random

import pytest

from labapp.errors import LabError
from labapp.project import lab_file
from tests.tools.fuzzing import files_of, groups, try_input, unzipped
from tests.tools.small_files import small_files, zipped
from tests.tools.small_projects import kept_projects
from tests.tools.using import use

SLOW_TO_MAKE = ("late lessons", "pretrained", "pretrained, with weights")


class Plain(Random):
    """Keeps the proposed task, and then predicts."""

    def random(self):
        return 0.5

    def choice(self, things):
        return things[0]


def test_the_undamaged_files_work(tmp_path):
    tables, declared, workbooks, pictures, sentences, texts, _, projects = small_files()
    sets = {name: data for name, data in pictures.items() if name.endswith(".zip")}
    for name, data in (tables | declared | workbooks | sets | sentences | texts | projects).items():
        (tmp_path / name).write_bytes(data)
        use(tmp_path / name, Plain())


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning:PIL")  # on a damaged picture
def test_damaged_files_work_or_are_refused(tmp_path):
    among = [each for each in groups() if each not in SLOW_TO_MAKE]
    outcomes = {number: try_input(number, tmp_path, among) for number in range(150)}
    assert {n: each for n, each in outcomes.items() if not isinstance(each[1], str)} == {}
    assert {outcome for _, outcome in outcomes.values()} == {"worked", "refused"}


@pytest.mark.parametrize("name", ["table.lab", "pictures.lab", "tagged-sentences.lab"])
def test_a_project_whose_classes_miss_its_training_rows_is_refused(name):
    members = unzipped(kept_projects()[name])
    described = json.loads(members["project.json"])
    described["encoder"]["target"]["classes"][1] += "x"
    with pytest.raises(LabError, match="damaged"):
        lab_file.from_bytes(zipped(members | {"project.json": json.dumps(described)}), name)


@pytest.mark.slow
@pytest.mark.parametrize(
    "group", ["series", "formulas", "hand-in zips", "borrowed, collected, folds", *SLOW_TO_MAKE[1:]]
)
def test_the_other_undamaged_files_work(group, tmp_path):
    for name, data in files_of(group):
        (tmp_path / name).write_bytes(data)
        groups()[group][2](tmp_path / name, Plain())
