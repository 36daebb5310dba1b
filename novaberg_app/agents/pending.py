"""What the last turns left open: an offer or a question, and what "it" would mean. Both live in the turns' plans."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session, load_only

from novaberg_app import packs
from novaberg_app.agents.context import Focus, Question
from novaberg_app.agents.memory.agent import is_disputed, settled
from novaberg_app.agents.notes.lookup import GOOD_MATCH
from novaberg_app.agents.notes.store import items_added_by
from novaberg_app.language.names import best_matches
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.scope import scope_of
from novaberg_app.language.requests.timing import combined
from novaberg_app.language.requests.titles import event_title, kind_of, reminder_title, target_name
from novaberg_app.language.requests.verbs import OPENER
from novaberg_app.language.understanding.moments import moments_in
from novaberg_app.nlp.patterns import (
    PRONOUN,
    SOFTENER,
    as_title,
    drop_leading,
    has,
    is_only,
    rx,
    split_items,
    tidy,
    without_times,
)
from novaberg_app.nlp.yes_or_no import leading_answer
from novaberg_app.store.dispatcher import writes_of
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import latest
from novaberg_app.times import TimePhrase
from novaberg_app.times.spelling import respell

_WORDS = packs.Words("pending")
_TURNS_IN_VIEW = 8
_LONGEST_NAME_WORDS = 8
_STORES_IN_FOCUS = ("timeline", "notes", "directives")


def _recent(db: Session, character_id: UUID, before_seq: int | None) -> Sequence[TurnRow]:
    query = latest(character_id).options(load_only(TurnRow.role, TurnRow.origin, TurnRow.plan)).limit(_TURNS_IN_VIEW)
    return db.scalars(query if before_seq is None else query.where(TurnRow.seq < before_seq)).all()


def open_question(db: Session, character_id: UUID, before_seq: int | None = None) -> Question | None:
    """Return the offer or question that the user's next turn would answer. Any turn of theirs closes it."""
    for turn in _recent(db, character_id, before_seq):
        if stored := (turn.plan or {}).get("question"):
            return Question.from_json(stored)
        if turn.role == "user":
            break
    return None


def focus_before(db: Session, character_id: UUID, seq: int) -> Focus | None:
    """What "it" means in the turn with this number: the event that it was sent with, or what was spoken of last."""
    if named := db.scalar(select(TurnRow.event_id).where(TurnRow.character_id == character_id, TurnRow.seq == seq)):
        return Focus("timeline", named, reminded=True)
    age = 0
    for turn in _recent(db, character_id, seq):
        writes = (each for each in reversed(writes_of(db, [turn.id]) if turn.plan else ()) if each.status == "applied")
        written = next((each for each in writes if each.store in _STORES_IN_FOCUS and each.source != "implicit"), None)
        added = items_added_by(written) if written and written.store == "notes" else ()
        if stored := (turn.plan or {}).get("focus"):
            id = UUID(stored["id"]) if stored["id"] else None
            return Focus(stored["store"], id, stored.get("occurrence"), age, turn.origin == "reminder", added)
        if written:
            return Focus(written.store, written.target_id, written.payload.get("occurrence"), age, items=added)
        age += turn.role == "user"
    return None


def answered(question: Question, text: str, message_context: MessageContext) -> Request | bool | None:
    """Return the request that the message completes, False for a no, and None if it is no answer."""
    request = question.request
    if is_disputed(request):
        return settled(request, text)
    answer = leading_answer(text, removing=request.verb in ("delete", "forget"))
    if answer and not answer.rest:
        return answer.yes and (
            replace(request, confirm=False, agreed=True) if question.asks == "yes_or_no" else request
        )
    if len(text) > 2000:
        return None
    if question.asks == "yes_or_no":
        opening = text[: len(text) - len(answer.rest)] if answer else ""
        if (
            answer
            and has(_WORDS.plainly_an_answer, opening)
            and re.search(r"[,.!]\s*$", opening)
            and not message_context.times(text)
        ):
            hedged = has(_WORDS.but, answer.rest)
            return answer.yes and (None if hedged else replace(request, confirm=False, agreed=True))
        when = _other_time(tidy(answer.rest), message_context) if answer else None
        if when and request.store == "timeline":
            return replace(_with_time(request, when), confirm=False, agreed=True)
        return None
    words = drop_leading(OPENER, tidy(answer.rest if answer and question.asks in ("time", "choice", "scope") else text))
    if question.asks == "choice":
        return _chosen(question, words, message_context)
    if question.asks == "scope":
        scope = scope_of(words)
        return replace(request, scope=scope) if scope and len(words.split()) <= _LONGEST_NAME_WORDS else None
    if text.rstrip().endswith("?") and question.asks != "time":
        return None
    if question.asks == "text":
        return replace(request, text=text.strip() if request.verb != "rename" else as_title(words))
    if question.asks == "items":
        return None if has(_WORDS.not_an_answer, words) else replace(request, items=split_items(words))
    return _with_details(question, words, message_context)


