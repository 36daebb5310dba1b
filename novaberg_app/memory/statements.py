"""The sentences in which a speaker asserts something, as against asking, supposing or quoting."""

import re

from novaberg_app.language.readers import own_words, sentences

_MOST_SENTENCES = 300
_LONGEST_SENTENCE = 600

NEGATION = re.compile(
    r"\b(?:not|no|never|neither|nor|cannot|(?:do|does|did|is|ca|wo|was|have)nt|"
    r"nicht|nie|niemals|kein\w{0,2}|nunca|pas)\b"
    r"|n['’]t\b",
    re.I,
)
_QUESTION = re.compile(
    r"[?？][\W_]*$|^\W*¿|^\W*(?:(?:what|where|when|who|why|how|which)(?:['’]?s| "
    r"(?:is|are|was|do|does|did|can|should|would))|"
    r"(?:do|did|does|can|could|should|would|will|are|is|am|have) (?:you|i|we|my|it|there)|"
    r"(?:was|wo|wann|wer|warum|wieso|wie) (?:ist|sind|war|hab\w*|hast|kann\w*|soll\w*|heißt|geht\w*)|"
    r"(?:kannst|könntest|hast|weißt|bist) du)\b",
    re.I,
)
# "I moved to Bonn, did I tell you?" still says something.
_QUESTION_AT_THE_END = re.compile(
    r"[,;–—] (?:(?:so|and|but|und|aber) )?(?:what|how|any|do|did|can|could|should|is|isn't|are|right|remember|you know|"
    r"was|wie|hast|kannst|weißt|oder)\b[^,;]*\?\W*$",
    re.I,
)
_SUPPOSED = re.compile(
    r"\b(?:if|unless|suppose|supposing|imagine|pretend\w*|hypothetically|let['’]?s say|i wish|would|wouldn['’]t|might|"
    r"for example|role-?play|in my (?:dream|story|novel)|dream(?:ed|t)|a dream (?:that|where)|"
    r"just kidding|"
    r"wenn|falls|angenommen|stell dir\b.{0,12}\bvor|wäre\w*|hätte\w*|würde\w*|wünschte|geträumt|zum beispiel)\b"
    r"|\w['’]d\b",
    re.I,
)
_ABOUT_OTHER_WORDS = re.compile(
    r"^\W*(?:please |bitte )?(?:translate|rewrite|proofread|übersetz\w*|korrigier\w*)\b", re.I
)


def assertions_in(text: str) -> list[str]:
    """Verbatim, from the speaker's own words. Wishes and suppositions are among them; see `is_supposed`."""
    if _ABOUT_OTHER_WORDS.match(text):
        return []
    told = [each for each in sentences(own_words(text))[:_MOST_SENTENCES] if len(each) <= _LONGEST_SENTENCE]
    shortened = (_QUESTION_AT_THE_END.sub("", each) for each in told)
    return [each for each in shortened if each and not _QUESTION.search(each)]


def is_supposed(sentence: str) -> bool:
    return _SUPPOSED.search(sentence) is not None
