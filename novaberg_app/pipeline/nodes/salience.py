"""Salience: decides what is worth keeping of one speaker's text, and proposes its gist and facts."""

from uuid import UUID

from novaberg_app.agents.timeline.implicit_events import implicit_events
from novaberg_app.memory.gists import PERSONAL, gist_of_reply
from novaberg_app.memory.short_term import memories_of_turns, use_write
from novaberg_app.pipeline.learning import keep, learn
from novaberg_app.planning.reports import agent_context
from novaberg_app.recall.terms import is_filler, stems_of
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_TURNS_SHE_MIGHT_ECHO = 60


def learn_from_message(run: Run, state: State) -> None:
    turn, row = state.turn, run.db.get_one(TurnRow, state.turn.id)
    acted = row.acted and not row.only_offered
    # What a request tells is in its store, or is to be read, deleted or forgotten.
    if acted and not (state.plan and state.plan.corrects):
        return
    # Where the message was a request about the calendar, a second reading of it could only add a double.
    for write in (
        () if state.plan and state.plan.on_timeline else implicit_events(agent_context(run, state), turn.content)
    ):
        run.propose(state, write)
    learn(run, state)


def learn_from_reply(run: Run, state: State) -> None:
    """Strengthen the memories that she used, and keep what she told of herself."""
    recalled = (run.db.get_one(TurnRow, state.turn.id).answer or {}).get("recalled", [])
    heard = [turn.content for turn in state.history[-_TURNS_SHE_MIGHT_ECHO:] if turn.role == "user"]
    message = heard[-1] if heard and state.turn.reply_to else ""
    own_words = {stem for stem in stems_of(state.turn.content) - stems_of(message) if not is_filler(stem)}
    used = [hit for hit in recalled if own_words & stems_of(hit["text"])]
    memory_ids = {UUID(hit["id"]) for hit in used if hit["kind"] in ("kzg", "lzg")}
    memory_ids.update(memories_of_turns(run.db, [UUID(id) for hit in used for id in hit["turn_ids"]]))
    for memory_id in sorted(memory_ids):
        run.propose(state, use_write(memory_id))
    known = [state.pair.persona, *heard, *(hit["text"] for hit in recalled)]
    if own := gist_of_reply(run.services.life, state.turn.content, known):
        keep(run, state, own, PERSONAL)
