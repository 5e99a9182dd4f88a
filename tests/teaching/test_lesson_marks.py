from dataclasses import replace

import pytest

from labapp.cli.main import main
from labapp.project import lab_file
from labapp.project.journal import Journal, Record
from labapp.project.work import Work
from labapp.teaching.handouts.plain_text import choice_text, plain_text
from labapp.teaching.lessons.checks import Outcome, filled_in
from labapp.teaching.lessons.lesson import Step
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons
from labapp.teaching.lessons.markup import escaped, rewritten
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.mistakes import Mistakes
from labapp.teaching.lessons.sense import senseless
from labapp.teaching.lessons.states import judged_steps
from labapp.teaching.lessons.wording import HAS_VALUE, IN_RANGE, check_lines
from tests.teaching.test_lesson_files import done, lesson_of

THERE_AND_BACK = """
title = "There and back"
start = "set epochs to 5"
[[step]]
text = "Read this."
[[step]]
text = "Set the epochs to 7."
check = "epochs is 7"
show = "set epochs to 7"
ask = "Why?"
[[step]]
text = "Set them back."
check = "epochs is 5"
show = "set epochs to 5"
"""


@pytest.fixture(scope="module")
def work():
    return Work.of_sample("penguins")


def test_only_what_a_student_did_counts(tmp_path):
    lesson = lesson_of(tmp_path, THERE_AND_BACK)
    start = lesson.starting_work(0)
    five, seven = (lab_file.as_bytes(each) for each in (start, done(start, "set epochs to 7")))

    def states(journal):
        return [each.state for each in judged_steps(lesson, start, replace(start, journal=journal))]

    untouched = Journal(Record(lesson="There and back"))
    assert states(Journal()) == states(untouched) == ["not reached"] * 3
    skipped = untouched.changed(step=2)
    assert states(skipped) == ["done", "not done", "not done"]
    at_end = skipped.with_evidence(2, five).with_entry(2, is_done=True)
    assert states(at_end) == ["done", "not done", "not done"]
    both = at_end.with_evidence(1, seven).with_entry(1, is_done=True, answer=" \n\u200b")
    assert states(both) == ["done", "answer missing", "done"]
    assert states(both.with_entry(1, answer="So.", was_shown=True))[1] == "done with Show me"


@pytest.mark.parametrize(
    ("checks", "fault"),
    [
        ("held-out accuracy at least 150%", "can never hold"),
        ("held-out accuracy at least 95", "Did you mean 95%?"),
        ("held-out accuracy above 100%", "can never hold"),
        ("held-out accuracy at most 95", "checks nothing"),
        ("training loss at least 0", "checks nothing"),
        ("Dense 1 units below 1", "can never hold"),
        ("learning rate at most 0", "can never hold"),
        ("Dense 1 activation above 2", "not a number"),
        ("run is finishd", "Did you mean “finished”?"),
        ("parameters above 30; parameters at most 30", "cannot both hold"),
        ("run is finished; run is diverged", "cannot both hold"),
        ("epochs is 5; epochs is not 5", "cannot both hold"),
        ("held-out accuracy at least 100%; held-out R2 above -2; training rows at least 12", ""),
        ("parameters at least 30; parameters at most 30; run is not diverged", ""),
    ],
)
def test_a_check_must_be_able_to_hold_and_to_fail(work, checks, fault):
    found = list(senseless(work, checks.split("; ")))
    assert len(found) == bool(fault) and fault in "".join(found)


def test_a_step_that_was_not_shown_to_work_fails_the_command(tmp_path, capsys):
    path = lesson_of(tmp_path, THERE_AND_BACK).path
    assert main(["check", str(path)]) == 0
    path.write_text(THERE_AND_BACK.replace('show = "set epochs to 5"', ""))
    assert main(["check", str(path)]) == 1
    assert "step 3: its checks were not shown to hold" in capsys.readouterr().out


def test_all_mistakes_come_at_once(tmp_path):
    text = """title = "T"
        summary = “Curly”
        palette = ["dense", "Dropuot"]
        [[step]]
        text = "It has {paramters}, in {a set}."
        page = "build and train"
        hnit = "Look."
        check = ["parameters under 30", "lerning rate is 0.1", "held-out accuracy at least 95"]
        [[step]]
        text = "Go."
        page = "Look insde"
        show = "set Dense 1 unts to 3"
        check = "Dropout 1 rat is 0.5"
    """
    with pytest.raises(Mistakes) as caught:
        lesson_of(tmp_path, text)
    expected = [
        ("line 2", "straight quotes"),
        ("palette 2", "mean “Dropout”"),
        ("step 1, text", "mean “parameters”"),
        ("step 1, hnit", "mean “hint”"),
        ("step 1, check 1", "mean “parameters below 30”"),
        ("step 1, check", "mean “learning rate”"),
        ("step 1, check", "mean 95%"),
        ("step 2, page", "mean “Look inside”"),
        ("step 2, show", "mean “Dense 1 units”"),
        ("step 2, check", "“Dropout 1 rat” is not"),
    ]
    lines = caught.value.lines
    assert len(lines) == len(expected), lines
    for place, words in expected:
        assert any(each.startswith(f"{place}:") and words in each for each in lines), (words, lines)


