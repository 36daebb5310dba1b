"""What Salience makes of one of the user's messages: facts, their ends, corrections, names for pronouns, a gist."""

from dataclasses import replace
from functools import partial
from typing import Any
from uuid import UUID

from sqlalchemy import or_, select

from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.turn import CONVERSATION_GAP, Turn
from novaberg_app.errors import ModelError, ModelUnavailable, Postponed
from novaberg_app.llm.structured import ask_structured
from novaberg_app.memory import extraction
from novaberg_app.memory.amending import amendment_write
from novaberg_app.memory.corrections import corrections_in, mistaken_facts
from novaberg_app.memory.facts.attributes import companion
from novaberg_app.memory.facts.claims import Claim, find_phrase
from novaberg_app.memory.facts.cues import NO_LONGER
from novaberg_app.memory.facts.known import is_vital_at_home, known_to
from novaberg_app.memory.facts.subjects import THIRD_PERSON, last_named, names_in
from novaberg_app.memory.facts.writes import ending_write, fact_write, retraction_write
from novaberg_app.memory.gists import with_dates_beside
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.people import Circle
from novaberg_app.memory.salience import NEWS, PERSONAL, WORTH_A_MODEL_CALL, may_tell_a_fact, worth_of
from novaberg_app.memory.short_term import keep_write
from novaberg_app.memory.statements import assertions_in
from novaberg_app.recall.terms import words_of
from novaberg_app.store.amendments import as_words
from novaberg_app.store.models.memory import FactRow, FactSourceRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow
from novaberg_app.store.turns import as_corrected

_TURNS_JUST_BEFORE, _TURNS_OF_BACKGROUND = 3, 80
_CHARACTERS_OF_BACKGROUND = 2000


def learn(run: Run, state: State, *, acted: bool, keeps: bool = True) -> None:
    """Without `keeps` no memory is made: an old message has had its time in the KZG."""
    _wait_for_earlier_turns(run, state)
    # What she has asked about is not built on until the user says that it holds.
    state.amend_turn(content=state.turn.content.replace((state.plan or {}).get("disputed", ""), ""))
    turn, meanings = state.turn, run.services.meanings
    earlier, known = _earlier_turns(run, state), _known_then(run, state)
    people = extraction.people_of(list(known))
    worth = worth_of(turn.content, turn.reading, partial(_judged, meanings, people))
    said = extraction.Said(
        worth.sentences,
        assertions_in(turn.content),
        [line for each in reversed(earlier[:_TURNS_JUST_BEFORE]) for line in assertions_in(each.content)[-5:]],
        state.pair.user_name,
        list(known),
        {each.id: each.content[:_CHARACTERS_OF_BACKGROUND] for each in earlier},
    )
    may_tell = worth.score >= WORTH_A_MODEL_CALL or any(map(may_tell_a_fact, said.asserted))
    answer = _extract(run, said) if may_tell and not acted else None
    claims = extraction.facts_of(said, answer, meanings)
    for sentence in filter(NO_LONGER.search, said.certain):
        run.propose(state, ending_write(sentence, turn))
    for fact in extraction.endings_of(said, answer):
        run.propose(state, retraction_write(fact, turn))
    circle, stored = Circle([*known, *claims]), {(each.subject, each.attribute, each.value) for each in known}
    for claim in _with_corrections(run, state, said, claims, known):
        write = fact_write(claim, turn)
        # Once it is stored, the pin is the user's to change.
        if is_vital_at_home(claim, circle) and (claim.subject, claim.attribute, claim.value) not in stored:
            write = replace(write, payload=write.payload | {"pinned": True})
        run.propose(state, write)
    if keeps and (worth.sentences or claims):
        gist = extraction.gist_of(said, answer) or " ".join(dict.fromkeys(claim.quote for claim in claims))
        keep(run, state, gist, max(worth.score, PERSONAL if claims else 0.0))
    _name_pronoun(run, state, earlier, extraction.people_of([*known, *claims]))
    run.update_turn(turn.id, studied=run.flaw is None)


def keep(run: Run, state: State, gist: str, score: float) -> None:
    turn = state.turn
    gist = with_dates_beside(gist, turn.at, turn.timezone, turn.reading.language if turn.reading else None)
    score = min(1.0, score + state.carried.get("goal_activation", 0) / 2)
    run.update_turn(turn.id, gist=gist)
    run.propose(state, keep_write(turn, gist, round(score, 4)))


def _wait_for_earlier_turns(run: Run, state: State) -> None:
    """A message may correct or continue the one before it, so the facts of that one have to be stored first."""
    ahead = (JobRow.character_id == state.pair.id, JobRow.kind == "user", JobRow.step == 0)
    under_way = select(JobRow.id).join(TurnRow, TurnRow.id == JobRow.turn_id).where(*ahead, JobRow.failures == 0)
    under_way = under_way.where(JobRow.status.in_(("queued", "running")), TurnRow.seq < state.turn.seq)
    if run.job and run.job.kind == "user" and run.db.scalar(under_way.limit(1)):
        raise Postponed(0.3)
    run.db.close()
    run.services.dispatcher.dispatch(state.pair.user_id)


