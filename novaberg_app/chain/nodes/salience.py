"""Salience: decides what is worth keeping of one speaker's text, and proposes its gist and facts."""

from typing import Any
from uuid import UUID

from sqlalchemy import select

from novaberg_app.agents.timeline.unasked import implicit_events
from novaberg_app.chain.acting import desk_of
from novaberg_app.chain.nodes.perception import perception
from novaberg_app.chain.remembering import index_turn
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.errors import ModelError, ModelUnavailable
from novaberg_app.llm.structured import ask_structured
from novaberg_app.memory import extraction
from novaberg_app.memory.facts.evidence import NO_LONGER
from novaberg_app.memory.facts.writes import ending_write, fact_write
from novaberg_app.memory.gists import with_dates_resolved
from novaberg_app.memory.salience import PERSONAL, WORTH_A_MODEL_CALL, worth_of, worth_of_reply
from novaberg_app.memory.short_term import keep_write, memories_of_turns, use_write
from novaberg_app.memory.statements import assertions_in, is_supposed
from novaberg_app.memory.terms import is_filler, stems_of
from novaberg_app.store.models.turns import TurnRow

_EARLIER_TURNS = 3
_TURNS_SHE_MIGHT_ECHO = 60


def salience(run: Run, state: State) -> None:
    row = run.db.get_one(TurnRow, state.turn.id)
    if row.hidden:
        return
    if state.turn.reading is None:
        # The API process died before it had read the message.
        perception(run, state)
        index_turn(run, state)
    if state.turn.role == "user":
        _of_the_user(run, state, row.acted)
    else:
        _of_nova(run, state, (row.answer or {}).get("recalled", []))


def _of_the_user(run: Run, state: State, acted: bool) -> None:
    turn = state.turn
    # Asking to read, delete or forget something tells nothing new about it.
    if acted and (turn.route == "forget" or (turn.route or "").endswith((".read", ".delete"))):
        return
    # Where the message was a request about the calendar, a second reading of it could only add a double.
    for write in () if (state.plan or {}).get("on_timeline") else implicit_events(desk_of(run, state), turn.content):
        run.propose(state, write)
    worth = worth_of(turn.content, turn.reading)
    said = extraction.Said(worth.sentences, assertions_in(turn.content), _said_before(run, state), state.pair.user_name)
    answer = _extract(run, said) if worth.score >= WORTH_A_MODEL_CALL and not acted else None
    for sentence in said.asserted:
        if NO_LONGER.search(sentence) and not is_supposed(sentence):
            run.propose(state, ending_write(sentence, turn))
    claims = extraction.facts_of(said, answer)
    for claim in claims:
        run.propose(state, fact_write(claim, turn))
    if worth.sentences:
        _keep(run, state, extraction.gist_of(said, answer), max(worth.score, PERSONAL if claims else 0.0))


def _extract(run: Run, said: extraction.Said) -> dict[str, Any] | None:
    call = run.call(extraction.messages_for(said), extraction.ANSWER_TOKENS, schema=extraction.answer_schema(said))
    try:
        return ask_structured(run.services.model, call, extraction.ExtractionSchema(), run.outcome())
    except ModelError as error:
        if isinstance(error, ModelUnavailable) and not run.is_last_try:
            raise
        run.flaw = str(error)
        return None


def _said_before(run: Run, state: State) -> list[str]:
    """Read from the turns, not from what was made of them, so it does not matter which job ran first."""
    turn = state.turn
    earlier = (TurnRow.character_id == state.pair.id, TurnRow.seq < turn.seq, TurnRow.role == "user")
    query = select(TurnRow.content).where(*earlier, ~TurnRow.superseded, ~TurnRow.hidden)
    contents = run.db.scalars(query.order_by(TurnRow.seq.desc()).limit(_EARLIER_TURNS)).all()
    return [sentence for content in reversed(contents) for sentence in assertions_in(content)[-5:]]


def _of_nova(run: Run, state: State, recalled: list[dict[str, Any]]) -> None:
    heard = [turn.content for turn in state.history[-_TURNS_SHE_MIGHT_ECHO:] if turn.role == "user"]
    message = heard[-1] if heard and state.turn.reply_to else ""
    own_words = {stem for stem in stems_of(state.turn.content) - stems_of(message) if not is_filler(stem)}
    used = [hit for hit in recalled if own_words & stems_of(hit["text"])]
    memory_ids = {UUID(hit["id"]) for hit in used if hit["kind"] in ("kzg", "lzg")}
    memory_ids.update(memories_of_turns(run.db, [UUID(id) for hit in used for id in hit["turn_ids"]]))
    for memory_id in sorted(memory_ids):
        run.propose(state, use_write(memory_id))
    worth = worth_of_reply(state.turn.content, [state.pair.persona, *heard, *(hit["text"] for hit in recalled)])
    if worth.sentences:
        _keep(run, state, " ".join(worth.sentences), worth.score)


def _keep(run: Run, state: State, gist: str, score: float) -> None:
    turn = state.turn
    gist = with_dates_resolved(gist, turn.at, turn.timezone, turn.reading.language if turn.reading else None)
    score = min(1.0, score + state.carried.get("goal_activation", 0) / 2)
    run.update_turn(turn.id, gist=gist)
    run.propose(state, keep_write(turn, gist, round(score, 4)))
