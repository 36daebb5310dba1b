"""The everyday errands in benchmarks/data, which are never trained on, without the model Planner."""

from datetime import datetime

from tests.support.errands import ERRANDS, judge, read_errands, send
from tests.support.stack import Stack

# Each training gets a few others wrong, so this is a share and no list.
LEAST_DONE = 0.9


def test_errands_are_done_and_talk_writes_nothing(servers):
    results = []
    with Stack(servers, ["api"], planner="off") as stack:
        for errand in read_errands(ERRANDS.read_text("utf-8")):
            stack.set_clock(datetime.fromisoformat(errand["sent_at"]))
            user = stack.new_user(language=errand["language"])
            results.append((errand, judge(user, errand, *send(user, errand))))
    failed = {errand["id"]: played for errand, played in results if not played.is_right}
    real = [played.is_right for errand, played in results if not errand["nothing"]]
    assert [errand["id"] for errand, played in results if errand["nothing"] and played.wrong] == []
    assert sum(bool(played.wrong) for _, played in results) <= 2, failed
    assert sum(real) >= LEAST_DONE * len(real), failed
