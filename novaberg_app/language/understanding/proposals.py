"""Sets what the rules, the tagger and the Router make of a message side by side, as proposals with their evidence."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from novaberg_app import packs
from novaberg_app.domain.route import Route
from novaberg_app.language.names import key_words
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.events import combined
from novaberg_app.language.requests.message import joined, own_sentences, read_by_rules
from novaberg_app.language.understanding.decision import LIKELY, SURE, Evidence
from novaberg_app.language.understanding.intent_requests import TODO
from novaberg_app.language.understanding.intents import (
    AddItems,
    AddNote,
    FindEvent,
    GiveDetails,
    Intent,
    MentionEvent,
    NeedItems,
)
from novaberg_app.language.understanding.kinds import KINDS, Kind, kind_of
from novaberg_app.language.understanding.tagged_requests import Tagged, tagged_in, talk_beside
from novaberg_app.nlp.patterns import CALENDAR, EVENT_NOUN, LIST_NOUN, NOTE_NOUN, REMINDER_NOUN, has, starts
from novaberg_app.nlp.tagger import Tagger

_WORDS = packs.Words("proposals")
_STORE_WORDS = f"{CALENDAR}|{EVENT_NOUN}|{REMINDER_NOUN}|{LIST_NOUN}|{NOTE_NOUN}|{TODO}|{_WORDS.store_words}"
_DICTATED_ITEMS = re.compile(r'[\n"„“]|:.*[,;]')
_FOR_SOMEBODY_ELSE = rf"{_WORDS.sending} (?!{_WORDS.no_recipient}\b)\w+"
_WORDS_OF_MUCH_TALK = 12
_CLEAR_SPANS, _PLAIN_SPANS = 0.5, 0.9
_WORDS_OF_AN_ITEM = 2


@dataclass(frozen=True)
class Proposal:
    request: Request
    evidence: Evidence
    second: Request | None = None
    """How the other of the rules and the tagger reads the same request."""
    by_rules: bool = False


@dataclass(frozen=True)
class Understanding:
    proposals: Sequence[Proposal] = ()
    fallbacks: Sequence[Proposal] = ()
    """Another reading of the same words, for when the stores make nothing of `proposals`."""
    talk: str = ""
    """What the message says beside its requests, courtesies aside."""
    details: GiveDetails | None = None
    """Its spans, if it may be the answer to a question."""


def propose(text: str, context: MessageContext, route: Route, tagger: Tagger, before: str = "") -> Understanding:
    """`before` is the user's previous message, if it was a request."""
    ruled, tagged = read_by_rules(text, context, route), tagged_in(text, before, tagger, context)
    likely = [each for each in tagged if each.chance >= LIKELY] or tagged
    talk = talk_beside(text, likely)
    by_kind: dict[Kind, list[Proposal]] = {}
    for kind in dict.fromkeys([*(each.kind for each in likely), *map(kind_of, ruled.requests)]):
        by_tagger = [each for each in likely if each.kind == kind]
        by_rules = [request for request in ruled.requests if kind_of(request) == kind]
        # A long dictation is beyond the tagger, whose silence then says nothing.
        is_tagged = KINDS[kind].labels and own_sentences(text)
        evidence = Evidence(
            tagger=max((each.chance_of(kind) for each in tagged), default=0.0) if is_tagged else None,
            router=route in KINDS[kind].routes,
            anchored=bool(before) or has(_STORE_WORDS, " ".join(each.intent.said for each in by_tagger) or text[:500]),
            corrects=bool(before) and kind in ("move", "rename"),
            amid_talk=len(talk.split()) > _WORDS_OF_MUCH_TALK,
        )
        by_kind[kind] = _of_one_kind(kind, by_rules, by_tagger, evidence, len(likely) > len(ruled.requests))
    rules_alone = [p for some in by_kind.values() for p in some if p.evidence.rules and not _is_tagged(p, likely)]
    tagger_alone = [p for some in by_kind.values() for p in some if not p.evidence.rules]
    losers = min(rules_alone, tagger_alone, key=_weight) if rules_alone and tagger_alone else []
    proposals = _joined([p for some in by_kind.values() for p in some if p not in losers])
    if all(proposal.evidence.rules for proposal in proposals) and ruled.requests:
        talk = talk if any(each.chance >= LIKELY for each in likely) and talk and ruled.talk else ruled.talk
    details = next((each.details for each in likely if each.details), None)
    return Understanding(proposals, losers, talk, details)


