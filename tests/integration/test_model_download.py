import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from novaberg_app.embedded import chat_models
from novaberg_app.errors import SetupError
from novaberg_app.hub import Refused, download

CONTENT = bytes(range(256)) * 2**13
KINDS = ("template", "model")


class Hub(BaseHTTPRequestHandler):
    """Hands out CONTENT until its server's `allowance` of bytes is used up."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.honours_ranges else 0
        hub.requests.append((self.path, start))
        if hub.refuses and hub.refuses in self.path:
            self.send_error(403)
            return
        self.send_response(416 if start >= len(CONTENT) else 206 if start else 200)
        self.send_header("Content-Length", str(max(0, len(CONTENT) - start)))
        self.send_header("Content-Range", f"bytes */{len(CONTENT)}")
        self.send_header("X-Linked-Etag", f'"{hashlib.sha256(CONTENT).hexdigest()}"')
        self.end_headers()
        hub.allowance -= self.wfile.write(CONTENT[start : start + hub.allowance])


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setattr("novaberg_app.hub.time.sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.allowance, server.honours_ranges = [], 2**40, True
        server.refuses = "Qwen"
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda repo, name: f"{server.url}/{repo}/{name}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_an_interrupted_download_resumes_in_the_next_run(hub, tmp_path):
    target = tmp_path / "model.gguf"
    hub.allowance = 2**20
    with pytest.raises(SetupError, match="run it again to resume"):
        download(hub.url, target, {})
    assert not target.exists()

    hub.allowance = 2**20
    download(hub.url, target, {})
    assert target.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("have", "honours_ranges"), [(CONTENT[:99], False), (CONTENT, True), (CONTENT * 2, True)], ids=range(3)
)
def test_any_leftover_part_ends_as_the_right_file(hub, tmp_path, have, honours_ranges):
    hub.honours_ranges = honours_ranges
    (tmp_path / "model.part").write_bytes(have)
    download(hub.url, tmp_path / "model", {})
    assert (tmp_path / "model").read_bytes() == CONTENT


def test_a_damaged_download_is_thrown_away(hub, tmp_path):
    (tmp_path / "model.part").write_bytes(b"rubbish")
    with pytest.raises(SetupError, match="damaged"):
        download(hub.url, tmp_path / "model", {})
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def instant_conversion(monkeypatch):
    monkeypatch.setattr("novaberg_app.embedded.conversion.convert", lambda folder, target, template: target.touch())


def chosen(cache, keeps_smollm2=False):
    source = chat_models.choose(cache, keeps_smollm2=keeps_smollm2)
    chat_models.weights_of(cache, source)
    return source


def test_the_default_is_the_measured_model_whatever_the_hub_serves(hub, tmp_path, instant_conversion):
    hub.refuses = None
    assert chosen(tmp_path).name == "smollm3-3b"
    assert not any("Qwen" in path for path, _ in hub.requests)
    assert list((tmp_path / "downloads").glob("*/files/*")) == []

    hub.requests.clear()
    assert chosen(tmp_path) == chat_models.DEFAULT
    assert hub.requests == []


def test_a_model_that_the_hub_refuses_is_not_replaced_by_another(hub, tmp_path):
    with pytest.raises(Refused):
        chat_models.weights_of(tmp_path, chat_models.source_named("qwen3-4b"))


def test_somebody_who_has_been_talking_to_qwen_keeps_it(hub, tmp_path):
    hub.refuses = None
    chat_models.weights_of(tmp_path, chat_models.source_named("qwen3-4b"))
    (chat_models.store(tmp_path) / "qwen3-4b.usable").touch()
    assert chosen(tmp_path).name == "qwen3-4b"


def test_a_home_keeps_smollm2_until_the_default_is_named_once(hub, tmp_path, instant_conversion):
    smollm2 = chat_models.source_named("smollm2-1.7b")
    manifest = chat_models.store(tmp_path) / "manifests/registry.ollama.ai/library/smollm2-1.7b/latest"
    manifest.parent.mkdir(parents=True)
    manifest.touch()
    assert chat_models.choose(tmp_path, keeps_smollm2=True) == smollm2
    assert hub.requests == []

    chat_models.weights_of(tmp_path, chat_models.source_named("smollm3-3b"))
    assert chosen(tmp_path, keeps_smollm2=True) == chat_models.DEFAULT


def test_a_gguf_file_that_only_ollamas_store_holds_needs_no_download(hub, tmp_path):
    manifest = chat_models.store(tmp_path) / "manifests/registry.ollama.ai/library/qwen3-4b/latest"
    manifest.parent.mkdir(parents=True)
    layers = [{"mediaType": f"application/vnd.ollama.image.{kind}", "digest": f"sha256:{kind}"} for kind in KINDS]
    manifest.write_text(json.dumps({"layers": layers}))
    weights = chat_models.weights_of(tmp_path, chat_models.source_named("qwen3-4b"))
    assert (weights, hub.requests) == (chat_models.store(tmp_path) / "blobs/sha256-model", [])


def test_an_unknown_model_name_says_what_can_be_set():
    with pytest.raises(SetupError, match=r"qwen3-4b.*NOVABERG_LLM_URL"):
        chat_models.source_named("llama3:8b")


def test_a_description_that_is_no_json_is_fetched_anew(hub, tmp_path):
    left_over = tmp_path / "downloads" / chat_models.DEFAULT.name / "files" / "config.json"
    left_over.parent.mkdir(parents=True)
    left_over.write_text("<html>Sign in to this network</html>")
    with pytest.raises(SetupError, match="damaged"):
        chosen(tmp_path)
    assert not left_over.exists()
