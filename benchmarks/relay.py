"""Lets the scripted model of a test stack pass calls on to the real one in NOVABERG_LLM_URL."""

import json
from pathlib import Path

from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome, whole_text
from novaberg_app.settings import Settings
from tests.support.scripted_model import Reply, schema_of


class Relay:
    """Passes the service's calls on to the real model, counts them, and keeps the answers for a later run."""

    def __init__(self, kept: Path | None) -> None:
        self._model = connect(Settings.from_env())
        self._kept = kept
        self._answers = json.loads(kept.read_text()) if kept and kept.exists() else {}
        self.calls = 0

    def __call__(self, body: dict) -> Reply:
        self.calls += 1
        key = json.dumps([*body["messages"], *([schema_of(body)] if schema_of(body) else [])])
        if key not in self._answers:
            messages, outcome = [Message(**message) for message in body["messages"]], Outcome()
            call = Call(messages, body["max_tokens"], body["temperature"], schema_of(body))
            self._answers[key] = (whole_text(self._model, call, outcome), outcome.cut, outcome.logprobs)
            if self._kept:
                self._kept.write_text(json.dumps(self._answers))
        text, cut, scored = self._answers[key]
        return Reply(text, [piece for piece, _ in scored] or None, [logprob for _, logprob in scored], cut=cut)
