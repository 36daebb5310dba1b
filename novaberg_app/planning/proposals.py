"""What a message proposes, in the light of the turns before it: the open question, and what "that" points to."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import dropwhile

from novaberg_app import packs
from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.agents.context import AgentContext, Question
from novaberg_app.agents.decisions import as_ordered
from novaberg_app.agents.pending import answered, focus_before, open_question
from novaberg_app.agents.timeline.implicit_events import implicit_requests
from novaberg_app.agents.timeline.lookup import at_time
from novaberg_app.domain.route import reaches_a_store
from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.domain.turn import Turn
from novaberg_app.language.names import is_generic, likeness, same_name
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.completion import completed
from novaberg_app.language.requests.follow_ups import about_the_last_item, with_hour_of_alarm
from novaberg_app.language.requests.notes import needed_in, plain_note
from novaberg_app.language.requests.routines import without_nagging
from novaberg_app.language.requests.timing import combined
from novaberg_app.language.understanding import Evidence, Proposal, Understanding, propose
from novaberg_app.language.understanding.decision import SURE
from novaberg_app.language.understanding.intents import GiveDetails
from novaberg_app.language.understanding.kinds import kind_of
from novaberg_app.nlp.patterns import PRONOUN, SOFTENER, as_title, drop, has, rx, starts, without_times
from novaberg_app.nlp.yes_or_no import leading_answer
from novaberg_app.store.turns import conversation_until
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_WORDS = packs.Words("proposing")
_END_OF_CLAUSE = f"[,.;!?]| {_WORDS.between_clauses} |  "
_LONGEST_NAME_WORDS = 10
_GOES_ON_FROM = 0.7

_LONGEST_WITH_OWN_COMMANDS = 300


def read_message(run: Run, state: State, context: AgentContext, question: Question | None = None) -> Understanding:
    """Return the message's own proposals, with what they lack filled in from the turn before."""
    said = [turn for turn in conversation_until(state.history[-7:], state.at) if turn.role == "user"]
    before = _request_in(run, state, said) if said and (question or reaches_a_store(said[-1].route)) else ""
    focus = focus_before(run.db, state.pair.id, state.turn.seq) if said and not question else None
    context = replace(context, focus=focus)
    # What answers a reminder does not go on from the request before it.
    has_just_rung = bool(focus and focus.reminded and focus.age == 0)
    before = "" if has_just_rung else before
    commands, rest = _own_commands(context, state.turn.content)
    if not rest:
        return Understanding(commands)
    text, nag_minutes = without_nagging(rest)
    if nag_minutes and not re.search(r"\w{4}", drop(SOFTENER, text)):
        return Understanding([as_ordered(Request("alarm", "timeline", nag_minutes=nag_minutes))])
    route = state.turn.route if state.turn.route and reaches_a_store(state.turn.route) else "chat"
    read = partial(propose, text or rest, context.message, route, run.services.tagger)
    found = read(before)
    if focus and not (before or has_just_rung or any(map(is_sure, found.proposals))):
        up_to_the_request = list(dropwhile(lambda turn: not reaches_a_store(turn.route), reversed(said)))[::-1]
        found = _going_on(read(_request_in(run, state, up_to_the_request)), found) if up_to_the_request else found
    if said and not before and (mentioned := _mentioned_in(said[-1], context)):
        found = _in_place_of(mentioned, read(said[-1].content)) or found
    if _is_answered_from_memory(state):
        found = replace(found, proposals=[each for each in found.proposals if not _only_the_tagger_reads(each)])
    if nag_minutes:
        nagging = [replace(each, request=replace(each.request, nag_minutes=nag_minutes)) for each in found.proposals]
        found = replace(found, proposals=nagging)
    return with_proposals(replace(found, proposals=[*commands, *found.proposals]), state, context, question)


def _is_answered_from_memory(state: State) -> bool:
    purpose, inquiry = state.recall.purpose, state.recall.inquiry
    return bool(purpose and purpose.is_surely("life") and inquiry and inquiry.cited)


def _only_the_tagger_reads(proposal: Proposal) -> bool:
    """After an errand, it takes almost any question for a wish to hear the list."""
    evidence, request = proposal.evidence, proposal.request
    return (request.verb, request.store) == ("read", "notes") and not (evidence.command or evidence.router)


