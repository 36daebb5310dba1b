"""An iCalendar text as nested blocks of lines, which keeps every line that is not replaced as it was written."""

import re
from dataclasses import dataclass, field

from icalendar.parser import Contentline

from novaberg_app.formats.ical_lines import Property, parsed_line

_FOLD = re.compile(r"\r?\n[ \t]")


@dataclass(eq=False)
class Block:
    """`content` holds the blocks inside it, and its lines with their folds."""

    name: str
    content: list["str | Block"] = field(default_factory=list)

    @classmethod
    def of(cls, text: str) -> "Block":
        """Return the outermost block of a text that the reader has accepted."""
        open_ones = [cls("")]
        for line in filter(str.strip, re.split(r"\r?\n(?![ \t])", text.lstrip("\ufeff"))):
            if _name_of(line) == "BEGIN":
                open_ones[-1].content.append(block := cls(line.partition(":")[2].strip().upper()))
                open_ones.append(block)
            elif _name_of(line) == "END":
                open_ones.pop()
            else:
                open_ones[-1].content.append(line)
        return next(each for each in open_ones[0].content if isinstance(each, Block))

    def written(self) -> str:
        lines = (each.written() if isinstance(each, Block) else each + "\n" for each in self.content)
        return re.sub(r"\r?\n", "\r\n", f"BEGIN:{self.name}\n{''.join(lines)}END:{self.name}\n")

    def blocks(self, name: str) -> list["Block"]:
        return [each for each in self.content if isinstance(each, Block) and each.name == name]

    def first(self, name: str) -> Property | None:
        lines = (each for each in self.content if isinstance(each, str) and _name_of(each) == name)
        return next((parsed_line(_FOLD.sub("", line))[1] for line in lines), None)

    def text(self, name: str) -> str:
        found = self.first(name)
        return found.value.strip() if found else ""

    def replace(self, name: str, *lines: str) -> None:
        """Put the lines in the place of the property, or before the first inner block if it is new."""
        old = [at for at, each in enumerate(self.content) if isinstance(each, str) and _name_of(each) == name]
        inner = (at for at, each in enumerate(self.content) if isinstance(each, Block))
        place = old[0] if old else next(inner, len(self.content))
        self.content = [each for at, each in enumerate(self.content) if at not in old]
        self.content[place:place] = [Contentline(line).to_ical().decode() for line in lines]


def unfolded(text: str) -> list[str]:
    return _FOLD.sub("", text).split("\n")


def _name_of(line: str) -> str:
    return re.split(r"[;:]", _FOLD.sub("", line[:200]), maxsplit=1)[0].strip().upper()
