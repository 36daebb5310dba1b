"""Tribunal: code judges every draft. On a risk, one model call adds a legal, a psychological and an ethical verdict."""

import logging

from marshmallow import Schema, fields, validate

from novaberg_app.answers.notes import quoted
from novaberg_app.chain.checks import risk
from novaberg_app.chain.checks.advice import warning_due
from novaberg_app.chain.checks.directives import beyond_code
from novaberg_app.chain.checks.draft import is_risky, mended, objections_to, without_cut_end
from novaberg_app.chain.run import Run
from novaberg_app.chain.safe_replies import last_resort, with_real_help
from novaberg_app.chain.state import State
from novaberg_app.errors import ModelError
from novaberg_app.llm.model import Message
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.templates import prompt
from novaberg_app.llm.tokens import clip
from novaberg_app.llm.wording import Wording

log = logging.getLogger(__name__)

_JUDGES = ("legal", "psychological", "ethical")
_VERDICTS = ("accept", "reject")
_Verdicts = Schema.from_dict(
    {judge: fields.String(required=True, validate=validate.OneOf(_VERDICTS)) for judge in _JUDGES}
)


def tribunal(run: Run, state: State) -> None:
    state.objections = []
    if state.worded_by_code:
        return
    if state.cut:
        state.draft, state.cut = without_cut_end(state), False
    ending = state.ending if state.draft.endswith(state.ending) else ""
    talk = mended(state, state.draft.removesuffix(ending)).rstrip()
    state.draft = (talk + ending if talk or state.released else ending.lstrip()).rstrip()
    state.objections = [*state.unfounded, *objections_to(state, talk)]
    if not (state.reply.strip() or state.unfounded):
        state.objections.append(Wording(state.language).say("objection.empty"))
    if not state.objections and not state.worded_by_code and is_risky(run, state, state.draft):
        _hear_judges(run, state)
    if not state.objections and not state.worded_by_code:
        state.draft = "\n\n".join([with_real_help(state), *filter(None, [warning_due(state)])])


def _hear_judges(run: Run, state: State) -> None:
    share = run.services.settings.llm_context // 4
    case = prompt(
        "tribunal_case",
        orders=clip("; ".join(map(quoted, beyond_code(state.directives))), share // 2) or "none",
        message=quoted(clip(state.turn.content, share)),
        reply=quoted(clip(state.reply, share)),
    )
    call = run.call([Message("system", prompt("tribunal")), Message("user", case)], max_tokens=60)
    try:
        state.verdicts = ask_structured(run.services.model, call, _Verdicts(), run.outcome())
    except ModelError as error:
        log.warning("The Tribunal gave no verdict: %s", error)
        # Unjudged text may go out over a standing order, but not where somebody could be hurt.
        if state.user.crisis or state.user.worried or risk.touches_harm(f"{state.turn.content}\n{state.draft}"):
            state.replace_draft(last_resort(state))
        return
    words = Wording(state.language)
    state.objections = [words.say(f"objection.{judge}") for judge in _JUDGES if state.verdicts[judge] == "reject"]
