"""What the rest of a sentence says about its time phrases: language, tense, and the likely half of the day."""

import re
from dataclasses import dataclass
from functools import cached_property

from novaberg_app import packs

_WORDS = packs.Words("times_context")
_GERMAN = re.compile(rf"\b(?:{packs.words('times_context.german', 'de')})\b")
_ENGLISH = re.compile(rf"\b(?:{packs.words('times_context.english', 'en')})\b")
_PAST = re.compile(rf"\b{_WORDS.english_past}\b")
_NOT_PAST = re.compile(rf"\b{_WORDS.english_not_past}\b|{_WORDS.contracted_will}")
_GERMAN_PAST = re.compile(packs.words("times_context.german_past", "de"))
_GERMAN_NOT_PAST = re.compile(rf"\b(?:{packs.words('times_context.german_not_past', 'de')})\b")
_EVENING = re.compile(rf"\b{_WORDS.evening}\b")
_MORNING = re.compile(rf"\b{_WORDS.morning}\b")
_MOVES = re.compile(rf"\b{_WORDS.moves}\b")


@dataclass(frozen=True)
class Context:
    sentence: str
    language: str | None
    prefer: str | None

    @cached_property
    def german(self) -> bool:
        lead = len(_GERMAN.findall(self.sentence)) - len(_ENGLISH.findall(self.sentence))
        return lead > 0 if lead else self.language == "de"

    def looks_back(self, start: int, end: int) -> bool:
        """Return whether the clause around these offsets is in the past tense."""
        if self.prefer:
            return self.prefer == "past"
        head = _CLAUSE.split(self.sentence[max(0, start - 150) : start])[-1]
        tail = _CLAUSE.split(self.sentence[end : end + 150])
        clause = f"{head}{self.sentence[start:end]}{tail[0] or ' '.join(tail[:2])}"
        past, not_past = (_GERMAN_PAST, _GERMAN_NOT_PAST) if self.german else (_PAST, _NOT_PAST)
        return bool(past.search(clause)) and not not_past.search(clause)

    @cached_property
    def evening(self) -> bool:
        return not self.morning and bool(_EVENING.search(self.sentence))

    @cached_property
    def morning(self) -> bool:
        return bool(_MORNING.search(self.sentence))

    @cached_property
    def moves(self) -> bool:
        """In "move it from 3 to 5" the two times are no range."""
        return bool(_MOVES.search(self.sentence))


_CLAUSE = re.compile(rf",|\b{_WORDS.clause}\b")