def _request_in(run: Run, state: State, said: Sequence[Turn]) -> str:
    """Return the last message. An answer to her question follows the request that it completes; a bare yes does not."""
    parts: list[str] = []
    for turn in reversed(said):
        if (answer := leading_answer(turn.content)) and not answer.rest:
            continue
        parts.insert(0, turn.content)
        asked = open_question(run.db, state.pair.id, turn.seq)
        if asked is None or asked.asks == "yes_or_no":
            break
    return " ".join(parts)


def _mentioned_in(turn: Turn, context: AgentContext) -> Request | None:
    """Return the one plan that the turn stated in passing. A worker may or may not have entered it by now."""
    stated = implicit_requests(replace(context, at=turn.at), turn.content)
    return stated[0] if len(stated) == 1 else None


def _in_place_of(mentioned: Request, found: Understanding) -> Understanding | None:
    """Turn "no, they moved it to Monday" into the event at its new time, which dismisses the one that was mentioned."""
    if len(found.proposals) != 1 or not is_sure(move := found.proposals[0]):
        return None
    if move.request.verb != "move" or move.request.title or not (move.request.when and mentioned.when):
        return None
    request = replace(mentioned, when=combined(mentioned.when, move.request.when), old_when=mentioned.when)
    return Understanding([Proposal(request, replace(move.evidence, command=False, hint=False))], talk=found.talk)


def is_sure(proposal: Proposal) -> bool:
    return proposal.evidence.tagger >= SURE or (proposal.evidence.command and proposal.request.sure)


def _going_on(found: Understanding, alone: Understanding) -> Understanding:
    """Keep what goes on from a request that talk has come after. It is too far back to vouch for a change."""
    least = max([_GOES_ON_FROM, *(each.evidence.tagger for each in alone.proposals)])
    likely = [each for each in found.proposals if each.evidence.tagger >= least or is_sure(each)]
    weaker = [
        replace(each, evidence=replace(each.evidence, anchored=each.request.verb == "read", corrects=False))
        for each in likely
        if kind_of(each.request) != "undo"
    ]
    return replace(found, proposals=weaker) if weaker else alone


def _own_commands(context: AgentContext, text: str) -> tuple[list[Proposal], str]:
    """Return what the capabilities read as commands of their own, and the rest of the message."""

    def read(words: str) -> Request | None:
        return next(filter(None, (each.read(context, words) for each in CAPABILITIES.values() if each.read)), None)

    # A sentence of a long or quoted text may be anybody's.
    is_own = len(text) <= _LONGEST_WITH_OWN_COMMANDS and not re.search('["„“»«>]', text)
    sentences = [text[start:end].strip() for start, end in sentence_spans(text)] if is_own else []
    found = {sentence: read(sentence) for sentence in sentences} if len(sentences) > 1 else {}
    if not any(found.values()):
        found = {text: read(text)}
    rest = " ".join(sentence for sentence, command in found.items() if command is None)
    return [as_ordered(command) for command in found.values() if command], rest


def with_proposals(
    found: Understanding, state: State, context: AgentContext, question: Question | None
) -> Understanding:
    def usable(proposal: Proposal) -> bool:
        if not proposal.evidence.hint:
            return True
        # "I have two eggs left, what can I cook?" wants an answer.
        if "?" in found.talk and not proposal.evidence.command:
            return False
        # A firm statement of a plan needs no offer: Salience enters it.
        is_entered = kind_of(proposal.request) == "event" and (
            implicit_requests(context, state.turn.content) or _is_in_the_calendar(proposal.request, context)
        )
        is_unwelcome = state.user.crisis or (state.user.pressure and kind_of(proposal.request) == "event")
        return not (is_entered or is_unwelcome)

    def whole(proposal: Proposal) -> Proposal:
        request = _named(_filled(proposal.request, question, context), found.talk, context)
        request = with_hour_of_alarm(request, context.said, context.message)
        reworded = about_the_last_item(request, context.said, context.focus.items if context.focus else ())
        evidence = replace(proposal.evidence, hint=proposal.evidence.hint or reworded.confirm > request.confirm)
        return replace(proposal, request=reworded, evidence=evidence)

    return replace(found, proposals=[whole(each) for each in found.proposals if usable(each)])


