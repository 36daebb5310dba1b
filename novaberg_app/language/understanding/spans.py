"""From one of the tagger's stretches to an intent, with its spans set right where code knows better."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from novaberg_app import packs
from novaberg_app.domain.text import LINK
from novaberg_app.language.requests import MessageContext
from novaberg_app.language.understanding.intents import BY_LABEL, Intent
from novaberg_app.nlp.patterns import has, rx
from novaberg_app.nlp.tagger import Span, Stretch
from novaberg_app.times import find_lengths

_FIELDS = {"item": "items", "except": "spared"}
_TIMES = ("when", "old", "shift", "lead")
_WIDEST_GAP_WORDS = 3
# Without these a title would say the opposite.
_NEGATION_BEFORE = rf"\b(?:{packs.words('spans.negation_before')}) $"


def intent_of(stretch: Stretch, text: str, context: MessageContext) -> Intent:
    kind = BY_LABEL[stretch.intent]
    for span in stretch.spans:
        if span.name == "dropped":
            text = text[: span.start] + " " * (span.end - span.start) + text[span.end :]
    spans = _with_whole_times([span for span in stretch.spans if span.name != "dropped"], text, context)
    spans = _with_whole_links(spans, text)
    if stretch.intent == "remind":
        spans = _without_the_deadline(spans, text, context)
    words = defaultdict(list)
    for span in _joined(spans, text):
        negation = rx(_NEGATION_BEFORE).search(text, max(0, span.start - 20), span.start)
        start = negation.start() if negation and span.name == "title" and stretch.intent != "rename" else span.start
        if re.search(r"\w", piece := " ".join(text[start : span.end].split())):
            words[_FIELDS.get(span.name, span.name)].append(piece)
    return kind.of(" ".join(text[stretch.start : stretch.end].split()), words)


def _with_whole_times(spans: list[Span], text: str, context: MessageContext) -> list[Span]:
    """A span that holds part of a time phrase gets all of it, and the other spans give way."""
    if not any(span.name in _TIMES for span in spans):
        return spans
    phrases = [span for phrase in context.times(text) for span in phrase.spans]
    for start, end in (*phrases, *((length.start, length.end) for length in find_lengths(text))):
        touched = [span for span in spans if span.name in _TIMES and span.start < end and start < span.end]
        # "From 3 to 5" is one phrase to the rules, and the old and the new time to the tagger.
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
        spans = sorted(
            [whole, *(rest for span in spans for rest in _outside(span, whole))], key=lambda span: span.start
        )
    return spans


def _without_the_deadline(spans: list[Span], text: str, context: MessageContext) -> list[Span]:
    """In "it's due on Friday, remind me on Thursday", only the second day is one to ring on."""
    times = [span for span in spans if span.name == "when"]
    if len(times) != 2 or not has(packs.words("spans.remind"), text[times[0].end : times[1].start]):
        return spans
    names_a_day = any("day" not in phrase.open for phrase in context.times(text[times[1].start : times[1].end]))
    return [span for span in spans if span != times[0]] if names_a_day else spans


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
