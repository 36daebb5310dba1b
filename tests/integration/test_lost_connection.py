"""Postgres goes away between the last statement and the connection's return to its pool."""

from contextlib import closing, suppress

import pytest
from sqlalchemy import event, func, select

from novaberg_app.formats.archive_writer import write_archive
from novaberg_app.store.accounts import holder_of
from novaberg_app.store.database import DATABASE_AWAY, Database

READS = {
    "key": lambda database, holder, key: holder_of(database, key, "full"),
    "archive": lambda database, holder, key: list(write_archive(database, holder.user_id)),
}


@pytest.mark.parametrize("read", READS)
def test_it_counts_as_an_outage_and_the_pool_keeps_its_place(stack, user, read):
    holder, ended = holder_of(stack.services.database, user.key, "full"), []

    def end(connection, *_):
        with stack.services.database.transaction() as db:
            ended.append(db.scalar(select(func.pg_terminate_backend(connection.get_backend_pid(), 5000))))

    with closing(Database(stack.settings["database_url"])) as database:
        # The driver resets only a connection that was used before.
        holder_of(database, user.key, "full")
        event.listen(database.engine, "reset", end)
        with suppress(*DATABASE_AWAY):
            READS[read](database, holder, user.key)
        assert ended == [True]
        assert database.engine.pool.checkedout() == 0
        event.remove(database.engine, "reset", end)
        assert holder_of(database, user.key, "full") == holder
