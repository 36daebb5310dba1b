"""The notes on what Nova knows: the clock, what she recalls, and what is on her mind."""

import re
from dataclasses import replace

from novaberg_app import clock, packs
from novaberg_app.answers.advice import BLANK, pins_to_mind
from novaberg_app.answers.budget import Budget
from novaberg_app.answers.inquiry import Inquiry
from novaberg_app.answers.notes import evidence_of, quoted
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import CONVERSATION_GAP
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.llm.wording import Wording
from novaberg_app.times import find_times
from novaberg_app.times.days_beside import with_dates_beside
from novaberg_app.work.manner import note_writer
from novaberg_app.work.state import State

_CHARACTERS_READ = 400
_GOAL_WHILE_LISTENING = 0.4
_ASKS = re.compile(rf"\?|^\W*(?:{packs.words('knowledge.asks')})\b", re.IGNORECASE)
_ABOUT_TIME = re.compile(rf"\b(?:{packs.words('knowledge.about_time')})\b", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def knowledge(state: State, words: Wording, budget: Budget) -> list[str]:
    """Return the lines, the most lasting first.

    Also trims `state.recalled` to the hits that fit, so that the answer lists what she really saw.
    """
    dated = _asks_about_time(state)
    inquiry = None if state.report else state.recall.inquiry
    memories = _evidence(state, inquiry, budget, dated) if inquiry else _memories(state, budget, dated)
    lines = _silence(state, words)
    # Shown the date unasked, a small model makes small talk of it.
    if dated or any(_DATE.search(hit.text) for hit in state.recalled):
        local = clock.to_local(state.at, state.pair.timezone)
        lines.append(words.say("notes.clock", day=words.day(state.at, state.pair.timezone), time=f"{local:%H:%M}"))
    lines += memories
    if inquiry and inquiry.held:
        return [*lines, words.say("notes.from_these")]
    if pins := pins_to_mind(state.conversation.standing.pins, state.recall.purpose):
        lines.append(
            words.say(
                "notes.mind", text=" ".join(note_writer(state).sentence(pin.evidence, budget.recall) for pin in pins)
            )
        )
    if state.recall.purpose and state.recall.purpose.name == "letter":
        lines.append(words.say("notes.letter", blank=BLANK))
    # Where she is to listen, a small model takes her own interest for something that the user said.
    listens = not state.cue and state.vector.stance not in ("inform", "share", "spark")
    goals = [each.goal for each in state.recall.goals[:1] if not listens or each.strength >= _GOAL_WHILE_LISTENING]
    lines += [words.say("notes.goal", goal=quoted(goal.text)) for goal in goals]
    if state.report:
        lines.append(words.say("notes.report", report=quoted(clip(state.report.text, budget.recall))))
    return lines


def asks(state: State) -> bool:
    """Return whether the message is a question, with or without its mark."""
    return not state.cue and _ASKS.search(_end_of_message(state)) is not None


def _end_of_message(state: State) -> str:
    return state.turn.content[-_CHARACTERS_READ:].replace("’", "'")


def _asks_about_time(state: State) -> bool:
    if not asks(state):
        return False
    text, zone = _end_of_message(state), state.pair.timezone
    today = clock.to_local(state.at, zone).date()
    days = (phrase.day for phrase in find_times(text, state.at, zone, state.language))
    return _ABOUT_TIME.search(text) is not None or any(day != today for day in days)


def _silence(state: State, words: Wording) -> list[str]:
    last_heard = next((turn.at for turn in reversed(state.history) if turn.role == "user"), None)
    if last_heard and (silence := clock.age(last_heard, state.at)) > CONVERSATION_GAP:
        return [words.say("notes.silence", span=words.span(silence))]
    return []


def _memories(state: State, budget: Budget, dated: bool) -> list[str]:
    lines: list[str] = []
    shown: list[Hit] = []
    room = budget.recall
    # What she has just been told stands in the prompt anyway. A question is answered better with it close by.
    just_told = {
        turn.id
        for turn in state.history
        if turn.seq >= state.conversation.window_start and state.at - turn.at <= CONVERSATION_GAP
    }
    pinned = {pin.evidence.locator for pin in state.conversation.standing.pins}
    for hit in state.recalled:
        if str(hit.id) in pinned and not asks(state):
            continue
        if hit.turn_ids and just_told.issuperset(hit.turn_ids) and not asks(state):
            continue
        line = _memory(hit, state, budget.recall // 2, dated)
        if lines and estimate_tokens(line) > room:
            break
        room -= estimate_tokens(line)
        lines.append(line)
        shown.append(hit)
    state.draft.shown = shown
    return lines


def _evidence(state: State, inquiry: Inquiry, budget: Budget, dated: bool) -> list[str]:
    """Return as much as fits, in the order in which it happened. What holds now comes last, next to the question."""
    lines: list[tuple[Hit, str]] = []
    tokens = budget.evidence
    for hit in inquiry.hits:
        line = _memory(hit, state, budget.recall // 2, dated)
        if estimate_tokens(line) <= tokens:
            tokens -= estimate_tokens(line)
            lines.append((hit, line))
    state.draft.shown = [hit for hit, _ in lines]
    return [line for _, line in sorted(lines, key=lambda each: (each[0].kind == "fact", each[0].at))]


def _memory(hit: Hit, state: State, tokens: int, dated: bool) -> str:
    if dated and hit.kind == "turn":
        hit = replace(hit, text=with_dates_beside(hit.text, hit.at, state.pair.timezone))
    return note_writer(state).line(evidence_of(hit), tokens, dated=dated)
