"""Recognises a question about the user's own life, as against one about the world or a wish for advice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from novaberg_app import packs
from novaberg_app.language.readers import own_words, sentences
from novaberg_app.memory.facts.attributes import CHILDREN, GROUPS, PARTNERS, PETS
from novaberg_app.memory.people import relations_in
from novaberg_app.recall.terms import fold, telling_words
from novaberg_app.recall.traits import FIRST_PERSON

Kind = Literal["fact", "total", "last", "mentions", "upcoming", "overview", "lately", "who"]

_LONGEST = 600


def _rx(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


_OPENER = _rx(rf"^(?:\W*(?:{packs.words('asking.opener')})\b)*\W*")
_RECALLING = _rx(packs.words("asking.recalling"))
_WH = _rx(rf"(?:(?:{packs.words('asking.preposition')}) )?(?:{packs.words('asking.question_word')})\b")
_YES_OR_NO = _rx(rf"(?:{packs.words('asking.yes_or_no')})\b")
_ADVICE = _rx(rf"\b(?:{packs.words('asking.advice')})")
_PAST = _rx(rf"\b(?:{packs.words('asking.past')})\b")
_POINTS_BACK = _rx(rf"\b(?:{packs.words('asking.points_back')})\b")
_STATE = _rx(rf"\b(?:{packs.words('asking.state')})\b")
_OF_HER_WORDS = _rx(rf"\b(?:{packs.words('asking.of_her_words')})")
_KINDS: dict[Kind, re.Pattern[str]] = {
    "overview": _rx(packs.words("asking.asks_overview")),
    "mentions": _rx(packs.words("asking.asks_mentions")),
    "last": _rx(packs.words("asking.asks_last")),
    "upcoming": _rx(packs.words("asking.asks_upcoming")),
    "lately": _rx(packs.words("asking.asks_lately")),
    "who": _rx(rf"^(?:{packs.words('asking.asks_who')}) (?!my|our|mein|unser)[\w.]+(?: \w+)?\W*$"),
    "total": _rx(packs.words("asking.asks_total")),
}
_ATTRIBUTES = {
    ("residence",): rf"\b(?:{packs.words('asking.asks_residence')})\b",
    ("origin",): packs.words("asking.asks_origin"),
    ("job", "employer"): rf"\b(?:{packs.words('asking.asks_job')})\b",
    ("age",): r"\bhow old\b|\bage\b|\bwie alt\b",
    ("birthday",): r"birthday|geburtstag",
    ("allergy",): packs.words("asking.asks_allergy"),
    ("medication",): packs.words("asking.asks_medication"),
    ("condition",): packs.words("asking.asks_condition"),
    ("diet",): r"\bdiet\b|vegan|vegetari|ernähr",
    ("breed",): r"\bbreed\b|\brasse\b|kind of (?:dog|cat)",
    ("car",): r"\b(?:car|drive|auto|wagen)\b",
    ("hobby", "instrument", "club"): packs.words("asking.asks_hobby"),
    ("studies",): r"\bstud(?:y|ies|ying|ier\w+)\b",
    ("salary",): rf"\b(?:{packs.words('asking.asks_salary')})\b",
    ("goal",): r"\bgoals?\b|\bziele?\b",
    ("dislikes",): r"\b(?:hate|dislike|hasse?)\b|mag ich nicht",
    (*PARTNERS,): r"\b(?:married|dating|verheiratet)\b",
    (*PARTNERS, *CHILDREN, *PETS, "roommate"): r"\b(?:live with|family|familie)\b",
}
# Whoever has told one of these has used one of its words. A date or a sum from elsewhere is no answer.
_NEEDING_THEIR_WORD = {
    "birthday": packs.words("asking.needing_their_word_birthday"),
    "salary": packs.words("asking.needing_their_word_salary"),
    "allergy": packs.words("asking.needing_their_word_allergy"),
}
_FOR_A_TIME = _rx(rf"(?:{packs.words('asking.for_a_time')})\b")
_FOR_A_NUMBER = _rx(rf"(?:{packs.words('asking.for_a_number')})\b")
_AS_I_SAID = _rx(packs.words("asking.as_i_said"))
_FOR_MORE = _rx(packs.words("asking.for_more"))
_BEFORE = _rx(rf"\b(?:{packs.words('asking.before')})\b")
_FOR_A_NAME = _rx(rf"\b(?:{packs.words('asking.for_a_name')})\b|^(?:who|wer)\b")


@dataclass(frozen=True)
class Asking:
    kind: Kind
    text: str
    """The question itself, without what led up to it."""
    yes_or_no: bool
    is_theirs: bool
    """It says "my" or names somebody of theirs. If not, only what is found shows whether it is about their life."""
    points_back: bool
    of_her_words: bool
    attributes: Sequence[str]
    """Those of the facts that would answer it."""
    relations: Sequence[str]

    @property
    def matter(self) -> str:
        """The question without its question word, to which "how high" and "wie hoch" count whole."""
        opening = re.match(r"(?i)(?:how|wie) \w+", self.text) or _WH.match(self.text)
        return self.text[opening.end() if opening else 0 :]

    @property
    def of_the_past(self) -> bool:
        return _BEFORE.search(re.sub(r"(?i)how old", "", self.text)) is not None

    @property
    def is_for_a_value(self) -> bool:
        """Whether it asks how things stand, and not when or why they came about."""
        is_for_more = self.is_for_a_time or (_FOR_MORE.match(self.text) and "birthday" not in self.attributes)
        return not (_PAST.search(_AS_I_SAID.sub("", self.text)) or is_for_more)

    @property
    def is_for_a_time(self) -> bool:
        return _FOR_A_TIME.match(self.text) is not None and "birthday" not in self.attributes

    @property
    def is_for_a_number(self) -> bool:
        return _FOR_A_NUMBER.match(self.text) is not None

    def could_be_answered_by(self, texts: Sequence[str]) -> bool:
        needed = [_NEEDING_THEIR_WORD[name] for name in self.attributes if name in _NEEDING_THEIR_WORD]
        return all(any(re.search(word, text, re.I) for text in texts) for word in needed)

    def is_a_cue(self, word: str) -> bool:
        return any(re.search(cue, word, re.I) for cue in _ATTRIBUTES.values())

    @property
    def asks_what_it_is_called(self) -> bool:
        """Whether it asks for one name and nothing else."""
        return self.for_a_name and not re.search(r"(?i)^(?:who|wer)\b| (?:and|und) ", self.text)

    @property
    def for_a_name(self) -> bool:
        return _FOR_A_NAME.search(self.text) is not None


def asking_in(message: str, *, names_somebody: bool = False) -> Asking | None:
    """`names_somebody`: the message, or the one that it follows up, names a person or pet who is known."""
    if len(message) > _LONGEST:
        return None
    said = own_words(message).replace("’", "'")
    questions = [each for each in map(_as_question, sentences(said)) if each]
    if not questions:
        return None
    text, recalling = " ".join(each for each, _ in questions), any(flag for _, flag in questions)
    of_her_words = _OF_HER_WORDS.search(said) is not None
    kind: Kind = next((kind for kind, pattern in _KINDS.items() if pattern.search(text)), "fact")
    if _ADVICE.search(text) and not (of_her_words or kind in ("upcoming", "overview") or _is_plainly_past(text)):
        return None
    attributes = [name for names, cue in _ATTRIBUTES.items() if re.search(cue, text, re.I) for name in names]
    relations = [each for relation in relations_in(text) for each in GROUPS.get(relation, (relation,))]
    # "Was" opens a German question too.
    is_past, yes_or_no = _PAST.search(text) is not None, bool(_YES_OR_NO.match(text) and not _WH.match(text))
    names_a_relation = bool(relations) and re.search(r"(?i)\b(?:my|mein\w*|any) [\w-]+\W*$", text) is not None
    if yes_or_no and not (recalling or is_past or attributes or names_a_relation or _STATE.search(text)):
        return None
    is_theirs = bool(FIRST_PERSON.search(text) or names_somebody or kind in ("overview", "upcoming", "lately"))
    points_back = (recalling and is_past) or _POINTS_BACK.search(text) is not None
    if kind in ("fact", "total") and not (telling_words(text) or attributes or is_past or names_somebody):
        return None
    is_theirs = is_theirs or (bool(relations) and not re.search(r"(?i)\b(?:an?|eine?[nm]?|your|dein\w*) ", text))
    return Asking(kind, text, yes_or_no, is_theirs, points_back, of_her_words, attributes, relations)


def _as_question(sentence: str) -> tuple[str, bool] | None:
    """Return the question in a sentence, and whether it came with "do you remember"."""
    clauses = re.split(r"(?<=[,;:–—]) ", sentence)
    for start in range(len(clauses)):
        text = _OPENER.sub("", " ".join(clauses[start:]))
        if recalling := _RECALLING.match(text):
            return text[recalling.end() :], True
        has_mark = "?" in text
        if _WH.match(text) and (
            has_mark or (start == 0 and not re.search(r"[.!]\s*$|^(?i:what an?|when (?:i|we))\b", text))
        ):
            return text, False
        if _YES_OR_NO.match(text) and (has_mark or re.match(r"(?i)(?:did|do|does|have|am) i\b", text)):
            return text, False
    return None


def _is_plainly_past(text: str) -> bool:
    return re.search(r"\b(?:did|have) (?:i|we)\b|\b(?:habe?|hatte|wollte) ich\b.*\bge\w+", fold(text)) is not None
