"""The answers that a channel can offer as buttons."""

from novaberg_app.channels.channel import QuickAnswer
from novaberg_app.llm.wording import Wording
from novaberg_app.store.models.turns import TurnRow


def quick_answers(turn: TurnRow, language: str) -> list[QuickAnswer]:
    words, awaiting = Wording(language), (turn.answer or {}).get("awaiting") or {}
    if turn.origin == "reminder" and turn.event_id:
        return [
            QuickAnswer(words.say(f"button.{key}"), words.say(f"button.{key}_message")) for key in ("done", "snooze")
        ]
    if awaiting.get("kind") == "offer" or awaiting.get("expects") == "yes_or_no":
        return [QuickAnswer(label, label) for label in (words.say("button.yes"), words.say("button.no"))]
    return [QuickAnswer(label, str(number)) for number, label in enumerate(awaiting.get("options", ()), 1)]
