"""What happens to memory over time, in a small context, and with another embedder."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from novaberg_app import clock
from novaberg_app.memory.upkeep import consolidate
from novaberg_app.store.models.memory import EntryRow
from novaberg_app.store.models.people import CharacterRow
from tests.support.client import wait_for
from tests.support.memory import add_past, found, last_prompt, places_holding, tell
from tests.support.scripted_model import ScriptedModel, schema_of
from tests.support.stack import Stack

FIVE = ["I keep two beehives.", "I repair old radios.", "I grow chillies.", "I row on Sundays.", "I knit wool socks."]


@pytest.fixture(scope="module")
def own(servers):
    with Stack(servers, llm_context=2048) as running:
        yield running


def pass_days(stack, days):
    stack.set_clock(stack.now() + timedelta(days=days))
    clock.use_source(stack.now)
    try:
        for _ in range(2):
            consolidate(stack.services.database, stack.services.index)
    finally:
        clock.use_source(clock._system_time)


def texts(user, **more):
    return sorted(memory["text"] for memory in user.items("/memories", **more))


def test_weak_memories_expire_and_strong_ones_are_promoted_fade_and_revive(own):
    user, weak, strong = own.new_user(), "I chipped a tooth.", "My dog is called Pixel."
    add_past(user, weak, strong, extract=True)
    wait_for(lambda: texts(user, layer="lzg") == [strong], "beat to promote")
    pass_days(own, 13)
    assert texts(user) == texts(user, layer="kzg") == [weak, strong]
    pass_days(own, 2)
    assert texts(user, layer="kzg") == [strong]
    pass_days(own, 447)
    (memory,) = user.items("/memories")
    assert (memory["weight"], texts(user, layer="kzg")) == (pytest.approx(0.35, abs=0.002), [])
    pass_days(own, 900)
    assert (texts(user), found(user, "dog", kind="lzg"), texts(user, inactive=True)) == ([], [], [strong])

    add_past(user, {"content": strong, "external_id": "again"}, extract=True)
    pass_days(own, 0)
    (revived,) = user.items("/memories")
    assert (revived["id"], len(revived["turn_ids"])) == (memory["id"], 2)


def test_what_leaves_the_window_is_summarised_and_can_be_forgotten(own):
    def summarise(body):
        if "summary" in (schema_of(body) or {}).get("properties", {}):
            return {"summary": "Sam breeds axolotls in the cellar. Sam owns a yacht near Monaco."}
        return None

    user, own.model.respond = own.new_user(), summarise
    first = user.chat("I breed axolotls in my cellar.")
    tell(user, *(f"Question {number}: " + "is this a rather long line of talk? " * 12 for number in range(6)), "Well?")
    user.chat("And now?")
    system, *rest = own.model.plain_calls[-1]["messages"]
    assert "Sam breeds axolotls in the cellar." in system["content"]
    assert "yacht" not in last_prompt(own.model)
    assert any("Question 5" in message["content"] for message in rest)
    with own.services.database.transaction() as db:
        character = db.scalars(select(CharacterRow).where(CharacterRow.user_id == user.id)).one()
    assert 0 < character.summary_through < character.window_start

    user.delete(f"/turns/{first['turn_id']}")
    user.settle()
    assert places_holding(own, "axolotl") == []


def test_another_embedder_is_noticed_at_start_and_spaces_never_mix(own):
    user = own.new_user()
    add_past(user, *FIVE, extract=True)

    def spaces():
        with own.services.database.transaction() as db:
            return set(db.scalars(select(EntryRow.embedder).where(EntryRow.user_id == user.id)))

    own.kill(*list(own.processes))
    with ScriptedModel() as server:
        for name, size in (("same-size", 384), ("smaller", 64)):
            server.dimensions, old = size, spaces()
            own.settings.update(embedder=name, embedder_url=server.url, embedder_key="secret")
            own.start("api")
            assert user.get("/me")["pending_jobs"] > 0
            assert (found(user, "radios", kind="kzg")[0], spaces()) == (FIVE[1], old)
            own.start("slow-worker", "beat", "worker")
            user.settle()
            assert (found(user, "radios", kind="kzg")[0], spaces()) == (FIVE[1], {f"{name}:{size}"})
            assert texts(user) == sorted(FIVE)
            server.down = True
            assert FIVE[0] in [hit["text"] for hit in user.chat("Do I keep beehives?")["recalled"]]
            server.down = False
            own.kill(*list(own.processes))
        assert set(server.authorizations) == {"Bearer secret"}
