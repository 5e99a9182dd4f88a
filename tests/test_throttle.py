import pytest

from labapp.throttle import Throttle


@pytest.mark.parametrize(
    ("options", "cost", "rest"),
    [
        ({"share": 0.1}, 1, 9),
        ({"share": 0.1, "most": 4}, 1, 3),
        ({"share": 0.1, "free": 2}, 1, 0),
        ({"least": 5}, 1, 4),
        ({"least": 5}, 7, 0),
    ],
)
def test_the_rest_after_a_turn(monkeypatch, options, cost, rest):
    now = 100
    monkeypatch.setattr("time.perf_counter", lambda: now)
    throttle = Throttle(**options)
    throttle.begin()
    now += cost
    throttle.end()
    assert (throttle.milliseconds_left, throttle.is_due) == (1000 * rest, not rest)
    throttle.make_due()
    assert throttle.is_due