def _judged(meanings: Meanings, people: dict[str, str], sentence: str) -> float:
    if meanings.is_weighty(sentence):
        return NEWS
    return PERSONAL if any(word in people for word in words_of(sentence)) else 0.0


def _earlier_turns(run: Run, state: State) -> list[Turn]:
    """Return the speaker's own, the latest first."""
    earlier = (TurnRow.character_id == state.pair.id, TurnRow.seq < state.turn.seq, TurnRow.role == "user")
    query = select(TurnRow).where(*earlier, ~TurnRow.superseded, ~TurnRow.hidden).order_by(TurnRow.seq.desc())
    return as_corrected(run.db, run.db.scalars(query.limit(_TURNS_OF_BACKGROUND)).all())


def _known_then(run: Run, state: State) -> dict[Claim, list[UUID]]:
    """Return the facts that held at the time of the turn, oldest first, each with the turns that stated it."""
    at = state.turn.at
    held = (FactRow.valid_from <= at, or_(FactRow.valid_to.is_(None), FactRow.valid_to > at))
    query = select(FactRow, FactSourceRow.turn_id).join(FactSourceRow).where(known_to(state.pair), *held)
    known: dict[Claim, list[UUID]] = {}
    for fact, turn_id in run.db.execute(query.order_by(FactRow.valid_from, FactSourceRow.seq)):
        stated = known.setdefault(Claim(fact.subject, fact.attribute, fact.value, fact.quote), [])
        stated += [turn_id] if turn_id and turn_id != state.turn.id else []
    return known


def _extract(run: Run, said: extraction.Said) -> dict[str, Any] | None:
    call = run.call(extraction.messages_for(said), extraction.ANSWER_TOKENS, schema=extraction.answer_schema(said))
    try:
        return ask_structured(run.services.model, call, extraction.ExtractionSchema(), run.outcome())
    except ModelError as error:
        if isinstance(error, ModelUnavailable) and not run.is_last_try:
            raise
        run.flaw = str(error)
        return None


def _with_corrections(
    run: Run, state: State, said: extraction.Said, claims: list[Claim], known: dict[Claim, list[UUID]]
) -> list[Claim]:
    """Propose what the message puts right, and return its claims together with the facts as corrected."""
    turn, text = state.turn, " ".join(said.asserted)
    wrong = {fact: (old, new) for fact, old, new in mistaken_facts(text, claims, said.known)}
    changes = {(turn_id, *change) for fact, change in wrong.items() for turn_id in known[fact]}
    for each in [] if wrong else corrections_in(text, said.background):
        changes.add((each.turn_id, each.old, each.new))
        claims = [claim for claim in claims if not find_phrase(each.old, claim.value)]
        for fact in (fact for fact, turn_ids in known.items() if each.turn_id in turn_ids):
            if right := _reworded(fact, each.old, each.new):
                wrong[fact] = (each.old, each.new)
                claims.append(replace(right, quote=text))
    for turn_id, old, new in sorted(changes):
        run.propose(state, amendment_write(turn_id, old, new, "mistake", turn.id))
    for fact in wrong:
        run.propose(state, retraction_write(replace(fact, quote=text), turn))
    denied = {(fact.subject, fact.attribute, fact.value) for fact in wrong}
    return [claim for claim in claims if (claim.subject, claim.attribute, claim.value) not in denied]


def _reworded(fact: Claim, old: str, new: str) -> Claim | None:
    subject, value = (as_words(old).sub(lambda _: new, part) for part in (fact.subject, fact.value))
    is_its_relation = companion(old) == fact.attribute and companion(new)
    right = replace(fact, subject=subject, value=value, attribute=is_its_relation or fact.attribute)
    return right if right != fact else None


def _name_pronoun(run: Run, state: State, earlier: list[Turn], people: dict[str, str]) -> None:
    """Note who "he" is in a message that names nobody before it, if the message before named one known person."""
    turn = state.turn
    pronoun = THIRD_PERSON.search(turn.content[:_CHARACTERS_OF_BACKGROUND])
    if pronoun is None or not earlier or turn.at - earlier[0].at > CONVERSATION_GAP:
        return
    lead = turn.content[: pronoun.start()]
    if names_in(lead) or any(word in people or companion(word) for word in words_of(lead)):
        return
    name = last_named([earlier[0].content[-_CHARACTERS_OF_BACKGROUND:]], people)
    if name in people.values() and name and not companion(name) and not find_phrase(name, turn.content):
        run.propose(state, amendment_write(turn.id, pronoun[0], name, "pronoun", earlier[0].id))
