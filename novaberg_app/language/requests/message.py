"""Finds the commands in a whole message, and what else it says."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from novaberg_app import packs
from novaberg_app.domain.route import Route
from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.language.names import likeness, same_name
from novaberg_app.language.requests import events
from novaberg_app.language.requests.commands import requests_in
from novaberg_app.language.requests.mentions import find_mentions
from novaberg_app.language.requests.request import MessageContext, Request
from novaberg_app.language.requests.titles import ASIDE, kind_of, reminder_title
from novaberg_app.language.requests.verbs import OPENER, read_command, without_courtesy
from novaberg_app.nlp.patterns import (
    SOFTENER,
    has,
    is_only,
    rx,
    split_items,
    starts,
    tidy,
    without_times,
)

_WORDS = packs.Words("message")
_LONGEST_COMMAND = 500
_MOST_SENTENCES = 60
_MOST_CLAUSES = 10
_WORDS_OF_MUCH_TALK = 12
COURTESY = f"{_WORDS.courtesy}|{_WORDS.short_greeting}(?=!)"
QUOTED = re.compile(
    r"""```.*?(?:```|$)|["„“][^"„“”]*["“”]|(?<!\w)['‘‚][^'‘’]*['’‘](?!\w)|^>.*?$""", re.DOTALL | re.MULTILINE
)
_REPORTING = rf"{_WORDS.reporting}\b[^.!?:,\n]{{0,40}}[:,]"
_CLAUSE_START = rf"[,;:]\s+|\s[–—-]\s|\s(?={_WORDS.between_clauses}\s)|\s(?={_WORDS.clause_start}\b)"
_DICTATION = r"[^:\n]{3,80}(?::(?!\d)|\n)"


@dataclass(frozen=True)
class Understood:
    """`talk` is what the message says beside its requests, courtesies aside."""

    requests: list[Request]
    talk: str


def read_by_rules(text: str, context: MessageContext, route: Route = "chat") -> Understood:
    """Return the requests whose wording the rules know. `route` is the Router's opinion."""
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip()
    text = rx(_WORDS.todo_apart).sub(lambda found: found[0].replace(" ", "-"), re.sub(r"[^\S\n]+", " ", text))
    if dictated := _dictated(text, context):
        return Understood(dictated, "")
    requests: list[Request] = []
    talk: list[str] = []
    sentences = own_sentences(text)
    for sentence in sentences:
        before, found = _in_sentence(sentence, context, talk[-1] if talk else "")
        talk += [before] if not is_only(rf"{OPENER}|{SOFTENER}|{COURTESY}", before) else []
        requests += found
    if route == "chat":
        requests = [request for request in requests if _stands_against_the_router(request, text, talk)]
    if not requests:
        return Understood([], "")
    requests = [_with_context(request, context, route) for request in requests]
    talk = [said for said in talk if not _only_gives_details(said, requests, context)]
    if requests[-1].store != "notes" and (aside := rx(ASIDE).search(text)) and not context.times(aside[0]):
        talk.append(aside[0])
    return Understood(
        joined(requests), " ".join(talk) if len(text) <= 2 * _LONGEST_COMMAND else text[:_LONGEST_COMMAND]
    )


def warm_up() -> None:
    """Compile the commonest patterns now, so that the first message does not wait for them."""
    read_by_rules("Hello, please remind me tomorrow at 9. Wie geht es dir?", MessageContext(datetime.now(UTC), "UTC"))


def _stands_against_the_router(request: Request, text: str, talk: list[str]) -> bool:
    """Talk is full of phrases such as "these things remind me to be grateful" and "remember, you can do it"."""
    if request.verb == "remember":
        return (
            not talk
            or not request.text
            or (has(_WORDS.about_the_speaker, request.text) and not has(_WORDS.you, request.text))
        )
    if request.store == "timeline" and len(" ".join(talk).split()) > _WORDS_OF_MUCH_TALK:
        return request.when is not None or has(_WORDS.polite, text)
    return True


def _only_gives_details(said: str, requests: list[Request], context: MessageContext) -> bool:
    """True of "tomorrow at 9" or "I have the dentist on Friday" before a command, and not of "I'm so scared"."""
    phrases = context.times(said)
    if not phrases or not any(request.when for request in requests):
        return False
    rest = without_times(said, phrases)
    return not rest or ("," not in rest and "!" not in said and any(each.firm for each in find_mentions(said, context)))


def _dictated(text: str, context: MessageContext) -> list[Request]:
    """After "note this:" all the rest is the note, however long it is and whatever it says."""
    head = rx(_DICTATION).match(text)
    if head is None or not (rest := text[head.end() :].strip()):
        return []
    found = requests_in(f"{head[0].rstrip(':').strip()}: {rest[:_LONGEST_COMMAND]}", context)
    if len(found) != 1 or found[0].store != "notes" or found[0].verb != "create" or not found[0].sure:
        return []
    if found[0].is_list:
        return found if "\n" in rest and len(rest) <= _LONGEST_COMMAND else _long_list(found[0], rest)
    return [replace(found[0], text=rest)] if rest.startswith(found[0].text[:20]) else found


def _long_list(request: Request, rest: str) -> list[Request]:
    return [replace(request, items=split_items(rest))] if len(rest) > _LONGEST_COMMAND else []


