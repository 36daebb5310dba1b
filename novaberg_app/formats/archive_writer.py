"""All of a user's data as one JSON document, written as a stream from one moment's view of the database."""

import json
from collections.abc import Iterator
from uuid import UUID

from sqlalchemy import select

from novaberg_app import clock
from novaberg_app.formats.archive_layout import FORMAT, SECTIONS, SETTINGS, VERSION
from novaberg_app.store.database import Database
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.snapshots import plain

_ROWS_AT_ONCE = 500


def write_archive(database: Database, user_id: UUID) -> Iterator[str]:
    with database.session() as db:
        db.connection(execution_options={"isolation_level": "REPEATABLE READ"})
        user = db.get_one(UserRow, user_id)
        settings = {name: getattr(user, name) for name in ("id", *SETTINGS)}
        head = {"format": FORMAT, "version": VERSION, "exported_at": clock.now(), "user": settings}
        yield _json(head).removesuffix("}")
        for name, section in SECTIONS.items():
            columns = section.table.__table__.c
            order = (columns[key[1:]].desc() if key[0] == "-" else columns[key] for key in (*section.order, "id"))
            theirs = section.whose(user_id) if section.whose else columns["user_id"] == user_id
            query = select(*section.columns.values()).where(theirs, *section.only).order_by(*order)
            yield f',\n"{name}": ['
            found = db.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
            for index, rows in enumerate(found.partitions()):
                shown = (section.exported(dict(row), user_id) for row in rows)
                yield ("," if index else "") + ",".join(f"\n{_json(row)}" for row in shown)
            yield "]"
        yield "}\n"


def _json(value: object) -> str:
    return json.dumps(plain(value), ensure_ascii=False)
