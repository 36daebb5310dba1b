"""Shows the user's photos to a model that sees."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from novaberg_app.documents.extraction import scaled_down
from novaberg_app.documents.library import file_of
from novaberg_app.documents.limits import Unreadable
from novaberg_app.documents.search import as_hit
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings

# Of the longer side. Several pictures share this area, which takes about 1,000 tokens.
_PIXELS = 1024


def with_pictures(run: Run, found: Findings, documents: Sequence[DocumentRow]) -> Findings:
    photos = [each for each in documents[::-1] if each.format == "picture"]
    if not (photos and run.services.model.abilities().sees):
        return found
    run.db.close()
    pictures = {}
    for each in photos:
        with suppress(Unreadable), file_of(run.services.database, each.id) as path:
            pictures[as_hit(each, 1, "")] = scaled_down(path, int(_PIXELS / len(photos) ** 0.5))
    return replace(found, pictures=pictures)
