"""The tables, one module for each area. Importing this package registers them all."""

from novaberg_app.store.models import actions, channels, imports, inner_life, memory, people, turns, work
from novaberg_app.store.models.base import Base

__all__ = ["Base", "actions", "channels", "imports", "inner_life", "memory", "people", "turns", "work"]
