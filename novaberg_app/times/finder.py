"""Finds the matches of all rules in a text, and joins those that belong together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from novaberg_app import clock, packs
from novaberg_app.domain.sentences import sentence_ends
from novaberg_app.domain.text import LINK
from novaberg_app.times import day_rules, hour_rules, repeat_rules
from novaberg_app.times.context import Context
from novaberg_app.times.lengths import LENGTH, as_timedelta, read_length
from novaberg_app.times.parts import Parts, Rule
from novaberg_app.times.phrase import Length, Span, TimePhrase
from novaberg_app.times.resolve import resolve
from novaberg_app.times.spelling import RESPELLED, fold, respell

_WORDS = packs.Words("times_finder")
MAX_PHRASES = 100
_RULES = [*repeat_rules.rule.all, *day_rules.rule.all, *hour_rules.rule.all]
_LENGTH = Rule(LENGTH, lambda _match, _context: None)

_CUE_WORDS = frozenset({*RESPELLED, *day_rules.WEEKDAY_NUMBERS, *day_rules.MONTH_NUMBERS}) - set(
    packs.alternatives("times_finder.no_cue")
)
_CUE_STEMS = re.compile(_WORDS.cue_stems)
_WORD = re.compile(r"[a-z]+")
_MAY_GO_ON = re.compile(
    rf"(?i)(?:\n|\b(?:\d+|(?!{_WORDS.no_abbreviation})[^\W\d]{{1,3}}|{_WORDS.long_abbreviation})\.)\Z"
)
_FILLER = re.compile(rf"(?:[ ,(@-]|\b{_WORDS.filler}\b)*")
_UNTIL = re.compile(f",? ?(?:-|{_WORDS.until})(?: {_WORDS.the})? ?")
_BETWEEN = re.compile(rf"\b{_WORDS.between}(?: {_WORDS.after_between})? $")
_APART = re.compile(rf"\b{_WORDS.apart}\b|\D\. ")
_FARTHEST_PIECE = 90


@dataclass(frozen=True)
class _Group:
    parts: Parts
    spans: tuple[Span, ...]
    until: Parts | None = None

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]


def find_times(
    text: str, at: datetime, zone: str, language: str | None = None, prefer: Literal["future", "past"] | None = None
) -> list[TimePhrase]:
    """Return the first MAX_PHRASES time phrases of a text said at `at`, in their order.

    `prefer` decides whether "on Friday" lies ahead or behind; without it the tense of the clause does.
    Both languages are always understood; `language` only settles what a short text leaves open, such as "3/4".
    """
    now = clock.to_local(clock.to_utc(at, zone), zone)
    phrases: list[TimePhrase] = []
    for offset, sentence in _sentences_with_cues(_without_links(text)):
        respelled = respell(sentence, offset)
        context = Context(respelled.text, language, prefer)
        for group in _groups(context):
            past = group.parts.past if group.parts.past is not None else context.looks_back(group.start, group.end)
            spans = tuple(respelled.original(*span) for span in group.spans)
            start, end = spans[0]
            phrase = resolve(group.parts, group.until, now, past, context)
            phrase = replace(phrase, names_no_week=group.parts.names_no_week)
            phrases.append(replace(phrase, text=text[start:end], start=start, end=end, spans=spans))
            if len(phrases) == MAX_PHRASES:
                return phrases
    return phrases


def find_lengths(text: str) -> list[Length]:
    respelled = respell(_without_links(text))
    return [
        Length(*respelled.original(*match.span()), as_timedelta(read_length(match[0])))
        for match in _LENGTH.pattern.finditer(respelled.text)
    ]


def warm_up() -> None:
    """Compile the rules now, so that the first message does not wait for it."""
    find_times("every Monday at 9", datetime(2000, 1, 1, tzinfo=UTC), "UTC")


def _without_links(text: str) -> str:
    return LINK.sub(lambda link: "_" * len(link[0]), text)


def _sentences_with_cues(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    # A date may stand on a line of its own, and has short words with a dot, as in "Thu. 3 Dec. 9 am".
    ends = (end for end in sentence_ends(text) if not _MAY_GO_ON.search(text, max(end - 7, 0), end))
    for end in sorted({*ends, *(found.end() for found in re.finditer(r";\s|\n\s*\n", text)), len(text)}):
        folded = fold(text[start:end])
        if _CUE_STEMS.search(folded) or not _CUE_WORDS.isdisjoint(_WORD.findall(folded)):
            yield start, text[start:end].rstrip()
        start = end


def _matches(context: Context) -> list[_Group]:
    """Where matches overlap, the longer one wins, and a weak one never beats a strong one."""
    found = [
        _Group(parts, (match.span(),))
        for rule in _RULES
        for match in rule.pattern.finditer(context.sentence)
        if (parts := rule.read(match, context))
    ]
    taken = bytearray(len(context.sentence))
    kept = []
    for group in sorted(found, key=lambda group: (group.start - group.end, group.parts.weak)):
        if not any(taken[group.start : group.end]):
            taken[group.start : group.end] = b"\1" * (group.end - group.start)
            kept.append(group)
    return sorted(kept, key=lambda group: group.start)


def _groups(context: Context) -> list[_Group]:
    groups = _matches(context)
    for join in (_side_by_side, _as_range, _across_words):
        joined: list[_Group] = []
        for group in groups:
            both = join(joined[-1], group, context) if joined else None
            joined[-1:] = [both] if both else [*joined[-1:], group]
        groups = joined
    return [group for group in groups if not group.parts.weak]


def _touching(first: _Group, second: _Group) -> tuple[Span, ...]:
    return (*first.spans[:-1], (first.spans[-1][0], second.end))


def _side_by_side(first: _Group, second: _Group, context: Context) -> _Group | None:
    gap = context.sentence[first.end : second.start]
    if second.parts.zone and gap.endswith("(") and context.sentence[second.end :].startswith(")"):
        second = replace(second, spans=((second.start, second.end + 1),))
    if len(gap) > 30 or not _FILLER.fullmatch(gap) or not (parts := first.parts.joined(second.parts)):
        return None
    if "-" in gap and first.parts.names_a_day and second.parts.names_a_day and not second.parts.frequency:
        return None
    confirm_each_other = (
        (parts.clock and (parts.day_part or parts.names_a_day))
        or (parts.month and (parts.edge or parts.day or parts.frequency))
        or (parts.day and (parts.months or parts.weekday is not None))
    )
    return _Group(replace(parts, weak=False) if confirm_each_other else parts, _touching(first, second))


def _as_range(first: _Group, second: _Group, context: Context) -> _Group | None:
    gap = context.sentence[first.end : second.start]
    between = re.fullmatch(f" {_WORDS.second_of_between} ", gap) and _BETWEEN.search(
        context.sentence[: first.start][-20:]
    )
    if (
        first.until
        or not (between or _UNTIL.fullmatch(gap))
        or (context.moves and re.search(_WORDS.range_or_move, gap))
    ):
        return None
    start, end = first.parts, second.parts
    if (start.weak and end.weak) or start.exact or not (end.names_a_day or end.clock) or end.frequency:
        return None
    if not start.names_a_day and not start.clock:
        return None
    if end.clock and not end.names_a_day and not start.clock:  # "tomorrow until 5"
        parts = start.joined(end)
        return _Group(parts, _touching(first, second)) if parts else None
    if end.clock and not start.names_a_day:  # "from 11 to noon tomorrow"
        return _Group(replace(end, clock=start.clock, end_clock=end.clock, weak=False), _touching(first, second))
    if end.clock and not end.names_a_day:
        return _Group(replace(start, end_clock=end.clock, weak=False), _touching(first, second))
    if start.day and end.day and not start.frequency:
        month = start.month or (end.month if start.day <= end.day else None)
        same_year = end.year if (month or 13) <= (end.month or 0) else end.year and end.year - 1
        start = replace(start, month=month, year=start.year or (same_year if month else None))
    return _Group(replace(start, weak=False), _touching(first, second), end)


def _across_words(first: _Group, second: _Group, context: Context) -> _Group | None:
    """Joins a day with an hour, or a week with its weekday, that stand apart in the sentence."""
    gap = context.sentence[first.end : second.start]
    if (
        first.parts.frequency
        and not first.until
        and second.parts.names_a_day
        and re.search(rf"\b{_WORDS.series_until}( {_WORDS.after_until})? $", gap)
    ):
        return _Group(first.parts, (*first.spans, *second.spans), second.parts)
    if (
        len(gap) > _FARTHEST_PIECE
        or _APART.search(gap)
        or second.until
        or (context.moves and re.search(rf"\b{_WORDS.moved_to}\b", gap))
    ):
        return None
    if not (_completes(first.parts, second.parts) or _completes(second.parts, first.parts)):
        return None
    parts = first.parts.joined(second.parts)
    return _Group(parts, (*first.spans, *second.spans), first.until) if parts else None


def _completes(main: Parts, piece: Parts) -> bool:
    if main.weak:
        return False
    if piece.weak:
        lasting = piece.length and (main.clock or main.frequency)
        return bool(
            lasting
            or (piece.frequency and main.names_a_day)
            or (piece.day_part and main.clock and not main.clock.fixed)
        )
    if main.period and main.period[0] == "week" and piece.weekday is not None:
        return not piece.which
    if main.frequency and piece.names_a_day:
        return not main.by_day and (piece.weekday is not None or piece.day is not None)
    return main.names_a_day and not piece.names_a_day
