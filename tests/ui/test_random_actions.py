import pytest

from tests.ui.random_actions.__main__ import faults_of


@pytest.mark.parametrize(
    ("seed", "actions"), [(0, 100), pytest.param(1, 700, marks=pytest.mark.slow)]
)
def test_nothing_that_a_student_does_breaks_the_window(seed, actions):
    faults = faults_of(seed, actions)
    assert not faults, "\n".join(faults)
