"""Words a fact that was given as subject, attribute and value, and finds or replaces a value in a sentence."""

import re
from difflib import SequenceMatcher

from novaberg_app.facts.kinds import OTHER, RELATION, is_a_relation, kind_of, relation_named
from novaberg_app.packs import Texts
from novaberg_app.store.models.facts import USER

_MOST_WORDS_CHANGED = 4


def sentence_for(subject: str, attribute: str, value: str, language: str) -> str:
    """Return it as the user would say it."""
    texts = Texts(language)
    section = "my_fact" if subject == USER else "their_fact"
    key = f"{section}.{kind_of(attribute)}"
    who = my(subject, language) if is_a_relation(subject) else subject
    named = my(attribute, language).partition(" ")[2] if kind_of(attribute) == RELATION else attribute
    parts = {"who": who, "attribute": named, "value": value.rstrip("."), "mine": my(attribute, language)}
    text = texts.say(key if texts.knows(key) else f"{section}.{OTHER}", **parts)
    return text[:1].upper() + text[1:]


def my(relation: str, language: str) -> str:
    """Return "my sister" or "meine Schwester"."""
    texts = Texts(language)
    keys = (f"my_relation.{each}" for each in (relation.lower(), relation_named(relation), OTHER))
    return texts.say(next(filter(texts.knows, keys)), relation=relation)


def places_of(phrase: str, text: str) -> list[re.Match[str]]:
    """Return each place where it stands as whole words, in any case."""
    words = r"\s+".join(re.escape(word).replace("'", "['’]") for word in phrase.split())
    return list(re.finditer(rf"(?<!\w){words}(?!\w)", text, re.I)) if words else []


def replaced(text: str, old: str, new: str) -> str | None:
    """Return the text with `new` for `old`, or None unless that stands in it exactly once."""
    places = places_of(old, text)
    return text[: places[0].start()] + new + text[places[0].end() :] if len(places) == 1 else None


def changed_words(before: str, after: str) -> list[tuple[str, str]]:
    """Return the words that were put for others, or nothing unless that is all that changed."""
    old, new = ([word.strip(".,!?;:") for word in text.split()] for text in (before, after))
    edits = [edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    pairs = [(" ".join(old[a:b]), " ".join(new[c:d])) for _, a, b, c, d in edits]
    return pairs if all(was and now and len(was.split()) <= _MOST_WORDS_CHANGED for was, now in pairs) else []
