"""Checks single sentences of a draft while it is streamed."""

from novaberg_app.agents.fact_check import with_right_dates
from novaberg_app.chain.acting import desk_of
from novaberg_app.chain.checks.confirmations import false_confirmations
from novaberg_app.chain.checks.evidence import check_of
from novaberg_app.chain.checks.grounding import grounded
from novaberg_app.chain.checks.pretence import admission_for
from novaberg_app.chain.inquiring import voice_of
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.language.acts import find_acts, sentence_spans


def thought_over(run: Run, state: State, sentence: str) -> str | None:
    """Return the sentence as it may be sent, or None if it claims or promises a write that is not there."""
    if false_confirmations(run, state, sentences_of(sentence)):
        return None
    dated = with_right_dates(desk_of(run, state), sentence, state.turn.content)
    return "".join(grounded(run, state, each) for each in sentences_of(dated))


def as_part_of_an_answer(run: Run, state: State, text: str) -> str | None:
    """Return the text as it may be sent, or None. Before anything was sent, its last sentence is known to answer."""
    if find_acts(text) or with_right_dates(desk_of(run, state), text, state.turn.content) != text:
        return None
    for sentence in sentences_of(text)[: None if state.released else -1]:
        verdict = check_of(run, state).verdict_on(sentence)
        if verdict != "supported" and (verdict != "no_statement" or admission_for(run, state, sentence) is not None):
            return None
    return voice_of(state).with_days_in_words(text)


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
