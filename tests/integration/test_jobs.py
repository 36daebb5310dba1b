"""Job rows, leases and the sweeper."""

from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest
from sqlalchemy import func, select, update

from novaberg_app.domain.write import Write
from novaberg_app.embedded.process import free_port
from novaberg_app.pipeline.jobs import run_step
from novaberg_app.pipeline.paths import JOBS
from novaberg_app.pipeline.sweeper import sweep
from novaberg_app.store import jobs
from novaberg_app.store.characters import find_pair
from novaberg_app.store.dispatcher import propose, writes_of
from novaberg_app.store.models.work import JobRow
from novaberg_app.store.turns import add_turn
from tests.support.client import wait_for
from tests.support.scripted_model import Hang, schema_of
from tests.support.stack import STEADY, Stack

NEWS = "My sister Ida moved to Tromsø and works as a vet."


@pytest.fixture(scope="module")
def unattended(servers):
    """The API alone: no worker runs, and nothing listens where Redis should be."""
    with Stack(servers, processes=["api"], redis_url=f"redis://127.0.0.1:{free_port()}", tribunal="always") as stack:
        yield stack


def job_of(stack, turn_id):
    with stack.services.database.transaction() as db:
        return db.scalar(select(JobRow).where(JobRow.turn_id == UUID(turn_id)))


def test_chat_goes_on_without_redis_and_workers_and_reads_her_last_reply_itself(unattended):
    user = unattended.new_user()
    first = user.chat("Hello")
    assert user.get(f"/turns/{first['reply_id']}")["background"] == "pending"
    user.chat("Still there?")
    reply = user.get(f"/turns/{first['reply_id']}")
    assert (reply["background"], reply["reading"] is None) == ("done", False)


def test_a_setting_has_the_judges_hear_every_reply(unattended):
    assert unattended.new_user().chat("Hello")["verdicts"]["legal"] == "accept"


def test_copies_of_a_task_write_once(unattended):
    user = unattended.new_user()
    answer = user.chat(NEWS)
    job = job_of(unattended, answer["turn_id"])
    with ThreadPoolExecutor(4) as pool:
        for step in range(len(JOBS["user"])):
            list(pool.map(lambda _, step=step: run_step(unattended.services, job.id, step), range(4)))
    turn = user.get(f"/turns/{answer['turn_id']}")
    assert (turn["background"], [write["store"] for write in turn["writes"]].count("kzg")) == ("done", 1)


def test_a_worker_that_lost_its_step_commits_nothing(unattended):
    job = job_of(unattended, unattended.new_user().chat("Hello")["reply_id"])
    with unattended.services.database.transaction() as db:
        slow_worker = jobs.claim(db, job.id, 0)
    assert run_step(unattended.services, job.id, 0, urgent=True)
    with unattended.services.database.transaction() as db:
        assert not jobs.advance(db, slow_worker, {}, last=False)


def test_a_step_that_always_kills_its_worker_ends_as_a_failed_job_that_can_be_retried(unattended):
    user = unattended.new_user()
    turn_id = user.chat("Hello")["turn_id"]
    job = job_of(unattended, turn_id)
    for _ in range(jobs.MAX_TRIES):
        with unattended.services.database.transaction() as db:
            assert jobs.claim(db, job.id, 0, urgent=True)
            db.execute(update(JobRow).where(JobRow.id == job.id).values(lease_until=func.now()))
        sweep(unattended.services)
    (failed,) = user.items("/jobs", status="failed")
    assert (failed["node"], failed["error"]) == ("salience", "The worker stopped during this step.")
    assert user.get(f"/turns/{turn_id}")["background"] == "failed"
    user.post(f"/jobs/{failed['id']}/retry")
    wait_for(lambda: run_step(unattended.services, job.id, 0))
    assert user.items("/jobs", status="failed") == []


def test_a_message_whose_api_process_died_is_still_read_and_remembered(stack, user):
    with stack.services.database.transaction() as db:
        pair = find_pair(db, UUID(user.id))
        turn = add_turn(db, pair, "user", NEWS, stack.now())
        jobs.add_job(db, "user", pair.user_id, pair.id, turn.id, status="held")
    user.settle()
    assert user.get(f"/turns/{turn.id}")["reading"]
    assert [hit["text"] for hit in user.items("/recall", q="Ida", kind="turn")] == [NEWS]


def test_one_failing_write_does_not_stop_the_next(unattended):
    user = unattended.new_user()
    turn_id = UUID(user.chat("Hello")["turn_id"])
    with unattended.services.database.transaction() as db:
        for payload in ({"no_such_column": "secret words"}, {"title": "Fine"}):
            propose(db, Write("notes", "create", payload), UUID(user.id), turn_id=turn_id)
    unattended.services.dispatcher.dispatch(UUID(user.id))
    with unattended.services.database.transaction() as db:
        assert [(write.status, write.reason) for write in writes_of(db, [turn_id])] == [
            ("failed", "NotNullViolation"),
            ("applied", None),
        ]


def test_with_one_slot_background_calls_wait_for_a_pause_and_yield_to_the_next_message(servers):
    with Stack(servers, STEADY, llm_pause=3) as stack:
        user, model = stack.new_user(), stack.model
        model.respond = lambda body: Hang() if schema_of(body) else None
        user.chat(NEWS)
        wait_for(lambda: any(map(schema_of, model.calls)), "the extraction call")
        model.respond = None
        user.chat("Hello")
        assert model.hung_up.wait(30)
        user.settle()
        assert [bool(schema_of(call)) for call in model.calls] == [False, True, False, True]
        assert user.items("/jobs") == []
