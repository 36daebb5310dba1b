"""Token counts without the model's tokenizer. They err high, since an oversized prompt is refused."""

import math
import re

OMISSION = " […] "

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CONSONANT_CLUSTER = re.compile(r"[b-df-hj-np-tv-xz]{4}")
# A single space before a word is part of that word's token.
_FREE = re.compile(r" (?=[A-Za-z])")
_COMMON_ENGLISH = frozenset(
    "about after also and are because been but can could day did don feel for from good great had has have her here "  # noqa: SIM905
    "him his how its just know like love make more much not now one our out really she some that the their them then "
    "there they things think this time too very was well were what when who why will with would you your "
    "am an as at be by do go he if in is it me my no of on or so to up us we".split()
)


def estimate_tokens(text: str) -> int:
    """Sized for a small English vocabulary, which spends the most tokens on other languages.

    Outside ASCII words every byte counts as a token: no byte-level tokenizer needs more.
    """
    words = _PIECE.findall(text)
    other_bytes = len(text.encode("utf-8", "surrogatepass")) - sum(map(len, words)) - len(_FREE.findall(text))
    return math.ceil(max(other_bytes + sum(map(_word_tokens, words)), len(text) / 3))


def _word_tokens(word: str) -> float:
    if len(word) == 1 or word.lower() in _COMMON_ENGLISH:
        return 1
    if len(word) == 2:
        return 2
    if word.isupper() or len(word) > 24 or _CONSONANT_CLUSTER.search(word):
        return 0.6 + 0.7 * len(word)
    return 0.7 + 0.33 * len(word)


def clip(text: str, tokens: int) -> str:
    """Fit the text into `tokens` by leaving out its middle: a paste has its question at the start or the end."""
    if estimate_tokens(text) <= tokens:
        return text
    best, low, high = "", 1, min(len(text), 3 * tokens)
    while low <= high:
        kept = (low + high) // 2
        head = kept - kept // 3
        shortened = text[:head] + OMISSION + text[len(text) - (kept - head) :]
        if estimate_tokens(shortened) <= tokens:
            best, low = shortened, kept + 1
        else:
            high = kept - 1
    return best
