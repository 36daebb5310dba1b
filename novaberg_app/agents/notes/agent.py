"""Carries out requests about notes and lists."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from novaberg_app.agents.desk import Desk, Result
from novaberg_app.agents.notes.store import spelling_in
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.domain.write import Write
from novaberg_app.language.names import best_matches, is_generic, is_named_in, likeness, same_name
from novaberg_app.language.requests import Request
from novaberg_app.language.requests.notes import plain_note
from novaberg_app.store.models.actions import NoteRow
from novaberg_app.store.models.base import Json

_GOOD_MATCH = 0.6
_MOST_SHOWN = 30
_MOST_OFFERED = 8


def notes_of(desk: Desk) -> Sequence[NoteRow]:
    query = select(NoteRow).where(NoteRow.user_id == desk.pair.user_id)
    return desk.db.scalars(query.order_by(NoteRow.created_at, NoteRow.id)).all()


def handle(desk: Desk, request: Request) -> Result | None:
    """None if the words turn out to be no request."""
    notes = notes_of(desk)
    if request.verb == "create":
        return _create(desk, request, notes)
    if request.verb == "read":
        return _read(desk, request, notes)
    if (
        request.verb == "delete"
        and request.everything
        and not request.target
        and len(notes) > 1
        and is_generic(request.title)
    ):
        if not request.agreed:
            return desk.ask("yes_or_no", request, "delete_all", count=len(notes))
        return Result([Write("notes", "delete", target_id=note.id) for note in notes])
    about_items = bool(request.items) and (request.store == "notes" or bool(_holding(request, notes)))
    if about_items and request.store is None:
        request = replace(request, title="")
    found = _meant(desk, request, notes)
    in_passing = request.store == "notes" and not request.sure and not request.title
    if about_items and not request.target and not in_passing:
        found = _holding(request, found) or (
            found if not is_generic(request.title) else _holding(request, notes) or found
        )
    if about_items and in_passing:
        found = _holding(request, found) or _waiting_for(request, notes)
    if not found:
        return (
            desk.tell("note.none_named", title=request.title or request.items[0])
            if request.sure and (request.title or request.items)
            else None
        )
    if len(found) > 1:
        return _ask_which(desk, replace(request, items=request.items if about_items else ()), found)
    request = replace(
        request, store="notes", target={"id": str(found[0].id)}, items=request.items if about_items else ()
    )
    return _change_items(desk, request, found[0]) if about_items else _change(desk, request, found[0])


def _meant(desk: Desk, request: Request, notes: Sequence[NoteRow], least: float = 0.4) -> list[NoteRow]:
    if request.target:
        return [note for note in notes if str(note.id) == request.target["id"]]
    if not is_generic(request.title):
        by_title = best_matches(request.title, notes, lambda note: note.title, least)
        return by_title or (
            [] if request.is_list else best_matches(request.title, notes, lambda note: note.text[:2000], _GOOD_MATCH)
        )
    focus = desk.focus_on("notes")
    if focus and (in_focus := [note for note in notes if note.id == focus.id]) and (request.sure or focus.age == 0):
        return in_focus
    if not request.sure or not (request.title or request.items):
        return []
    wants_list = request.is_list or bool(request.items) or "list" in request.title.lower()
    return [note for note in notes if _is_list(note) == wants_list]


def _is_list(note: NoteRow) -> bool:
    return bool(note.items) or not note.text


def _items_named(note: NoteRow, name: str) -> list[str]:
    return best_matches(name, [item["text"] for item in note.items], str, _GOOD_MATCH)


def _holding(request: Request, notes: Sequence[NoteRow]) -> list[NoteRow]:
    return [note for note in notes if any(_items_named(note, item) for item in request.items)]


def _waiting_for(request: Request, notes: Sequence[NoteRow]) -> list[NoteRow]:
    """Out of the blue, "I got the milk" is about a list only if just one has it open, by that very name."""

    def has_open(note: NoteRow, name: str) -> bool:
        return any(same_name(name, item["text"]) and not item["done"] for item in note.items)

    found = [note for note in notes if all(has_open(note, name) for name in request.items)]
    return found if request.verb == "tick" and len(found) == 1 else []


def _ask_which(desk: Desk, request: Request, found: Sequence[NoteRow]) -> Result:
    options = [{"label": note.title, "id": str(note.id)} for note in found[:_MOST_OFFERED]]
    return desk.ask_which(replace(request, store="notes"), options, "which_list" if request.items else "which")


def _create(desk: Desk, request: Request, notes: Sequence[NoteRow]) -> Result | None:
    if not request.is_list and not request.items:
        return _create_plain(desk, request, notes)
    found = _meant(desk, request, notes, _GOOD_MATCH)
    if not request.sure and not (request.items and len(found) == 1):
        return None
    if not request.items and not request.makes_list:
        return desk.ask("items", request, "items", title=found[0].title if len(found) == 1 else request.title)
    if request.confirm:
        return desk.ask("yes_or_no", request, "add_items", items=desk.words.listed(request.items), title=request.title)
    if request.makes_list:
        found = [note for note in notes if same_name(note.title, request.title)]
    if len(found) > 1:
        return _ask_which(desk, request, found)
    if not found:
        title = request.title or desk.words.say("note.default_list")
        items = [{"text": item, "done": False} for item in request.items]
        return Result([Write("notes", "create", {"title": title[:MAX_TITLE_CHARACTERS], "items": items})])
    note = found[0]
    if not _is_list(note) and request.text:
        return Result([Write("notes", "update", {"text": f"{note.text}\n{request.text}"}, target_id=note.id)])
    if not request.items:
        return replace(desk.tell("note.exists", title=note.title), focus=_focus(note))
    wanted = [spelling_in(note.items, item) or item for item in request.items]
    there = [item for item in wanted if {"text": item, "done": False} in note.items]
    result = _item_write(note, {item: False for item in wanted if item not in there})
    result.lines = [desk.words.say("note.already", title=note.title, items=desk.words.listed(there))] if there else []
    return result


def _create_plain(desk: Desk, request: Request, notes: Sequence[NoteRow]) -> Result:
    if not request.title:
        if not request.text:
            return desk.ask("text", request, "note_text")
        request = plain_note(request.text)
    payload: Json = {"title": request.title[:MAX_TITLE_CHARACTERS], "text": request.text}
    if twin := next((note for note in notes if (note.title, note.text) == (payload["title"], request.text)), None):
        return replace(desk.tell("note.exists", title=twin.title), focus=_focus(twin))
    return Result(
        [Write("notes", "create", payload | {"items": [{"text": item, "done": False} for item in request.items]})]
    )


def _read(desk: Desk, request: Request, notes: Sequence[NoteRow]) -> Result | None:
    words = desk.words
    if request.context and not request.title and not request.everything:
        found = [note for note in notes if is_named_in(note.title, request.context)]
    elif request.everything or request.title.lower().endswith(("notes", "lists", "notizen", "listen")):
        found = list(notes)
    else:
        found = _meant(desk, replace(request, is_list=False), notes)
    if not found:
        if not request.sure:
            return None
        return replace(
            desk.tell("note.none" if is_generic(request.title) else "note.none_named", title=request.title),
            read="notes",
        )
    if len(found) > 1:
        lines = [words.say("note.all"), *(f"- {_summary(note)}" for note in found[:_MOST_SHOWN])]
        return Result(lines=lines + ([words.say("event.more")] if len(found) > _MOST_SHOWN else []), read="notes")
    note = found[0]
    lines = [f"- {item['text']}{' ✓' if item['done'] else ''}" for item in note.items]
    if note.text:
        lines.insert(0, note.text)
    if not lines:
        lines = [words.say("note.empty", title=note.title)]
    elif not note.text.lower().startswith(note.title.lower()):
        lines.insert(0, f"{note.title}:")
    return Result(lines=lines, focus=_focus(note), read="notes")


def _summary(note: NoteRow) -> str:
    content = " ".join(note.text.split()) or ", ".join(item["text"] for item in note.items)
    line = content if content.lower().startswith(note.title.lower()) else f"{note.title}: {content}".rstrip(": ")
    return line if len(line) <= 120 else f"{line[:119]}…"


def _change_items(desk: Desk, request: Request, note: NoteRow) -> Result:
    named = {item: _items_named(note, item) for item in request.items}
    if request.verb in ("change", "rename"):
        old = {text for texts in named.values() for text in texts[:1]}
        items = [item | {"text": request.text} if item["text"] in old else item for item in note.items]
        result = Result([Write("notes", "update", {"items": items}, target_id=note.id)] if old else [])
    elif several := next((texts for texts in named.values() if len(texts) > 1), None):
        return desk.ask("items", request, "date_order", options=desk.words.listed(several, "or"))
    else:
        done = {"tick": True, "untick": False}.get(request.verb)
        result = _item_write(note, {text: done for texts in named.values() for text in texts})
    if missing := [item for item, texts in named.items() if not texts]:
        result.lines.append(desk.words.say("note.missing", title=note.title, items=desk.words.listed(missing)))
    return result


def _change(desk: Desk, request: Request, note: NoteRow) -> Result | None:
    if request.verb == "delete":
        vague = not request.title or (
            not is_generic(request.title) and likeness(request.title, f"{note.title} {note.text[:2000]}") < _GOOD_MATCH
        )
        if not request.agreed and (request.confirm or (vague and (note.items or request.title))):
            return desk.ask("yes_or_no", request, "delete", entries=desk.words.say("note.name", title=note.title))
        return Result([Write("notes", "delete", target_id=note.id)])
    if request.verb == "clear" or request.everything:
        done = {"tick": True, "untick": False}.get(request.verb)
        result = _item_write(note, {item["text"]: done for item in note.items})
        return result if note.items else desk.tell("note.empty", title=note.title)
    if request.verb not in ("rename", "change"):
        return None
    if not request.text:
        return desk.ask("text", request, "new_name")
    if request.verb == "rename" or _is_list(note):
        return Result([Write("notes", "update", {"title": request.text[:MAX_TITLE_CHARACTERS]}, target_id=note.id)])
    return Result([Write("notes", "update", {"text": request.text}, target_id=note.id)])


def _item_write(note: NoteRow, wanted: dict[str, bool | None]) -> Result:
    changes = [{"text": text, "done": done} for text, done in wanted.items()]
    writes = [Write("notes", "update", {"item_changes": changes}, target_id=note.id)] if changes else []
    return Result(writes, focus=_focus(note))


def _focus(note: NoteRow) -> Json:
    return {"store": "notes", "id": str(note.id)}
