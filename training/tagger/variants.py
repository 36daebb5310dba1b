"""Other ways to write a line that keep its labels."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from novaberg_app.nlp.tagger.labels import TALK
from training.tagger.lines import Line, Word, groups_of, spare_spans, talk
from training.variants import mistyped

_OPENINGS = {
    "en": (
        "hey nova",
        "nova ,",
        "ok so",
        "oh",
        "btw",
        "um",
        "right ,",
        "hi !",
        "morning .",
        "ah and",
        "thanks .",
        "yo",
    ),
    "de": ("hey nova", "nova ,", "also", "ach ja", "übrigens", "ähm", "du ,", "hallo !", "moin", "danke .", "ach und"),
}
_CLOSINGS = {
    "en": ("please", "thanks", ", thank you !", "pls", "thx", "cheers", "🙏", ":)", "lol"),
    "de": ("bitte", "danke", ", danke dir !", "dankeschön", "merci", "🙏", ":)", "ok ?"),
}
_JOINTS = {
    "en": ("and", "and also", ".", ", and", "oh and", ". also"),
    "de": ("und", ".", ", und", "ach und", "und dann"),
}
_BETWEEN_ITEMS = {"en": ("", "", "", ",", ",", "and"), "de": ("", "", "", ",", ",", "und")}
_CORRECTIONS = {
    "en": (
        "no wait",
        "sorry i mean",
        "oops i meant",
        "scratch that",
        "no ,",
        "i mean",
        ", sorry ,",
        "actually",
        "no make that",
        "er no",
        "or rather",
        "wait no",
    ),
    "de": (
        "nee",
        "ne warte",
        "nein warte",
        "sorry ich meinte",
        "äh nein",
        "ich meine",
        ", sorry ,",
        "nein doch",
        "ach quatsch",
        "oder nee lieber",
        "äh",
        "halt nein",
    ),
}
_RULING_OUT = {"en": (", not", "not", "and not"), "de": (", nicht", "nicht", ", nich", "nich", "und nicht")}
_HESITATIONS = {"en": ("um", "uh", "like", "er"), "de": ("äh", "ähm", "halt", "mal", "so")}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "'": ""})
# Spans of these intents are worded alike, and can stand in for each other.
_ALIKE = {
    "mention": "event", "find": "event", "move": "event", "cancel": "event", "pre_alarm": "event",
    "list_hint": "list_add", "list_remove": "list_add", "list_clear": "list_add",
}  # fmt: skip
_ORDERS = ("remind", "event", "list_add", "todo", "timer", "alarm", "list_remove", "agenda")

# For each span, the intents in which it may hold anything at all.
_COPIED = {
    "title": ("event", "remind", "cancel", "move"),
    "item": ("list_add", "todo", "list_remove"),
    "text": ("note",),
}
_UNUSUAL_SHARE = 0.12
_ALPHABETS = ("aeioubdfgklmnprstvz", "aeioubdfgklmnprstvz", "abcdef0123456789")
_MARKS = ("🎉", "🥛", "❤️", "+", "%", "*")


class Variants:
    def __init__(self, lines: Sequence[Line], chat: Sequence[Line], rng: random.Random) -> None:
        self._rng = rng
        self._spans: dict[tuple[str, str, str], list[Sequence[Word]]] = defaultdict(list)
        self._orders: dict[str, list[Line]] = defaultdict(list)
        self._chat: dict[str, list[Line]] = defaultdict(list)
        for line in (*lines, *spare_spans()):
            for group in groups_of(line):
                if group[0].opens_span:
                    self._spans[_kind(line, group[0])].append(group)
        for line in lines:
            if not line.before and len(line.intents) == 1 and line.intents[0] in _ORDERS:
                self._orders[line.language].append(line)
        for line in chat:
            if len(line.words) < 16 and all(word.intents == (TALK,) for word in line.words):
                self._chat[line.language].append(line)

    def of(self, line: Line) -> Line:
        rng, language, stands_alone = self._rng, line.language, not line.before
        line = self._with_other_spans(line)
        choice = rng.random()
        if choice < 0.1:
            other = rng.choice(self._chat[language])
            line = _joined(*((other, line) if rng.random() < 0.6 else (line, other)), rng.choice((".", ".", ",", "")))
        elif choice < 0.16 and stands_alone and line.intents and line.intents[-1] in _ORDERS:
            second = self._with_other_spans(rng.choice(self._orders[language]))
            line = _joined(line, second, rng.choice(_JOINTS[language]))
        elif choice < 0.24:
            line = _joined(talk(rng.choice(_OPENINGS[language]), language), line)
        elif choice < 0.29:
            line = _joined(line, _either_side(rng.choice(_CLOSINGS[language]), line))
        elif choice < 0.34 and len(line.intents) == 1 and line.intents[0] in _ORDERS:
            line = self._corrected_afterwards(line)
        elif (choice < 0.5 and line.intents == ["move"]) or (choice < 0.36 and line.intents == ["list_add"]):
            line = self._with_one_ruled_out(line)
        # A few words alone would mean something else after a request.
        if stands_alone and len(line.words) > 3 and rng.random() < 0.15:
            line = replace(line, before=rng.choice(self._orders[language]).text)
        return self._respelled(line)

    def _with_other_spans(self, line: Line) -> Line:
        words: list[Word] = []
        for group in groups_of(line):
            first = group[0]
            # What the turn before names, and words taken back, only make sense as they are.
            named_before = " ".join(word.text for word in group).lower() in line.before.lower()
            if first.opens_span and first.spans != ("dropped",) and not named_before and self._rng.random() < 0.5:
                group = self._lengthened(line, self._another(line, group))
                group[0] = replace(group[0], opens_request=first.opens_request)
            words += group
        return replace(line, words=tuple(words))

    def _corrected_afterwards(self, line: Line) -> Line:
        """As in "put cheddar on the list, sorry, feta"."""
        groups = list(groups_of(line))
        spans = [group for group in groups if group[0].spans in (("item",), ("when",))]
        if len(spans) != 1 or line.words[-1].intents == (TALK,):
            return line
        wrong = spans[0]
        words = [replace(w, spans=("dropped",)) if group is wrong else w for group in groups for w in group]
        between = f"{self._rng.choice(('', ','))} {self._rng.choice(_CORRECTIONS[line.language]).lstrip(',')}"
        words += [Word(word, wrong[0].intents) for word in between.split()]
        return replace(line, words=(*words, *self._another(line, wrong)))

    def _with_one_ruled_out(self, line: Line) -> Line:
        """As in "it's on Sundays, not Saturdays"."""
        last = [*groups_of(line)][-1]
        if last[0].spans not in (("when",), ("item",)) or any(word.spans == ("old",) for word in line.words):
            return line
        name = "old" if last[0].spans == ("when",) else "dropped"
        between = [Word(word, last[0].intents) for word in self._rng.choice(_RULING_OUT[line.language]).split()]
        other = [replace(word, spans=(name,)) for word in self._another(line, last)]
        return replace(line, words=(*line.words, *between, *other))

    def _another(self, line: Line, span: list[Word]) -> list[Word]:
        other = self._rng.choice(self._spans[_kind(line, span[0])] or [span])
        if span[0].intents[0] in _COPIED.get(span[0].spans[0], ()) and self._rng.random() < _UNUSUAL_SHARE:
            words = self._unusual(line, other)
            other = [replace(span[0], text=word, opens_span=not number) for number, word in enumerate(words)]
        return [replace(word, intents=span[0].intents, opens_request=False) for word in other]

    def _unusual(self, line: Line, span: Sequence[Word]) -> list[str]:
        """Return words that no line has in this place, so that a span is found by the words around it."""
        rng, usual = self._rng, [word.text for word in span]
        made_up = "".join(rng.choices(rng.choice(_ALPHABETS), k=rng.randint(2, 9)))
        sentence = [word.text for word in rng.choice(self._chat[line.language]).words]
        if span[0].spans == ("text",):
            order = [word.text for word in rng.choice(self._orders[line.language]).words]
            return rng.choice((sentence, sentence, [*usual, ",", *sentence], [*usual, made_up], ['"', *order, '"']))
        rare = max(sentence, key=len)
        beside = ([made_up], [rare], ["(", rare, ")"], [rng.choice(_MARKS)])
        quoted = (['"', *usual, '"'], ['"', *sentence[:6], '"'])
        return rng.choice(([made_up], [rare], [rare], *([*usual, *more] for more in beside), *quoted))

    def _lengthened(self, line: Line, span: list[Word]) -> list[Word]:
        """Now and then the span follows one that is taken back, a hesitation, or further items."""
        rng, (name,), intent = self._rng, span[0].spans, span[0].intents[0]

        def plain(choices: dict[str, tuple[str, ...]]) -> list[Word]:
            return [Word(word, span[0].intents) for word in rng.choice(choices[line.language]).split()]

        choice = rng.random()
        if choice < 0.05 and name in ("item", "when", "title") and intent in _ORDERS:
            dropped = [replace(word, spans=("dropped",)) for word in self._another(line, span)]
            return [*dropped, *plain(_CORRECTIONS), *span]
        if choice < 0.08:
            return [*plain(_HESITATIONS), *span]
        while name == "item" and intent in ("list_add", "list_hint") and rng.random() < 0.3:
            span = [*self._another(line, span), *plain(_BETWEEN_ITEMS), *span]
        return span

    def _respelled(self, line: Line) -> Line:
        rng, words = self._rng, list(line.words)
        choice = rng.random()
        if choice < 0.3:
            words = [w for w in words if w.text[0] not in ".,!?:;" or w.opens_request or w.opens_span] or words
        elif choice < 0.55 and words[-1].text[0].isalnum():
            words += _either_side(rng.choice("...!"), line).words
        if rng.random() < 0.25:
            at = rng.randrange(len(words))
            words[at] = replace(words[at], text=mistyped(words[at].text, rng))
        if rng.random() < 0.1:
            words = [replace(word, text=word.text.translate(_UMLAUTS) or word.text) for word in words]
        return replace(line, words=tuple(words))


def _kind(line: Line, word: Word) -> tuple[str, str, str]:
    intent, span = word.intents[0], word.spans[0]
    return line.language, intent if span in ("when", "old") else _ALIKE.get(intent, intent), span


def _either_side(text: str, line: Line) -> Line:
    """Words after a request may count as its end or as talk."""
    intents = tuple(dict.fromkeys((TALK, *line.words[-1].intents)))
    return Line(tuple(replace(word, intents=intents) for word in talk(text, line.language).words), line.language)


def _joined(first: Line, second: Line, joint: str = "") -> Line:
    between = _either_side(joint, first).words if first.words[-1].text[0].isalnum() else ()
    return Line((*first.words, *between, *second.words), first.language, first.before or second.before)