def _is_in_the_calendar(request: Request, context: AgentContext) -> bool:
    there = at_time(context, request.when) if request.when and request.kind != "reminder" else []
    return any(likeness(request.title, each.title) for each in there)


def as_answer(
    question: Question, text: str, found: Understanding, message_context: MessageContext
) -> Understanding | bool:
    """Return what the message comes to as an answer: False for a no, and True if it is no answer."""
    said = leading_answer(text)
    orders = [] if said and not said.rest else [each for each in found.proposals if _is_new(each, question)]
    if orders:
        if not (said and said.yes and question.asks == "yes_or_no" and starts(_WORDS.as_well, said.rest)):
            return True
        # "Yes, and add eggs".
        more = [each for each in found.proposals if not set(each.request.items) & set(question.request.items)]
        both = [each.request for each in found.proposals if each not in more]
        return replace(found, proposals=[*_agreed(question, [*both, question.request][0]), *more])
    answer = answered(question, text, message_context)
    if not isinstance(answer, bool) and found.details and (words := _answer_in(found.details, question)):
        answer = answered(question, words, message_context) or answer
    if not isinstance(answer, Request):
        return answer is None
    if answer.agreed:
        talk = said.rest if said and not message_context.times(said.rest) else ""
        return Understanding(_agreed(question, answer), talk=talk)
    return Understanding([Proposal(answer, Evidence(user=True, hint=answer.confirm))])


def _agreed(question: Question, request: Request) -> list[Proposal]:
    requests = (request, *question.also)
    return [Proposal(replace(each, confirm=False, agreed=True), Evidence(user=True)) for each in requests]


def _is_new(proposal: Proposal, question: Question) -> bool:
    """Return whether it is a request of its own, and not the time, title or items that were asked for."""
    request, evidence, asked = proposal.request, proposal.evidence, question.request
    if evidence.command and request.sure and not evidence.hint:
        return True
    if evidence.tagger < SURE or (request.verb == "move" and not request.title):
        return False
    if question.asks == "yes_or_no":
        return True
    if question.asks in ("choice", "scope", "text") or asked.verb == "rename":
        return request.verb == "read" or (request.verb == "create" and evidence.anchored and bool(request.when))
    return kind_of(request) != kind_of(asked) or bool(request.title and asked.title and request.store == "timeline")


def _answer_in(details: GiveDetails, question: Question) -> str:
    """Return the tagger's spans, without the words around them."""
    if question.asks == "items":
        return "\n".join(details.items)
    return (
        f"{details.when} {'' if question.request.title else details.title}".strip() if question.asks == "time" else ""
    )


def _named(request: Request, talk: str, context: AgentContext) -> Request:
    """In "the sprinkler is on, give me a shout at five", what comes first says what the reminder is about."""
    if request.title or (request.verb, request.kind) != ("create", "reminder") or not talk:
        return request
    clause = rx(_END_OF_CLAUSE).split(talk)[0]
    if not context.said.startswith(clause) or not 2 < len(clause.split()) <= _LONGEST_NAME_WORDS:
        return request
    return replace(request, title=as_title(without_times(clause, context.message.times(clause))))


def _filled(request: Request, question: Question | None, context: AgentContext) -> Request:
    """ "Put that in my calendar" takes what it lacks from the open question, or from the user's last message."""
    earlier, asked = context.said_before, question.request if question else None
    if request.verb == "remember" and not request.text:
        return replace(request, text=earlier)
    if request.verb != "create":
        return request
    if request.store == "notes":
        offered = asked if asked and asked.verb == "create" and asked.items and request.is_list else None
        # "And eggs" while milk is on offer is about both.
        if offered and (not request.items or has(_WORDS.as_well, context.said)):
            if is_generic(request.title) or same_name(request.title, offered.title):
                return replace(offered, items=tuple(dict.fromkeys((*offered.items, *request.items))))
            return replace(request, items=request.items or offered.items)
        if not (request.items or request.text or request.makes_list) and earlier and has(PRONOUN, context.said):
            return replace(request, items=needed_in(earlier)) if request.is_list else plain_note(earlier)
    if request.store != "timeline" or (request.title and request.when):
        return request
    if asked and asked.store == "timeline" and asked.title and not request.title:
        return replace(request, title=asked.title, when=request.when or asked.when)
    return completed(request, earlier, context.message)
