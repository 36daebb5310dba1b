"""Finds the sentences of a draft that confirm, promise or offer a write which will not be there."""

from collections.abc import Sequence
from dataclasses import replace

from novaberg_app.agents.fact_check import is_backed
from novaberg_app.agents.timeline.unasked import commitment_of
from novaberg_app.chain.acting import desk_of, users_words
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.emotion.message_kinds import asks_for_a_task
from novaberg_app.language.acts import Act, find_acts, topic_of
from novaberg_app.language.claims import Message, confirmations_in, is_assent


def false_confirmations(run: Run, state: State, sentences: Sequence[str]) -> set[int]:
    """Return their positions, in an exchange that wrote nothing.

    A true claim and a promise that will be booked are none.
    """
    message = evidence_of(run, state)
    found = set(confirmations_in(run.services.claims, sentences, message))
    found |= {at for at, each in enumerate(sentences) if any(act.kind == "promise" for act in find_acts(each))}
    if state.purpose and state.purpose.name == "letter":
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
    said = [state.turn.content, *users_words(state)][:2]
    acts = find_acts(sentence)
    return bool(acts) and all(act.kind == "promise" and commitment_of(desk_of(run, state), act, said) for act in acts)


def evidence_of(run: Run, state: State) -> Message:
    if state.evidence is None:
        before = next((turn.content for turn in state.history[-1:] if turn.role == "assistant"), "")
        state.evidence = Message(0.0) if state.cue else run.services.claims.read_message(state.turn.content, before)
        # The lines of a recipe or a plan are as short as confirmations.
        if asks_for_a_task(state.turn.content) and not state.evidence.is_request:
            state.evidence = replace(state.evidence, wants_text=1.0)
    return state.evidence


def _is_true(run: Run, state: State, sentence: str) -> bool:
    promises = any(act.kind == "promise" for act in find_acts(sentence))
    claim = Act("claim", "reminder" if promises else topic_of(sentence), sentence, 0, len(sentence))
    return is_backed(desk_of(run, state, with_focus=True), claim, state.turn.content)
