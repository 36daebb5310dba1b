"""Names a contradiction and asks which holds, instead of building on the new claim."""

from dataclasses import replace

from novaberg_app import clock
from novaberg_app.agents.context import Question
from novaberg_app.agents.describing import Words
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.hit import Hit
from novaberg_app.language.requests import Request
from novaberg_app.llm.tokens import clip
from novaberg_app.memory.contradictions import contradiction_in
from novaberg_app.recall.hits import as_amended, hits_of_facts
from novaberg_app.recall.search import Search
from novaberg_app.recall.traits import Mark
from novaberg_app.store.models.base import Json

_CLOSEST_TURNS = 3
# "I have never smoked" and "my first cigarette of the day" are too far apart to be recalled for each other.
_RELATED_FROM = 0.2
_TOKENS_OF_A_QUOTE = 80


def find_contradiction(run: Run, state: State, found: Search | None) -> None:
    """A question such as "is Lena my sister?" claims nothing, and is simply answered."""
    turn, told = state.turn, []
    if state.cue or state.known is None or (state.inquiry and state.inquiry.asking.yes_or_no):
        return
    if found:
        close = found.fitting() | (found.scan.cosines >= _RELATED_FROM)
        theirs = close & found.of_kind(["turn"]) & found.scan.marked(Mark.BY_USER)
        told = [hit for hit in as_amended(run.db, found.best(run.db, theirs, _CLOSEST_TURNS)) if hit.id != turn.id]
    latest = sorted((hit for hit in told if not hit.outdated), key=lambda hit: hit.at, reverse=True)
    agrees = [hit for hit in latest if hit.text.strip(".! ").lower() == turn.content.strip(".! ").lower()]
    state.contradiction = contradiction_in(
        turn.content, turn.at, state.known, [] if agrees else latest, run.services.meanings
    )


def plan_of_doubt(state: State) -> Json | None:
    """Return the plan that asks about it. It holds none of the earlier words, which may yet be forgotten."""
    found = state.contradiction
    if found is None or state.user.crisis or state.user.worried or found.against_at > state.at:
        return None
    claim = found.claim
    target = {"disputed": str(state.turn.id), "against": str(found.against.id)}
    target |= {"subject": claim.subject, "attribute": claim.attribute, "value": claim.value} if claim else {}
    request = Request("remember", "memory", text=found.sentence, target=target)
    question = Question("yes_or_no", request, _words(state).say("life.changed"))
    return {"bare": True, "question": question.to_json(), "disputed": found.sentence}


def earlier_words(run: Run, state: State) -> str:
    """Return the line that says what she was told before, and make that the reply's source."""
    if state.contradiction is None or not (state.plan or {}).get("disputed"):
        return ""
    against, words = state.contradiction.against, _words(state)
    if isinstance(against, Hit):
        hit = against
    else:
        hit = hits_of_facts(run.db, [against])[0]
        hit = hit if against.corrected or against.quote == against.value else replace(hit, text=against.quote)
    state.recalled = [hit]
    day = words.dated(clock.to_local(hit.at, state.pair.timezone).date())
    return words.say("life.contradiction", day=day, text=clip(" ".join(hit.text.split()), _TOKENS_OF_A_QUOTE))


def _words(state: State) -> Words:
    return Words(state.language, state.pair.timezone, state.at)
