"""Completes requests that lean on what was just written, or that name the hour of an alarm."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time

from novaberg_app import packs
from novaberg_app.language.names import likeness
from novaberg_app.language.requests.request import MessageContext, Request
from novaberg_app.language.requests.words import has
from novaberg_app.language.times.parts import USUAL_TIMES

_DAY_SECONDS = 86_400
_EVENING, _MORNING, _DAY_BEFORE = (packs.words(f"leads.{name}") for name in ("evening", "morning", "day_before"))
_NAMING = packs.words("leads.naming")


def with_hour_of_alarm(request: Request, said: str, setting: MessageContext) -> Request:
    """Have "the evening before" ring in the evening, and not 24 hours ahead."""
    if request.lead_seconds is None:
        return request
    days = request.lead_seconds // _DAY_SECONDS or float(has(_DAY_BEFORE, said))
    hour: time | None = None
    if request.verb == "alarm" and days:
        hours = (each.value for each in setting.times(said) if "day" in each.open)
        hour = next((each.time() for each in hours if isinstance(each, datetime)), None)
    if hour and request.when and "day" in request.when.open:
        request = replace(request, when=None)
    if has(_EVENING, said):
        hour = hour.replace(hour=hour.hour % 12 + 12) if hour else USUAL_TIMES["evening"]
    elif has(_MORNING, said):
        hour = hour or USUAL_TIMES["morning"]
    return replace(request, lead_seconds=days * _DAY_SECONDS, lead_at=f"{hour:%H:%M}") if hour else request


def about_the_last_item(request: Request, said: str, items: Sequence[str]) -> Request:
    """After "add milk", "I meant oat milk" rewords that item, and not the list's name."""
    if request.verb != "rename" or request.title or request.items or not items or has(_NAMING, said):
        return request
    closest = max(reversed(items), key=lambda item: likeness(item, request.text))
    is_a_guess = len(items) > 1 and not likeness(closest, request.text)
    return replace(request, title=closest, items=(closest,), confirm=is_a_guess)
