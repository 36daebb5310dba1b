"""Checks single sentences of a draft while it is streamed."""

from novaberg_app.agents.fact_check import with_right_dates
from novaberg_app.chain.acting import desk_of
from novaberg_app.chain.checks.confirmations import false_confirmations
from novaberg_app.chain.checks.grounding import grounded
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.language.acts import sentence_spans


def thought_over(run: Run, state: State, sentence: str) -> str | None:
    """Return the sentence as it may be sent, or None if it claims or promises a write that is not there."""
    if false_confirmations(run, state, sentences_of(sentence)):
        return None
    dated = with_right_dates(desk_of(run, state), sentence, state.turn.content)
    return "".join(grounded(run, state, each) for each in sentences_of(dated))


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