def _other_time(words: str, message_context: MessageContext) -> TimePhrase | None:
    """Return the time in "but at 5" or "make it 5", if the words say nothing else."""
    words = rx(rf"\b({_WORDS.before_a_bare_hour}) (?=\w+(?:[:.]\d\d)?\W*$)").sub(r"\1 at ", words)
    phrases = message_context.times(words)
    beside = f"{_WORDS.beside_another_time}|{SOFTENER}|{OPENER}|{PRONOUN}"
    return phrases[0] if len(phrases) == 1 and is_only(beside, without_times(words, phrases)) else None


def _with_time(request: Request, when: TimePhrase) -> Request:
    return replace(request, when=combined(request.when, when) if request.when else when)


def _with_details(question: Question, words: str, message_context: MessageContext) -> Request | None:
    request = question.request
    phrases = message_context.times(words)
    if not phrases and question.asks == "time":
        # A bare "5" or "the 12th" is a time only because one was asked for.
        phrases = moments_in(words, message_context) if len(words.split()) <= _LONGEST_NAME_WORDS else []
    rest = without_times(words, phrases) if message_context.times(words) else "" if phrases else words
    rest = drop_leading(_WORDS.it_is, rest)
    if len(rest.split()) > _LONGEST_NAME_WORDS or (question.asks == "time" and not phrases):
        return None
    if phrases:
        if request.title and has(_WORDS.not_an_answer, rest) and len(rest.split()) > 3:
            return None
        request = _with_time(request, phrases[0])
    if request.verb == "rename":
        return (
            None
            if has(_WORDS.not_an_answer, words.split()[0] if words else "i")
            else replace(request, text=reminder_title(words))
        )
    if request.title or request.verb != "create":
        return request
    if has(_WORDS.not_an_answer, words.split()[0] if words else "i"):
        return None
    if request.kind == "reminder":
        return replace(request, title=reminder_title(rest))
    return replace(request, title=event_title(rest), kind=kind_of(rest))


def _chosen(question: Question, words: str, message_context: MessageContext) -> Request | None:
    options, request = list(question.options), question.request
    if is_only(_WORDS.all_of_them, words) and request.verb == "delete" and "key" in options[0]:
        return replace(request, everything=True, agreed=True, target={"rows": options})
    fitting = _by_position(options, words) or _by_time(options, words, message_context)
    fitting = fitting or best_matches(target_name(words), options, lambda option: option["label"])
    fitting = fitting if len(fitting) == 1 else _by_who_has_it(options, words)
    return replace(request, target=fitting[0], sure=True) if len(fitting) == 1 else None


def _by_who_has_it(options: list[Json], words: str) -> list[Json]:
    """Notes of one name differ in who has them: "the shared one", "the one with Kim", "mine"."""
    if not all("called" in option for option in options):
        return []
    return best_matches(words, options, lambda option: f"{option['label']} {option['called']}", GOOD_MATCH)


def _by_position(options: list[Json], words: str) -> list[Json]:
    spelled = respell(words).text
    for number, option in enumerate(options, 1):
        first = f"|{_WORDS.the_first}" if number == 1 else ""
        last = f"|{_WORDS.the_last}" if number == len(options) else ""
        this = rf"{number}(?:{packs.words('times_day_rules.ordinal_ending')})?{first}{last}"
        if (
            has(this, spelled)
            and is_only(f"{this}|{_WORDS.around_a_choice}|1", spelled)
            and (number > 1 or not has(rf"[2-9]\w*|{_WORDS.not_the_first}", spelled))
        ):
            return [option]
    return []


def _by_time(options: list[Json], words: str, message_context: MessageContext) -> list[Json]:
    phrases = message_context.times(words)
    if not phrases or not all("at" in option for option in options):
        return []
    named, fitting = phrases[0], []
    for option in options:
        start = datetime.fromisoformat(option["at"])
        hours = [each.time() for each in (named.value, *named.alternatives) if isinstance(each, datetime)]
        on_day = (bool(hours) and "day" in named.open) or (named.day or start.date()) <= start.date() <= (
            named.last_day or start.date()
        )
        if on_day and (not hours or start.time() in hours):
            fitting.append(option)
    return fitting or [
        o
        for o in options
        if named.day and datetime.fromisoformat(o["at"]).weekday() == named.day.weekday() and not named.open
    ]
