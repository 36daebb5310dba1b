"""Changes a list's items, and takes a change back. Nothing here touches the database.

An item is {"id", "text", "done", "added_by", "changed_by"}. `added_by` is the member whose words it holds, and
`changed_by` the one who wrote to it last. Both are None where that is not known.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from uuid import uuid4

from novaberg_app.errors import CannotUndo, NotFound
from novaberg_app.language.names import same_name
from novaberg_app.store.models.base import Json

MAX_ITEMS = 1000
MAX_ITEM_CHARACTERS = 2000


def spelling_in(items: Sequence[Json], text: str) -> str | None:
    """Return how the list already spells this item."""
    return next((str(item["text"]) for item in items if same_name(item["text"], text)), None)


def new_item(text: str, done: bool, member: str | None) -> Json:
    return {"id": str(uuid4()), "text": text, "done": done, "added_by": member, "changed_by": member}


def changed(items: Sequence[Json], changes: Sequence[Json], member: str) -> tuple[list[Json], list[Json]]:
    """Return the items after the changes, and those changes that found their item.

    A change names an item by `id`, and gives its `new` text, its `done`, or `done: None` to remove it.
    One without an id is about the items with its `text`, and adds one if there is none or it says `anew`.
    """
    result, made = {item["id"]: item for item in items}, []
    for change in changes:
        removes = change.get("done", False) is None
        if "id" in change:
            ids = [change["id"]] if change["id"] in result else []
        else:
            ids = [id for id, item in result.items() if item["text"] == change["text"] and not change.get("anew")]
            if not ids and not removes:
                item = new_item(change["text"], False, member)
                result[item["id"]], ids = item, [item["id"]]
        for id in ids:
            if removes:
                del result[id]
            else:
                wanted = {"new": result[id]["text"], "done": result[id]["done"]} | change
                result[id] = _written(result[id], wanted["new"], wanted["done"], member)
        made += [change] if ids else []
    if changes and not made:
        raise NotFound(code="item_gone")
    return list(result.values()), made


def replaced(items: Sequence[Json], given: Sequence[Json], member: str | None) -> list[Json]:
    """Return the given items as the whole list. Those that were there keep their ids and authors."""
    result = []
    for wanted, item in zip(given, _counterparts(items, given), strict=True):
        text, done = wanted["text"], bool(wanted.get("done"))
        if item is None:
            result.append(new_item(text, done, member))
        else:
            result.append(item if (item["text"], item["done"]) == (text, done) else _written(item, text, done, member))
    return result


def steps_between(before: Sequence[Json], after: Sequence[Json]) -> list[Json]:
    """Return what `reverted` needs: each item that differs, as it `was` and as it `became`.

    With it go its former `place`, and whether it had a `twin` with the same text that stayed.
    """
    now, known = {item["id"]: item for item in after}, {item["id"] for item in before}
    texts = {item["text"] for item in after}
    steps = [
        {"was": item, "became": now.get(item["id"]), "place": place, "twin": item["text"] in texts}
        for place, item in enumerate(before)
    ]
    added = [{"was": None, "became": item} for item in after if item["id"] not in known]
    return [*(step for step in steps if step["was"] != step["became"]), *added]


def steps_by_text(items: Sequence[Json], before: Sequence[Json], written: Json, member: str) -> list[Json]:
    """Work out the steps of a write that recorded none: one from before items had ids, or from an archive."""
    after = written.get("items", before)
    if changes := written.get("item_changes"):
        by_text = [{name: value for name, value in change.items() if name != "id"} for change in changes]
        after, _ = changed(replaced([], before, member), by_text, member)
    # Only the same words make an item of today the one that was written then.
    pairs = zip(after, _counterparts(items, after, by_place=False), strict=True)
    became = [
        (item or new_item(then["text"], False, member)) | {"done": bool(then.get("done"))} for then, item in pairs
    ]
    return steps_between(replaced(became, before, member), became)


def reverted(items: Sequence[Json], steps: Sequence[Json], member: str) -> list[Json]:
    """Return the items with these steps reversed. What another member has written to since stays as it is."""
    result, theirs, gone = {item["id"]: item for item in items}, 0, 0
    for was, became in ((step["was"], step["became"]) for step in steps if step["became"]):
        item = result.get(became["id"])
        if item is None:
            gone += was is not None
        elif item["changed_by"] not in (member, None):
            theirs += 1
        elif was is None:
            del result[item["id"]]
        else:
            names = ["done"] if was["done"] != became["done"] else []
            names += ["text", "added_by"] if was["text"] != became["text"] == item["text"] else []
            gone += was["text"] != became["text"] != item["text"]
            names += ["changed_by"] if item == became else []
            result[item["id"]] = item | {name: was[name] for name in names}
    if steps and theirs + gone == len(steps):
        cause = "Another member has changed the item" if theirs else "The item has been removed or reworded"
        raise CannotUndo(f"{cause} since.")
    restored = list(result.values())
    # An item that was put on the list again meanwhile is not doubled.
    again = {item["text"] for item in restored}
    for step in steps:
        was = step["was"]
        if not step["became"] and was["id"] not in result and (step["twin"] or was["text"] not in again):
            restored.insert(step["place"], was)
    return restored


def _written(item: Json, text: str, done: bool, member: str | None) -> Json:
    """Whoever rewords an item becomes its author, so that nobody can put words under another's name."""
    author = item["added_by"] if text == item["text"] else member
    return item | {"text": text, "done": bool(done), "added_by": author, "changed_by": member}


def _counterparts(items: Sequence[Json], given: Sequence[Json], *, by_place: bool = True) -> list[Json | None]:
    """Find each given item among the stored ones: by its id, else by its text, else as a rewording in its place."""
    left = {item["id"]: item for item in items}
    found = [left.pop(wanted.get("id"), None) for wanted in given]
    by_text: dict[str, deque[str]] = defaultdict(deque)
    for id, item in left.items():
        by_text[item["text"]].append(id)
    for place, wanted in enumerate(given):
        if found[place] is None and by_text[wanted["text"]]:
            found[place] = left.pop(by_text[wanted["text"]].popleft())
    if by_place and len(items) == len(given):
        found = [match or left.pop(item["id"], None) for match, item in zip(found, items, strict=True)]
    return found
