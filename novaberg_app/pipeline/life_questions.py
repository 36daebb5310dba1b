"""Takes up a question about the user's life. What is coming up, code answers from the calendar and their own words."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice

from sqlalchemy import func, select

from novaberg_app import clock
from novaberg_app.agents.date_words import Words
from novaberg_app.answers.candidates import Gathering, counts_as_evidence
from novaberg_app.answers.inquiry import MOST_LISTED, AnswerWriter, Inquiry, inquire, is_about_them
from novaberg_app.domain.hit import Hit
from novaberg_app.facts.people import names_of
from novaberg_app.memory.plans import plans_between
from novaberg_app.nlp.life_readers import Purpose
from novaberg_app.recall.search import Search
from novaberg_app.recall.terms import fold, stems_of, words_of
from novaberg_app.store.jobs import learning_is_owed
from novaberg_app.store.models.facts import PersonRow
from novaberg_app.timeline.occurrences import occurrences_on
from novaberg_app.times import find_times
from novaberg_app.work.manner import answer_writer
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_AHEAD = timedelta(days=45)
_SURELY_AHEAD, _BEHIND_FROM = 0.7, 3
_USUAL_CONTEXT, _MOST_BREADTH = 4096, 4


def inquiry_in(
    run: Run, state: State, purpose: Purpose, found: Search | None, text: str, people: Sequence[PersonRow]
) -> Inquiry | None:
    """`text` is the question together with the message that it follows up."""
    services, voice = run.services, answer_writer(state)
    if purpose.name == "upcoming" and (ahead := _upcoming(run, state, voice, people)):
        return ahead
    nothing_ahead = Inquiry("upcoming", [], True, voice.say("no_plans"), by_code=True)
    asks_for_plans = purpose.name == "upcoming" and not people
    if asks_for_plans and (found is None or purpose.shares["upcoming"] >= _SURELY_AHEAD):
        return nothing_ahead
    if found is None:
        known = voice.say("little") if purpose.name == "overview" else ""
        by_code = bool(known) or not services.verifier.is_usable()
        return Inquiry(purpose.name, [], True, known, by_code=by_code) if is_about_them(purpose, text) else None
    breadth = min(max(services.settings.llm_context // _USUAL_CONTEXT, 1), _MOST_BREADTH)
    gathering = Gathering(run.db, services.life, state.pair, replace(state.turn, content=text), found, people, breadth)
    inquiry = inquire(gathering, purpose, voice, can_verify=services.verifier.is_usable())
    if inquiry and inquiry.kind == "overview" and inquiry.by_code and _is_behind(run, state):
        return replace(inquiry, known=f"{inquiry.known if inquiry.cited else ''} {voice.say('still_reading')}".strip())
    # "What do I do on Thursdays" may be about a habit, which is in no calendar.
    is_a_habit = inquiry is not None and any(hit.kind == "fact" for hit in inquiry.cited)
    return nothing_ahead if asks_for_plans and not is_a_habit else inquiry


def _is_behind(run: Run, state: State) -> bool:
    """Return whether several messages wait to be learned from, as after quick talk with a slow model."""
    return (run.db.scalar(select(func.count()).where(learning_is_owed(state.pair.id))) or 0) >= _BEHIND_FROM


def _upcoming(run: Run, state: State, voice: AnswerWriter, people: Sequence[PersonRow]) -> Inquiry | None:
    pair = state.pair
    words, (first, last) = Words(state.language, pair.timezone, state.at), _days_asked(state)
    events = list(islice(occurrences_on(run.db, pair.user_id, first, last, pair.timezone), 40))
    events = [each for each in events if pair.shares_data and (each.all_day or each.starts_at >= state.at)]
    events = [each for each in events if each.event.kind != "briefing"]
    entries: list[tuple[date, str, Hit | None]] = [(e.day(pair.timezone), words.entry(e), None) for e in events]
    for day, hit in plans_between(run.db, pair, first, last, state.at):
        if hit.id == state.turn.id or not counts_as_evidence(run.services.life, hit):
            continue
        if not any(each.day(pair.timezone) == day and stems_of(each.title) & stems_of(hit.text) for each in events):
            entries.append((day, voice.quote(hit, "plan"), hit))
    if called := {fold(word) for each in people for word in names_of(each)}:
        entries = [each for each in entries if any({w, w.removesuffix("s")} & called for w in words_of(each[1]))]
    if not entries:
        return None
    entries = sorted(entries, key=lambda entry: entry[0])[:MOST_LISTED]
    text = voice.listed("ahead", [line for _, line, _ in entries])
    hits = [hit for _, _, hit in entries if hit]
    return Inquiry("upcoming", hits, True, text, hits, by_code=True)


def _days_asked(state: State) -> tuple[date, date]:
    today = clock.to_local(state.at, state.pair.timezone).date()
    for phrase in find_times(state.turn.content, state.at, state.pair.timezone, state.language, "future"):
        if phrase.day and phrase.last_day:
            return max(phrase.day, today), phrase.last_day
    return today, today + _AHEAD