def own_sentences(text: str) -> list[str]:
    """Return the sentences that can hold a command: none that is quoted, reported or deep in a pasted text."""
    masked = QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text[: 4 * _LONGEST_COMMAND])
    reported = rx(rf"(?<!\w){_REPORTING}").search(masked)
    spans = list(sentence_spans(masked))
    if reported and reported[0].endswith(":"):
        spans = [(start, end) for start, end in spans if start < reported.end()]
    elif len(text) > len(masked):
        spans = spans[:1]
    spans = spans if len(spans) <= _MOST_SENTENCES else spans[: _MOST_SENTENCES // 2] + spans[-_MOST_SENTENCES // 2 :]
    return [text[start:end].strip() for start, end in spans if end - start <= _LONGEST_COMMAND]


def _in_sentence(sentence: str, context: MessageContext, earlier: str) -> tuple[str, list[Request]]:
    """Return the talk before the first command, and the requests."""
    sentence = re.sub(r"(?<=[\w.!?])[^\w.!?\"“”'’)%€$+]+$", "", sentence)
    masked = QUOTED.sub(lambda quoted: "_" * len(quoted[0]), sentence)
    starts_at = [0, *(found.end() for found in rx(_CLAUSE_START).finditer(masked))][:_MOST_CLAUSES]
    for index, start in enumerate(starts_at):
        before = sentence[:start]
        if start and not _may_follow(before, sentence[start:]):
            continue
        talk_before = tidy(before) if not is_only(OPENER, before) else earlier
        for end in starts_at[index + 1 :]:
            if _is_second_command(sentence[end:], context) and (
                first := requests_in(sentence[start:end], context, talk_before)
            ):
                return before, first + _in_sentence(sentence[end:], context, "")[1]
        found = requests_in(sentence[start:], context, talk_before)
        if found and (not start or read_command(sentence[start:]) or found[0].sure):
            return before, found
    return sentence, []


def _may_follow(before: str, clause: str) -> bool:
    """In "I'll call them and cancel the meeting", the second half is no command."""
    text, polite = without_courtesy(clause)
    if rx(rf"(?<!\w){_REPORTING}\s*$").search(before) and not (
        polite and before.rstrip().endswith(",") and not has(_WORDS.quoting, before[-12:])
    ):
        return False
    if is_only(OPENER, before):
        return True
    if rx(rf"\b{_WORDS.subject} $").search(before):
        return False
    if not re.search(r"[,;:–—-]\s*$", before) and not starts(_WORDS.conjunction, clause):
        return (polite or starts(_WORDS.unasked_remind_me, text)) and not has(
            _WORDS.before_a_verb, " ".join(before.split()[-1:])
        )
    if polite or starts(_WORDS.remind_me, text):
        return not (has(_WORDS.speaker, before) and starts(_WORDS.and_i_remember, clause) and not polite)
    return not starts(_WORDS.continuing, clause) and (
        not has(_WORDS.own_plans, before) or has(_WORDS.points_back, text)
    )


def _is_second_command(rest: str, context: MessageContext) -> bool:
    if not starts(_WORDS.joints, rest) or read_command(rest) is None:
        return False
    return any(request.sure or request.verb != "create" for request in requests_in(rest, context))


def _with_context(request: Request, context: MessageContext, route: Route) -> Request:
    """Fills in what "put that in my calendar" leaves to the words before it."""
    agreed = route.partition(".")[2] == {"move": "update"}.get(request.verb, request.verb) != "create"
    if agreed and request.title and (request.verb != "read" or request.store == "notes"):
        request = replace(request, sure=request.sure or not request.confirm)
    if request.store == "timeline" and request.verb == "create" and request.context:
        return completed(request, request.context, context)
    return request


def completed(request: Request, talk: str, context: MessageContext) -> Request:
    """Return a new event, with the title or time that it lacks taken from earlier talk."""
    mention = next(reversed(list(find_mentions(talk, context))), None)
    if mention is None:
        need = rx(rf"\b{_WORDS.need_to} ([^,.!?]+)").search(talk)
        task = rx(f" {_WORDS.ends_a_task} .*").sub("", need[1]) if need else ""
        return replace(request, title=request.title or reminder_title(task))
    if (
        request.title
        and mention.title
        and not likeness(request.title, mention.title)
        and not likeness(mention.title, request.title)
    ):
        return request
    if (
        request.when
        and "day" not in request.when.open
        and request.kind != "reminder"
        and request.when.day != mention.when.day
    ):
        return request
    title = (
        request.title or mention.title or (completed(request, without_times(talk, context.times(talk)), context).title)
    )
    when = request.when or mention.when
    if request.when and "day" in request.when.open and isinstance(request.when.value, datetime):
        when = events.combined(mention.when, request.when)
    return replace(request, title=title, when=when, kind="reminder" if request.kind == "reminder" else kind_of(title))


def joined(requests: list[Request]) -> list[Request]:
    """ "Add the dentist and remind me an hour before" is one event, and "start a list and add milk" one list."""
    result: list[Request] = []
    for request in requests:
        last = result[-1] if result and result[-1].verb == "create" and result[-1].store == request.store else None
        if last and request.verb == "alarm" and not request.title:
            result[-1] = replace(last, lead_seconds=request.lead_seconds)
        elif last and last.is_list and request.is_list and _is_one_list(last.title, request.title):
            result[-1] = replace(last, title=last.title or request.title, items=last.items + request.items)
        elif last and request.verb == "create" and request.kind == "reminder" and not request.title:
            result[-1:] = (
                [last, replace(request, title=last.title)] if request.when else [replace(last, lead_seconds=0)]
            )
        else:
            result.append(request)
    return result


def _is_one_list(title: str, other: str) -> bool:
    return not (title and other) or same_name(title, other)
