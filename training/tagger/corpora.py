"""The public corpora as lines for the tagger. Their labels are coarser, so most words allow several."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from novaberg_app.nlp.tagger.labels import SPANS, TALK
from novaberg_app.nlp.tagger.words import WORD
from novaberg_app.times import find_times
from training import corpora
from training.examples import model_labelled
from training.knowing.lines import lines_of, restated
from training.tagger.lines import Line, Word, talk

_READING = ("agenda", "find")
_ADDING = ("list_add", "todo", "list_hint")
_REMOVING = ("list_remove", "list_tick", "list_clear")
_INTENTS = {
    "calendar_set": ("event", "mention"), "calendar_query": _READING, "calendar_remove": ("cancel",),
    "alarm_set": ("alarm", "timer", "remind"), "alarm_query": _READING, "alarm_remove": ("cancel",),
    "lists_createoradd": _ADDING, "lists_query": ("list_read", "agenda"), "lists_remove": _REMOVING,
    "reminder": (*_READING, "list_read"), "calendar": _READING, "meeting_schedule": _READING,
    "reminder_update": ("remind",), "alarm": ("alarm",), "timer": ("timer",), "shopping_list": ("list_read",),
    "todo_list": ("list_read", "agenda"), "todo_list_update": _ADDING, "shopping_list_update": _ADDING,
    "calendar_update": ("event",),
}  # fmt: skip
# A companion would take some of these as a request, and some not.
_UNCLEAR = {
    "schedule_meeting", "change_user_name", "change_ai_name", "change_language", "change_accent", "change_speed",
    "whisper_mode", "order", "reset_settings", "schedule_maintenance", "cancel", "cancel_reservation",
}  # fmt: skip
_RINGS = re.compile(r"remind|notif|alert|alarm|erinner|benachrichtig|wecker|bescheid")
_NAMES_A_REQUEST = re.compile(
    r"calend|schedul|event|meeting|appointment|add|set|put|mark|kalender|termin|treffen|besprechung|trag|plan"
)
_TAKES_AWAY = re.compile(r"\b(?:remov|delet|clear|eras|off\b|rid\b|cancel|nix|wipe|empty|scratch|blank|no longer|take)")
_ANOTHER_INTENT = re.compile(r"reschedul|\bmove|change|before|prior|advance|verschieb|änder|vorher|bevor|\bvor\b")
_ASKS_WHEN = re.compile(r"(?i)\b(?:when|wann|time|date|day|tag|uhr|termin|appointment|plan|remind|erinner|list)")
_SLOT = re.compile(r"\[(\w+) : ([^\]]+)\]")
_TIME_SLOTS = ("date", "time", "timeofday", "general_frequency")
_SOME_DAY = datetime(2025, 1, 1, tzinfo=UTC)


def commands(data: Path, split: str = "train") -> list[Line]:
    """MASSIVE and CLINC150: what concerns lists, calendar and alarms, and all their other requests as talk."""
    return [line for line in (*_massive(data, split), *_clinc(data, "val" if split == "dev" else split)) if line]


def chat(data: Path) -> list[Line]:
    examples = [*corpora.goemotions(data), *corpora.xed(data, "en"), *corpora.xed(data, "de")]
    return [talk(example.text, example.language) for example in examples]


def own_chat() -> list[Line]:
    """The readers' lines of talk. Some tell of a plan, which they did not have to mark."""
    return [
        talk(each.text, each.language, (TALK, "mention") if _times(each.text) else (TALK,))
        for each in model_labelled("train")
        if each.labels.get("route") == ("chat",)
    ]


def lives() -> list[Line]:
    """Return what people tell of their lives, and ask about them later. A question about a time may be for a store."""
    lines = []
    for language in ("en", "de"):
        for line in (each for name in ("profiles", "restatements", "grounded-*") for each in lines_of(name, language)):
            text = line[2:].partition(" | ")[0]
            if line[0] == ">":
                lines.append(talk(text, language, (TALK, "mention") if _times(text) else (TALK,)))
            elif line[0] in "?!" and not _ASKS_WHEN.search(text) and not _times(text):
                lines.append(talk(text, language))
    return lines


def talk_after(requests: Sequence[Line], rng: random.Random) -> list[Line]:
    """Return everyday remarks, each after some request. Without them, anything after one would go on from it."""
    told = {each.message: each.language for each in restated("diaries", "implied", "sentences")}
    said = {language: [each.text for each in requests if each.language == language] for language in ("en", "de")}
    # Some tell of a plan or a need, or ask for something to be remembered.
    allowed = (TALK, "mention", "list_hint", "remember")
    return [
        replace(talk(text, language, allowed), before=rng.choice(said[language]))
        for text, language in told.items()
        if len(text) < 110
    ]


def _massive(data: Path, split: str) -> Iterator[Line | None]:
    for language, name in (("en", "en-US"), ("de", "de-DE")):
        for row in map(json.loads, (data / f"massive/{name}.jsonl").read_text("utf-8-sig").splitlines()):
            if row["partition"] == split:
                text, slots = "", []
                for index, piece in enumerate(pieces := _SLOT.split(row["annot_utt"])):
                    if index % 3 == 2:
                        slots.append((pieces[index - 1], len(text), len(text) + len(piece)))
                    text += piece if index % 3 != 1 else ""
                yield _line(text, language, row["intent"], slots)


def _clinc(data: Path, split: str) -> Iterator[Line | None]:
    for text, intent in json.loads((data / "clinc150/data_full.json").read_text("utf-8-sig"))[split]:
        if intent not in _UNCLEAR:
            yield _line(text, "en", intent, [("time", *span) for span in _times(text)])


def _times(text: str) -> list[tuple[int, int]]:
    return [span for phrase in find_times(text, _SOME_DAY, "UTC") for span in phrase.spans]


def _line(text: str, language: str, their_intent: str, slots: Sequence[tuple[str, int, int]]) -> Line | None:
    intents = _INTENTS.get(their_intent)
    if intents is None:
        return None if _RINGS.search(text) else talk(text, language)
    if len(text.split()) < 3 or (intents[0] in ("event", "remind", "alarm") and _ANOTHER_INTENT.search(text)):
        return None
    if their_intent.endswith("_update") and intents[0] != "remind" and _TAKES_AWAY.search(text):
        if " and " in text:
            return None
        intents = ("cancel",) if their_intent == "calendar_update" else _REMOVING
    elif intents[0] == "event" and _RINGS.search(text):
        intents = ("remind", "alarm")
    elif intents[0] == "event" and not _NAMES_A_REQUEST.search(text):
        return None
    elif their_intent == "calendar_query" and not re.search(r"\b(?:i|my|ich|mein\w*)\b", text):
        intents = (*intents, TALK)
    words = [
        Word(word[0], intents, _spans(intents[0], _slot_at(word.start(), slots)), not number, None)
        for number, word in enumerate(WORD.finditer(text))
    ]
    return Line(tuple(words), language)


def _slot_at(position: int, slots: Sequence[tuple[str, int, int]]) -> str | None:
    return next((name for name, start, end in slots if start <= position < end), None)


def _spans(intent: str, slot: str | None) -> tuple[str, ...]:
    if slot == "list_name":
        return ("list", "item", "none")
    if slot in _TIME_SLOTS and intent in ("event", "remind", "alarm", "cancel"):
        return ("old",) if intent == "cancel" else ("when", "title")
    if slot in ("event_name", "person", "relation") and intent in ("event", "remind"):
        return ("title",)
    return SPANS