def lines(is_done, **keys):
    step = Step(**keys)
    found = [Outcome(each, is_done, "") for each in step.check]
    return [each.words for each in check_lines([step], 0, found, is_done)]


def test_a_check_does_not_give_the_answer_away():
    asks = {"text": "Set it to **10**.", "predict": "And now?", "choices": ("Good", "Bad")}
    checks = ("learning rate is 10", "run is diverged", "training loss above 2")
    assert lines(False, check=checks, **asks) == [
        "“Learning rate” is set to 10",
        "Train until the run ends",
        "The training loss is in the right range",
    ]
    assert lines(False, check="run is finished", **asks) == ["Train until the run ends"]
    assert lines(True, check=checks, **asks)[1] == "Training has diverged"
    bounds = ("Dense 2 bias 1 at most -2.9", "Dense 2 bias 1 at least -3.1")
    assert lines(False, text="Move the corner.", check=bounds) == [
        "In Dense 2, the bias of unit 1 is in the right range"
    ]
    assert lines(False, text="Type 2.", check="Dense 2 weight 1, 3 is 2") == [
        "In Dense 2, the weight from input 3 to unit 1 is 2"
    ]
    goal = "parameters at most 30"
    assert lines(False, text="Go.", check=goal) == ["The number of parameters is at most 30"]
    assert lines(False, text="Go.", check=goal, wording={goal: "It is small"}) == ["It is small"]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("Pans cost $2 and pots cost $5.", []),
        ("From $2-$5, or US$2/US$5, or 2$ or 5$, $ 2 and $ 5, $2 + $3 = $5", []),
        ("It costs $2, so $x$ is $2x + b = 0$.", ["x", "2x + b = 0"]),
        (r"$ \eta = 1 $, $$W_1$$ and $0.5$, not \$a\$ or `$b$`", [r" \eta = 1 ", "W_1", "0.5"]),
    ],
)
def test_prices_are_not_maths(text, formulas):
    found = []
    rewritten(text, str, lambda latex: found.append(latex) or "")
    assert found == formulas


def test_words_that_are_not_markup_stay_as_they_are(work):
    text = "Of {a, b} and {add salt}, $2 buys {parameters} and $5 buys $x_{data}$."
    assert filled_in(Measures(work), text) == text.replace("{parameters}", "67")
    name = r"_a_ *b* <b>’ $1$ \ &amp;"
    assert plain_text(f"**{escaped(name)}**") == name
    assert choice_text("2*3*4 for $2 or $5, $W_1$") == "2*3*4 for $2 or $5, W₁"


def shown(step, *found):
    outcomes = [Outcome(sentence, *each) for sentence, each in zip(step.check, found, strict=True)]
    return [(each.passed, str(each)) for each in check_lines([step], 0, outcomes, False)]


def test_an_earlier_run_does_not_tick_the_training_that_is_still_to_do():
    step = Step(text="Set it to 4, and train.", check=("batch size is 4", "run is finished"))
    assert shown(step, (False, "16"), (True, "finished"))[1] == (
        False,
        "Train until the run finishes (do the above first)",
    )
    assert shown(step, (True, "4"), (True, "finished"))[1] == (True, "Train until the run finishes")
    step = step.changed(check=(*step.check, "held-out accuracy above 70%"))
    for before in ((False, "16"), (True, "finished")), ((True, "4"), (False, "untrained")):
        assert not shown(step, *before, (True, "80%"))[2][0]
    assert shown(step, (True, "4"), (True, "finished"), (True, "80%"))[2][0]


def test_what_is_so_now_is_told_in_the_words_of_the_screen():
    mask = "Transformer block 1 causal mask is off"
    step = Step(text="Go.", check=mask, wording={mask: "Block 1 has no mask"})
    assert shown(step, (False, "On")) == [(False, "Block 1 has no mask")]
    step = Step(text="Click Penguin mass.", check="data is penguin-mass")
    assert shown(step, (False, "machine-failures")) == [
        (False, "The open data is Penguin mass (now Machine failures)")
    ]


@pytest.mark.parametrize("path", shipped_lessons(), ids=lambda path: path.stem)
def test_a_shipped_check_that_withholds_its_value_has_words_of_its_own(path):
    steps = read_lesson(path).steps
    for index, step in enumerate(steps):
        found = [Outcome(each, False, "") for each in step.check]
        for line in check_lines(steps, index, found, False):
            assert not line.words.endswith((HAS_VALUE, IN_RANGE))
