"""The notes that go with one message: what Nova knows, how she feels, and how to answer.

The user waits while the model reads them. So they say only what differs from the system message's defaults.
"""

from dataclasses import dataclass

from novaberg_app.answers.budget import Budget
from novaberg_app.answers.notes import quoted, without_brackets
from novaberg_app.drafts.prompt.knowledge import knowledge
from novaberg_app.emotion.history import Feeling
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.llm.wording import Wording
from novaberg_app.work.manner import settled_address, settled_language
from novaberg_app.work.state import Findings, State


@dataclass(frozen=True)
class Briefing:
    """A reply may repeat what she knows, but never her `instructions`."""

    text: str
    instructions: list[str]


def briefing_for(state: State, budget: Budget) -> Briefing:
    words = Wording(state.language, user=state.pair.user_name, character=state.pair.name)
    if state.findings:
        return _of_findings(state, state.findings, words)
    instructions = [*own_emotion(state, words), *stance(state, words), *_register(state, words)]
    guidance = " ".join(instructions)
    known = "\n".join(knowledge(state, words, budget))
    known = clip(
        known,
        max(budget.briefing - estimate_tokens(guidance), budget.recall) + budget.recall * bool(state.recall.inquiry),
    )
    state.draft.notes = known
    return Briefing(in_brackets(f"{known}\n{guidance}".strip()), instructions)


def _of_findings(state: State, found: Findings, words: Wording) -> Briefing:
    """An answer from a text has no mood and no memories, which a small model would mix into it."""
    hits = found.passages if found.is_summary else found.passages[::-1]
    passages = [words.say("reading.passage", text=quoted(" ".join(hit.text.split()))) for hit in hits]
    task = "picture" if found.pictures else "sum_up" if found.is_summary else "answer"
    instructions = [words.say(f"reading.{task}"), *_register(state, words)]
    state.draft.notes = "\n".join(passages)
    return Briefing(in_brackets(f"{state.draft.notes}\n{' '.join(instructions)}".lstrip()), instructions)


def in_brackets(notes: str) -> str:
    return f"[{notes}]" if notes else ""


def own_emotion(state: State, words: Wording) -> list[str]:
    """Name the feeling that the page shows, and the second one where the two pull apart."""
    nova = state.emotions.nova
    if not nova.shown:
        return []
    mixed = nova.conflict and len(nova.shown) > 1 and not state.user.pressure
    feelings = words.say("notes.and").join(_named(each, words) for each in nova.shown[: 2 if mixed else 1])
    # Told only that she is sad, a small model tells the user's loss as her own.
    shared = any(force.source == "empathy" and force.emotion == nova.emotion for force in nova.forces)
    lines = [words.say("notes.you_feel_for" if shared else "notes.you_feel", feelings=feelings)]
    if nova.direction != "plateau" and state.turn.reading and state.turn.reading.intent == "meta":
        lines.append(words.say(f"direction.{nova.direction}"))
    if mixed:
        lines.append(words.say("notes.conflict"))
    return lines


def _named(feeling: Feeling, words: Wording) -> str:
    degree = "strong" if feeling.weight >= 0.7 else "plain" if feeling.weight >= 0.3 else "faint"
    return words.say(f"degree.{degree}", feeling=words.say(f"feeling.{feeling.emotion}"))


def stance(state: State, words: Wording) -> list[str]:
    if state.cue:
        return [without_brackets(state.cue), words.say("length.short")]
    vector = state.vector
    # An answer about their life has its own instruction, and whatever it adds would be invented.
    if (
        state.recall.inquiry
        and state.recall.inquiry.held
        and not (state.report or state.user.crisis or state.user.worried)
    ):
        return []
    keys = [
        *(f"stance.{each}" for each in _situations(state)),
        "length.urgent" if vector.short_sentences else f"length.{vector.length}",
    ]
    if vector.ends_on_question:
        keys.append("notes.end_on_question")
    return [words.say(key) for key in keys if words.knows(key)]


def _situations(state: State) -> list[str]:
    user = state.user
    if user.crisis or user.worried:
        return ["crisis" if user.crisis else "worried"]
    attacked = user.reading and user.reading.dynamic == "attack"
    usual = "attack" if attacked else "goodbye" if state.vector.goodbye else state.vector.stance
    return ["careful", usual] if user.careful else [usual]


def _register(state: State, words: Wording) -> list[str]:
    reading = state.turn.reading
    keys = [f"style.{state.vector.style}"]
    if state.vector.address not in (None, settled_address(state)):
        keys.append(f"address.{state.vector.address}")
    if reading and reading.language not in (None, state.language):
        keys.append("notes.their_language")
    elif state.language != settled_language(state):
        keys.append("notes.this_language")
    return [words.say(key) for key in keys if words.knows(key)]
