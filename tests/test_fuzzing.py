from tests.tools.fuzzing import fuzz, use
from tests.tools.small_files import small_files


def test_the_undamaged_files_work(tmp_path):
    tables, declared, workbooks, pictures, sentences, texts, _, projects = small_files()
    sets = {name: data for name, data in pictures.items() if name.endswith(".zip")}
    for name, data in (tables | declared | workbooks | sets | sentences | texts | projects).items():
        (tmp_path / name).write_bytes(data)
        use(tmp_path / name)


def test_damaged_files_work_or_are_refused(tmp_path):
    outcomes = dict(fuzz(range(300), tmp_path))
    assert {n: each for n, each in outcomes.items() if not isinstance(each, str)} == {}
    assert set(outcomes.values()) == {"worked", "refused"}
