import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from novaberg_app.embedded import chat_models
from novaberg_app.errors import SetupError
from novaberg_app.hub import Refused, download

# JSON, so that it also passes for a tokenizer.
CONTENT = json.dumps({"vocab": list(range(250_000))}).encode().ljust(2**21)


class Hub(BaseHTTPRequestHandler):
    """Hands out CONTENT until its server's `allowance` of bytes is used up."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.honours_ranges else 0
        hub.requests.append((self.path, start))
        if "Qwen" in self.path:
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


def test_a_refused_default_gives_way_to_the_fallback_for_good(hub, tmp_path, monkeypatch, capsys):
    def import_instantly(source, weights, folder, binaries):
        assert "pre_tokenizer" in json.loads((weights / "tokenizer.json").read_text())
        (folder / "models/blobs").mkdir(parents=True)
        (weights / "model.safetensors").rename(folder / "models/blobs/sha256-1")
        for name in (source.name, source.background_name):
            manifest = chat_models._manifest(folder / "models", name)
            manifest.parent.mkdir(parents=True)
            manifest.write_text('{"config": {"digest": "sha256:1"}, "layers": []}')

    monkeypatch.setattr(chat_models, "_convert", import_instantly)
    monkeypatch.setattr(chat_models.ollama, "fetch", lambda cache: cache)
    assert chat_models.provide(tmp_path) == chat_models.FALLBACK
    assert "English only" in capsys.readouterr().err

    hub.requests.clear()
    assert chat_models.provide(tmp_path) == chat_models.FALLBACK
    assert hub.requests == []
    with pytest.raises(Refused):
        chat_models.provide(tmp_path, "qwen3-4b")


def test_an_unknown_model_name_says_what_can_be_set(tmp_path):
    with pytest.raises(SetupError, match=r"qwen3-4b.*NOVABERG_LLM_URL"):
        chat_models.provide(tmp_path, "llama3:8b")


def test_a_tokenizer_that_is_no_json_is_fetched_anew(hub, tmp_path):
    left_over = tmp_path / "downloads" / chat_models.FALLBACK.name / "files" / "tokenizer.json"
    left_over.parent.mkdir(parents=True)
    left_over.write_text("<html>Sign in to this network</html>")
    with pytest.raises(SetupError, match="damaged"):
        chat_models.provide(tmp_path)
    assert not left_over.exists()
