"""Facts: found by rules and by a model, checked against the speaker's words, and kept with their history."""

from novaberg_app.memory.facts.writes import remember_write

__all__ = ["remember_write"]
