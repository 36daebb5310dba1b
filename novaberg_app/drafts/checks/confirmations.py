"""Finds the sentences of a draft that confirm, promise or offer a write which will not be there."""

from collections.abc import Sequence
from dataclasses import replace

from novaberg_app.agents.timeline.implicit_events import commitment_of
from novaberg_app.drafts.checks.stores import is_backed
from novaberg_app.emotion.message_kinds import asks_for_a_task
from novaberg_app.nlp.acts import Act, find_acts, topic_of
from novaberg_app.nlp.claims import Message, confirmations_in, is_assent
from novaberg_app.planning.reports import agent_context, recent_user_messages
from novaberg_app.tools.research import promises_research
from novaberg_app.work.run import Run
from novaberg_app.work.state import State


def false_confirmations(run: Run, state: State, sentences: Sequence[str]) -> set[int]:
    """Return their positions, in an exchange that wrote nothing.

    A true claim and a promise that will be booked are none.
    """
    message = evidence_of(run, state)
    found = set(confirmations_in(run.services.claims, sentences, message))
    found |= {at for at, each in enumerate(sentences) if any(act.kind == "promise" for act in find_acts(each))}
    if state.recall.purpose and state.recall.purpose.is_surely("letter"):
        # A letter speaks in the user's name: its "I wanted to remind you" confirms nothing.
        found = {at for at in found if find_acts(sentences[at]) and topic_of(sentences[at]) != "unnamed"}
    booked = {at for at, sentence in enumerate(sentences) if will_be_booked(run, state, sentence)}
    false = {at for at in found - booked if not (booked and is_assent(sentences[at]))}
    # What is stored already says nothing about a request that has just been missed.
    if not message.is_request:
        false = {at for at in false if not _is_true(run, state, sentences[at])}
    if not state.pair.shares_data:
        false |= {at for at, sentence in enumerate(sentences) if any(a.kind != "claim" for a in find_acts(sentence))}
    return false


def will_be_booked(run: Run, state: State, sentence: str) -> bool:
    """Return whether the sentence makes promises, and Nova's own chain can keep them all."""
    said = [state.turn.content, *recent_user_messages(state)][:2]
    acts = find_acts(sentence)
    if not acts:
        return will_be_researched(run, state, sentence)
    context = agent_context(run, state)
    return all(act.kind == "promise" and commitment_of(context, act, said, run.services.tagger) for act in acts)


def will_be_researched(run: Run, state: State, sentence: str) -> bool:
    """Nova's path books research only after a message that was plain talk."""
    known = state.draft.to_research
    if sentence not in known:
        known[sentence] = state.plan is None and promises_research(run, state, sentence)
    return known[sentence]


def evidence_of(run: Run, state: State) -> Message:
    if state.draft.asked_for is None:
        before = next((turn.content for turn in state.history[-1:] if turn.role == "assistant"), "")
        state.draft.asked_for = (
            Message(0.0) if state.cue else run.services.claims.read_message(state.turn.content, before)
        )
        # The lines of a recipe or a plan are as short as confirmations.
        if asks_for_a_task(state.turn.content) and not state.draft.asked_for.is_request:
            state.draft.asked_for = replace(state.draft.asked_for, wants_text=1.0)
    return state.draft.asked_for


def _is_true(run: Run, state: State, sentence: str) -> bool:
    promises = any(act.kind == "promise" for act in find_acts(sentence))
    claim = Act("claim", "reminder" if promises else topic_of(sentence), sentence, 0, len(sentence))
    return is_backed(agent_context(run, state, with_focus=True), claim, state.turn.content)
