"""Turns an intent about lists and notes into a request."""

from dataclasses import replace

from novaberg_app import packs
from novaberg_app.language.names import is_generic
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.notes import plain_note
from novaberg_app.language.understanding import intents as i
from novaberg_app.language.understanding.moments import first_moment
from novaberg_app.nlp.patterns import (
    ARTICLE,
    LIST_NOUN,
    NOTE_NOUN,
    PRONOUN,
    as_title,
    drop_leading,
    has,
    is_only,
    main_clause,
    rx,
    split_items,
    tidy,
    unquoted,
)
from novaberg_app.packs import Texts

_WORDS = packs.Words("resolving")
ALL = packs.words("resolving.all")
SEVERAL_NOTES = packs.words("resolving.several_notes")
TODO = packs.words("resolving.todo")


def note_requests(intent: i.Intent, context: MessageContext) -> list[Request]:
    """None for an intent about something else."""
    said, texts = intent.said, Texts(context.language or "en")
    match intent:
        case i.AddItems(items=items, list=name):
            title, is_new = _list_title(name, said, texts), has(_WORDS.new_list, said) and bool(name)
            return [Request("create", "notes", title, items=items_in(items), is_list=True, makes_list=is_new)]
        case i.NeedItems(items=items):
            return [Request("create", "notes", texts.say("note.shopping_list"), items=items_in(items), is_list=True)]
        case i.AddTodos(items=items, when=when):
            tasks = tuple(filter(None, (unquoted(tidy(item)) for item in items)))
            return [
                Request(
                    "create",
                    "notes",
                    texts.say("names.todo"),
                    items=tasks,
                    when=first_moment(when, context),
                    is_list=True,
                )
            ]
        case i.AddNote(title=title, text=text):
            note = plain_note(_stated(text, said))
            return [replace(note, title=as_title(title)) if title else note]
        case i.RemoveItems(items=items, list=name) if items:
            return [_about_items(Request("delete", items=items_in(items)), name, said, texts)]
        case i.TickItems(items=items, spared=spared, list=name):
            if items and not spared:
                return [_about_items(Request("tick", items=items_in(items)), name, said, texts)]
            if not (spared or name or has(ALL, said)):
                return [Request("tick", sure=False)]
            title = _list_title(name, said, texts) or "list"
            return [Request("tick", "notes", title, spared=items_in(spared), is_list=True, everything=True)]
        case i.UntickItems(items=items, list=name):
            is_all = not items and has(ALL, said)
            return [_about_items(Request("untick", items=items_in(items), everything=is_all), name, said, texts)]
        case i.ClearList(list=name) if name or has(f"{LIST_NOUN}|{NOTE_NOUN}|{_WORDS.emptying}|{PRONOUN}", said):
            return [_clearing(name, said, texts)]
        case i.ReadList(list=name):
            if has(NOTE_NOUN, said) and is_generic(name):
                return [Request("read", "notes", everything=True)]
            title = name or _list_title(name, said, texts) or "list"
            return [
                Request(
                    "read", "notes", title, is_list=not name, sure=not name or has(f"{LIST_NOUN}|{NOTE_NOUN}", said)
                )
            ]
    return []


def items_in(spans: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    items = (item for span in spans for item in split_items(span.removesuffix(" &").removesuffix(" +")))
    return tuple(dict.fromkeys(item for item in items if not is_only(f"{PRONOUN}|{_WORDS.no_item}", item)))


def _stated(text: str, said: str) -> str:
    """Return the words of a German "dass" clause in the order of a sentence."""
    return main_clause(text) if text and has(f"{_WORDS.verb_last_clause}$", said.partition(text)[0].strip()) else text


def _list_title(name: str, said: str, texts: Texts) -> str:
    """Empty for "the list"."""
    name = drop_leading(ARTICLE, name)
    if is_only(TODO, name) and has(TODO, said):
        return texts.say("names.todo")
    if is_only(_WORDS.shopping, name) and has(_WORDS.buying, said):
        return texts.say("note.shopping_list")
    if is_generic(name):
        return ""
    return as_title(texts.say("names.list", name=name) if f"{name} list".lower() in said.lower() else name)


def _clearing(name: str, said: str, texts: Texts) -> Request:
    noun = rx(rf"\b(?:{LIST_NOUN}|{NOTE_NOUN})\b").search(said)
    title = name if has(NOTE_NOUN, said) else _list_title(name, said, texts)
    everything = has(ALL, said) and is_generic(title) and bool(noun and is_only(SEVERAL_NOTES, noun[0]))
    if has(f"{_WORDS.emptying}|{ALL}", said.replace(name, "")) and not everything:
        return Request("clear", "notes", title or "list", sure=bool(noun))
    return Request("delete", "notes", title or (noun[0] if noun else ""), everything=everything, sure=bool(noun))


def _about_items(request: Request, name: str, said: str, texts: Texts) -> Request:
    if name or has(LIST_NOUN, said):
        return replace(request, store="notes", title=_list_title(name, said, texts))
    return replace(request, sure=False)
