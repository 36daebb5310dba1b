"""Carries out requests about notes and lists."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from novaberg_app import packs
from novaberg_app.agents.context import TALK_IN_BETWEEN, AgentContext, Result
from novaberg_app.agents.decisions import as_ordered, decided
from novaberg_app.agents.notes.items import MAX_ITEMS, spelling_in
from novaberg_app.agents.notes.lookup import GOOD_MATCH, focus_of, is_list, notes_meant, usual_list, without_namesakes
from novaberg_app.agents.notes.offers import offer_note
from novaberg_app.agents.notes.reading import open_items, read
from novaberg_app.agents.notes.wording import names_of_others, title_of
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.domain.write import Write
from novaberg_app.language.names import best_matches, is_generic, is_named_in, likeness, opens_with, same_name
from novaberg_app.language.requests import Request
from novaberg_app.language.requests.follow_ups import corrected
from novaberg_app.language.requests.notes import plain_note
from novaberg_app.language.understanding import Target
from novaberg_app.nlp.patterns import NOTE_NOUN, has
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.note_members import find_note, visible_notes

_MOST_OFFERED = 8
_ADDING = packs.words("leads.adding")


def notes_of(context: AgentContext) -> Sequence[NoteRow]:
    return context.db.scalars(visible_notes(context.pair.user_id).order_by(NoteRow.created_at, NoteRow.id)).all()


def handle(context: AgentContext, request: Request) -> Result | None:
    """Take a request as ordered. None if the words turn out to be no request."""
    return decided(context, as_ordered(request), resolve, offer_note)


def resolve(context: AgentContext, request: Request) -> Result | None:
    """Find what the request would come to. Whether that is done is not decided here."""
    result, chosen = _resolve(context, request, notes_of(context)), request.target or {}
    if result is None or result.question or not chosen.get("remember"):
        return result
    # She has asked which of one name is meant. The answer is kept even if there is nothing else to write.
    write = next(iter(result.writes), Write("notes", "update", target_id=UUID(chosen["id"])))
    if write.action != "update" or not find_note(context.db, context.pair.user_id, write.target_id):
        return result
    return replace(result, writes=[replace(write, payload=write.payload | {"preferred": True})], target="named")


def _resolve(context: AgentContext, request: Request, notes: Sequence[NoteRow]) -> Result | None:
    if request.verb == "create":
        return _create(context, request, notes)
    if request.verb == "read":
        return read(context, request, notes)
    if request.verb == "delete" and request.everything and is_generic(request.title) and len(notes) > 1:
        named = notes_meant(context, request, notes) if request.target else notes
        writes = [Write("notes", "delete", target_id=note.id) for note in named]
        return Result(writes, target="named" if request.target else "several")
    if meant := _item_meant_by_that(context, request, notes):
        request = replace(request, store="notes", items=meant)
    about_items = bool(request.items) and (request.store == "notes" or bool(_holding(request, notes)))
    # An item that is on no list is no reason to touch the list that was spoken of.
    if request.items and not (about_items or request.title or request.target):
        return None
    if about_items and request.store is None:
        request = replace(request, title="")
    found = notes_meant(context, request, notes)
    in_passing = request.store == "notes" and not request.sure and not request.title
    if about_items and not request.target and not in_passing:
        found = _holding(request, found) or (
            found if not is_generic(request.title) else _holding(request, notes) or found
        )
    if about_items and in_passing:
        found = _holding(request, found) or _waiting_for(request, notes)
    # Another place than a list may be named: "drop the peas, there are some in the freezer".
    is_elsewhere = about_items and not found and not in_passing and not request.target
    found = _holding(request, notes) if is_elsewhere else found
    if not found:
        return (
            context.tell("note.none_named", title=request.title or request.items[0])
            if request.sure and (request.title or request.items)
            else None
        )
    found = usual_list(found) if request.verb == "tick" and request.everything else found
    found = without_namesakes(context, request, found)
    if len(found) > 1:
        return _ask_which(context, replace(request, items=request.items if about_items else ()), found)
    target = "guessed" if is_elsewhere else _target(context, request, found[0], about_items)
    request = replace(
        request, store="notes", target={"id": str(found[0].id)}, items=request.items if about_items else ()
    )
    result = _change_items(context, request, found[0]) if about_items else _change(context, request, found[0])
    return result and replace(result, target=target)


def _item_meant_by_that(context: AgentContext, request: Request, notes: Sequence[NoteRow]) -> tuple[str, ...]:
    """In "she has a scarf already, remove that", it is the scarf that goes, and not its list."""
    focus = context.focus_on("notes")
    if request.verb != "delete" or request.items or request.title or request.target or not focus:
        return ()
    items = (item["text"] for note in notes if note.id == focus.id for item in note.items)
    return tuple(text for text in items if is_named_in(text, context.said))


def _target(context: AgentContext, request: Request, note: NoteRow, about_items: bool) -> Target:
    # Leaving cannot be undone, so she always asks first.
    if request.verb == "delete" and not about_items and not request.agreed and names_of_others(context, note):
        return "guessed"
    if request.target:
        return "named"
    if about_items:
        matched = (text for item in request.items for text in _items_named(note, item))
        return "guessed" if any(opens_with(context.said, text) for text in matched) else "named"
    if not all(_items_named(note, item) for item in request.spared):
        return "guessed"
    if not is_generic(request.title):
        return "named" if likeness(request.title, f"{note.title} {note.text[:2000]}") >= GOOD_MATCH else "guessed"
    focus = context.focus_on("notes")
    # "Delete that" after adding milk is hardly about the whole list.
    whole_list = request.verb == "delete" and not request.title and note.items
    return "just_mentioned" if focus and focus.id == note.id and focus.age == 0 and not whole_list else "guessed"


def _items_named(note: NoteRow, name: str) -> list[str]:
    return best_matches(name, dict.fromkeys(item["text"] for item in note.items), str, GOOD_MATCH)


def _holding(request: Request, notes: Sequence[NoteRow]) -> list[NoteRow]:
    return [note for note in notes if any(_items_named(note, item) for item in request.items)]


def _waiting_for(request: Request, notes: Sequence[NoteRow]) -> list[NoteRow]:
    """Out of the blue, "I got the milk" is about a list only if just one has it open, by that very name."""

    def has_open(note: NoteRow, name: str) -> bool:
        return any(same_name(name, item["text"]) and not item["done"] for item in note.items)

    found = [note for note in notes if all(has_open(note, name) for name in request.items)]
    return found if request.verb == "tick" and len(found) == 1 else []


def _ask_which(context: AgentContext, request: Request, found: Sequence[NoteRow]) -> Result:
    are_namesakes = all(same_name(note.title, found[0].title) for note in found)
    shared = {note.id for note in found if names_of_others(context, note)}
    options = [
        {
            "label": title_of(context, note, among_namesakes=are_namesakes and bool(shared)),
            "id": str(note.id),
            "called": context.words.say("sharing.called_shared" if note.id in shared else "sharing.called_private"),
            "remember": are_namesakes,
        }
        for note in found[:_MOST_OFFERED]
    ]
    return context.ask_which(replace(request, store="notes"), options, "which_list" if request.items else "which")


def _create(context: AgentContext, request: Request, notes: Sequence[NoteRow]) -> Result | None:
    if not request.is_list and not request.items:
        return _create_plain(context, request, notes)
    if request.when and request.when.day:
        due = context.words.dated(request.when.day)
        request = replace(request, items=tuple(f"{item} ({due})" for item in request.items), when=None)
    found = usual_list(notes_meant(context, request, notes, GOOD_MATCH))
    if not request.sure and not (request.items and len(found) == 1):
        return None
    if not request.items and not request.makes_list:
        named = found[0].title if len(found) == 1 else request.title
        return context.ask("items", request, "items", title=named or context.words.say("note.shopping_list"))
    if request.makes_list:
        named_so = [note for note in notes if same_name(note.title, request.title)]
        found = found if request.target else without_namesakes(context, request, named_so)
    if len(found) > 1:
        return _ask_which(context, request, found)
    if len(request.items) + sum(len(note.items) for note in found) > MAX_ITEMS:
        return context.tell("general.too_many_items", count=MAX_ITEMS)
    if not found:
        title = request.title or context.words.say("note.default_list" if request.makes_list else "note.shopping_list")
        items = [{"text": item, "done": False} for item in request.items]
        return Result([Write("notes", "create", {"title": title[:MAX_TITLE_CHARACTERS], "items": items})])
    note = found[0]
    if not is_list(note) and request.text:
        return Result([Write("notes", "update", {"append": request.text}, target_id=note.id)])
    if not request.items:
        return replace(context.tell("note.exists", title=note.title), focus=focus_of(note))
    wanted = [spelling_in(note.items, item) or item for item in request.items]
    there = [item for item in wanted if item in open_items(note)]
    result = _item_write(note, [{"text": item, "done": False} for item in dict.fromkeys(wanted) if item not in there])
    result.lines = (
        [context.words.say("note.already", title=note.title, items=context.words.listed(there))] if there else []
    )
    return result


def _create_plain(context: AgentContext, request: Request, notes: Sequence[NoteRow]) -> Result:
    if not request.title:
        if not request.text:
            return context.ask("text", request, "note_text")
        request = plain_note(request.text)
    focus = context.focus_on("notes")
    last = next((note for note in notes if focus and focus.age <= TALK_IN_BETWEEN and note.id == focus.id), None)
    # The words that ask for it count, and not those that are dictated.
    asking = context.said.replace(request.text, "")
    if last and request.text and not is_list(last) and has(_ADDING, asking) and not has(NOTE_NOUN, asking):
        return Result([Write("notes", "update", {"append": request.text}, target_id=last.id)], target="named")
    payload: Json = {"title": request.title[:MAX_TITLE_CHARACTERS], "text": request.text}
    if twin := next((note for note in notes if (note.title, note.text) == (payload["title"], request.text)), None):
        return replace(context.tell("note.exists", title=twin.title), focus=focus_of(twin))
    return Result(
        [Write("notes", "create", payload | {"items": [{"text": item, "done": False} for item in request.items]})]
    )


def _change_items(context: AgentContext, request: Request, note: NoteRow) -> Result:
    there = [item["text"] for item in note.items]
    # After a yes, the items are those that the question named, and none that merely resembles them.
    exactly = request.agreed and request.verb in ("delete", "tick")
    named = {item: [item] if item in there else [] if exactly else _items_named(note, item) for item in request.items}
    if request.verb in ("change", "rename"):
        old = {text for texts in named.values() for text in texts[:1]}
        result = _item_write(note, _changes_to(note, old, new=request.text))
    elif several := next((texts for texts in named.values() if len(texts) > 1), None):
        return context.ask("items", request, "date_order", options=context.words.listed(several, "or"))
    else:
        done = {"tick": True, "untick": False}.get(request.verb)
        result = _item_write(note, _changes_to(note, {text for texts in named.values() for text in texts}, done=done))
    if missing := [item for item, texts in named.items() if not texts]:
        result.lines.append(context.words.say("note.missing", title=note.title, items=context.words.listed(missing)))
    return result


def _change(context: AgentContext, request: Request, note: NoteRow) -> Result | None:
    if request.verb == "delete":
        return Result([Write("notes", "delete", target_id=note.id)])
    is_the_last = request.verb == "tick" and not request.title and sum(not item["done"] for item in note.items) == 1
    if request.verb == "clear" or request.everything or is_the_last:
        done = {"tick": True, "untick": False}.get(request.verb)
        spared = {text for name in request.spared for text in _items_named(note, name)}
        texts = {item["text"] for item in note.items if item["done"] != done} - spared
        wanted = _changes_to(note, texts, done=done)
        key = "note.all_done" if note.items and done else "note.empty"
        return _item_write(note, wanted) if wanted else context.tell(key, title=note.title)
    if request.verb not in ("rename", "change"):
        return None
    if not request.text:
        return context.ask("text", request, "new_name")
    if request.verb == "rename" and not is_list(note) and (text := corrected(note.text, request, context.said)):
        title = {"title": plain_note(text).title} if note.title == plain_note(note.text).title else {}
        return Result([Write("notes", "update", {"text": text} | title, target_id=note.id)])
    if request.verb == "rename" or is_list(note):
        return Result([Write("notes", "update", {"title": request.text[:MAX_TITLE_CHARACTERS]}, target_id=note.id)])
    return Result([Write("notes", "update", {"text": request.text}, target_id=note.id)])


def _changes_to(note: NoteRow, texts: set[str], **change: object) -> list[Json]:
    """Name the items by id, so that the write reaches none that another member adds meanwhile."""
    return [{"id": item["id"], "text": item["text"], **change} for item in note.items if item["text"] in texts]


def _item_write(note: NoteRow, changes: list[Json]) -> Result:
    writes = [Write("notes", "update", {"item_changes": changes}, target_id=note.id)] if changes else []
    return Result(writes, focus=focus_of(note))
