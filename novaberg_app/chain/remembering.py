"""The Enricher's dealings with the index: the turn goes in, and what fits it comes out."""

from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.memory.index import Document, Vectors
from novaberg_app.memory.recall import recall_for_prompt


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
    state.recalled = recall_for_prompt(
        run.db, run.services.index, state.pair, state.turn, state.history, state.window_start, vectors
    )
