"""The question before a standing order is withdrawn or reworded."""

from collections.abc import Sequence

from novaberg_app.agents.context import AgentContext
from novaberg_app.domain.write import Write
from novaberg_app.language.requests import Request
from novaberg_app.store.models.actions import DirectiveRow


def offer_directive(desk: AgentContext, request: Request, writes: Sequence[Write]) -> str:
    if request.verb != "delete":
        return desk.words.say("ask.directive", text=request.text)
    texts = (desk.db.get_one(DirectiveRow, write.target_id).text for write in writes)
    return desk.words.say(
        "ask.withdraw", entries=desk.words.listed(desk.words.say("note.name", title=t) for t in texts)
    )
