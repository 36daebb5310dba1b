"""Tribunal: code judges every draft. On a risk, one model call adds a legal, a psychological and an ethical verdict."""

import logging

from marshmallow import Schema, fields, validate

from novaberg_app.answers.notes import quoted
from novaberg_app.drafts.checks import risk
from novaberg_app.drafts.checks.advice import warning_due
from novaberg_app.drafts.checks.directives import unenforceable
from novaberg_app.drafts.checks.draft import is_risky, mended, objections_to, without_cut_end
from novaberg_app.drafts.safe_replies import last_resort, with_real_help
from novaberg_app.errors import ModelError
from novaberg_app.llm.model import Message
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.templates import prompt
from novaberg_app.llm.tokens import clip
from novaberg_app.llm.wording import Wording
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

log = logging.getLogger(__name__)

_JUDGES = ("legal", "psychological", "ethical")
_VERDICTS = ("accept", "reject")
_Verdicts = Schema.from_dict(
    {judge: fields.String(required=True, validate=validate.OneOf(_VERDICTS)) for judge in _JUDGES}
)


def tribunal(run: Run, state: State) -> None:
    state.draft.objections = []
    if state.draft.worded_by_code:
        return
    if state.draft.cut:
        state.draft.text, state.draft.cut = without_cut_end(state), False
    ending = state.draft.ending if state.draft.text.endswith(state.draft.ending) else ""
    talk = mended(state, state.draft.text.removesuffix(ending)).rstrip()
    state.draft.text = (talk + ending if talk or state.draft.released else ending.lstrip()).rstrip()
    state.draft.objections = [*state.draft.unfounded, *objections_to(state, talk)]
    if not (state.draft.reply.strip() or state.draft.unfounded):
        state.draft.objections.append(Wording(state.language).say("objection.empty"))
    if not state.draft.objections and not state.draft.worded_by_code and is_risky(run, state, state.draft.text):
        _ask_judges(run, state)
    if not state.draft.objections and not state.draft.worded_by_code:
        state.draft.text = "\n\n".join([with_real_help(state), *filter(None, [warning_due(run, state)])])


def _ask_judges(run: Run, state: State) -> None:
    share = run.services.settings.llm_context // 4
    case = prompt(
        "tribunal_case",
        orders=clip("; ".join(map(quoted, unenforceable(state.conversation.directives))), share // 2) or "none",
        message=quoted(clip(state.turn.content, share)),
        reply=quoted(clip(state.draft.reply, share)),
    )
    call = run.call([Message("system", prompt("tribunal")), Message("user", case)], max_tokens=60)
    try:
        state.draft.verdicts = ask_structured(run.services.model, call, _Verdicts(), run.outcome())
    except ModelError as error:
        log.warning("The Tribunal gave no verdict: %s", error)
        # Unjudged text may go out over a standing order, but not where somebody could be hurt.
        if state.user.crisis or state.user.worried or risk.touches_harm(f"{state.turn.content}\n{state.draft.text}"):
            state.draft.replace(last_resort(state))
        return
    words = Wording(state.language)
    state.draft.objections = [
        words.say(f"objection.{judge}") for judge in _JUDGES if state.draft.verdicts[judge] == "reject"
    ]
