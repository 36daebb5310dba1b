"""A client's own question to the model, such as for a title. Nothing of it is stored."""

from collections.abc import Sequence

from novaberg_app.answers.budget import Budget
from novaberg_app.drafts.prompt.dialogue import fit_for_templates
from novaberg_app.llm.model import Call, Message, Outcome, whole_text
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.services import Services
from novaberg_app.store.models.base import Json
from novaberg_app.work.run import Listener

_FRAMING_TOKENS = 8


def answer_side_task(services: Services, messages: Sequence[Message], listener: Listener) -> Json:
    budget = Budget(services.settings.llm_context)
    room = budget.context - budget.reply() - 4 * _FRAMING_TOKENS
    kept: list[Message] = []
    for index, message in reversed(list(enumerate(messages))):
        if room < 4 * _FRAMING_TOKENS:
            break
        # Chat templates take a system message at the start only.
        role = "user" if message.role == "system" and (index or len(messages) == 1) else message.role
        kept.insert(0, Message(role, clip(message.content, room * 3 // 4 if index else room)))
        room -= estimate_tokens(kept[0].content) + _FRAMING_TOKENS
    if kept[-1].role != "user":
        kept.append(Message("user", "Go on."))
    call = Call(fit_for_templates(kept), budget.reply(), temperature=0.3, background=True)
    text = whole_text(services.model, call, Outcome()).strip()
    listener.delta(text)
    return {"reply": text}
