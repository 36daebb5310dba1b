"""From one of the tagger's stretches to an intent, with its spans set right where code knows better."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from novaberg_app import packs
from novaberg_app.domain.text import LINK
from novaberg_app.language.names import is_generic
from novaberg_app.language.requests import MessageContext
from novaberg_app.language.requests.own_words import QUOTED
from novaberg_app.language.requests.titles import target_name
from novaberg_app.language.understanding.intents import (
    BY_LABEL,
    AddEvent,
    CancelEvent,
    Forget,
    Intent,
    MoveEvent,
    Remember,
    Remind,
    RemoveItems,
)
from novaberg_app.language.understanding.moments import bare_number, moments_in
from novaberg_app.nlp.patterns import ARTICLE, PRONOUN, has, is_only, rx, tidy, without_times
from novaberg_app.nlp.tagger import Span, Stretch
from novaberg_app.times import find_lengths

_FIELDS = {"item": "items", "except": "spared"}
_TIMES = ("when", "old", "shift", "lead")
_TIME_OF = {"remind": "when", "event": "when", "alarm": "when", "cancel": "old"}
_WIDEST_GAP_WORDS = _WORDS_OF_A_NAME = 3
_PIECE = re.compile(rf"{QUOTED.pattern}|[^\s,;:.!?*–—]+", QUOTED.flags)
# Without these a title would say the opposite.
_NEGATION_BEFORE = rf"\b(?:{packs.words('spans.negation_before')}) $"


def with_one_title_each(stretches: list[Stretch]) -> list[Stretch]:
    """In "at 8 and at 9, remind me of the pills", the two times are of one request."""
    joined: list[Stretch] = []
    for stretch in stretches:
        last = joined[-1] if joined else None
        both = (*last.spans, *stretch.spans) if last else ()
        is_alike = last and last.intent == stretch.intent in ("remind", "event")
        if last and is_alike and not all(any(span.name == "title" for span in each.spans) for each in (last, stretch)):
            joined[-1] = replace(last, end=stretch.end, spans=both)
        else:
            joined.append(stretch)
    return joined


def intent_of(stretch: Stretch, text: str, context: MessageContext) -> Intent:
    kind = BY_LABEL[stretch.intent]
    for span in stretch.spans:
        if span.name == "dropped":
            text = text[: span.start] + " " * (span.end - span.start) + text[span.end :]
    spans = _without_false_times([span for span in stretch.spans if span.name != "dropped"], text, context)
    spans = _with_whole_items(_with_whole_times(_with_a_time(spans, stretch, text, context), text, context), text)
    spans = _with_whole_words(_with_whole_links(spans, text), text)
    if stretch.intent == "remind":
        spans = _without_the_deadline(spans, text, context)
    words = defaultdict(list)
    for span in _joined(spans, text):
        negation = rx(_NEGATION_BEFORE).search(text, max(0, span.start - 20), span.start)
        start = negation.start() if negation and span.name == "title" and stretch.intent != "rename" else span.start
        if re.search(r"\w", piece := " ".join(text[start : span.end].split()).lstrip(",:; ")):
            words[_FIELDS.get(span.name, span.name)].append(piece)
    return kind.of(" ".join(text[stretch.start : stretch.end].split()), words)


def with_its_subject(intent: Intent, beside_the_verb: str, context: MessageContext) -> Intent:
    """Give a command the words beside its verb, where the tagger has seen no name in them or ended it early.

    Otherwise a deletion that names something would be about "it".
    """
    rest = without_times(beside_the_verb, context.times(beside_the_verb))
    for words in filter(None, (getattr(intent, name, "") for name in _TIMES)):
        rest = rest.replace(words, "") if re.search(r"\d", words) or intent.label == "move" else rest
    name = target_name(re.split(r"[,;.!?–—](?!\d)", tidy(rest))[0])
    is_a_name = name in intent.said and not (has(PRONOUN, name) or is_generic(name))

    def lengthened(words: str) -> str:
        more = name.partition(words)[2] if words else ""
        return words + more if words + more in intent.said and len(more.split()) < _WORDS_OF_A_NAME else words

    match intent:
        case CancelEvent(title="") if is_a_name:
            return replace(intent, title=name)
        case AddEvent(title="") | Remind(title="") | MoveEvent(title="") if is_a_name:
            return replace(intent, title=name) if len(name.split()) <= _WORDS_OF_A_NAME else intent
        case RemoveItems(items=(), list="") if is_a_name:
            return replace(intent, items=(name,))
        case AddEvent() | Remind():
            return replace(intent, title=lengthened(intent.title))
        case Remember() | Forget():
            return replace(intent, text=lengthened(intent.text))
    return intent


def _without_false_times(spans: list[Span], text: str, context: MessageContext) -> list[Span]:
    """Words that touch a title and say nothing of a time are more of that title, as in "tea for Kim"."""
    phrases = [span for phrase in context.times(text) for span in phrase.spans]

    def is_false(span: Span) -> bool:
        words = text[span.start : span.end]
        is_in_a_phrase = any(start < span.end and span.start < end for start, end in phrases)
        follows_a_title = any(each.name == "title" and text[each.end : span.start] == " " for each in spans)
        return follows_a_title and not (is_in_a_phrase or bare_number(words) or moments_in(words, context))

    return [replace(span, name="title") if span.name in ("when", "old") and is_false(span) else span for span in spans]


def _with_a_time(spans: list[Span], stretch: Stretch, text: str, context: MessageContext) -> list[Span]:
    """A date, an hour or a rhythm in a request about an event is its time, also where the tagger has missed that."""
    name = _TIME_OF.get(stretch.intent)
    if name is None:
        return spans
    phrases = context.times(text[stretch.start : stretch.end])
    has_a_time = any(span.name in _TIMES for span in spans)
    plain = [each for each in phrases if each.rrule or (len(phrases) == 1 and re.search(r"\d", each.text))]
    for start, end in (span for phrase in plain for span in phrase.spans):
        part = Span(name, stretch.start + start, stretch.start + end)
        is_taken = any(span.start < part.end and part.start < span.end for span in spans)
        if not is_taken or (not has_a_time and re.search(r"\d", text[part.start : part.end])):
            spans = _with_span(part, spans)
    return spans


def _with_whole_items(spans: list[Span], text: str) -> list[Span]:
    """Who puts commas between items has put one wherever an item ends. An article is no item either."""
    gaps = [text[one.end : other.start] for one, other in pairwise(spans) if one.name == other.name == "item"]
    has_commas = any("," in gap for gap in gaps)
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        goes_on = last and last.name == span.name == "item" and text[last.end : span.start] == " "
        if last and goes_on and (has_commas or is_only(ARTICLE, text[last.start : last.end])):
            joined[-1] = replace(last, end=span.end)
        else:
            joined.append(span)
    return joined


def _with_whole_times(spans: list[Span], text: str, context: MessageContext) -> list[Span]:
    """A span that holds part of a time phrase gets all of it, and the other spans give way."""
    if not any(span.name in _TIMES for span in spans):
        return spans
    phrases = [span for phrase in context.times(text) for span in phrase.spans]
    for start, end in (*phrases, *((length.start, length.end) for length in find_lengths(text))):
        touched = [span for span in spans if span.name in _TIMES and span.start < end and start < span.end]
        # "From 3 to 5" is one phrase to `times`, and the old and the new time to the tagger.
        if touched and not {"old", "when"} <= {span.name for span in touched}:
            longest = max(touched, key=lambda span: span.end - span.start)
            whole = Span(longest.name, min(start, touched[0].start), max(end, touched[-1].end))
            others = [
                rest
                for span in spans
                if span not in touched
                for rest in ([span] if _is_named_after_it(span, whole, text, context) else _outside(span, whole))
            ]
            spans = sorted([whole, *others], key=lambda span: span.start)
    return spans


def _is_named_after_it(span: Span, time: Span, text: str, context: MessageContext) -> bool:
    """In "movie night saturday 7pm", the night is a part of the title as well as of the time."""
    if not (span.name == "title" and span.start < time.start < span.end < time.end):
        return False
    shared, rest = text[time.start : span.end], text[span.end : time.end]
    return shared.isalpha() and not context.times(shared) and bool(re.search(r"\d", rest))


def _with_whole_links(spans: list[Span], text: str) -> list[Span]:
    """A link is one word of the title, the item or the text, though the tagger sees many."""
    for link in LINK.finditer(text):
        worded = [span for span in spans if span.name not in _TIMES and span.start < link.end()]
        whole = Span(worded[-1].name if worded else "title", *link.span())
        if worded and link.start() < worded[-1].end:
            whole = Span(whole.name, min(worded[-1].start, whole.start), max(worded[-1].end, whole.end))
        spans = _with_span(whole, spans)
    return spans


def _with_whole_words(spans: list[Span], text: str) -> list[Span]:
    """The tagger splits at marks, but "C++", "(2x)" and what stands in quotation marks are one piece."""
    for piece in _PIECE.finditer(text):
        touched = [span for span in spans if span.start < piece.end() and piece.start() < span.end]
        is_quoted = QUOTED.fullmatch(piece[0])
        worded = [span for span in touched if span.name not in _TIMES]
        if worded and (is_quoted or len({span.name for span in touched}) == 1):
            whole = Span(worded[0].name, min(worded[0].start, piece.start()), max(worded[-1].end, piece.end()))
            spans = _with_span(whole, spans)
    return spans


def _without_the_deadline(spans: list[Span], text: str, context: MessageContext) -> list[Span]:
    """In "it's due on Friday, remind me on Thursday", only the second day is one to ring on."""
    times = [span for span in spans if span.name == "when"]
    if len(times) != 2 or not has(packs.words("spans.remind"), text[times[0].end : times[1].start]):
        return spans
    names_a_day = any("day" not in phrase.open for phrase in context.times(text[times[1].start : times[1].end]))
    return [span for span in spans if span != times[0]] if names_a_day else spans


def _with_span(new: Span, spans: list[Span]) -> list[Span]:
    """Return the spans in order, with the new one in place of whatever it covers."""
    return sorted([new, *(rest for span in spans for rest in _outside(span, new))], key=lambda span: span.start)


def _outside(span: Span, other: Span) -> Iterator[Span]:
    if span.start < other.start:
        yield replace(span, end=min(span.end, other.start))
    if span.end > other.end:
        yield replace(span, start=max(span.start, other.end))


def _joined(spans: list[Span], text: str) -> list[Span]:
    """Pieces of one title, text or time become one span, with the few words between them. Items stay apart."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        gap = text[last.end : span.start] if last else ""
        near = len(gap.split()) <= (0 if span.name in _TIMES and re.search(r"\w", gap) else _WIDEST_GAP_WORDS)
        # Blanks stand for words that were taken back, and the words beside them say so.
        if last and last.name == span.name and span.name not in _FIELDS and near and "  " not in gap:
            joined[-1] = replace(last, end=span.end)
        else:
            joined.append(span)
    return joined
