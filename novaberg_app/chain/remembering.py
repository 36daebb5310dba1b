"""The Enricher's dealings with memory: the turn goes into the index, and what fits it comes out."""

from novaberg_app.answers.doubts import contradicted_by
from novaberg_app.chain.inquiring import inquiry_in
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.facts.known import overtaken
from novaberg_app.facts.people import names_of, people_in
from novaberg_app.facts.play import is_in_play
from novaberg_app.language.readers import own_words
from novaberg_app.recall.index import Document, Vectors
from novaberg_app.recall.search import fitting_hits, has_a_topic, search, topic_of

# Under this a message is not taken for a question about their life, whatever is found for it.
_MAY_INQUIRE, _MAY_TELL = 0.2, 0.15
_SURELY_TELLS = 0.95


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
    pair, turn, readers = state.pair, state.turn, run.services.life
    if not state.cue:
        state.purpose = readers.purpose_of(own_words(turn.content) or turn.content)
        state.in_play = is_in_play(run.db, readers, pair, turn, state.purpose)
        run.update_turn(turn.id, in_play=state.in_play)
    purpose = None if state.in_play else state.purpose
    inquires = purpose is not None and (purpose.inquires >= _MAY_INQUIRE or purpose.name == "hers")
    text = turn.content if purpose and purpose.name == "overview" else topic_of(turn, state.history)
    state.people = people_in(run.db, pair, turn.content) or (
        people_in(run.db, pair, text) if text != turn.content else []
    )
    names = [names_of(each) for each in state.people]
    found = (
        search(run.db, run.services.index, pair, text, turn.at, vectors, names)
        if inquires or has_a_topic(text)
        else None
    )
    hits = fitting_hits(run.db, pair, found, turn, state.history, state.window_start) if found else []
    replaced = overtaken(run.db, pair) if hits else {}
    state.recalled = [hit for hit in hits if hit.id not in replaced and (state.in_play or not hit.in_play)]
    if purpose and inquires:
        state.inquiry = inquiry_in(run, state, purpose, found, text)
    # A question such as "is Lena my sister?" claims nothing, and is simply answered.
    least = _SURELY_TELLS if state.inquiry else _MAY_TELL
    if purpose and found and purpose.tells >= least and purpose.name != "fiction":
        state.contradicted = contradicted_by(run.db, readers, found, turn)
        state.inquiry = None if state.contradicted else state.inquiry
