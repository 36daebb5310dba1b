"""Beat's duties leave an account alone while a file is only half stored in it."""

from datetime import datetime, timedelta
from io import BytesIO
from uuid import UUID

import pytest
from sqlalchemy import select

from novaberg_app import clock
from novaberg_app.formats import importing
from novaberg_app.pipeline.jobs import run_step
from novaberg_app.store.characters import find_pair
from novaberg_app.store.models.work import JobRow
from tests.support.memory import tell
from tests.support.stack import Stack
from workers.duties import DUTIES

NOON = "2031-03-03T12:00:00+01:00"


@pytest.fixture(scope="module")
def by_hand(servers):
    with Stack(servers, processes=["api"]) as stack:
        yield stack


def run_duties(stack, user):
    """Gives the user's jobs by kind."""
    for name in ("consolidate", "look_for_reflections", "look_for_impulses"):
        DUTIES[name](stack.services)
    with stack.services.database.transaction() as db:
        owed = select(JobRow.kind, JobRow.id).where(JobRow.user_id == UUID(user.id), JobRow.kind != "embed")
        return dict(db.execute(owed).all())


def test_duties_wait_for_the_end_of_a_restore_so_what_is_promoted_can_be_forgotten(user, by_hand, monkeypatch):
    tell(user, "My dog is called Pixel.", sent_at=NOON)
    archive, restored, services = user.request("GET", "/export").content, by_hand.new_user(), by_hand.services
    days_later = datetime.fromisoformat(NOON) + timedelta(days=3)
    monkeypatch.setattr(clock, "_source", lambda: days_later)
    monkeypatch.setattr(importing, "_RECORDS_BEFORE_ANSWERING", 1)
    monkeypatch.setattr(importing, "_RECORDS_PER_TRANSACTION", 1)
    with services.database.transaction() as db:
        pair = find_pair(db, UUID(restored.id))

    import_id = importing.import_file(services, pair, BytesIO(archive), character_was_named=False)
    while importing.store_staged(services, pair.user_id, import_id, 1):
        assert (list(run_duties(by_hand, restored)), restored.items("/memories", layer="lzg")) == (["import"], [])
    run_step(services, run_duties(by_hand, restored)["import"], 0)

    assert set(run_duties(by_hand, restored)) == {"reflection", "impulse"}
    (lasting,) = restored.items("/memories", layer="lzg")
    restored.delete(f"/turns/{lasting['turn_ids'][0]}")
    assert restored.items("/memories") == []