def proposal_of(intent: Intent, request: Request, evidence: Evidence) -> Proposal:
    timed = request.verb == "create" and request.when is not None and isinstance(request.when.value, datetime)
    # Without a name and an hour, "can't remember Saturday" would be a reminder.
    vague = request.kind == "reminder" and request.verb == "create" and request.when and not (request.title or timed)
    vague = vague and not has(packs.words("leads.once_more"), intent.said)
    vague = vague or starts(_FOR_SOMEBODY_ELSE, intent.said)
    ordered = evidence.rules == "command" or (evidence.rules and evidence.anchored)
    hint = evidence.hint or (bool(vague or isinstance(intent, MentionEvent | NeedItems)) and not ordered)
    if isinstance(intent, AddItems | NeedItems) and not (evidence.rules or evidence.anchored or evidence.router):
        asks = (isinstance(intent, AddItems) and intent.list) or _asks_for_items(intent.said, request.items)
        evidence = evidence if asks else replace(evidence, tagger=0.0)
    # A question that names a day or an event has something to look up.
    pointed = request.verb == "read" and bool(request.when or isinstance(intent, FindEvent))
    return Proposal(request, replace(evidence, anchored=evidence.anchored or timed or pointed, hint=hint))


def _asks_for_items(said: str, items: Sequence[str]) -> bool:
    """Return whether it has a word of adding or lacking, or is a bare list. To the tagger, any food is an item."""
    rest = re.sub("|".join(map(re.escape, items)), "", said) if items else said
    return has(_WORDS.adding_or_lacking, rest) or bool(
        re.fullmatch(rf"(?i)(?:\s*(?:,|{_WORDS.between_items}))+\W*", rest)
    )


def _is_tagged(proposal: Proposal, tagged: Iterable[Tagged]) -> bool:
    return any(each.kind == kind_of(proposal.request) for each in tagged)


def _of_one_kind(
    kind: Kind, by_rules: list[Request], by_tagger: list[Tagged], shared: Evidence, sees_more: bool
) -> list[Proposal]:
    """If the tagger `sees_more` requests than the rules, these may have taken another one for items."""
    ruled = [
        Proposal(each, replace(shared, rules="command" if each.sure else "fits", hint=each.confirm), by_rules=True)
        for each in by_rules
    ]
    if ruled:
        shared = replace(shared, rules=ruled[0].evidence.rules, hint=ruled[0].evidence.hint)
    tagged = [
        proposal_of(each.intent, request, replace(shared, tagger=each.chance))
        for each in by_tagger
        for request in each.requests
    ]
    if not (ruled and tagged):
        return ruled or tagged
    is_surer = sees_more and kind == "items" and all(each.chance >= SURE for each in by_tagger)
    first, second = (tagged, ruled) if is_surer or _tagger_reads_better(kind, by_rules, by_tagger) else (ruled, tagged)
    if len(first) == len(second):
        return [
            replace(one, request=_filled_from(one.request, other.request), second=other.request)
            for one, other in zip(first, second, strict=True)
        ]
    # The rules vouch for no change that they did not read themselves.
    unshared = first is tagged and KINDS[kind].effect == "change"
    return [replace(each, evidence=replace(each.evidence, rules=None)) for each in first] if unshared else first


def _filled_from(one: Request, other: Request) -> Request:
    """Each of the two readings may have a part that the other lacks, which saves a question."""
    if one.verb != "create":
        return one
    if one.is_list and not (one.items or one.makes_list):
        return replace(one, items=other.items)
    if one.when and other.when and "day" in one.when.open - other.when.open and not other.when.rrule:
        return replace(one, when=combined(one.when, other.when))
    return one


