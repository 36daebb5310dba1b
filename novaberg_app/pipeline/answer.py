"""The answer to a chat request, and the record that lets it be given again."""

from collections.abc import Sequence
from dataclasses import asdict

from novaberg_app import clock
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import Pair
from novaberg_app.drafts.checks.grounding import sources_of
from novaberg_app.planning.reports import awaiting_after
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.snapshots import plain
from novaberg_app.store.totals import Timing
from novaberg_app.work.run import Run
from novaberg_app.work.state import State


def record_of(run: Run, state: State, timings: Sequence[Timing]) -> Json:
    report = state.report
    record = {
        "user": state.user.to_json(),
        "nova": state.emotions.nova.to_json(),
        "vector": asdict(state.vector),
        "actions": list(report.actions) if report else [],
        "awaiting": awaiting_after(run, state),
        "recalled": [_shown(hit, state.pair.timezone) for hit in state.recalled],
        "sources": [_shown(hit, state.pair.timezone) for hit in sources_of(state)],
        "stopped": state.draft.stopped,
        "verdicts": state.draft.verdicts,
        "trace": [*map(_traced, timings)],
    }
    stored: Json = plain(record)
    return stored


def answer_of(reply: TurnRow, pair: Pair) -> Json:
    record = reply.answer or {}
    nova = record["nova"]
    return {
        "turn_id": reply.reply_to,
        "reply_id": reply.id,
        "character": pair.slug,
        "reply": reply.content,
        "nova_emotion": nova["emotion"],
        "nova_arousal": nova["arousal"],
        "nova_emotions_vektor": nova["direction"],
    } | record


def _shown(hit: Hit, zone: str) -> Json:
    return {
        "kind": hit.kind,
        "id": hit.id,
        "text": hit.text,
        "at": clock.iso(hit.at, zone),
        "score": round(hit.score, 4),
        "turn_ids": list(hit.turn_ids),
        "outdated": hit.outdated,
        "external_id": hit.external_id,
        "title": hit.title,
        "page": hit.page,
        "url": hit.url,
    }


def _traced(timing: Timing) -> Json:
    return {
        "node": timing.node,
        "ms": round(timing.seconds * 1000, 1),
        "llm_calls": timing.model_calls,
        "waited_ms": round(timing.seconds_waited * 1000, 1),
        "tokens_read": timing.tokens_read,
        "tokens_written": timing.tokens_written,
    }
