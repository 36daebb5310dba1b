"""What a write to the directives did, worded from the stored row."""

from novaberg_app.agents.context import AgentContext
from novaberg_app.store.models.actions import DirectiveRow
from novaberg_app.store.models.work import PendingWriteRow


def confirm_directive(context: AgentContext, write: PendingWriteRow) -> str:
    if write.action == "delete":
        return context.words.say("directive.deleted", text=(write.before or {})["text"])
    row = context.db.get(DirectiveRow, write.target_id)
    return context.words.say("directive.created", text=row.text) if row else context.words.say("general.undone")
