"""The words for goals, profiles and impulses."""

from typing import Literal

Horizon = Literal["short", "mid", "long"]
GoalOrigin = Literal["persona", "user", "formed"]
Aspect = Literal["core", "current_concerns", "way_of_talking", "emotional_baseline", "relationship"]
ImpulseReason = Literal["check_in", "follow_up", "goal"]
