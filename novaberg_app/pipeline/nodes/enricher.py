"""Enricher: loads what the later nodes need. It may filter, and never rewrites."""

from dataclasses import replace

from novaberg_app.answers.contradictions import contradicted_by
from novaberg_app.answers.pins import standing_of
from novaberg_app.emotion.history import TURNS_REMEMBERED
from novaberg_app.facts.known import overtaken
from novaberg_app.facts.people import names_of, people_in
from novaberg_app.facts.role_play import is_in_play
from novaberg_app.inner_life.goals import Activated, activated_by, active_goals
from novaberg_app.inner_life.profiles import profile_texts
from novaberg_app.inner_life.topics import topics_of, without_small_talk
from novaberg_app.nlp.length_limits import with_latest_limit
from novaberg_app.nlp.life_readers import Purpose
from novaberg_app.nlp.readers import own_words
from novaberg_app.pipeline.life_questions import inquiry_in
from novaberg_app.recall.index import Document, Vectors
from novaberg_app.recall.search import fitting_hits, has_a_topic, search, topic_of
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.turns import turns_before
from novaberg_app.work.run import Run
from novaberg_app.work.state import Conversation, Recall, State

HISTORY_TURNS = 2 * TURNS_REMEMBERED
# Under this a message is not taken for a question about their life, whatever is found for it.
_MAY_INQUIRE, _MAY_TELL = 0.2, 0.15
_SURELY_TELLS = 0.95


def load_conversation(run: Run, state: State) -> Conversation:
    pair, standing = state.pair, standing_of(run.db, state.pair, run.services.settings.llm_context)
    character = run.db.get_one(CharacterRow, pair.id)
    return Conversation(
        turns_before(run.db, pair.id, state.turn.seq, HISTORY_TURNS),
        character.window_start,
        character.summary,
        profile_texts(run.db, pair.id),
        standing,
        with_latest_limit(standing.directives),
    )


def load_history(run: Run, state: State) -> Conversation:
    """Load the turns before her reply, and index it. The next task finds the same turns by their number."""
    history = turns_before(run.db, state.pair.id, state.turn.seq, HISTORY_TURNS)
    state.carried["history_turns"] = len(history)
    _index(run, state)
    return Conversation(history)


def index_message(run: Run, state: State) -> None:
    _index(run, state)


def recall_for_turn(run: Run, state: State) -> Recall:
    """Read what the message is for, and load what it brings to mind: memories, facts and goals."""
    vectors, readers, turn = _index(run, state), run.services.life, state.turn
    purpose = None if state.cue else readers.purpose_of(own_words(turn.content) or turn.content)
    in_play = purpose is not None and is_in_play(run.db, readers, state.pair, turn, purpose)
    if purpose:
        run.update_turn(turn.id, in_play=in_play)
    found = _remembered(run, state, None if in_play else purpose, vectors)
    if goals := _activated_goals(run, state, vectors):
        state.carried["goal_activation"] = goals[0].strength
    hits = [hit for hit in found.hits if in_play or not hit.in_play]
    return replace(found, hits=hits, goals=goals, purpose=purpose, in_play=in_play)


def _index(run: Run, state: State) -> Vectors:
    """It is committed before the Responder runs, so the turn can be found even if the model is down."""
    index = run.services.index
    vectors = index.vectors_for(state.turn.content)
    if not state.cue:
        document = Document.of_turn(state.turn, state.pair.user_id, state.pair.id)
        run.on_commit(lambda db: index.put_turn(db, document, vectors))
    return vectors


def _remembered(run: Run, state: State, purpose: Purpose | None, vectors: Vectors) -> Recall:
    db, pair, turn = run.db, state.pair, state.turn
    inquires = purpose is not None and (purpose.inquires >= _MAY_INQUIRE or purpose.name == "hers")
    text = turn.content if purpose and purpose.name == "overview" else topic_of(turn, state.history)
    people = people_in(db, pair, turn.content) or (people_in(db, pair, text) if text != turn.content else [])
    is_searched, names = inquires or has_a_topic(text), [*map(names_of, people)]
    found = search(db, run.services.index, pair, text, turn.at, vectors, names) if is_searched else None
    hits = fitting_hits(db, pair, found, turn, state.history, state.conversation.window_start) if found else []
    replaced = overtaken(db, pair) if hits else {}
    hits = [hit for hit in hits if hit.id not in replaced]
    inquiry = inquiry_in(run, state, purpose, found, text, people) if purpose and inquires else None
    # A question such as "is Lena my sister?" claims nothing, and is simply answered.
    tells = purpose and purpose.tells >= (_SURELY_TELLS if inquiry else _MAY_TELL) and purpose.name != "fiction"
    contradicted = contradicted_by(db, run.services.life, found, turn) if found and tells else None
    return Recall(hits, inquiry=None if contradicted else inquiry, contradicted=contradicted)


def _activated_goals(run: Run, state: State, vectors: Vectors) -> list[Activated]:
    goals, encoder, settings = (
        active_goals(run.db, state.pair.id, state.at),
        run.services.encoder,
        run.services.settings,
    )
    if not goals:
        return []
    embedding = next(iter(vectors.values()), None)
    if embedding and settings.embedder == encoder.name and not settings.embedder_url:
        topics = without_small_talk(encoder, embedding.vector[None])
    else:
        topics = topics_of(encoder, [state.turn.content])
    return activated_by(encoder, goals, topics[0], state.at)
