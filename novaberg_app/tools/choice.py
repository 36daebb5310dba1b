"""Picks the tool for a message. Trained readers judge it, so a small model never has to."""

from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import select

from novaberg_app.agents.plan import Plan
from novaberg_app.documents.search import documents_of, find_passages
from novaberg_app.domain.look_up import LookUp
from novaberg_app.domain.sentences import sentences
from novaberg_app.domain.text import LINK
from novaberg_app.errors import SetupError
from novaberg_app.nlp.life_readers import Purpose
from novaberg_app.nlp.readers import own_words
from novaberg_app.nlp.tool_readers.readers import Shares, needs_the_web
from novaberg_app.recall.passages import ANSWERS_FROM
from novaberg_app.recall.terms import telling_words
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import conversation_until
from novaberg_app.tools.forget_document import FORGET_DOCUMENT, named_in
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_FROM, _SURELY = 0.5, 0.8
# From this length on, a message or a chat client's system prompt brings along what it is about.
_PASTED_FROM = 400
_LONGEST_QUERY, _MOST_LINKS = 300, 3
# In the reranker's logits: how well a passage must fit a question that does not point to its document.
_FITS_IN_FOCUS_FROM, _BEATS_THE_WEB_FROM = -3.5, 0.0
_TURNS_IN_FOCUS = 4
_ODDS_OF_OTHER_TALK = 0.33


@dataclass
class _Message:
    """What the readers make of a text. Each is asked only when it matters, and once."""

    run: Run
    state: State
    text: str

    @cached_property
    def needs(self) -> Shares:
        return self.run.services.tool_readers.needs_of(self.text)

    @cached_property
    def points_back(self) -> bool:
        return self.run.services.tool_readers.points_back(self.text)

    @cached_property
    def purpose(self) -> Purpose:
        known = self.state.recall.purpose if self.text == self.state.turn.content else None
        return known or self.run.services.life.purpose_of(self.text)


def brings_its_own(state: State) -> bool:
    """Return whether the message needs no look-up, even if it sounds like one: a role, or a paste."""
    pasted = len(state.turn.content) - len(own_words(state.turn.content))
    has_material = max(len(LINK.sub("", state.turn.content)), len(state.client_instructions), 4 * pasted) > _PASTED_FROM
    return state.recall.in_play or not state.pair.shares_data or has_material


def look_up_for(run: Run, state: State, text: str) -> LookUp | None:
    """`text` is the message, or what an errand has left of it."""
    readers = run.services.tool_readers
    if state.user.crisis or state.user.worried:
        return None
    if state.turn.attachments:
        return LookUp("document", text, _asked_of_a_text(run, text), documents=[*map(str, state.turn.attachments)])
    if brings_its_own(state):
        return None
    if links := [*dict.fromkeys(LINK.findall(text))][:_MOST_LINKS]:
        asks = _asked_of_a_text(run, text) if any(map(str.isalpha, LINK.sub("", text))) else "summary"
        return None if asks == "other" else LookUp("link", text, asks, links)
    message = _Message(run, state, text)
    needs, earlier = message.needs, _earlier(run, state)
    if needs["more"] >= _FROM and earlier and earlier.tool in ("search", "weather", "link", "document"):
        place = readers.place_in(text) if earlier.tool == "weather" else ""
        query = f"{earlier.query.partition(chr(10))[0]}\n{text}"
        return replace(earlier, query=query, asks="question", place=place or earlier.place)
    for tool in ("sum", "research"):
        if needs[tool] >= _FROM:
            return LookUp(tool, _query(run, state, message, tool) if tool == "research" else text)
    return _in_a_text(run, state, message, earlier) or _on_the_web(run, state, message, earlier)


def _best(shares: Shares) -> str:
    return max(shares, key=shares.__getitem__)


def _asked_of_a_text(run: Run, text: str) -> str:
    """What comes with a text is seldom about something else."""
    shares = run.services.tool_readers.asks_of(text)
    return _best(shares | {"other": _ODDS_OF_OTHER_TALK * shares["other"]})


