"""A model server for tests, on loopback, that speaks Ollama's API and OpenAI's and says what it is told to."""

import hashlib
import json
import re
import select
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DEFAULT_REPLY = "I see. Tell me more."
MODEL_NAME = "scripted"


@dataclass
class Reply:
    """An answer with everything that can go wrong. A plain string, or a dict for JSON, is short for `Reply(text)`."""

    text: str = ""
    chunks: list | None = None  # sent one by one in place of `text`
    logprobs: list | None = None  # one for each of the `chunks`, which only OpenAI's format carries
    reasoning: str = ""  # goes into the reasoning field
    cut: bool = False  # ends with the finish reason "length"
    delay: float = 0  # seconds before the first byte
    pause: float = 0  # seconds after each chunk
    ending: str = "normal"  # after the chunks: "drop" the connection, send an "error" event, or "hang"
    arguments: dict | None = None  # with which it calls the tool that it was offered


@dataclass
class Fail:
    status: int = 500
    message: str = "scripted failure"
    retry_after: int | None = None


@dataclass
class Raw:
    """A body of exactly these pieces of bytes."""

    pieces: list
    content_type: str = "text/event-stream"


@dataclass
class Hang:
    """No answer until the client hangs up or `reset` is called."""


def schema_of(body):
    """The JSON schema of a request in either format, or None for a plain call."""
    return body.get("format") or body.get("response_format", {}).get("json_schema", {}).get("schema")


def prompt_of(body):
    contents = (message["content"] for message in body["messages"])
    return "\n".join(each if isinstance(each, str) else each[-1]["text"] for each in contents)


def minimal_answer(schema):
    if "const" in schema or "enum" in schema:
        return schema["const"] if "const" in schema else schema["enum"][0]
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return minimal_answer(options[0])
    kind = schema.get("type", "object")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        return {name: minimal_answer(part) for name, part in schema.get("properties", {}).items()}
    if kind == "array":
        return [minimal_answer(schema.get("items", {})) for _ in range(schema.get("minItems", 0))]
    if kind == "string":
        return "x" * schema.get("minLength", 0)
    return {"boolean": False, "null": None}.get(kind, schema.get("minimum", 0))


