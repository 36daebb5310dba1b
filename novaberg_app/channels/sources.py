"""Lists a reply's sources as text, for the channels and clients that show nothing else."""

from novaberg_app.packs import Texts
from novaberg_app.store.models.base import Json


def listed_sources(answer: Json | None, language: str) -> str:
    """Return the documents, pages and tools that the answer rests on, to go after its text, or nothing."""
    words, lines = Texts(language), []
    for source in (answer or {}).get("sources", ()):
        if title := source.get("title"):
            page = words.say("sources.page", page=source["page"]) if source.get("page") else ""
            # A client that renders Markdown would fetch a picture that a page's title names.
            inert = title.translate(str.maketrans("[]<>", "()‹›"))
            url = (source.get("url") or "").translate({ord(each): f"%{ord(each):X}" for each in "[]<> \n"})
            lines.append("- " + " ".join(filter(None, (", ".join(filter(None, (inert, page))), url))))
    return "\n".join([f"\n\n{words.say('sources.lead')}", *dict.fromkeys(lines)]) if lines else ""
