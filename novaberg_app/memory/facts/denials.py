"""Reads what somebody says that they have none of, and what shows that they have: "no kids" against "my son"."""

import re
from dataclasses import dataclass

from novaberg_app import packs
from novaberg_app.memory.facts.attributes import CHILDREN, COMPANIONS, GROUPS, PARTNERS, PETS, companion
from novaberg_app.memory.statements import NEGATION

_MINE = rf"(?:{packs.words('premises.mine')})"
_NONE = rf"(?:{packs.words('denials.none_of')})"
_RELATIVE = re.compile(rf"\b{_MINE} (?:\w+ )?({COMPANIONS})\b", re.I)
_SOMEBODY_ELSE = re.compile(rf"\b(?:{packs.words('denials.somebody_else')})\b", re.I)
_SUBSTITUTE = re.compile(rf"\b(?:{packs.words('denials.substitute')})\b", re.I)


@dataclass(frozen=True)
class Lack:
    attributes: tuple[str, ...]
    """The facts that go against it."""
    denial: re.Pattern[str]
    sign: re.Pattern[str] | None

    def is_denied_in(self, sentence: str) -> bool:
        found = self.denial.search(sentence)
        if found is None:
            return False
        lead = sentence[: found.start()].rpartition(",")[2]
        return not (_RELATIVE.search(lead) or _SOMEBODY_ELSE.search(lead))

    def is_belied_by(self, sentence: str) -> bool:
        if self.denial.search(sentence) or _SUBSTITUTE.search(sentence):
            return False
        if any(companion(word) in self.attributes for word in _RELATIVE.findall(sentence)):
            return not _SOMEBODY_ELSE.search(" ".join(found[0] for found in _RELATIVE.finditer(sentence)))
        found = self.sign.search(sentence) if self.sign else None
        return found is not None and not NEGATION.search(sentence[: found.end()].rpartition(",")[2])


def _lack(name: str, attributes: tuple[str, ...] = (), *, has_signs: bool = True) -> Lack:
    def compiled(key: str) -> re.Pattern[str]:
        return re.compile(rf"(?:\b|(?=n['’]t))(?:{packs.words(key, none=_NONE, mine=_MINE)})\b", re.I)

    return Lack(attributes, compiled(f"denials.no_{name}"), compiled(f"denials.{name}") if has_signs else None)


_LACKS = (
    _lack("allergy", ("allergy",)),
    _lack("medication", ("medication",)),
    _lack("car", ("car",)),
    _lack("children", CHILDREN),
    _lack("siblings", GROUPS["sibling"]),
    _lack("pets", PETS, has_signs=False),
    _lack("partner", PARTNERS, has_signs=False),
    _lack("meat"),
    _lack("alcohol"),
    _lack("smoking"),
)


def denied_in(sentence: str) -> list[str]:
    """Return the attributes of which the speaker says that they have none."""
    return [name for lack in _LACKS if lack.is_denied_in(sentence) for name in lack.attributes]


def one_denies_the_other(first: str, second: str) -> bool:
    return any(
        lack.is_denied_in(one) and lack.is_belied_by(other)
        for lack in _LACKS
        for one, other in ((first, second), (second, first))
    )
