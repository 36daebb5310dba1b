"""The whole prompt. All that changes from turn to turn stands in its last message, so the model's cache holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from novaberg_app.answers.budget import Budget
from novaberg_app.answers.notes import NoteWriter, without_brackets
from novaberg_app.answers.pins import Pin
from novaberg_app.domain.reading import Address
from novaberg_app.domain.text import LINK
from novaberg_app.domain.turn import Turn
from novaberg_app.drafts.prompt.briefing import briefing_for, in_brackets
from novaberg_app.llm.model import Message
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.llm.wording import Wording
from novaberg_app.work.manner import settled_address, settled_language
from novaberg_app.work.state import State

# Fewer than the Enricher loads, so that the window's start is always among the loaded turns.
_WINDOW_TURNS = 160
_FRAMING_TOKENS = 6
_CONTEXT_FOR_EXAMPLE = 2048
_CONTROL_TOKEN = re.compile(r"<(?=\|[\w.]+\|>|/?s>|(?:start|end)_of_turn>)|\[(?=/?INST\])")


@dataclass(frozen=True)
class Prompt:
    messages: Sequence[Message]
    window_start: int
    instructions: Sequence[str]

    @property
    def lasting(self) -> list[Message]:
        """The messages without the newest one's text, which is all that differs between two possible messages."""
        return [*self.messages[:-1], Message("user", "[")]


