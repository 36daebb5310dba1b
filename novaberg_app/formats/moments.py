"""Times as chat programs write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from novaberg_app import clock

# SillyTavern's own, such as "2024-6-5 @15h 04m 05s 123ms".
_WITH_UNITS = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@ ?(\d\d?)h ?(\d\d?)m ?(\d\d?)s")
_LARGEST_SECONDS = 1e11


def moment_from(value: object, zone: str) -> datetime | None:
    """Epoch seconds or milliseconds, ISO, or a date with its month in words. Without an offset it is local."""
    with suppress(ValueError, OverflowError, OSError):
        moment = _parse(value)
        if moment and 1971 <= moment.year <= 2200:
            return clock.to_utc(moment, zone)
    return None


def _parse(value: object) -> datetime | None:
    text = str(value).strip()[:80]
    if re.fullmatch(r"\d+(\.\d+)?", text):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number > _LARGEST_SECONDS else number, UTC)
    if found := _WITH_UNITS.match(text):
        return datetime.strptime(" ".join(found.groups()), "%Y %m %d %H %M %S")  # noqa: DTZ007 - local by definition
    # 01/02/2024 could be either month, so only forms that leave no doubt are read.
    if re.match(r"\d{4}-\d", text) or (re.search(r"[A-Za-z]{3}", text) and re.search(r"\d{4}", text)):
        return parser.parse(text)
    return None
