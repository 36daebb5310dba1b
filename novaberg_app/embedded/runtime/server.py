"""The OpenAI-compatible interface of the writer. Run as a module, this is the server's process.

Beside the usual fields it takes `priority`, as vLLM does; `prompt_cache_key`, which names a conversation; and
`is_draft`, which says that the same request may soon come in earnest.
"""

import hmac
import json
import logging
import os
import select
import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from werkzeug.serving import make_server

from novaberg_app.embedded.process import LOOPBACK
from novaberg_app.embedded.runtime.adapters import Adapter, adapters_of
from novaberg_app.embedded.runtime.beginnings import Beginnings
from novaberg_app.embedded.runtime.writing import Answer, Writer
from novaberg_app.errors import Postponed, PromptTooLong


def create_app(writer: Writer, name: str, key: str, saved: Path, adapters: Mapping[str, Adapter]) -> Flask:
    app, beginnings = Flask(__name__), Beginnings(writer)

    @app.before_request
    def require_key() -> ResponseReturnValue | None:
        is_known = hmac.compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {key}".encode())
        return None if is_known or request.path == "/health" else _error("Invalid API key.", 401)

    app.add_url_rule("/health", "health", lambda: {"status": "ok"})
    app.add_url_rule("/v1/models", "models", lambda: {"object": "list", "data": [{"id": name, "object": "model"}]})
    app.register_error_handler(PromptTooLong, lambda error: _error(str(error), 400))

    @app.post("/v1/chat/completions")
    def complete() -> ResponseReturnValue:
        body = request.get_json()
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        adapter = adapters.get(schema.get("title")) if schema else None
        answer = Answer(
            # An adapter has learned what the instructions and the examples would say.
            writer.prompt_for(body["messages"][-1:] if adapter else body["messages"]),
            max_tokens=max(body.get("max_tokens", sys.maxsize), 1),
            temperature=body.get("temperature", 0.7),
            schema=schema,
            adapter=adapter,
            priority=body.get("priority", 0),
            conversation=body.get("prompt_cache_key", ""),
            is_unwanted=partial(_has_hung_up, request.environ["werkzeug.socket"]),
        )
        pieces = written(answer, is_draft=body.get("is_draft", False))
        if body.get("stream"):
            return Response(_events(pieces, answer), mimetype="text/event-stream")
        return _ending(answer, message={"role": "assistant", "content": "".join(pieces)})

    def written(answer: Answer, *, is_draft: bool) -> Iterator[str]:
        answer.tokens = beginnings.take(answer)
        yield from writer.write(answer)
        if is_draft:
            beginnings.start(answer)

    @app.put("/v1/saved_cache")
    def save_cache() -> ResponseReturnValue:
        writer.caches.save(request.get_json()["prompt_cache_key"], saved)
        return "", 204

    return app


def _events(pieces: Iterator[str], answer: Answer) -> Iterator[str]:
    with suppress(Postponed):
        for text in pieces:
            logprobs = None if answer.logprob is None else {"content": [{"token": text, "logprob": answer.logprob}]}
            choice = {"index": 0, "delta": {"content": text}, "logprobs": logprobs}
            yield f"data: {json.dumps({'choices': [choice]})}\n\n"
        yield f"data: {json.dumps(_ending(answer, delta={}))}\n\ndata: [DONE]\n\n"


def _ending(answer: Answer, **choice: Any) -> dict[str, Any]:
    usage = {"prompt_tokens": len(answer.prompt), "completion_tokens": len(answer.tokens)}
    return {
        "choices": [{"index": 0, "finish_reason": "length" if answer.is_cut else "stop", **choice}],
        "usage": {**usage, "prompt_tokens_details": {"cached_tokens": answer.cached_tokens}},
    }


def _has_hung_up(connection: socket.socket) -> bool:
    """The request has been read, so the only thing left to arrive is the connection's end."""
    return bool(select.select([connection], [], [], 0)[0])


def _error(message: str, status: int) -> ResponseReturnValue:
    return {"error": {"message": message}}, status


def _serve(folder: str, name: str, context: str, port: str, threads: str) -> None:
    # Reading a message comes before any model call, so the API must not have to share the cores with one.
    os.nice(5)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    reader, saved = os.environ.get("QUICK_READER"), Path(os.environ["MODEL_CACHE"])
    writer = Writer(Path(folder), int(context), int(threads), Path(reader) if reader else None)
    writer.caches.restore(saved)
    app = create_app(writer, name, os.environ["MODEL_KEY"], saved, adapters_of(name))
    print(f"Serving {name} on port {port}", flush=True)
    make_server(LOOPBACK, int(port), app, threaded=True).serve_forever()


if __name__ == "__main__":
    _serve(*sys.argv[1:])
