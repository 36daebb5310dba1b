"""A short run of the fault benchmark."""

from benchmarks.faults.trial import run_trial


def test_nothing_is_lost_or_doubled_whatever_breaks():
    result = run_trial(exchanges=60, users=4, seed=7, rounds=1, seconds_per_fault=1.5)
    assert result.exchanges >= 60
    assert dict(result.problems) == {}
    assert 500 not in result.refusals
