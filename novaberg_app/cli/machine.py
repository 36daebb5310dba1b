"""What this machine says about the person at it."""

import getpass
import os
import pwd
from contextlib import suppress

import tzlocal

from novaberg_app import clock
from novaberg_app.errors import InvalidInput


def person_name() -> str:
    try:
        login = getpass.getuser()
        full_name = pwd.getpwnam(login).pw_gecos.split(",")[0].split()
    except (KeyError, OSError):
        return os.environ.get("USER") or "Friend"
    if len(full_name) > 1 and full_name[0].istitle():
        return full_name[0]
    return "Friend" if os.getuid() == 0 else login.capitalize()


def timezone() -> str:
    with suppress(LookupError, OSError, ValueError, InvalidInput):
        return clock.zone(tzlocal.get_localzone_name() or "UTC").key
    return "UTC"


def language() -> str:
    locales = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    return "de" if next(filter(None, locales), "").startswith("de") else "en"
