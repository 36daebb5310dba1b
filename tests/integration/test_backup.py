import stat
from contextlib import closing

import psycopg2
import pytest
from click.testing import CliRunner

from novaberg_app.cli import main
from tests.support.sharing import share


@pytest.fixture
def novaberg(tmp_path):
    def run(database, *arguments):
        variables = {"NOVABERG_HOME": str(tmp_path / "home"), "NOVABERG_DATABASE_URL": database}
        return CliRunner().invoke(main, list(map(str, arguments)), env=variables, catch_exceptions=False)

    return run


@pytest.fixture
def database_with(servers, novaberg):
    def create(name):
        url = servers.new_database()
        assert novaberg(url, "migrate").exit_code == novaberg(url, "user", "add", name).exit_code == 0
        return url

    return create


def query(url, statement):
    with closing(psycopg2.connect(url)) as connection, connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall()


def test_a_backup_of_the_running_service_restores_into_a_new_home(stack, user, novaberg, tmp_path):
    user.chat("My tortoise is called Günther 🐢")
    user.settle()
    source, file = stack.settings["database_url"], tmp_path / "my backup.dump"
    assert novaberg(source, "backup", file).exit_code == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    assert novaberg("", "restore", file).exit_code == 0
    assert novaberg("", "user", "keys", user.id).output == novaberg(source, "user", "keys", user.id).output != ""


def test_restoring_replaces_data_only_when_told_to(stack, user, database_with, novaberg, tmp_path):
    user.chat("I keep two beehives.")
    user.settle()
    source, target, file = stack.settings["database_url"], database_with("Only in the target"), tmp_path / "backup"
    novaberg(source, "backup", file)
    assert "--replace" in novaberg(target, "restore", file).output
    assert query(target, "SELECT name FROM users") == [("Only in the target",)]

    assert novaberg(target, "restore", file, "--replace").exit_code == 0
    turns = f"SELECT * FROM turns WHERE user_id = '{user.id}' ORDER BY seq"
    assert query(target, turns) == query(source, turns) != []
    assert ("Only in the target",) not in query(target, "SELECT name FROM users")


def test_a_restored_list_has_its_members_and_invitations(stack, user, servers, novaberg, tmp_path):
    path = share(user, stack.new_user("Kim"), stack.new_user("Lu"), items=["tea"])
    user.post(f"{path}/invitations")
    source, target, file = stack.settings["database_url"], servers.new_database(), tmp_path / "backup"
    assert novaberg(source, "backup", file).exit_code == novaberg(target, "restore", file).exit_code == 0

    id = path.rpartition("/")[2]
    for rows, count in (("notes WHERE id", 1), ("note_members WHERE note_id", 2), ("invitations WHERE note_id", 1)):
        statement = f"SELECT * FROM {rows} = '{id}' ORDER BY id"
        assert (query(target, statement), len(query(target, statement))) == (query(source, statement), count)
    query(target, f"DELETE FROM users WHERE id = '{user.id}' RETURNING 1")
    assert query(target, f"SELECT name FROM users JOIN notes ON user_id = users.id WHERE notes.id = '{id}'") == [
        ("Kim",)
    ]


def test_a_bad_file_changes_nothing(database_with, novaberg, tmp_path):
    url, file = database_with("Kim"), tmp_path / "backup"
    novaberg(url, "backup", file)
    whole = file.read_bytes()
    assert "already exists" in novaberg(url, "backup", file).output
    query(url, "UPDATE users SET name = 'Later' RETURNING id")

    for content in (b"", b"not a dump", whole[: len(whole) // 2], whole[:-40]):
        file.write_bytes(content)
        assert "damaged or not a backup" in novaberg(url, "restore", file, "--replace").output

    query(url, "UPDATE alembic_version SET version_num = 'from_the_future' RETURNING 1")
    novaberg(url, "backup", file, "--overwrite")
    assert "newer release" in novaberg(url, "restore", file, "--replace").output
    assert query(url, "SELECT name FROM users") == [("Later",)]
