"""The notes on what Nova knows: the clock, what she recalls, and what is on her mind."""

import json
import re
from datetime import timedelta

from novaberg_app import clock, packs
from novaberg_app.chain.prompt.budget import Budget
from novaberg_app.chain.prompt.facts import about, facts_to_mind
from novaberg_app.chain.state import Inquiry, State
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import CONVERSATION_GAP
from novaberg_app.language.times import find_times
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.llm.wording import Wording
from novaberg_app.memory.gists import with_dates_beside
from novaberg_app.memory.retelling import retold
from novaberg_app.recall.terms import is_filler, stems_of

_CHARACTERS_READ = 400
# With the other notes, that is under 500 tokens of today's tokenizers.
_CHARACTERS_OF_EVIDENCE = 1600
_GOAL_WHILE_LISTENING = 0.4
_ASKS = re.compile(rf"\?|^\W*(?:{packs.words('knowledge.asks')})\b", re.IGNORECASE)
_ABOUT_TIME = re.compile(rf"\b(?:{packs.words('knowledge.about_time')})\b", re.IGNORECASE)
_ABOUT_THEIR_PAST = re.compile(rf"\b(?:{packs.words('knowledge.about_their_past')})\b", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def knowledge(state: State, words: Wording, budget: Budget) -> list[str]:
    """Return the lines, the most lasting first.

    Also trims `state.recalled` to the hits that fit, so that the answer lists what she really saw.
    """
    dated = _asks_about_time(state)
    inquiry = None if state.report else state.inquiry
    memories = _evidence(state, inquiry, words, budget, dated) if inquiry else _memories(state, words, budget, dated)
    lines = _silence(state, words)
    # Shown the date unasked, a small model makes small talk of it.
    if dated or any(_DATE.search(hit.text) for hit in state.recalled):
        local = clock.to_local(state.at, state.pair.timezone)
        lines.append(words.say("notes.clock", day=words.day(state.at, state.pair.timezone), time=f"{local:%H:%M}"))
    lines += memories
    if inquiry and inquiry.held:
        return [*lines, words.say("notes.from_these" if inquiry.known else "notes.nothing_recalled")]
    if asks(state):
        lines += [
            about(fact, words, state.pair.user_name) for fact in facts_to_mind(state.known, _end_of_message(state))
        ]
    # Where she is to listen, a small model takes her own interest for something that the user said.
    listens = not state.cue and state.vector.stance not in ("inform", "share", "spark")
    goals = [each.goal for each in state.goals[:1] if not listens or each.strength >= _GOAL_WHILE_LISTENING]
    lines += [words.say("notes.goal", goal=quoted(goal.text)) for goal in goals]
    if state.report:
        lines.append(words.say("notes.report", report=quoted(clip(state.report.text, budget.recall))))
    elif asks(state) and _ABOUT_THEIR_PAST.search(_end_of_message(state)) and not (memories or _was_told(state)):
        lines.append(words.say("notes.nothing_recalled"))
    return lines


def quoted(text: str) -> str:
    """Put the text on one line and in quotes, so that nobody's words can pose as a note."""
    return json.dumps(text, ensure_ascii=False)


def asks(state: State) -> bool:
    """Return whether the message is a question, with or without its mark."""
    return not state.cue and _ASKS.search(_end_of_message(state)) is not None


def _end_of_message(state: State) -> str:
    return state.turn.content[-_CHARACTERS_READ:].replace("’", "'")


def _was_told(state: State) -> bool:
    """Return whether the prompt's history speaks of what is asked.

    Told to admit ignorance, a small model always does.
    """
    asked = {stem for stem in stems_of(_end_of_message(state)) if not is_filler(stem)}
    told = (turn for turn in state.history if turn.role == "user" and turn.seq >= state.window_start)
    return any(asked & stems_of(turn.content[:2000]) for turn in told if not _ASKS.search(turn.content[:2000]))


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


def _memories(state: State, words: Wording, budget: Budget, dated: bool) -> list[str]:
    lines: list[str] = []
    shown: list[Hit] = []
    room = budget.recall
    # What she has just been told stands in the prompt anyway. A question is answered better with it close by.
    just_told = {
        turn.id for turn in state.history if turn.seq >= state.window_start and state.at - turn.at <= CONVERSATION_GAP
    }
    for hit in state.recalled:
        if hit.turn_ids and just_told.issuperset(hit.turn_ids) and not asks(state):
            continue
        line = _memory(hit, state, words, budget.recall // 2, dated)
        if lines and estimate_tokens(line) > room:
            break
        room -= estimate_tokens(line)
        lines.append(line)
        shown.append(hit)
    state.recalled = shown
    return lines


def _evidence(state: State, inquiry: Inquiry, words: Wording, budget: Budget, dated: bool) -> list[str]:
    """Return as much as fits, in the order in which it happened. What holds now comes last, next to the question."""
    lines: list[tuple[Hit, str]] = []
    tokens, characters = budget.evidence, _CHARACTERS_OF_EVIDENCE
    for hit in inquiry.hits:
        line = _memory(hit, state, words, budget.recall // 2, dated)
        if estimate_tokens(line) <= tokens and len(line) <= characters:
            tokens, characters = tokens - estimate_tokens(line), characters - len(line)
            lines.append((hit, line))
    state.recalled = [hit for hit, _ in lines]
    return [line for _, line in sorted(lines, key=lambda each: (each[0].kind == "fact", each[0].at))]


def _memory(hit: Hit, state: State, words: Wording, tokens: int, dated: bool) -> str:
    name = state.pair.user_name
    fact = next((each for each in (state.known.facts if state.known else ()) if each.id == hit.id), None)
    if fact and (state.inquiry or fact.corrected):
        return about(fact, words, name)
    own = hit.role == "assistant" and not hit.speaker
    kind = hit.kind if hit.kind in ("fact", "note") else "you_said" if own else "said"
    speaker = hit.speaker or (state.pair.name if own else state.pair.user_name)
    day = _when(hit, state, words, dated)
    text = hit.text if own or kind == "note" else retold(hit.text, speaker)
    if dated and hit.kind == "turn":
        text = with_dates_beside(text, hit.at, state.pair.timezone)
    line = words.say(f"memory.{kind}", day=day, speaker=speaker, text=quoted(clip(text, tokens)))
    return f"{line} {words.say('memory.outdated')}" if hit.outdated else line


def _when(hit: Hit, state: State, words: Wording, dated: bool) -> str:
    then, now = (clock.to_local(moment, state.pair.timezone).date() for moment in (hit.at, state.at))
    if now - then <= timedelta(days=1):
        return words.say("calendar.yesterday" if then < now else "calendar.today")
    ago = words.say("calendar.ago", span=words.span(now - then))
    return f"{words.say('calendar.on', day=then.isoformat())} ({ago})" if dated else ago
