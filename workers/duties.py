"""Loads the functions of the duties that `schedule` declares."""

from collections.abc import Callable
from pkgutil import resolve_name

from novaberg_app.services import Services
from workers.schedule import SCHEDULE

DUTIES: dict[str, Callable[[Services], object]] = {duty.name: resolve_name(duty.function) for duty in SCHEDULE}
