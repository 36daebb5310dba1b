"""Corrector: has a refused draft rewritten, at most twice, and then falls back on a safe fixed reply."""

from novaberg_app.answers.budget import Budget
from novaberg_app.answers.notes import quoted
from novaberg_app.chain.checks.advice import warning_due
from novaberg_app.chain.checks.draft import take_draft
from novaberg_app.chain.checks.grounding import answer_by_code
from novaberg_app.chain.prompt.dialogue import build_prompt
from novaberg_app.chain.run import Run
from novaberg_app.chain.safe_replies import last_resort
from novaberg_app.chain.state import State
from novaberg_app.errors import ModelError
from novaberg_app.llm.model import Message, whole_text
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.llm.wording import Wording
from novaberg_app.store.forgotten import cache_key_of


def rewrite(run: Run, state: State) -> None:
    try:
        _rewrite(run, state, state.objections + ([] if state.rewrites else state.flaws))
    except ModelError:
        state.rewrite_failed = True
    state.rewrites += 1


def fall_back(run: Run, state: State) -> None:
    if state.is_held:
        answer_by_code(state)
    else:
        # What was already released passed every check, and can stand alone.
        state.replace_draft(warning_due(state) or ("" if state.released else last_resort(state)))


def _rewrite(run: Run, state: State, reasons: list[str]) -> None:
    """The request goes behind the Responder's own prompt, so the model's cache still serves."""
    budget = Budget(run.services.settings.llm_context)
    words = Wording(state.language)
    request = words.say("objection.rewrite", reasons=clip(" ".join(reasons), budget.recall))
    if state.released:
        request += " " + words.say("objection.go_on", start=quoted(clip(state.released, budget.recall)))
    *earlier, latest = build_prompt(state, budget).messages
    messages = [*earlier, Message("user", f"{latest.content}\n\n({request})")]
    tokens = max(min(budget.reply(state.vector.length), budget.reply() - estimate_tokens(request)), 32)
    call = run.call(messages, tokens, temperature=0.4, conversation=cache_key_of(run.db, state.pair))
    outcome = run.outcome()
    text = whole_text(run.services.model, call, outcome).strip().removeprefix(state.released).strip()
    state.briefing = [*state.briefing, request]
    take_draft(state, f" {text}" if state.released and text else text, outcome.cut)