def _was_told(state: State) -> bool:
    return state.recall.inquiry is not None and bool(state.recall.inquiry.cited)


def _on_the_web(run: Run, state: State, message: _Message, earlier: LookUp | None) -> LookUp | None:
    text, needs = message.text, message.needs
    # "Look that up" has no subject by which the reader of purposes could tell.
    is_told_to = needs["search"] >= _FROM and message.points_back
    if not (is_told_to or needs_the_web(needs, message.purpose)) or _was_told(state):
        return None
    if needs["weather"] > needs["search"]:
        place = run.services.tool_readers.place_in(text) or (earlier.place if earlier else "")
        return LookUp("weather", " ".join(text.split()), place=place)
    return LookUp("search", _query(run, state, message, "search"))


def _query(run: Run, state: State, message: _Message, need: str) -> str:
    """Return the sentences that ask, and not the talk around them. "Look that up" takes the message before it."""
    parts = sentences(message.text)
    if len(parts) > 2:
        asking = [at for at, part in enumerate(parts) if run.services.tool_readers.needs_of(part)[need] >= _FROM]
        short = [at - 1 for at in asking if at and len(telling_words(parts[at])) < 3]
        parts = [parts[at] for at in sorted({*asking, *short})] or parts
    before = [turn.content for turn in conversation_until(state.history[-2:], state.at) if turn.role == "user"]
    if before and len(before[-1]) <= _LONGEST_QUERY and message.points_back:
        parts.insert(0, before[-1])
    return " ".join(" ".join(parts).split())[-_LONGEST_QUERY:]


def _in_a_text(run: Run, state: State, message: _Message, earlier: LookUp | None) -> LookUp | None:
    """Find a question about what she has just read, or about any of the user's documents."""
    text, needs = message.text, message.needs
    read = earlier if earlier and earlier.tool in ("document", "link") else None
    if needs["weather"] >= _FROM or not ((documents := documents_of(run.db, state.pair.user_id)) or read):
        return None
    if needs["forget"] >= _FROM and (named := named_in(text, documents, read.documents if read else ())):
        return LookUp(FORGET_DOCUMENT.name, named.title, documents=[str(named.id)])
    shares, points_to_one = run.services.tool_readers.asks_of(text), needs["document"] >= _FROM
    asks = _best(shares)
    if asks in ("summary", "todo") and read and shares[asks] >= _SURELY:
        return replace(read, query=text, asks=asks, is_a_guess=False)
    if asks in ("summary", "todo") and points_to_one and documents:
        return LookUp("document", text, asks, documents=[str((named_in(text, documents, ()) or documents[0]).id)])
    if points_to_one:
        return replace(read, query=text, asks="question") if read and read.urls else LookUp("document", text)
    if asks != "question" or _was_told(state):
        return None
    purpose = message.purpose
    is_for_the_web = needs_the_web(needs, purpose)
    if read and read.urls and not is_for_the_web and purpose.name in ("world", "lookup", "food", "drug"):
        return replace(read, query=text, asks="question", is_a_guess=True)
    try:
        found = find_passages(run.db, run.services, [each for each in documents if each.status == "done"], text)
    except SetupError:
        return None
    in_focus = read is not None and (not read.documents or any(str(hit.id) in read.documents for hit in found[:1]))
    least = _BEATS_THE_WEB_FROM if is_for_the_web else _FITS_IN_FOCUS_FROM if in_focus else ANSWERS_FROM
    fits = any(hit.score >= least for hit in found[:2])
    return LookUp("document", text, is_a_guess=True) if fits else None


def _earlier(run: Run, state: State) -> LookUp | None:
    """Return the latest look-up of the last two exchanges."""
    said = [
        turn.id for turn in conversation_until(state.history[-_TURNS_IN_FOCUS:], state.at) if turn.route == "lookup"
    ]
    plans = (
        run.db.scalars(select(TurnRow.plan).where(TurnRow.id.in_(said)).order_by(TurnRow.seq.desc())) if said else ()
    )
    return next((plan.look_up for plan in map(Plan.from_json, plans) if plan and plan.look_up), None)