def build_prompt(state: State, budget: Budget) -> Prompt:
    words = Wording(settled_language(state), user=state.pair.user_name, character=state.pair.name)
    address, budget = settled_address(state), replace(budget, standing=state.conversation.standing.tokens)
    example = example_exchange(words, budget, address)
    opening = [_system(state, words, budget, address, state.conversation.standing.pins), *example]
    briefing = briefing_for(state, budget)
    notes_size = max(budget.briefing, estimate_tokens(briefing.text))
    room = budget.context - budget.reply() - notes_size - _size(opening) - 2 * _FRAMING_TOKENS
    said = "" if state.cue else clip(_asked(state), max(room * 2 // 3, 16))
    # Every ordinary message gets the same window, so the one that was read ahead is the one that is used.
    window = _window(state, words, budget, room - max(estimate_tokens(said), budget.ordinary_message))
    older, *newer, newest = _pins_by_turn(state.conversation.standing.pins, window)
    messages = [_system(state, words, budget, address, older), *example]
    for turn, pins in zip(window, newer, strict=True):
        messages += [*_as_note(state, words, budget, pins), *_as_messages(turn, words, budget)]
    messages += [*_as_note(state, words, budget, newest), Message("user", f"{briefing.text}\n{said}".strip())]
    start = window[0].seq if window else state.history[-1].seq + 1 if state.history else 0
    moved = any(state.conversation.window_start <= turn.seq < start for turn in state.history)
    return Prompt(
        fit_for_templates(messages),
        start if moved else state.conversation.window_start,
        briefing.instructions,
    )


def _asked(state: State) -> str:
    """After a yes to a look-up, the question is the one that it was for."""
    look_up = state.plan.look_up if state.plan and state.findings else None
    return (LINK.sub("", look_up.query).strip() or "…") if look_up else state.turn.content


def _pins_by_turn(pins: Sequence[Pin], window: Sequence[Turn]) -> list[list[Pin]]:
    """Return the pins for the system message, those that go before each turn, and those before the new message.

    One that is newer than the window's start stands where it came up, so the model need not read all again.
    """
    places: list[list[Pin]] = [[] for _ in range(len(window) + 2)]
    for pin in pins:
        later = (at for at, turn in enumerate(window, 1) if turn.role == "user" and turn.at > pin.evidence.date)
        is_new = window and pin.evidence.date >= window[0].at
        places[next(later, -1) if is_new else 0].append(pin)
    return places


def _as_note(state: State, words: Wording, budget: Budget, pins: Sequence[Pin]) -> list[Message]:
    note = words.say("system.new_pins", text=_pinned(state, budget, pins))
    return [Message("user", in_brackets(note))] if pins else []


def _pinned(state: State, budget: Budget, pins: Sequence[Pin]) -> str:
    notes = NoteWriter(settled_language(state), settled_address(state), state.at, state.pair.timezone)
    return " ".join(notes.sentence(pin.evidence, budget.context) for pin in pins)


def _system(state: State, words: Wording, budget: Budget, address: Address, pins: Sequence[Pin]) -> Message:
    """The most lasting parts come first."""
    share = budget.system // 8
    standing = {
        "directives": "\n".join(f"- {' '.join(directive.split())}" for directive in state.conversation.directives),
        "pinned": _pinned(state, budget, pins),
    }
    optional = {
        "profiles": clip(without_brackets("\n".join(state.conversation.profiles)), 2 * share),
        "summary": clip(without_brackets(state.conversation.summary), 2 * share),
        "client": clip(state.client_instructions, 4 * share),
    }
    always, tail = (
        [words.say(f"system.{name}", text=text) for name, text in each.items() if text] for each in (standing, optional)
    )
    manner = " ".join(words.say(key) for key in ("system.manner", f"system.{address}") if words.knows(key))
    head = "\n\n".join(filter(None, (words.say("system.opening"), clip(state.pair.persona, 5 * share), manner)))
    rest = clip("\n\n".join(tail), max(12 * share - estimate_tokens(head), 0))
    return Message("system", "\n\n".join(filter(None, (head, *always, rest))))


def example_exchange(words: Wording, budget: Budget, address: Address = "du") -> list[Message]:
    """Show how notes are used. Without that, a small model narrates them or takes the user's "my" for its own.

    It holds nothing that the system message doesn't say, so no invented fact can reach a reply.
    """
    if budget.context < _CONTEXT_FOR_EXAMPLE:
        return []
    form = f"_{address}" if words.knows(f"example.answer_{address}") else ""
    notes = in_brackets(f"{words.say('example.memory')}\n{words.say('length.short')}")
    question, answer = words.say(f"example.question{form}"), words.say(f"example.answer{form}")
    return [Message("user", f"{notes}\n{question}"), Message("assistant", answer)]


def _window(state: State, words: Wording, budget: Budget, room: int) -> Sequence[Turn]:
    """Keeps its start for as long as it fits, and then drops half at once."""
    window = [turn for turn in state.history if turn.seq >= state.conversation.window_start]
    # A pin that is told in the window takes some tokens more there than in the system message.
    told_at = {pin.evidence.date for pin in state.conversation.standing.pins}
    sizes = [_size(_as_messages(turn, words, budget)) + _FRAMING_TOKENS * (turn.at in told_at) for turn in window]
    if sum(sizes) <= room and len(window) <= _WINDOW_TURNS:
        return window
    first, size = 0, sum(sizes)
    while first < len(window):
        kept = len(window) - first
        # The last exchange stays whenever it fits at all.
        fits = size <= (room if kept <= 2 else room // 2) and kept <= _WINDOW_TURNS // 2
        if fits and window[first].role == "user":
            break
        size -= sizes[first]
        first += 1
    return window[first:]


def _as_messages(turn: Turn, words: Wording, budget: Budget) -> list[Message]:
    message = Message(turn.role, clip(turn.content, budget.earlier_turn))
    if turn.origin in ("impulse", "reminder", "research"):
        return [
            Message("user", words.say(f"system.{turn.origin}")),
            replace(message, content=without_brackets(message.content)),
        ]
    return [message]


def fit_for_templates(messages: Sequence[Message]) -> list[Message]:
    """Many chat templates refuse two messages in a row from one side, or a start by the assistant."""
    fitted: list[Message] = []
    for message in messages:
        text = _inert(message.content)
        if fitted and fitted[-1].role == message.role:
            text = f"{fitted.pop().content}\n\n{text}"
        elif message.role == "assistant" and (not fitted or fitted[-1].role == "system"):
            fitted.append(Message("user", "…"))
        fitted.append(Message(message.role, text))
    return fitted


def _size(messages: Sequence[Message]) -> int:
    return sum(estimate_tokens(message.content) + _FRAMING_TOKENS for message in messages)


def _inert(text: str) -> str:
    """Model servers read a template's control tokens wherever they stand. A zero-width space makes them text."""
    return _CONTROL_TOKEN.sub("\\g<0>\u200b", text)
