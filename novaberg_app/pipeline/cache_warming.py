"""Builds the prompt that the next message will get, and has the model read it now. Nothing is stored."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from uuid import UUID, uuid4

from novaberg_app import clock
from novaberg_app.answers.budget import Budget
from novaberg_app.domain.turn import AFTER_EVERY_TURN, Turn
from novaberg_app.drafts.prompt.dialogue import build_prompt
from novaberg_app.llm.model import Call, whole_text
from novaberg_app.pipeline import paths
from novaberg_app.pipeline.nodes.enricher import load_conversation
from novaberg_app.pipeline.nodes.responder import TEMPERATURE
from novaberg_app.pipeline.runner import run_path
from novaberg_app.services import Services
from novaberg_app.store.characters import last_spoken_with, pair_by_id
from novaberg_app.store.exchange_lock import exchange_is_running
from novaberg_app.store.forgotten import cache_key_of
from novaberg_app.store.totals import add_to_totals
from novaberg_app.work.run import Run
from novaberg_app.work.state import State


def read_history_ahead(services: Services, character_id: UUID, client_instructions: str = "") -> None:
    """Call this when a conversation's prompt has changed. It returns at once."""
    if services.settings.warms_cache == "always":
        services.warmer.submit(character_id, partial(_read, services, character_id, "", client_instructions))


def read_last_conversation_ahead(services: Services) -> None:
    """Call this at the start, when the model server's cache may be empty."""
    with services.database.transaction() as db:
        if services.settings.warms_cache == "always" and (pair := last_spoken_with(db)):
            read_history_ahead(services, pair.id)


def read_draft_ahead(services: Services, character_id: UUID, draft: str) -> None:
    """Call this with text that is still being typed. It returns at once."""
    if not services.settings.sends_drafts:
        return
    with services.database.transaction() as db:
        # The reply that is being written will stand before the draft, and must not be slowed down.
        if exchange_is_running(db, character_id):
            return
    services.warmer.submit(character_id, partial(_read, services, character_id, draft, ""))


def _read(services: Services, character_id: UUID, draft: str, client: str, abandon_if: Callable[[], bool]) -> None:
    # The changes that the nodes leave on this run are never committed.
    run = Run(services)
    with closing(run.db):
        pair = pair_by_id(run.db, character_id)
        state = State(pair, Turn(uuid4(), AFTER_EVERY_TURN, "user", draft, clock.now(), pair.timezone), client)
        if draft:
            state.amend_turn(reading=services.readers.read(draft))
            run_path(run, state, paths.DRAFT)
        else:
            state.take(load_conversation(run, state))
        prompt = build_prompt(state, Budget(services.settings.llm_context))
        messages, conversation = prompt.messages if draft else prompt.lasting, cache_key_of(run.db, pair)
        call = Call(
            messages,
            1,
            TEMPERATURE,
            abandon_if=abandon_if,
            warms_only=True,
            is_draft=bool(draft),
            conversation=conversation,
        )
        with run.timed("draft" if draft else "history"):
            whole_text(services.model, call, run.outcome())
    with services.database.transaction() as db:
        add_to_totals(db, "reading_ahead", run.timings[-1:])
