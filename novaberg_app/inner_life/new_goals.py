"""New goals from what keeps coming up, and new drive for those that still do."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime

from novaberg_app.domain.reading import Emotion
from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.emotion.canon import valence
from novaberg_app.emotion.drive import INACTIVE_BELOW
from novaberg_app.inner_life.goals import MAX_GOALS, motivation_of, topic_of
from novaberg_app.inner_life.recurring import SAME_TOPIC, Topic
from novaberg_app.llm.wording import Wording
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.store.models.inner_life import GoalRow

MAX_FORMED_GOALS = 5
FRESH_MOTIVATION = 0.8

_FEELING_FOR: dict[str, Emotion] = {"positive": "joy", "neutral": "curiosity", "negative": "hope"}


def goal_writes(
    encoder: Encoder,
    pair: Pair,
    goals: Sequence[GoalRow],
    topics: Sequence[Topic],
    name_of: Callable[[Topic], str | None],
    now: datetime,
) -> list[Write]:
    """Faded goals of her own go, recurring ones are renewed, and at most one is formed."""
    formed = [goal for goal in goals if goal.origin == "formed"]
    faded = [goal for goal in formed if motivation_of(goal, now) < INACTIVE_BELOW]
    writes = [Write("goals", "delete", source="implicit", target_id=goal.id) for goal in faded]
    kept = [goal for goal in goals if goal not in faded]
    room = len(formed) - len(faded) < MAX_FORMED_GOALS and len(kept) < MAX_GOALS
    for topic in topics:
        fresh = {"motivation": FRESH_MOTIVATION, "motivated_at": min(now, max(turn.at for turn in topic.turns))}
        known = next((goal for goal in kept if _is_about(encoder, goal, topic)), None)
        if known and known.origin == "formed":
            writes.append(Write("goals", "update", fresh, "implicit", known.id))
        elif known is None and room:
            room = False
            if name := name_of(topic):
                writes.append(Write("goals", "create", fresh | _new_goal(pair, topic, name), "implicit"))
    return writes


def _is_about(encoder: Encoder, goal: GoalRow, topic: Topic) -> bool:
    same_source = not {turn.id for turn in topic.turns}.isdisjoint(goal.turn_ids)
    return same_source or float(topic_of(encoder, goal.text) @ topic.centre) >= SAME_TOPIC


def _new_goal(pair: Pair, topic: Topic, name: str) -> dict[str, object]:
    moods = Counter(valence(turn.reading.emotion) for turn in topic.turns if turn.reading)
    return {
        "character_id": pair.id,
        "text": Wording(pair.language).say("goal.formed", topic=name),
        "emotion": _FEELING_FOR[max(moods, key=moods.__getitem__, default="neutral")],
        "horizon": "mid",
        "origin": "formed",
        "turn_ids": [turn.id for turn in topic.turns],
    }
