"""Checks single sentences of a draft while it is streamed."""

from novaberg_app.domain.sentences import sentences_of
from novaberg_app.drafts.checks.confirmations import false_confirmations
from novaberg_app.drafts.checks.evidence import check_of
from novaberg_app.drafts.checks.grounding import grounded
from novaberg_app.drafts.checks.pretence import admission_for
from novaberg_app.drafts.checks.stores import with_right_dates
from novaberg_app.nlp.acts import find_acts
from novaberg_app.planning.reports import agent_context
from novaberg_app.work.manner import answer_writer
from novaberg_app.work.run import Run
from novaberg_app.work.state import State


def checked_sentence(run: Run, state: State, sentence: str) -> str | None:
    """Return the sentence as it may be sent, or None if it claims or promises a write that is not there."""
    if false_confirmations(run, state, sentences_of(sentence)):
        return None
    dated = with_right_dates(agent_context(run, state), sentence, state.turn.content)
    return "".join(grounded(run, state, each) for each in sentences_of(dated))


def as_part_of_an_answer(run: Run, state: State, text: str) -> str | None:
    """Return the text as it may be sent, or None. Before anything was sent, its last sentence is known to answer."""
    if find_acts(text) or with_right_dates(agent_context(run, state), text, state.turn.content) != text:
        return None
    for sentence in sentences_of(text)[: None if state.draft.released else -1]:
        verdict = check_of(run, state).verdict_on(sentence)
        if verdict != "supported" and (verdict != "no_statement" or admission_for(run, state, sentence) is not None):
            return None
    return answer_writer(state).with_days_in_words(text)
