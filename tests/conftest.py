"""One running service for all tests that can share it. Each test has a user of its own."""

import re

import pytest
from hypothesis import settings
from sqlalchemy import delete, select

from novaberg_app.nlp.encoder import fetch_encoder
from novaberg_app.nlp.reranker import fetch_reranker
from novaberg_app.nlp.verifier_files import fetch_verifier
from novaberg_app.settings import Settings
from novaberg_app.store.models.work import JobRow
from tests.support.client import wait_for
from tests.support.receivers import BotApi
from tests.support.recordings import SMALLEST_WHISPER
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack
from tests.support.world import World

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def servers():
    fetch_encoder(Settings.from_env().cache)
    fetch_verifier(Settings.from_env().cache)
    fetch_reranker(Settings.from_env().cache)
    with running_servers() as running:
        yield running


@pytest.fixture(scope="session")
def bot():
    with BotApi() as api:
        yield api


@pytest.fixture(scope="session")
def shared_world():
    with World() as running:
        yield running


@pytest.fixture
def world(shared_world):
    shared_world.reset()
    return shared_world


@pytest.fixture(scope="session")
def shared_stack(servers, bot, shared_world, tmp_path_factory):
    (programs := tmp_path_factory.mktemp("operator") / "mcp.json").write_text('{"mcpServers": {}}')
    reach = {"outbound_hosts": "127.0.0.1", "telegram_url": bot.url, "telegram_token": bot.TOKEN}
    reach |= {"search_url": shared_world.url, "weather_url": shared_world.url, "mcp_servers": programs}
    with Stack(servers, STEADY, speech_model=SMALLEST_WHISPER, **reach) as running:
        yield running


@pytest.fixture
def stack(shared_stack):
    """Nothing is promoted or reflected on by itself here. To move the clock or kill a process, make your own."""
    shared_stack.model.reset()
    yield shared_stack
    # Or this test's leftover work would call the next test's model.
    shared_stack.model.reset()
    wait_for(lambda: _drop_jobs_at_rest(shared_stack), "the steps that are under way")


def _drop_jobs_at_rest(stack):
    """Return whether no job is left. A step that is under way would call the model even without its row."""
    with stack.services.database.transaction() as db:
        db.execute(delete(JobRow).where(JobRow.status != "running"))
        return db.scalar(select(JobRow.id).limit(1)) is None


@pytest.fixture
def model(stack):
    return stack.model


@pytest.fixture
def user(stack):
    """Sam, who speaks English and lives in Europe/Berlin."""
    return stack.new_user()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed:
        for running in (value for value in getattr(item, "funcargs", {}).values() if isinstance(value, Stack)):
            problems = [
                line for line in running.logs().splitlines() if re.search("warning|error|Error|Traceback", line)
            ]
            report.sections.append(("service logs", "\n".join(problems[-40:])))
            break
    return report
