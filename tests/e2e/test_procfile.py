import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import requests

from novaberg_app.embedded.process import free_port
from tests.support.client import Client, wait_for
from tests.support.launched import ROOT, Installation
from tests.support.scripted_model import DEFAULT_REPLY, ScriptedModel

HONCHO = [sys.executable, "-m", "honcho", f"--env={os.devnull}", "start"]


def fetch(url, **options):
    with suppress(requests.ConnectionError):
        return requests.get(url, **options)


def test_the_procfile_runs_the_service_on_outside_servers_without_local_state(servers, tmp_path):
    flower_port = free_port()
    flower = f"http://127.0.0.1:{flower_port}"
    with ScriptedModel() as model:
        urls = {"database_url": servers.new_database(), "redis_url": servers.new_redis(), "llm_url": model.url}
        installation = Installation(tmp_path / "home", admin_key="sesame", **urls)
        environment = installation.environment | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "FLOWER_PORT": str(flower_port),
            "FLOWER_UNAUTHENTICATED_API": "false",
        }
        subprocess.run([*HONCHO, "release"], cwd=ROOT, env=environment, check=True)
        honcho = subprocess.Popen([*HONCHO, "web", "worker", "beat", "flower"], cwd=ROOT, env=environment)
        try:
            wait_for(lambda: fetch(f"{installation.url}/readyz"), "the API", seconds=200)
            wait_for(lambda: fetch(f"{flower}/healthcheck"), "Flower", seconds=120)
            created = Client(installation.url, "sesame").post("/users", name="Sam", timezone="UTC", language="en")
            user = Client(installation.url, created["key"])

            def flower_shows_a_chain():
                assert user.chat("Good evening, Nova.")["reply"] == DEFAULT_REPLY
                user.settle()
                return "dispatcher" in fetch(f"{flower}/api/tasks", auth=("novaberg", "sesame")).text

            wait_for(flower_shows_a_chain, "a chain in Flower", seconds=120)
            assert fetch(flower).status_code == 401
        finally:
            honcho.terminate()
            honcho.wait(60)
    assert not installation.home.exists()
