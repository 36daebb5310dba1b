"""The Enricher's dealings with the index: the turn goes in, and what fits it comes out."""

from novaberg_app.chain.doubting import find_contradiction
from novaberg_app.chain.inquiring import inquire
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.memory.asking import asking_in
from novaberg_app.memory.facts.known import load_known
from novaberg_app.memory.gathering import Gathering, names_asked
from novaberg_app.recall.index import Document, Vectors
from novaberg_app.recall.search import fitting_hits, has_a_topic, search, topic_of

_CHARACTERS_READ = 2000


def index_turn(run: Run, state: State) -> Vectors:
    """Committed before the Responder runs, so the turn can be found even if the model is down."""
    index = run.services.index
    vectors = index.vectors_for(state.turn.content)
    if not state.cue:
        document = Document.of_turn(state.turn, state.pair.user_id, state.pair.id)
        run.on_commit(lambda db: index.put_turn(db, document, vectors))
    return vectors


def remember(run: Run, state: State) -> None:
    vectors = index_turn(run, state)
    state.embedding = next(iter(vectors.values()), None)
    pair, turn, known = state.pair, state.turn, state.known or load_known(run.db, state.pair)
    text = topic_of(turn, state.history)
    people = known.circle.named_in(turn.content[:_CHARACTERS_READ]) or known.circle.named_in(text[:_CHARACTERS_READ])
    asking = None if state.cue else asking_in(turn.content, names_somebody=bool(people))
    gathering = Gathering(run.db, run.services.meanings, known, asking, turn, people) if asking else None
    names = gathering.names if gathering else names_asked(known, people, ())
    found = (
        search(run.db, run.services.index, pair, text, turn.at, vectors, names) if asking or has_a_topic(text) else None
    )
    hits = fitting_hits(run.db, pair, found, turn, state.history, state.window_start) if found else []
    state.recalled = [hit for hit in hits if hit.id not in known.overtaken]
    state.inquiry = inquire(run, state, gathering, found) if gathering else None
    find_contradiction(run, state, found)