def _tagger_reads_better(kind: Kind, by_rules: list[Request], by_tagger: list[Tagged]) -> bool:
    """The rules copy words exactly, but take all that follows a command as its title, and miss what is taken back."""
    requests = [request for each in by_tagger for request in each.requests]
    if any(each.takes_back or each.requests[0].spared for each in by_tagger if each.requests):
        return True
    if len(requests) != len(by_rules):
        return len(requests) > len(by_rules) or (min(each.chance for each in by_tagger) >= SURE and kind == "items")
    if kind not in ("event", "items"):
        return kind in ("removal", "move") and not all(request.sure for request in by_rules)
    if not any(request.sure for request in by_rules) and isinstance(by_tagger[0].intent, AddNote):
        return by_tagger[0].chance >= SURE
    pairs = list(zip(requests, by_rules, strict=True))
    is_punctuated = kind == "items" and any(_DICTATED_ITEMS.search(each.intent.said) for each in by_tagger)
    is_clear = not is_punctuated and min(each.clarity for each in by_tagger) >= _CLEAR_SPANS
    if all(_share_no_word(own, other) for own, other in pairs):
        return min(each.chance for each in by_tagger) >= LIKELY
    if is_clear and all(own.items and other.text and not other.items for own, other in pairs):
        return by_tagger[0].chance >= SURE and ":" not in by_tagger[0].intent.said
    if any(_lacks(own, other) for own, other in pairs):
        return False
    is_beyond_doubt = all(each.chance >= SURE and each.clarity >= _PLAIN_SPANS for each in by_tagger)
    leaves_out = (_leaves_out_an_item(own, other) and not _leaves_out_an_item(other, own) for own, other in pairs)
    if any(leaves_out) and not is_beyond_doubt:
        return False
    if any(_cuts_the_title_short(own, other) for own, other in pairs):
        return False
    if any(_lacks(other, own) for own, other in pairs):
        return True
    return is_clear and not by_rules[0].text


def _share_no_word(one: Request, other: Request) -> bool:
    """Then the rules have taken a word of the command for what it is about."""
    ours, theirs = (key_words(" ".join(each.items) if each.is_list else each.title) for each in (one, other))
    return bool(ours and theirs) and ours.isdisjoint(theirs) and _moment(one) == _moment(other)


def _lacks(one: Request, other: Request) -> bool:
    def parts(request: Request) -> tuple[object, ...]:
        hour = request.when and isinstance(request.when.value, datetime)
        rule = request.when and request.when.rrule
        return request.title, request.when, hour, rule, request.items or request.text, request.lead_seconds

    return any(theirs and not ours for ours, theirs in zip(parts(one), parts(other), strict=True))


def _leaves_out_an_item(one: Request, other: Request) -> bool:
    """A long "item" is no loss: it is talk, or another request."""
    kept = set(" ".join(one.items).split())
    return any(len(item.split()) <= _WORDS_OF_AN_ITEM and kept.isdisjoint(item.split()) for item in other.items)


def _cuts_the_title_short(one: Request, other: Request) -> bool:
    """True of "Phone" for "Phone Maureen". More than a word or two that follow are talk."""
    rest = other.title.removeprefix(one.title)
    return (
        _moment(one) == _moment(other)
        and rest != other.title
        and 0 < len(rest.split()) <= _WORDS_OF_AN_ITEM
        and "," not in rest
    )


def _moment(request: Request) -> object:
    return request.when and (request.when.value, request.when.rrule)


def _weight(proposals: list[Proposal]) -> float:
    """Settles which of the rules and the tagger is heard first, where they find different kinds of request."""
    evidence = proposals[0].evidence
    by_rules = {"command": 0.65, "fits": 0.4, None: 0.0}[evidence.rules]
    if evidence.tagger is None:
        return 2.0
    is_seconded, is_only_a_hint = evidence.router or evidence.corrects, evidence.hint and not evidence.rules
    return by_rules + evidence.tagger + 0.3 * is_seconded - 0.3 * is_only_a_hint


def _joined(proposals: list[Proposal]) -> list[Proposal]:
    """Join an event with its alarm, and a new list with its items."""
    result: list[Proposal] = []
    for proposal in proposals:
        together = joined([result[-1].request, proposal.request]) if result else []
        if len(together) == 1:
            evidence = replace(result[-1].evidence, hint=result[-1].evidence.hint and proposal.evidence.hint)
            result[-1] = Proposal(together[0], evidence)
        elif proposal.request.verb == "alarm" and any(each.request.lead_seconds for each in result):
            continue  # The rules read it as a part of the event.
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
