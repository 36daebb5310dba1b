"""How Nova speaks of a shared note, so that another member's words never pass for hers or the user's."""

from novaberg_app.agents.context import AgentContext
from novaberg_app.answers.notes import without_brackets
from novaberg_app.domain.others_words import inert
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.note_members import member_id, others_in

_MOST_WORDS_UNQUOTED = 3


def as_text(note: NoteRow, line: str) -> str:
    """Return a line about the note as she may say it. Her replies reach later prompts, where brackets mark notes."""
    return without_brackets(line) if note.was_shared else line


def quoted(context: AgentContext, note: NoteRow, text: str) -> str:
    """Return a shared note's text in quotation marks if it is long enough to be taken for a sentence of hers."""
    if not note.was_shared:
        return text
    is_long = len(text.split()) > _MOST_WORDS_UNQUOTED
    return context.words.say("sharing.quoted", text=inert(text)) if is_long else inert(text)


def names_of_others(context: AgentContext, note: NoteRow) -> str:
    names = [" ".join(inert(member.name).split()) for member in others_in(context.db, note, context.pair.user_id)]
    return context.words.listed(names) if names else ""


def title_of(context: AgentContext, note: NoteRow, *, among_namesakes: bool = False) -> str:
    """Return the title, and with it who else has the note."""
    names = names_of_others(context, note)
    key = "shared" if names else "private" if among_namesakes else "was_shared" if note.was_shared else None
    title = inert(note.title) if note.was_shared else note.title
    return context.words.say(f"sharing.{key}", title=title, names=names) if key else title


def spoken_items(context: AgentContext, note: NoteRow) -> list[str]:
    """Return the open items, each of the others' with its author."""
    words, user_id = context.words, context.pair.user_id
    names = {member.id: member.name for member in others_in(context.db, note, user_id)}
    spoken = []
    for item in (item for item in note.items if not item["done"]):
        text = item["text"]
        if note.was_shared and item["added_by"] != member_id(note.id, user_id):
            name = names.get(item["added_by"]) or words.say("sharing.former_member")
            text = " ".join(words.say("sharing.item", text=quoted(context, note, text), name=inert(name)).split())
        spoken.append(as_text(note, text))
    return spoken
