"""What exactly Nova offers or promises, read from her words and from the talk before them."""

from collections.abc import Sequence
from dataclasses import replace

from novaberg_app import packs
from novaberg_app.language.requests import MessageContext, Request, notes
from novaberg_app.language.requests.completion import completed
from novaberg_app.language.understanding.proposals import propose
from novaberg_app.nlp.acts import Act
from novaberg_app.nlp.patterns import LIST_NOUN, captured, drop, has, rx, tidy
from novaberg_app.nlp.tagger import Tagger

_WORDS = packs.Words("promises")
_LEAD_IN = rf"^.*?\b{_WORDS.lead_in}\b(?: {_WORDS.after_the_lead_in})*"
_ASIDES = f",? (?:{_WORDS.asides}|, {_WORDS.conjunction} ).*"
_OTHER_SIDE = packs.meanings("promises_other_side")
_GERMAN_PROMISE = rf"(?:{packs.words('promises.german_promise', 'de')})\b"


def request_of(
    act: Act, said_before: Sequence[str], context: MessageContext, recent_user_messages: Sequence[str], tagger: Tagger
) -> Request | None:
    """Return the command that would ask for the same.

    `said_before` is the talk to draw details from, the latest first.
    """
    if len(act.text) > 500:
        return None
    asked = (each.request for each in propose(as_command(act.text), context, "chat", tagger).proposals)
    found = next((each for each in asked if each.verb in ("create", "alarm") and each.sure), None) or _by_topic(act)
    if found.store == "notes":
        return _with_content(found, recent_user_messages)
    if found.store != "timeline":
        return None
    if found.when is None and (phrases := context.times(act.text)):
        found = replace(found, when=phrases[0])
    for talk in said_before:
        if not (found.title and found.when):
            found = completed(found, talk[:2000], context)
    return found


def as_command(sentence: str) -> str:
    text = rx(_ASIDES).sub("", tidy(rx(r"[^\w\s.,:;/\"„“”()\x27’-]").sub("", sentence)))
    text = rx(rf"\b{_WORDS.you_need_to}\b").sub("to", text)
    text = rx(rf"\b(?:{'|'.join(_OTHER_SIDE)})\b").sub(lambda word: _OTHER_SIDE[word[0].lower()], text)
    text = drop(_WORDS.assuring, text)
    if stated := rx(_GERMAN_PROMISE).search(text):
        return f"{captured(stated)}{text[stated.end() :]}"
    text = rx(_WORDS.verb_in_first_person).sub(r"\1\2n", text).replace("erinneren", "erinnern")
    return f"please {rx(_LEAD_IN).sub('', text, count=1).strip()}"


def _by_topic(act: Act) -> Request:
    if act.topic == "notes":
        return Request("create", "notes", is_list=has(LIST_NOUN, act.text))
    if has(_WORDS.changing, act.text):
        return Request("read")
    return Request("create", "timeline", kind="reminder" if act.topic == "reminder" else "appointment")


def _with_content(request: Request, said_before: Sequence[str]) -> Request:
    if request.items or request.text or not said_before:
        return request
    if request.is_list:
        return replace(request, items=notes.needed_in(said_before[0]))
    return notes.plain_note(said_before[0])
