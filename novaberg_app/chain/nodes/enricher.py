"""Enricher: loads what the later nodes need. It may filter, and never rewrites."""

from novaberg_app.answers.standing import standing_of
from novaberg_app.chain.inner_forces import activated_goals
from novaberg_app.chain.remembering import index_turn, remember
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.emotion.history import TURNS_REMEMBERED
from novaberg_app.inner_life.profiles import profile_texts
from novaberg_app.language.length_limits import with_latest_limit
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.turns import turns_before

HISTORY_TURNS = 2 * TURNS_REMEMBERED


def index_message(run: Run, state: State) -> None:
    index_turn(run, state)


def load_history(run: Run, state: State) -> None:
    """Load the turns before her reply, and index it. The next task finds the same turns by their number."""
    state.history = turns_before(run.db, state.pair.id, state.turn.seq, HISTORY_TURNS)
    state.carried["history_turns"] = len(state.history)
    index_turn(run, state)


def gather_for_reply(run: Run, state: State) -> None:
    """Load the conversation, and what the turn brings to mind: memories, facts and goals."""
    load_conversation(run, state)
    remember(run, state)
    state.goals = activated_goals(run, state)
    if state.goals:
        state.carried["goal_activation"] = state.goals[0].strength


def load_conversation(run: Run, state: State) -> None:
    """Load the parts of the prompt that do not depend on the message."""
    state.history = turns_before(run.db, state.pair.id, state.turn.seq, HISTORY_TURNS)
    state.standing = standing_of(run.db, state.pair, run.services.settings.llm_context)
    state.directives = with_latest_limit(state.standing.directives)
    character = run.db.get_one(CharacterRow, state.pair.id)
    state.window_start, state.summary = character.window_start, character.summary
    state.profiles = profile_texts(run.db, state.pair.id)
