"""An iCalendar file as components, one at a time, however it was saved."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO

from icalendar.parser import Contentline

from novaberg_app.domain.text import storable
from novaberg_app.errors import TooLarge, because
from novaberg_app.formats.decoding import as_text, reading, wide_encoding_of
from novaberg_app.formats.records import BrokenFile

_LONGEST_LINE = 2**18
_MOST_CHARACTERS_IN_A_COMPONENT = 2**22
_DEEPEST = 8
_UNREAD = ("ATTACH", "ATTENDEE", "ORGANIZER", "X-ALT-DESC", "X-APPLE")


@dataclass(frozen=True)
class Property:
    value: str
    parameters: dict[str, str]


@dataclass
class Component:
    name: str
    properties: dict[str, list[Property]] = field(default_factory=lambda: defaultdict(list))
    parts: list["Component"] = field(default_factory=list)

    def first(self, name: str) -> Property | None:
        return next(iter(self.properties.get(name, ())), None)

    def text(self, name: str) -> str:
        found = self.first(name)
        return found.value.strip() if found else ""


def components_in(file: IO[bytes]) -> Iterator[tuple[Component, Component]]:
    return components_of(_unfolded(file))


def components_of(lines: Iterable[str]) -> Iterator[tuple[Component, Component]]:
    """Yield each child of a calendar, with the calendar as far as it has been read. The lines are unfolded."""
    calendar, size = Component("VCALENDAR"), 0
    open_ones: list[Component] = []
    for line in lines:
        name, found = parsed_line(line)
        if name == "BEGIN":
            open_ones.append(Component(found.value.strip().upper()))
            calendar = open_ones[-1] if open_ones[-1].name == "VCALENDAR" else calendar
        elif name == "END":
            if not open_ones or open_ones[-1].name != found.value.strip().upper():
                missing = f"END:{open_ones[-1].name[:40]}" if open_ones else "its BEGIN"
                text = f"The calendar is damaged: END:{found.value.strip()[:40]} comes without {missing}."
                raise BrokenFile(because("ics_damaged", text))
            ended = open_ones.pop()
            if open_ones and open_ones[-1] is not calendar:
                open_ones[-1].parts.append(ended)
            elif ended is not calendar:
                size = 0
                yield ended, calendar
        elif open_ones and name:
            open_ones[-1].properties[name].append(found)
        size += len(line) + 100 if name else 0
        if size > _MOST_CHARACTERS_IN_A_COMPONENT or len(open_ones) > _DEEPEST:
            raise TooLarge("One entry of the calendar is too large or nested too deeply.")
    if open_ones:
        raise BrokenFile(because("ics_cut_off", name=open_ones[-1].name[:40]))


def parsed_line(line: str) -> tuple[str, Property]:
    """A line that is no property, such as the rest of a badly folded text, has no name."""
    line = storable(line).strip().lstrip("\ufeff")
    try:
        name, parameters, value = ("", {}, "") if line.upper().startswith(_UNREAD) else Contentline(line).parts()
    except ValueError:
        return "", Property("", {})
    return name.upper(), Property(value, {key.upper(): str(given) for key, given in parameters.items()})


def _unfolded(file: IO[bytes]) -> Iterator[str]:
    """Lines are folded by bytes, also inside a character, so they are joined before they are decoded."""
    wide = wide_encoding_of(file)
    target = "utf-8" if wide else "latin-1"
    with TemporaryFile() as joined, reading(file, wide or target) as folded:
        length, line_ended = 0, True
        while piece := folded.readline(_LONGEST_LINE):
            text = piece.rstrip("\n")
            if line_ended and text.startswith((" ", "\t")):
                text = text[1:]
            elif line_ended and text:
                joined.write(b"\n")
                length = 0
            if length < _LONGEST_LINE:
                joined.write(text.encode(target))
            length, line_ended = length + len(text), piece.endswith("\n")
        with as_text(joined) as lines:
            yield from lines