class ScriptedModel:
    """Listens from construction until `close`; also a context manager.

    A plain call gets the next reply queued by `say`. Otherwise `respond(body)` is asked, and if that is unset or
    returns None, the answer is DEFAULT_REPLY or the smallest JSON that fits the schema.
    A call for one token only warms the cache, and is kept apart.
    With `down` set, every connection is dropped unanswered and unrecorded.
    """

    def __init__(self):
        self._released = threading.Event()
        self.reset()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.ollama_url = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.ollama_url}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self):
        self._released.set()
        self._released = threading.Event()
        self._queue = deque()
        self.calls = []
        self.warming_calls = []
        self.embedding_calls = []
        self.authorizations = []
        self.hung_up = threading.Event()
        self.respond = None
        self.down = False
        self.models = [MODEL_NAME]
        self.listed = {}  # by name, what else Ollama's list says of a model
        self.dimensions = 64
        self.abilities = None  # "vision" and "tools", as Ollama and llama.cpp tell them; None if the server does not

    def say(self, *replies):
        self._queue.extend(replies)

    @property
    def plain_calls(self):
        return [body for body in self.calls if not schema_of(body)]

    def close(self):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def answer(self, body):
        if 1 in (body.get("max_tokens"), body.get("options", {}).get("num_predict")):
            self.warming_calls.append(body)
            return Reply("A", cut=True)
        self.calls.append(body)
        schema = schema_of(body)
        answer = None
        if not schema:
            with suppress(IndexError):
                answer = self._queue.popleft()
        if answer is None and self.respond:
            answer = self.respond(body)
        if answer is None:
            answer = minimal_answer(schema) if schema else DEFAULT_REPLY
        if isinstance(answer, dict | list):
            answer = json.dumps(answer, ensure_ascii=False)
        return Reply(answer) if isinstance(answer, str) else answer

    def embed(self, text):
        """Texts that share words get similar vectors."""
        vector = [0.01] * self.dimensions
        for word in re.findall(r"\w+", text.lower()):
            vector[int.from_bytes(hashlib.sha256(word.encode()).digest()[:4]) % self.dimensions] += 1
        return vector


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.model = self.server.model
        self.released = self.model._released
        if not self.model.down:
            with suppress(ConnectionError):
                self.handle_one_request()

    def do_GET(self):
        if self.path == "/v1/models":
            self._json({"object": "list", "data": [{"id": name, "object": "model"} for name in self.model.models]})
        elif self.path == "/api/tags":
            self._json({"models": [{"name": name, **self.model.listed.get(name, {})} for name in self.model.models]})
        elif self.path.startswith("/props?") and (able := self.model.abilities) is not None:
            caps = {"supports_tool_calls": "tools" in able}
            self._json({"modalities": {"vision": "vision" in able, "audio": False}, "chat_template_caps": caps})
        else:
            self._json({"error": "not found"}, 404)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.model.authorizations.append(self.headers.get("Authorization"))
        if self.path == "/v1/embeddings":
            self.model.embedding_calls.append(body)
            texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
            self._json({"data": [{"index": i, "embedding": self.model.embed(text)} for i, text in enumerate(texts)]})
        elif self.path == "/api/show" and self.model.abilities is not None:
            self._json({"capabilities": ["completion", *self.model.abilities]})
        elif self.path in ("/v1/chat/completions", "/v1beta/openai/chat/completions", "/api/chat"):
            self._chat(body, _Ollama if self.path == "/api/chat" else _OpenAI)
        else:
            self._json({"error": "not found"}, 404)

    def _chat(self, body, wire):
        answer = self.model.answer(body)
        if isinstance(answer, Hang):
            self._hang()
        elif isinstance(answer, Fail):
            self._json(wire.error(answer.message), answer.status, answer.retry_after)
        elif isinstance(answer, Raw):
            self._start(answer.content_type)
            for piece in [*answer.pieces, b""]:
                self._send(piece)
        else:
            self.released.wait(answer.delay)
            chunks = re.findall(r"\s*\S+|\s+", answer.text) if answer.chunks is None else answer.chunks
            if body.get("stream", wire is _Ollama):
                self._stream(answer, chunks, wire)
            else:
                self._json(wire.whole("".join(chunks), answer.cut))

    def _stream(self, reply, chunks, wire):
        self._start(wire.content_type)
        self._send(wire.frame(wire.delta("", reply.reasoning)))
        for at, chunk in enumerate(chunks):
            event = wire.delta(chunk, "")
            if reply.logprobs:
                event["choices"][0]["logprobs"] = {"content": [{"token": chunk, "logprob": reply.logprobs[at]}]}
            self._send(wire.frame(event))
            self.released.wait(reply.pause)
        for event in wire.tool_call(reply.arguments) if reply.arguments else ():
            self._send(wire.frame(event))
        if reply.ending == "hang":
            self._hang()
        elif reply.ending != "drop":
            failed = reply.ending == "error"
            self._send(wire.frame(wire.error("scripted failure")) if failed else wire.end(reply.cut, len(chunks)))
            self._send(b"")

    def _hang(self):
        hung_up = self.model.hung_up
        while not self.released.is_set():
            if select.select([self.connection], [], [], 0.05)[0]:
                hung_up.set()
                return

    def _start(self, content_type, status=200, retry_after=None):
        self.send_response(status)
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.send_header("Content-Type", content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()

    def _send(self, piece):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    def _json(self, value, status=200, retry_after=None):
        self._start("application/json", status, retry_after)
        self._send(_encode(value))
        self._send(b"")


def _encode(value):
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace")


class _Ollama:
    content_type = "application/x-ndjson"

    @staticmethod
    def frame(event):
        return _encode(event) + b"\n"

    @staticmethod
    def delta(text, reasoning):
        return {"message": {"role": "assistant", "content": text, "thinking": reasoning}, "done": False}

    @staticmethod
    def tool_call(arguments):
        call = {"function": {"name": "tool", "arguments": arguments}}
        return [{"message": {"role": "assistant", "content": "", "tool_calls": [call]}, "done": False}]

    @classmethod
    def whole(cls, text, cut):
        return {**cls.delta(text, ""), "done": True, "done_reason": "length" if cut else "stop"}

    @classmethod
    def end(cls, cut, tokens):
        return cls.frame({**cls.whole("", cut), "prompt_eval_count": 10, "eval_count": tokens})

    @staticmethod
    def error(message):
        return {"error": message}


class _OpenAI:
    content_type = "text/event-stream"

    @staticmethod
    def frame(event):
        return b"data: " + _encode(event) + b"\n\n"

    @staticmethod
    def delta(text, reasoning):
        return {"choices": [{"index": 0, "delta": {"content": text or None, "reasoning_content": reasoning or None}}]}

    @staticmethod
    def tool_call(arguments):
        text = json.dumps(arguments)
        pieces = [{"name": "tool"}, {"arguments": text[:4]}, {"arguments": text[4:]}]
        return [{"choices": [{"delta": {"tool_calls": [{"index": 0, "function": each}]}}]} for each in pieces]

    @staticmethod
    def whole(text, cut):
        message = {"role": "assistant", "content": text}
        return {"choices": [{"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}]}

    @classmethod
    def end(cls, cut, tokens):
        finish = {"choices": [{"index": 0, "delta": {}, "finish_reason": "length" if cut else "stop"}]}
        usage = {"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": tokens}}
        return cls.frame(finish) + cls.frame(usage) + b"data: [DONE]\n\n"

    @staticmethod
    def error(message):
        return {"error": {"message": message, "type": "server_error"}}
