import json
import os
import re
import signal
import socket
import stat
from contextlib import suppress

import psutil
import pytest
import requests

from novaberg_app.api.access import CSRF_HEADER
from tests.support.client import Client, wait_for
from tests.support.launched import Installation
from tests.support.scripted_model import Fail, ScriptedModel


@pytest.fixture(scope="module")
def scripted():
    with ScriptedModel() as server:
        yield server


@pytest.fixture(scope="module")
def running(tmp_path_factory, scripted):
    """In a private folder whose path has spaces and is too long for a socket."""
    private = tmp_path_factory.mktemp("up") / ("Zoë's long folder " * 6)
    private.mkdir(mode=0o700)
    with Installation(private / "my home", llm_url=scripted.url) as installation:
        installation.environment |= {"TZ": "Europe/Berlin", "LC_ALL": "de_DE.UTF-8", "PYTHONUTF8": "1"}
        installation.greeting = installation.up()
        yield installation


def are_gone(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(is_alive, processes))


def test_up_runs_what_no_url_replaces(running):
    names = sorted(name for name, _ in running.processes())
    assert names == ["api", "beat", "flower", "postgres", "redis", "worker", "worker"]
    assert requests.get(f"{running.url}/readyz").json()["status"] == "ok"


def test_the_printed_link_signs_in_a_user_made_from_this_machine(running):
    token = re.search(r"#sign-in=(\S+)", running.greeting)[1]
    browser = requests.Session()
    assert browser.post(f"{running.url}/api/v1/session", json={"token": token}, headers={CSRF_HEADER: "1"}).ok
    me = browser.get(f"{running.url}/api/v1/me").json()
    assert (me["timezone"], me["language"], me["guessed"]) == ("Europe/Berlin", "de", ["name", "timezone", "language"])


def test_servers_are_on_loopback_and_secrets_are_private(running):
    flower = json.loads(running.output_of("status", "--json"))["flower_url"]
    wait_for(lambda: answers(f"{flower}/healthcheck"), "Flower", seconds=120)
    password = (running.home / "flower_password").read_text().strip()
    assert requests.get(flower).status_code == 401
    assert requests.get(flower, auth=("novaberg", password)).ok

    children = psutil.Process(running.process.pid).children()
    assert not any(password in " ".join(child.cmdline()) for child in children)
    listening = [each for child in children for each in connections_of(child) if each.status == psutil.CONN_LISTEN]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in (running.home, running.home.parent)} == {0o700}
    assert stat.S_IMODE((running.home / "admin_key").stat().st_mode) == 0o600


def connections_of(process):
    """Root in a container may not look into another user's process."""
    with suppress(psutil.AccessDenied):
        return process.net_connections()
    return []


def answers(url):
    with suppress(requests.ConnectionError):
        return requests.get(url).ok


def test_the_terminal_chat_shows_both_emotions_and_retries_a_failed_message(running, scripted):
    scripted.say(Fail(), "Schön, dich zu sehen.")
    result = running.run("chat", typed="Hallo Nova, wie geht es dir?\n/retry\n")
    assert "status 500" in result.stderr
    assert re.search(r"Nova: Schön, dich zu sehen\.\n  you: \w+ [\d.]+, \w+ \| Nova: \w+ [\d.]+", result.stdout)
    owner = Client(running.url, running.output_of("user", "key").strip())
    assert [turn["role"] for turn in owner.items("/turns")] == ["assistant", "user"]
    assert "Terminal" not in [key["name"] for key in owner.items("/keys")]


def test_a_second_up_and_a_taken_port_are_refused(running, tmp_path):
    second = running.run("up")
    assert second.returncode == 1 and "already running" in second.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        other = Installation(tmp_path / "home", port=taken.getsockname()[1]).run("up")
    assert other.returncode == 1 and "Set NOVABERG_PORT" in other.stderr


def test_killed_children_come_back_on_the_same_addresses(running):
    user = Client(running.url, re.search(r"key: +(\S+)", running.output_of("user", "add", "Sam"))[1])
    killed = running.processes()
    for _, pid in killed:
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: len(set(running.processes()) - set(killed)) == len(killed), "new processes", seconds=120)
    wait_for(lambda: answers(f"{running.url}/readyz"), "the API", seconds=120)
    assert user.chat("Are you still there?")["reply"]
    user.settle()


def test_doctor_names_what_is_wrong(running):
    result = running.run("doctor", NOVABERG_LLM_URL=f"{running.url}/nowhere", NOVABERG_PROT="1")
    assert result.returncode == 1
    findings = dict(reversed(line.split()[:2]) for line in result.stdout.splitlines())
    assert [findings[name] for name in ("api", "database", "settings", "model")] == ["ok", "ok", "PROBLEM", "PROBLEM"]
    assert "NOVABERG_PROT" in result.stdout


def test_up_survives_being_killed_and_a_signal_stops_everything(running):
    first = psutil.Process(running.process.pid).children(recursive=True)
    running.process.kill()
    running.process.wait()
    assert "is not running.\n`novaberg up` was killed" in running.output_of("status")
    running.up()
    wait_for(lambda: are_gone(first), "the killed run's children to end")

    second = psutil.Process(running.process.pid).children(recursive=True)
    running.process.send_signal(signal.SIGTERM)
    assert running.process.wait(60) == 0
    wait_for(lambda: are_gone(second), "all children to end")
    assert running.processes() == []
    assert "Europe/Berlin" in running.output_of("user", "list")
