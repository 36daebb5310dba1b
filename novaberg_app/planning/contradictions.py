"""Asks instead of building on something: a claim that goes against what she knows, or a vital fact that is doubtful."""

from dataclasses import replace
from uuid import UUID

from sqlalchemy import select, update

from novaberg_app.agents.context import Question
from novaberg_app.agents.plan import Plan
from novaberg_app.domain.hit import Hit
from novaberg_app.facts.store import DOUBTFUL
from novaberg_app.language.requests import Request
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.turns import conversation_until
from novaberg_app.work.manner import answer_writer
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_ASKED = "It is doubtful, and she has asked."


def plan_for_contradiction(run: Run, state: State) -> Plan | None:
    """Return the plan that asks. It holds none of the earlier words, which may yet be forgotten."""
    if state.user.crisis or state.user.worried:
        return None
    if state.recall.contradicted and not state.user.pressure:
        target = {"disputed": str(state.turn.id), "against": str(state.recall.contradicted.id)}
        return Plan(question=_question(state, target, "changed"), disputed=True)
    waiting = select(PendingWriteRow.id).where(
        PendingWriteRow.character_id == state.pair.id, PendingWriteRow.reason == DOUBTFUL
    )
    if _is_a_fitting_moment(state) and (
        id := run.db.scalar(waiting.where(PendingWriteRow.payload.has_key("text")).limit(1))
    ):
        run.on_commit(
            lambda db: db.execute(update(PendingWriteRow).where(PendingWriteRow.id == id).values(reason=_ASKED))
        )
        return Plan(bare=False, question=_question(state, {"doubtful": str(id)}, "is_that_right"))
    return None


def earlier_words(run: Run, state: State) -> str:
    """Return the line that says what she was told before, and make that the reply's source."""
    target = (state.plan.question.request.target if state.plan and state.plan.question else None) or {}
    voice, hit = answer_writer(state), state.recall.contradicted
    if hit and "disputed" in target:
        state.draft.shown = state.draft.sources = [hit]
        return voice.say("contradiction", day=voice.dated(hit.at), text=voice.stated(hit))
    write = run.db.get(PendingWriteRow, UUID(target["doubtful"])) if "doubtful" in target else None
    if write and write.turn_id and write.payload:
        hit = Hit("turn", write.turn_id, write.payload["quote"], write.created_at, 0.0, [write.turn_id], role="user")
        state.draft.shown = [*state.recalled, hit]
        return voice.say("doubtful", text=voice.stated(replace(hit, text=write.payload["text"])))
    return ""


def _is_a_fitting_moment(state: State) -> bool:
    """It is when it matters, or when a calm conversation begins."""
    if (
        state.recall.purpose is None
        or state.recall.in_play
        or state.recall.inquiry
        or state.user.pressure
        or state.user.careful
    ):
        return False
    return state.recall.purpose.name in ("food", "drug") or (
        state.recall.purpose.name == "talk" and not conversation_until(state.history, state.at)
    )


def _question(state: State, target: Json, key: str) -> Question:
    return Question("yes_or_no", Request("remember", "memory", target=target), answer_writer(state).say(key))
