"""Deletes a document that the user has named in chat, after their yes."""

from collections.abc import Sequence
from uuid import UUID

from novaberg_app.documents.library import forget_document
from novaberg_app.documents.search import documents_of
from novaberg_app.domain.look_up import LookUp
from novaberg_app.recall.terms import stems_of
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.tools.tool import Tool, words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State


def named_in(text: str, documents: Sequence[DocumentRow], in_focus: Sequence[str]) -> DocumentRow | None:
    """Return the document that shares most words with the text, or else the one that was just read, or the only one."""
    shared = {each: len(stems_of(each.title) & stems_of(text)) for each in documents}
    best = [each for each in documents if shared[each] == max(shared.values())]
    best = [each for each in best if str(each.id) in in_focus] or best
    return best[0] if len(best) == 1 else None


def _forget(run: Run, state: State, asked: LookUp) -> Findings:
    with run.services.database.transaction() as db:
        for document in documents_of(db, state.pair.user_id, [*map(UUID, asked.documents)]):
            forget_document(db, document)
    return Findings(words_for(state).say("document.forgotten"))


FORGET_DOCUMENT = Tool(name="forget_document", run=_forget, writes=True)
