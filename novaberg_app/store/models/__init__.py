"""The tables, one module for each area. Importing this package registers them all."""

from novaberg_app.store.models import actions, memory, people, turns, work
from novaberg_app.store.models.base import Base

__all__ = ["Base", "actions", "memory", "people", "turns", "work"]
