"""The conversation vector: how the next reply should meet the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from novaberg_app.domain.reading import Address, Reading, Style
from novaberg_app.domain.turn import Turn
from novaberg_app.emotion.canon import valence
from novaberg_app.emotion.message_kinds import asks_for_a_task, says_goodbye
from novaberg_app.emotion.streams import NovaStream, UserStream

Stance = Literal["inform", "share", "mirror", "spark", "reframe", "affirm", "be_present"]
Length = Literal["short", "medium", "long"]

_TURNS_FOLLOWED = 4
_AROUSAL_OF_GRIEF = 0.65


@dataclass(frozen=True)
class ConversationVector:
    stance: Stance = "share"
    length: Length = "short"
    ends_on_question: bool = False
    short_sentences: bool = False
    style: Style | None = None
    address: Address | None = None
    goodbye: bool = False


def conversation_vector(user: UserStream, nova: NovaStream, turns: Sequence[Turn]) -> ConversationVector:
    """`turns` are the latest of both speakers, oldest first, ending with the one to answer."""
    theirs = [turn for turn in turns if turn.role == "user"]
    readings = [turn.reading for turn in reversed(theirs) if turn.reading]
    reading = user.reading or Reading("neutral", 0.0)
    asks = bool(theirs) and "?" in theirs[-1].content[-200:]
    said = turns[-1].content if turns and turns[-1].role == "user" else ""
    task = asks_for_a_task(said) and not (user.crisis or user.worried)
    # A farewell in a crisis is no reason to let the person go.
    goodbye = says_goodbye(said) and not (task or user.crisis)
    stance = _stance(user, nova, reading, asks or task)
    if stance in ("spark", "share", "reframe") and (user.careful or goodbye):
        stance = "inform" if task else "affirm"
    just_asked = any("?" in turn.content for turn in turns[-2:] if turn.role == "assistant")
    styles = [each.style for each in readings[:_TURNS_FOLLOWED] if each.style]
    return ConversationVector(
        stance=stance,
        length="long" if task else "short" if goodbye else _length(stance, reading, theirs[-_TURNS_FOLLOWED:]),
        ends_on_question=stance in ("mirror", "spark") and not (just_asked or asks or task or goodbye),
        short_sentences=reading.arousal >= 0.7 and not task,
        style=max(styles, key=styles.count) if styles else None,
        address=next((each.address for each in readings if each.address), None),
        goodbye=goodbye,
    )


def _stance(user: UserStream, nova: NovaStream, reading: Reading, asks: bool) -> Stance:
    mood = valence(reading.emotion)
    if user.crisis or reading.dynamic == "attack":
        return "be_present"
    if user.worried:
        return "affirm"
    if user.pressure:
        # Condolences for a passing remark are jarring, and a calm message is easily misread.
        if reading.sector == "sadness" and reading.arousal >= _AROUSAL_OF_GRIEF:
            return "be_present"
        return "affirm" if reading.dynamic == "help-seeking" or reading.sector == "fear" else "mirror"
    if reading.dynamic == "help-seeking" and mood == "negative":
        return "affirm"
    if reading.intent == "creative":
        return "spark"
    if reading.intent in ("knowledge", "task") or (asks and reading.intent not in ("smalltalk", "meta")):
        return "inform"
    if mood == "negative":
        return "reframe" if user.direction == "plateau" and reading.arousal < 0.5 else "mirror"
    if reading.dynamic == "grateful" or user.direction in ("recovery", "stabilising"):
        return "affirm"
    if mood == "positive" and reading.arousal >= 0.6:
        return "mirror"
    return "share" if asks or nova.arousal >= 0.5 else "spark"


def _length(stance: Stance, reading: Reading, theirs: Sequence[Turn]) -> Length:
    if stance == "be_present":
        return "short"
    if reading.intent == "creative" or reading.mode in ("expert", "learning"):
        return "long"
    words = fmean(len(turn.content.split()) for turn in theirs) if theirs else 0.0
    if words > 90:
        return "long"
    return "medium" if words > 25 or (stance == "inform" and reading.intent in ("knowledge", "task")) else "short"
