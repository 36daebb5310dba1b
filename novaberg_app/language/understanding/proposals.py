"""Gives each request that the tagger reads its evidence: the wording, the Router, and the message before."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from novaberg_app import packs
from novaberg_app.domain.route import Route
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.completion import joined
from novaberg_app.language.requests.timing import combined
from novaberg_app.language.understanding.decision import Evidence
from novaberg_app.language.understanding.intents import (
    AddItems,
    FindEvent,
    GiveDetails,
    GiveDirective,
    Intent,
    MentionEvent,
    NeedItems,
)
from novaberg_app.language.understanding.kinds import KINDS
from novaberg_app.language.understanding.note_requests import TODO
from novaberg_app.language.understanding.tagged_requests import Tagged, tagged_in
from novaberg_app.nlp.patterns import (
    CALENDAR,
    DIRECTIVE_NOUN,
    EVENT_NOUN,
    LIST_NOUN,
    NOTE_NOUN,
    REMINDER_NOUN,
    has,
    starts,
)
from novaberg_app.nlp.tagger import Tagger

_WORDS = packs.Words("proposals")
_STORE_WORDS = (
    f"{CALENDAR}|{EVENT_NOUN}|{REMINDER_NOUN}|{LIST_NOUN}|{NOTE_NOUN}|{DIRECTIVE_NOUN}|{TODO}|{_WORDS.store_words}"
)
_FOR_SOMEBODY_ELSE = rf"{_WORDS.sending} (?!{_WORDS.no_recipient}\b)\w+"
_WORDS_OF_MUCH_TALK = 12


@dataclass(frozen=True)
class Proposal:
    request: Request
    evidence: Evidence


@dataclass(frozen=True)
class Understanding:
    proposals: Sequence[Proposal] = ()
    talk: str = ""
    """What the message says beside its requests, courtesies aside."""
    details: GiveDetails | None = None
    """Its spans, if it may be the answer to a question."""


def propose(text: str, context: MessageContext, route: Route, tagger: Tagger, before: str = "") -> Understanding:
    """`before` is the user's previous message, if it was a request."""
    tagged, talk = tagged_in(text, before, tagger, context)

    def evidence_for(one: Tagged) -> Evidence:
        alike = [each for each in tagged if each.kind == one.kind]
        router = route in KINDS[one.kind].routes
        return Evidence(
            tagger=one.chance,
            # In "add the vet at 9 and the bank at 3", one verb serves both.
            command=one.is_command or (KINDS[one.kind].effect == "create" and any(each.is_command for each in alike)),
            router=router,
            anchored=bool(before) or has(_STORE_WORDS, " ".join(each.intent.said for each in alike)),
            corrects=bool(before) and one.kind in ("move", "rename"),
            hint=one.is_reported,
            # What only the tagger takes for a request, beside talk, is often a part of that talk.
            amid_talk=len(talk.split()) > (_WORDS_OF_MUCH_TALK if one.is_command or router or before else 0),
        )

    proposals = [
        _proposal(each.intent, request, evidence_for(each), bool(talk)) for each in tagged for request in each.requests
    ]
    return Understanding(_joined(proposals), talk, next((each.details for each in tagged if each.details), None))


def _proposal(intent: Intent, request: Request, evidence: Evidence, has_talk: bool) -> Proposal:
    timed = request.verb == "create" and request.when is not None and isinstance(request.when.value, datetime)
    # A question that names a day or an event has something to look up.
    pointed = request.verb == "read" and bool(request.when or isinstance(intent, FindEvent))
    anchored = evidence.anchored or timed or pointed or (isinstance(intent, AddItems) and bool(intent.list))
    # Talk has orders too: "always good to chat", "remember to stay patient", "add Tom".
    needs_its_store = isinstance(intent, AddItems) or (isinstance(intent, GiveDirective) and has_talk)
    is_lost_in_talk = evidence.amid_talk and not (evidence.router or timed)
    command = evidence.command and (anchored or not needs_its_store) and not is_lost_in_talk
    hint = evidence.hint or (_is_only_told(intent, request, timed) and not command)
    if isinstance(intent, AddItems | NeedItems) and not (anchored or evidence.router):
        evidence = evidence if _asks_for_items(intent.said, request.items) else replace(evidence, tagger=0.0)
    # If all three take it for a command, she says so when no row fits.
    if command and evidence.router and request.title and request.verb != "create":
        request = replace(request, sure=True)
    return Proposal(request, replace(evidence, command=command, anchored=anchored, hint=hint))


def _is_only_told(intent: Intent, request: Request, timed: bool) -> bool:
    # Without a name and an hour, "can't remember Saturday" would be a reminder.
    vague = request.kind == "reminder" and request.verb == "create" and request.when and not (request.title or timed)
    vague = vague and not has(packs.words("leads.once_more"), intent.said)
    return bool(vague) or starts(_FOR_SOMEBODY_ELSE, intent.said) or isinstance(intent, MentionEvent | NeedItems)


def _asks_for_items(said: str, items: Sequence[str]) -> bool:
    """Return whether it has a word of adding or lacking, or is a bare list. To the tagger, any food is an item."""
    rest = re.sub("|".join(map(re.escape, items)), "", said) if items else said
    return has(_WORDS.adding_or_lacking, rest) or bool(
        re.fullmatch(rf"(?i)(?:\s*(?:,|{_WORDS.between_items}))+\W*", rest)
    )


def _joined(proposals: list[Proposal]) -> list[Proposal]:
    """Join an event with its alarm, and a new list with its items."""
    result: list[Proposal] = []
    for proposal in proposals:
        together = joined([result[-1].request, proposal.request]) if result else []
        if len(together) == 1:
            evidence = replace(result[-1].evidence, hint=result[-1].evidence.hint and proposal.evidence.hint)
            result[-1] = Proposal(together[0], evidence)
        elif together:
            result.append(replace(proposal, request=_on_the_same_day(together[-1], result[-1].request)))
        else:
            result.append(proposal)
    return result


def _on_the_same_day(request: Request, earlier: Request) -> Request:
    """In "tomorrow at 9 the bank, and at 3 Leo", the day holds for both."""
    if not (request.verb == earlier.verb == "create" and request.when and earlier.when) or earlier.when.rrule:
        return request
    shares_the_day = "day" in request.when.open and "day" not in earlier.when.open
    return replace(request, when=combined(earlier.when, request.when)) if shares_the_day else request
