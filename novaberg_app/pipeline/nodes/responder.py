"""Responder: builds the prompt, and lets each sentence through as soon as the checks pass it."""

import time
from contextlib import closing

from sqlalchemy import update

from novaberg_app.answers.budget import Budget
from novaberg_app.drafts.checks.draft import take_draft
from novaberg_app.drafts.checks.gate import Gate
from novaberg_app.drafts.checks.grounding import answer_by_code
from novaberg_app.drafts.checks.passages import answer_without_the_model, has_answered, was_a_wrong_guess
from novaberg_app.drafts.checks.repetition import is_looping
from novaberg_app.drafts.prompt.dialogue import build_prompt
from novaberg_app.drafts.safe_replies import reply_without_model
from novaberg_app.errors import ModelError, PromptTooLong
from novaberg_app.llm.model import Retraction
from novaberg_app.memory.summary import owe_summary
from novaberg_app.store.forgotten import cache_key_of
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.tools.further import may_read_further, read_further
from novaberg_app.work.draft import Draft
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State

TEMPERATURE = 0.4
# What share of the configured context to try, where a server turns out to have less.
_CONTEXT_SHARES = (1.0, 0.65, 0.4, 0.2)
_ROUNDS_OF_FURTHER_READING = 3


def responder(run: Run, state: State) -> None:
    if state.findings:
        _tell_of(run, state, state.findings)
        if not was_a_wrong_guess(run, state):
            return
        state.findings, state.draft = None, Draft()
    # "What's coming up that I shouldn't forget?" is one question, though only a part of it reads the calendar.
    is_all_asked = state.report and (state.report.bare or (state.recall.inquiry and state.recall.inquiry.by_code))
    if state.report and is_all_asked and not state.user.crisis:
        state.draft.replace(state.report.text)
        return
    if state.recall.inquiry and state.recall.inquiry.by_code and state.is_held:
        answer_by_code(state)
        return
    # A mere offer can wait for her words, and to somebody in a crisis those come first.
    if state.report and state.report.actions and not (state.user.crisis or state.user.worried):
        state.draft.confirmed = state.report.text
        run.listener.delta(state.draft.confirmed)
    try:
        _draft_within_context(run, state)
    except ModelError:
        fallback = reply_without_model(state)
        if fallback is None or state.draft.released:
            raise
        state.draft.replace(fallback)


def _tell_of(run: Run, state: State, found: Findings) -> None:
    if state.report:
        state.draft.confirmed = state.report.text
        run.listener.delta(state.draft.confirmed)
    _draft_from(run, state, found)
    # Only after a draft without an answer. A tool in the reply's own prompt would cost every look-up the model's cache.
    for _ in range(_ROUNDS_OF_FURTHER_READING):
        if state.draft.released or not may_read_further(run, state) or has_answered(run, state):
            return
        if (more := read_further(run, state, found)) is None:
            return
        state.findings = found = more
        state.draft = Draft(confirmed=state.draft.confirmed)
        _draft_from(run, state, found)


def _draft_from(run: Run, state: State, found: Findings) -> None:
    state.draft.shown = [*found.passages, *found.pictures] or found.sources
    if not (found.passages or found.pictures):
        state.draft.sources = found.sources
        state.draft.replace("\n\n".join(filter(None, (found.said, found.footer))))
        return
    try:
        _draft_within_context(run, state)
    except ModelError:
        # After a write, the reply has to be stored whatever happens.
        if not state.report:
            raise
        answer_without_the_model(run, state)


def _draft_within_context(run: Run, state: State) -> None:
    for share in _CONTEXT_SHARES:
        try:
            return _draft(run, state, Budget(int(run.services.settings.llm_context * share)))
        except PromptTooLong:
            if share == _CONTEXT_SHARES[-1]:
                raise
    return None


def _draft(run: Run, state: State, budget: Budget) -> None:
    prompt = build_prompt(state, budget)
    state.draft.briefing = prompt.instructions
    length, conversation = budget.reply(state.vector.length), cache_key_of(run.db, state.pair)
    temperature = 0.0 if state.findings else TEMPERATURE
    call = run.call(prompt.messages, length, temperature, conversation=conversation, pictures=state.pictures)
    gate, outcome = Gate(run, state), run.outcome()
    asked_at = time.perf_counter()
    run.services.warmer.clear_for_reply(state.pair.id, run.is_stopped)
    outcome.seconds_waited = time.perf_counter() - asked_at
    with closing(run.services.model.stream(call, outcome)) as events:
        for event in events:
            if isinstance(event, Retraction):
                gate.start_over()
                continue
            gate.feed(event.text)
            if (
                gate.has_failed
                or gate.has_enough
                or ("." in event.text and is_looping(state.draft.released + gate.held))
            ):
                break
    take_draft(state, gate.held.rstrip(), outcome.cut or gate.has_enough)
    if prompt.window_start > state.conversation.window_start:
        _move_window(run, state, prompt.window_start)


def _move_window(run: Run, state: State, start: int) -> None:
    move = update(CharacterRow).where(CharacterRow.id == state.pair.id).values(window_start=start)
    run.on_commit(lambda db: db.execute(move))
    run.on_commit(lambda db: owe_summary(db, state.pair.user_id, state.pair.id))
