"""What beat sends, and how often."""

from typing import Any

SECONDS_BETWEEN = {
    "sweep": 1.0,
    "remind": 1.0,
    "notify": 1.0,
    "consolidate": 10.0,
    "notice_embedder": 60.0,
    "look_for_reflections": 30.0,
    "look_for_impulses": 60.0,
    "tidy": 600.0,
}


def beat_schedule() -> dict[str, dict[str, Any]]:
    # Ticks that piled up while the workers were down expire, instead of all running.
    return {
        name: {"task": f"novaberg.{name}", "schedule": seconds, "options": {"queue": "timely", "expires": seconds * 5}}
        for name, seconds in SECONDS_BETWEEN.items()
    }
