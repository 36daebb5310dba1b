"""Asks instead of building on something: a claim that goes against what she knows, or a vital fact that is doubtful."""

from dataclasses import replace
from uuid import UUID

from sqlalchemy import select, update

from novaberg_app.agents.context import Question
from novaberg_app.chain.inquiring import voice_of
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.hit import Hit
from novaberg_app.facts.store import DOUBTFUL
from novaberg_app.language.requests import Request
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.turns import conversation_until

_ASKED = "It is doubtful, and she has asked."


def plan_of_doubt(run: Run, state: State) -> Json | None:
    """Return the plan that asks. It holds none of the earlier words, which may yet be forgotten."""
    if state.user.crisis or state.user.worried:
        return None
    if state.contradicted and not state.user.pressure:
        target = {"disputed": str(state.turn.id), "against": str(state.contradicted.id)}
        return {"bare": True, "question": _question(state, target, "changed"), "disputed": True}
    waiting = select(PendingWriteRow.id).where(
        PendingWriteRow.character_id == state.pair.id, PendingWriteRow.reason == DOUBTFUL
    )
    if _is_a_fitting_moment(state) and (
        id := run.db.scalar(waiting.where(PendingWriteRow.payload.has_key("text")).limit(1))
    ):
        run.on_commit(
            lambda db: db.execute(update(PendingWriteRow).where(PendingWriteRow.id == id).values(reason=_ASKED))
        )
        return {"bare": False, "question": _question(state, {"doubtful": str(id)}, "is_that_right")}
    return None


def earlier_words(run: Run, state: State) -> str:
    """Return the line that says what she was told before, and make that the reply's source."""
    target = ((state.plan or {}).get("question") or {}).get("request", {}).get("target") or {}
    voice, hit = voice_of(state), state.contradicted
    if hit and "disputed" in target:
        state.recalled = state.sources = [hit]
        return voice.say("contradiction", day=voice.dated(hit.at), text=voice.stated(hit))
    write = run.db.get(PendingWriteRow, UUID(target["doubtful"])) if "doubtful" in target else None
    if write and write.turn_id and write.payload:
        hit = Hit("turn", write.turn_id, write.payload["quote"], write.created_at, 0.0, [write.turn_id], role="user")
        state.recalled = [*state.recalled, hit]
        return voice.say("doubtful", text=voice.stated(replace(hit, text=write.payload["text"])))
    return ""


def _is_a_fitting_moment(state: State) -> bool:
    """It is when it matters, or when a calm conversation begins."""
    if state.purpose is None or state.in_play or state.inquiry or state.user.pressure or state.user.careful:
        return False
    return state.purpose.name in ("food", "drug") or (
        state.purpose.name == "talk" and not conversation_until(state.history, state.at)
    )


def _question(state: State, target: Json, key: str) -> Json:
    return Question("yes_or_no", Request("remember", "memory", target=target), voice_of(state).say(key)).to_json()
