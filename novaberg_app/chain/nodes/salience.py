"""Salience: decides what is worth keeping of one speaker's text, and proposes its gist and facts."""

from typing import Any
from uuid import UUID

from novaberg_app.agents.timeline.unasked import implicit_events
from novaberg_app.chain.acting import desk_of
from novaberg_app.chain.learning import keep, learn
from novaberg_app.chain.nodes.perception import perception
from novaberg_app.chain.remembering import index_turn
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.memory.salience import worth_of_reply
from novaberg_app.memory.short_term import memories_of_turns, use_write
from novaberg_app.memory.terms import is_filler, stems_of
from novaberg_app.store.models.turns import TurnRow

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
        _of_the_user(run, state, row.acted and not row.only_offered)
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
    learn(run, state, acted=acted)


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
        keep(run, state, " ".join(worth.sentences), worth.score)
