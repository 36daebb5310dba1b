"""Recognises a question about the user's own life, as against one about the world or a wish for advice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from novaberg_app import packs
from novaberg_app.language.readers import own_words, sentences
from novaberg_app.memory.facts.attributes import CHILDREN, GROUPS, PARTNERS, PETS
from novaberg_app.memory.people import relations_in
from novaberg_app.memory.terms import fold, telling_words
from novaberg_app.memory.traits import FIRST_PERSON

Kind = Literal["fact", "total", "last", "mentions", "upcoming", "overview", "lately", "who"]

_LONGEST = 600


def _rx(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


_OPENER = _rx(r"^(?:\W*(?:hey|hi|so|ok(?:ay)?|and|but|wait|btw|sorry|nova|um+|sag mal|und|aber|also|äh\w?|hm+)\b)*\W*")
_RECALLING = _rx(
    r"(?:(?:can|could) you )?(?:remind me|tell me)(?: again)?[,:]? (?=wh|how|of |if )|(?:do|can) you (?:still )?"
    r"(?:remember|recall|know)\b,? ?|wei(?:ß|ss)t du(?: eigentlich)?(?: noch)?,? ?|erinnerst du dich(?: noch)?,? ?|"
    r"kannst du mir(?: nochmal)? sagen,? ?|wissen sie noch,? ?"
)
_WH = _rx(
    r"(?:(?:in|at|on|for|to|with|since|from|mit|bei|seit|für|auf|gegen|an|aus|von|um|ab) )?(?:wh(?:at|o|ere|en)'?s?|"
    r"which|whose|whom|why|how'?s?|was(?! (?:i|it|my|he|she|there|that|the)\b)|we[rnm]|wo\w*|wann|welche\w?|warum|"
    r"wieso|wie(?:viel\w*)?)\b"
)
_YES_OR_NO = _rx(
    r"(?:(?:did|does|do|have|has|had|is|are|am|was|were)(?:n'?t)?|hab\w*|hat\w*|ist|sind|bin|war\w*|mag)\b"
)
_ADVICE = _rx(
    r"\b(?:sh(?:ould|all) (?:i|we)|(?:can|could|may|must) (?:i|we|my)|would|will (?:i|my|he|she|it)\b|how to|"
    r"(?:any|some|an?|good) (?:\w+ )?(?:ideas?|tips?|advice|recipes?|suggestions?|recommendations?)|"
    r"(?<!did )you (?:recommend|suggest|think|reckon|like|love|feel|mind|want|help|explain|write|make|give)|are you|"
    r"help me|(?:i|we) (?:need|have to)|mean\b|wrong with|best way|options?|allowed|normal|safe|dangerous|worth|"
    r"how (?:do|does|can) (?!(?:i|we) know)|why (?:am|do|does|is|are|can't|don't|won't)|"
    r"(?:do|am) i (?:start|begin|find|get|buy|say|tell|write|make|cook|wear|doing|going to|do(?! for| on| at))|"
    r"soll(?:te)?n? (?:ich|wir)|(?:kann|könnte|darf|muss|brauche?|können) (?:ich|wir|man|mein\w*)|würde\w*|"
    r"hast du (?:\w+ )?(?:ideen?|tipps?|rat|rezept\w*|vorschl\w+|lust)|"
    r"(?:meinst|findest|denkst|glaubst|hältst|magst|bist|empfiehlst|rätst|hilfst) du|bedeutet|gefährlich|erlaubt|"
    r"(?:warum|wieso) (?:bin|ist|sind|kann|fühle?)|(?:finde?|bekomme?|kriege?|sage?|schreibe?|schenke?|koche?) ich|"
    r"was mache? ich(?! (?:\w+ )?(?:beruflich|im |an |am |\w+tags))|wie (?!hei|alt|viel|oft|lang|war|hab|hie)\w+ ich)"
)
_PAST = _rx(
    r"\b(?:did|was(?= (?:i|it|my|he|she|th\w+)\b)|(?<=\w )was|were|had|happened|have (?:i|we)|has \w+ been|"
    r"war(?:en)?|hatte\w*|hie(?:ß|ss)\w*|passiert|\w*ge\w{3,}(?:t|en)(?=\W*$))\b"
)
_POINTS_BACK = _rx(r"\b(?:again|that \w+|nochmal|noch mal|noch gleich|diese[rs]? \w+)\b")
_STATE = _rx(
    r"\b(?:(?:i|we) (?:still )?(?:have|own|like|hate|eat|drink|play)|owes?|still|schulde\w+|noch|hab\w* ich)\b"
)
_OF_HER_WORDS = _rx(
    r"\b(?:did you (?:say|tell|write|suggest|recommend|mention|give|call)|"
    r"you (?:said|told|wrote|suggested|recommended|mentioned|gave|provided|made|created)|"
    r"our (?:previous|last|earlier) \w+|we (?:discussed|talked about)|"
    r"(?:hast|hattest) du\b.*\b(?:gesagt|empfohlen|vorgeschlagen))"
)
_KINDS: dict[Kind, re.Pattern[str]] = {
    "overview": _rx(r"(?:know|remember|learned) about me\W*$|who am i\b|was wei(?:ß|ss)t du (?:\w+ ){0,2}über mich"),
    "mentions": _rx(
        r"how (?:many times|often) (?:did|have) i (?:mention|complain|talk|t[eo]l|br\w+ up)|"
        r"wie oft\b.*\b(?:erwähnt|erzählt|gesprochen|geredet|geklagt|gejammert)"
    ),
    "last": _rx(r"^when\b.*\b(?:(?:i|we) last|last time)\b|^wann\b.*\b(?:zuletzt|letzte[sn]? mal)\b"),
    "upcoming": _rx(
        r"coming up|upcoming|lies ahead|(?:have|got|is|'s) (?:\w+ )?(?:planned|going on|on) (?:for|in|next|this)|"
        r"(?:my|our) plans|(?:am i|are we) (?:doing|planning) (?:in|next)|"
        r"what'?s (?:happening |on )?(?:in|next) \w+\W*$|"
        r"\bsteh\w+\b.*\ban\W*$|\bansteh|kommt\b.*\bauf (?:mich|uns) zu|was (?:hab\w*|ist)\b.*\b(?:vor|geplant)\W*$"
    ),
    "lately": _rx(r"how (?:have i been|was my (?:week|month))|wie ging(?:'?s| es) mir|wie war meine woche"),
    "who": _rx(r"^(?:who(?:'?s| is| was)|wer (?:ist|war)(?: \w+)??) (?!my|our|mein|unser)[\w.]+(?: \w+)?\W*$"),
    "total": _rx(
        r"\bhow (?:many|much|often|long)\b|\b(?:total|combined|altogether|order|first|earliest|latest|most|all)\b|"
        r"\bwie ?(?:viel\w*|oft|lange)\b|\b(?:insgesamt|zuerst|reihenfolge|alles?)\b"
    ),
}
_ATTRIBUTES = {
    (
        "residence",
    ): r"\b(?:liv(?:e|es|ing)|city|town|moved?|based|neighbou?rhood|wohn\w*|leb[et]|stadt\w*|\w*gezogen)\b",
    ("origin",): r"\b(?:grew|grow) up|\bfrom\W*$|\bborn\b|\bwoher\b|aufgewachsen|geboren",
    ("job", "employer"): r"\b(?:work(?:s|ing)?|job|living|employer|company|profession|beruf\w*|arbeit\w*|firma)\b",
    ("age",): r"\bhow old\b|\bage\b|\bwie alt\b",
    ("birthday",): r"birthday|geburtstag",
    ("allergy",): r"allerg|intoleran|vertr[aä]g|can't (?:i )?eat|nicht essen",
    ("medication",): r"medi[ck]|\bmeds\b|\bpills?\b|tablet|\bdos[ei]|\bi take\b|nehme? ich",
    ("condition",): r"condition|diagnos|illness|disease|health|krank|gesundheit",
    ("diet",): r"\bdiet\b|vegan|vegetari|ernähr",
    ("breed",): r"\bbreed\b|\brasse\b|kind of (?:dog|cat)",
    ("car",): r"\b(?:car|drive|auto|wagen)\b",
    ("hobby", "instrument", "club"): r"hobb(?:y|ies|ys)|instrument|free time|freizeit",
    ("studies",): r"\bstud(?:y|ies|ying|ier\w+)\b",
    ("salary",): r"\b(?:earn\w*|salary|wages?|paid|verdien\w*|gehalt|lohn)\b",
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
_FOR_A_TIME = _rx(r"(?:since )?when\b|(?:seit )?wann\b")
_FOR_MORE = _rx(r"when|why|how (?!old|many)|wann|warum|wieso|seit|wie (?!alt|hei|viel)")
_BEFORE = _rx(r"\b(?:before|used to|old|previous\w*|former\w*|first|earlier|vorher|früher|davor|alte[nmr]?|vor dem)\b")
_FOR_A_NAME = _rx(r"\b(?:name[sd]?|called|hei(?:ß|ss)\w+|hie(?:ß|ss)\w*)\b|^(?:who|wer)\b")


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
    def of_the_past(self) -> bool:
        return _BEFORE.search(re.sub(r"(?i)how old", "", self.text)) is not None

    @property
    def is_for_a_value(self) -> bool:
        """Whether it asks how things stand, and not when or why they came about."""
        return not (_PAST.search(self.text) or (_FOR_MORE.match(self.text) and "birthday" not in self.attributes))

    @property
    def is_for_a_time(self) -> bool:
        return _FOR_A_TIME.match(self.text) is not None and "birthday" not in self.attributes

    def could_be_answered_by(self, texts: Sequence[str]) -> bool:
        needed = [_NEEDING_THEIR_WORD[name] for name in self.attributes if name in _NEEDING_THEIR_WORD]
        return all(any(re.search(word, text, re.I) for text in texts) for word in needed)

    def is_a_cue(self, word: str) -> bool:
        return any(re.search(cue, word, re.I) for cue in _ATTRIBUTES.values())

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
            has_mark or (start == 0 and not re.search(r"[.!]\s*$|^(?i:what an?|when (?:i|we))", text))
        ):
            return text, False
        if _YES_OR_NO.match(text) and (has_mark or re.match(r"(?i)(?:did|do|does|have|am) i\b", text)):
            return text, False
    return None


def _is_plainly_past(text: str) -> bool:
    return re.search(r"\b(?:did|have) (?:i|we)\b|\b(?:habe?|hatte|wollte) ich\b.*\bge\w+", fold(text)) is not None
