"""Corrector: has a refused draft rewritten, at most twice, and then falls back on a safe fixed reply."""

from novaberg_app.answers.budget import Budget
from novaberg_app.answers.notes import quoted
from novaberg_app.drafts.checks.advice import warning_due
from novaberg_app.drafts.checks.draft import take_draft
from novaberg_app.drafts.checks.grounding import answer_by_code
from novaberg_app.drafts.prompt.dialogue import build_prompt
from novaberg_app.drafts.safe_replies import last_resort
from novaberg_app.errors import ModelError
from novaberg_app.llm.model import Message, whole_text
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.llm.wording import Wording
from novaberg_app.store.forgotten import cache_key_of
from novaberg_app.work.run import Run
from novaberg_app.work.state import State


def rewrite(run: Run, state: State) -> None:
    try:
        _rewrite(run, state, state.draft.objections + ([] if state.draft.rewrites else state.draft.flaws))
    except ModelError:
        state.draft.rewrite_failed = True
    state.draft.rewrites += 1


def fall_back(run: Run, state: State) -> None:
    if state.is_held:
        answer_by_code(state)
    else:
        # What was already released passed every check, and can stand alone.
        state.draft.replace(warning_due(run, state) or ("" if state.draft.released else last_resort(state)))


def _rewrite(run: Run, state: State, reasons: list[str]) -> None:
    """The request goes behind the Responder's own prompt, so the model's cache still serves."""
    budget = Budget(run.services.settings.llm_context)
    words = Wording(state.language)
    request = words.say("objection.rewrite", reasons=clip(" ".join(reasons), budget.recall))
    if state.draft.released:
        request += " " + words.say("objection.go_on", start=quoted(clip(state.draft.released, budget.recall)))
    *earlier, latest = build_prompt(state, budget).messages
    messages = [*earlier, Message("user", f"{latest.content}\n\n({request})")]
    tokens = max(min(budget.reply(state.vector.length), budget.reply() - estimate_tokens(request)), 32)
    call = run.call(messages, tokens, 0.4, conversation=cache_key_of(run.db, state.pair), pictures=state.pictures)
    outcome = run.outcome()
    text = whole_text(run.services.model, call, outcome).strip().removeprefix(state.draft.released).strip()
    state.draft.briefing = [*state.draft.briefing, request]
    take_draft(state, f" {text}" if state.draft.released and text else text, outcome.cut)
