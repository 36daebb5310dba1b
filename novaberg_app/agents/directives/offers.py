"""The question before a standing order is withdrawn or reworded."""

from collections.abc import Sequence

from novaberg_app.agents.context import AgentContext
from novaberg_app.domain.write import Write
from novaberg_app.language.requests import Request
from novaberg_app.store.models.actions import DirectiveRow


def offer_directive(context: AgentContext, request: Request, writes: Sequence[Write]) -> str:
    if request.verb != "delete":
        return context.words.say("ask.directive", text=request.text)
    texts = (context.db.get_one(DirectiveRow, write.target_id).text for write in writes)
    return context.words.say(
        "ask.withdraw", entries=context.words.listed(context.words.say("note.name", title=t) for t in texts)
    )
