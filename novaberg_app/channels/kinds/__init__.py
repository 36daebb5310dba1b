"""The kinds of channel. A module here with a `CHANNEL` is found by itself, and its name is the `kind` in the API."""

import pkgutil
from functools import cache
from importlib import import_module

from novaberg_app.channels.channel import Channel


@cache
def channel_kinds() -> dict[str, Channel]:
    return {each.name: import_module(f"{__name__}.{each.name}").CHANNEL for each in pkgutil.iter_modules(__path__)}
