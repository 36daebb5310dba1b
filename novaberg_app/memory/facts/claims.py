"""A fact as it was found in a text, before it is stored."""

import re
from dataclasses import dataclass, replace
from uuid import UUID

from novaberg_app.memory.facts.attributes import USER, companion, normal_attribute, normal_subject


@dataclass(frozen=True)
class Claim:
    subject: str
    attribute: str
    value: str
    quote: str = ""
    beside: bool = False
    """Said with "also", so it replaces nothing."""
    leans_on: UUID | None = None
    """The earlier turn that its value comes from."""


def normalised(claim: Claim, user_name: str = "") -> Claim:
    subject, attribute = normal_subject(claim.subject, user_name), normal_attribute(claim.attribute)
    if attribute == "name" and companion(subject):
        # As a name of "sister", Ida would be replaced by the next sister's.
        subject, attribute = USER, subject
    return replace(claim, subject=subject, attribute=attribute, value=claim.value.strip())


def find_phrase(phrase: str, text: str) -> re.Match[str] | None:
    """As whole words, in any case."""
    words = phrase.split()
    if not words:
        return None
    pattern = r"\s+".join(re.escape(word).replace("'", "['’]") for word in words)
    return re.search(rf"(?<![A-Za-zÀ-ÿ\d]){pattern}(?![A-Za-zÀ-ÿ\d])", text, re.I)
