"""The rolling summary of what has left the history window."""

from collections.abc import Sequence
from uuid import UUID

from marshmallow import EXCLUDE, Schema, fields
from sqlalchemy.orm import Session

from novaberg_app.domain.sentences import sentences
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.llm.model import Message
from novaberg_app.llm.templates import prompt
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.recall.terms import content_words, stems, stems_of
from novaberg_app.store.jobs import add_job
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import as_corrected, latest

SUMMARY_TOKENS = 220
_MOST_TURNS = 400
_TOKENS_PER_TURN = {"user": 120, "assistant": 40}
# A summary words things anew, but most of its words must have been said.
_SHARE_SAID = 0.6


class SummarySchema(Schema):
    class Meta:
        unknown = EXCLUDE

    summary = fields.String(required=True)


def owe_summary(db: Session, user_id: UUID, character_id: UUID) -> None:
    add_job(db, "summary", user_id, character_id, key=f"summary:{character_id}")


def turns_to_summarise(db: Session, character: CharacterRow) -> list[Turn]:
    """Return those between the summary's end and the window's start, oldest first."""
    between = (
        TurnRow.seq > character.summary_through,
        TurnRow.seq < character.window_start,
        ~TurnRow.hidden,
        ~TurnRow.outside,
    )
    return as_corrected(db, db.scalars(latest(character.id).where(*between).limit(_MOST_TURNS)).all()[::-1])


def messages_for(pair: Pair, so_far: str, turns: Sequence[Turn], tokens: int) -> list[Message]:
    """Where not all turns fit, those of which something was kept go first."""
    names = {"user": pair.user_name, "assistant": pair.name}
    lines: dict[int, str] = {}
    for turn in sorted(turns, key=lambda turn: (not turn.gist, turn.role != "user", -turn.seq)):
        line = f"{names[turn.role]}: {clip(' '.join(turn.content.split()), _TOKENS_PER_TURN[turn.role])}"
        tokens -= estimate_tokens(line)
        if tokens < 0:
            break
        lines[turn.seq] = line
    told = prompt("summary_input", summary=so_far or "-", lines="\n".join(lines[seq] for seq in sorted(lines)))
    return [Message("system", prompt("summary", user=pair.user_name, character=pair.name)), Message("user", told)]


def checked(proposed: str, pair: Pair, so_far: str, turns: Sequence[Turn]) -> str:
    """Return the model's sentences that rest on what was said. Without any, the user's own most telling sentences."""
    said = set().union(stems_of(f"{so_far} {pair.user_name} {pair.name}"), *(stems_of(turn.content) for turn in turns))
    grounded = [sentence for sentence in sentences(proposed) if _rests_on(sentence, said)]
    return clip(" ".join(grounded), SUMMARY_TOKENS) if grounded else _excerpts(pair, so_far, turns)


def _rests_on(sentence: str, said: set[str]) -> bool:
    words = content_words(sentence)
    return bool(words) and sum(not said.isdisjoint(stems(word)) for word in words) >= _SHARE_SAID * len(words)


def _excerpts(pair: Pair, so_far: str, turns: Sequence[Turn]) -> str:
    new = [f"{pair.user_name}: {turn.gist.splitlines()[0]}" for turn in turns if turn.role == "user" and turn.gist]
    lines = list(dict.fromkeys([*so_far.splitlines(), *new]))
    while len(lines) > 1 and estimate_tokens("\n".join(lines)) > SUMMARY_TOKENS:
        del lines[0]
    return clip("\n".join(lines), SUMMARY_TOKENS)
