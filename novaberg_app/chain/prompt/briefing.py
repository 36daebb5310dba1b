"""The notes that go with one message: the clock, what Nova remembers, how both feel, and how to answer."""

import json
from dataclasses import dataclass

from novaberg_app import clock
from novaberg_app.chain.prompt.budget import Budget
from novaberg_app.chain.state import State
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import CONVERSATION_GAP
from novaberg_app.emotion.canon import valence
from novaberg_app.emotion.history import Feeling
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.llm.wording import Wording


@dataclass(frozen=True)
class Briefing:
    """A reply may repeat what she knows, but never her `instructions`."""

    text: str
    instructions: list[str]


def briefing_for(state: State, budget: Budget) -> Briefing:
    words = Wording(state.language, user=state.pair.user_name, character=state.pair.name)
    knowledge = [*_clock(state, words), *_memories(state, words, budget), *_goals(state, words)]
    if state.report:
        knowledge.append(words.say("notes.report", report=quoted(clip(state.report.text, budget.recall))))
    instructions = [*own_emotion(state, words), *stance(state, words), *_register(state, words)]
    opening, guidance = words.say("notes.opening"), " ".join(instructions)
    known = clip("\n".join(knowledge), max(budget.briefing - estimate_tokens(guidance), budget.recall))
    handover = "" if state.cue else f"\n\n{words.say('notes.message')}"
    return Briefing(f"{opening}\n{known}\n{guidance}{handover}", [opening, *instructions])


def quoted(text: str) -> str:
    """On one line and in quotes, so that nobody's words can pose as a note."""
    return json.dumps(text, ensure_ascii=False)


def _clock(state: State, words: Wording) -> list[str]:
    zone = state.pair.timezone
    lines = [words.say("notes.clock", day=words.day(state.at, zone), time=f"{clock.to_local(state.at, zone):%H:%M}")]
    last_heard = next((turn.at for turn in reversed(state.history) if turn.role == "user"), None)
    if last_heard and (silence := clock.age(last_heard, state.at)) > CONVERSATION_GAP:
        lines.append(words.say("notes.silence", span=words.span(silence)))
    return lines


def _memories(state: State, words: Wording, budget: Budget) -> list[str]:
    """Also trims `state.recalled` to the hits that fit, so that the answer lists what she really saw."""
    lines: list[str] = []
    room = budget.recall
    for hit in state.recalled:
        line = _memory(hit, state, words, budget.recall // 2)
        if lines and estimate_tokens(line) > room:
            break
        room -= estimate_tokens(line)
        lines.append(line)
    state.recalled = state.recalled[: len(lines)]
    return [words.say("notes.memories"), *lines] if lines else []


def _memory(hit: Hit, state: State, words: Wording, tokens: int) -> str:
    speaker = hit.speaker or (state.pair.name if hit.role == "assistant" else state.pair.user_name)
    kind = hit.kind if hit.kind in ("fact", "note") else "said"
    day = clock.to_local(hit.at, state.pair.timezone).date().isoformat()
    line = words.say(f"memory.{kind}", day=day, speaker=speaker, text=quoted(clip(hit.text, tokens)))
    return f"- {line} {words.say('memory.outdated')}" if hit.outdated else f"- {line}"


def _goals(state: State, words: Wording) -> list[str]:
    return [words.say("notes.goal", goal=quoted(each.goal.text)) for each in state.goals[:2]]


def own_emotion(state: State, words: Wording) -> list[str]:
    nova = state.nova
    shown = _fit_to_show(state)
    if not shown:
        return []
    if _user_has_moved_on(state):
        return [words.say("notes.you_felt", feelings=_named(nova.feelings[0], words))]
    # Told only that she is sad, a small model tells the user's loss as her own.
    shared = any(force.source == "empathy" and force.emotion == shown[0].emotion for force in nova.forces)
    feelings = words.say("notes.and").join(_named(each, words) for each in shown)
    lines = [words.say("notes.you_feel_for" if shared else "notes.you_feel", feelings=feelings)]
    if nova.direction != "plateau" and not state.user.pressure:
        lines.append(words.say(f"direction.{nova.direction}"))
    if nova.conflict and not state.user.pressure:
        lines.append(words.say("notes.conflict"))
    return lines


def _fit_to_show(state: State) -> list[Feeling]:
    """Her good mood can outweigh sudden bad news, but she must not sound glad about it."""
    feelings, reading = state.nova.feelings, state.user.reading
    if not state.user.pressure:
        return list(feelings[:2])
    hurting = reading is not None and valence(reading.emotion) == "negative"
    return [each for each in feelings if not hurting or valence(each.emotion) == "negative"][:1]


def _user_has_moved_on(state: State) -> bool:
    """Her condolences read as her own sadness. Told to show that, a small model condoles again, and so on."""
    reading, nova = state.user.reading, state.nova
    if state.cue or reading is None or valence(reading.emotion) == "negative":
        return False
    return valence(nova.emotion) == "negative" and all(force.emotion != nova.emotion for force in nova.forces)


def _named(feeling: Feeling, words: Wording) -> str:
    degree = "strong" if feeling.weight >= 0.7 else "plain" if feeling.weight >= 0.3 else "faint"
    return words.say(f"degree.{degree}", feeling=words.say(f"feeling.{feeling.emotion}"))


def stance(state: State, words: Wording) -> list[str]:
    if state.cue:
        return [state.cue, words.say("length.short")]
    reading, vector = state.user.reading, state.vector
    lines = []
    if reading and reading.emotion != "neutral":
        lines.append(words.say("notes.user_seems", feeling=words.say(f"feeling.{reading.emotion}")))
    situation = "crisis" if state.user.crisis else "attack" if reading and reading.dynamic == "attack" else None
    lines.append(words.say(f"stance.{situation or vector.stance}"))
    lines.append(words.say("length.urgent" if vector.short_sentences else f"length.{vector.length}"))
    if vector.ends_on_question:
        lines.append(words.say("notes.end_on_question"))
    return lines


def _register(state: State, words: Wording) -> list[str]:
    reading = state.turn.reading
    keys = [f"style.{state.vector.style}", f"address.{state.vector.address}"]
    if reading and reading.language not in (None, state.language):
        keys.append("notes.their_language")
    elif state.language != state.pair.language:
        keys.append("notes.this_language")
    return [words.say(key) for key in keys if words.knows(key)]
