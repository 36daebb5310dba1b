"""The words that show how a statement stands to what was said before: as news, an addition, an end or a correction."""

import re

from novaberg_app import packs

NO_LONGER = re.compile(rf"\b(?:{packs.words('facts_cues.no_longer')})\b", re.I)
ALSO = re.compile(rf"\b(?:{packs.words('facts_cues.also')})\b", re.I)
CHANGE = re.compile(rf"\b(?:{packs.words('facts_cues.change')})\b|" + NO_LONGER.pattern, re.I)
CORRECTION = re.compile(
    rf"\b(?:{packs.words('facts_cues.correction')})\b|^\W*(?:{packs.words('facts_cues.taking_back')}"
    r")\b.*\b(?:not|nicht)\b|^\s*\*\w|\w\*\s*$",
    re.I,
)
# News that names no place or employer, with the plan that did name one.
ARRIVALS = {
    "residence": (
        re.compile(packs.words("facts_cues.moved_in"), re.I),
        re.compile(
            rf"\b(?i:(?:{packs.words('facts_cues.dwelling')}) in|{packs.words('facts_cues.moving_to')}"
            r") (?P<value>[A-ZÄÖÜ][\w-]+)"
        ),
    ),
    "employer": (
        re.compile(packs.words("facts_cues.arrivals_employer"), re.I),
        re.compile(r"\b(?i:(?:job|offer|role|stelle|zusage) (?:at|from|with|bei|von)) (?P<value>[A-ZÄÖÜ][\w&-]+)"),
    ),
}
# Words after which a message nearly always tells something that lasts.
LASTING = re.compile(
    rf"{packs.words('facts_cues.lasting_stem')}|\b(?:{packs.words('facts_cues.lasting_word')})\b", re.I
)
