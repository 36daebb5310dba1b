"""For a message in which the rules find no command but the Router does.

This leads to a read or a question, or adds to the list that the last message was about.
"""

from dataclasses import replace

from novaberg_app import packs
from novaberg_app.domain.route import Route
from novaberg_app.language.requests import events, notes
from novaberg_app.language.requests.implied import EVENT_WORDS
from novaberg_app.language.requests.mentions import find_mentions
from novaberg_app.language.requests.request import MessageContext, Request
from novaberg_app.language.requests.verbs import without_courtesy
from novaberg_app.language.requests.words import DIRECTIVE_NOUN, as_title, has, rx, split_items, starts, tidy

_LONGEST = 250
_ONE_MORE = r"(?:(?:oh|ah|ach|ja),? )*(?:and|also|plus|und|außerdem|auch noch) (.+)|(.+) (?:too|as well|auch noch)"
_THE_PAST = packs.words("by_route.the_past")


def requests_by_route(text: str, setting: MessageContext, route: Route) -> list[Request]:
    if route == "chat" or len(text) > _LONGEST:
        return []
    if route.endswith(".read"):
        return _reading(text, setting, route)
    bare = without_courtesy(text)[0]
    if has(packs.words("by_route.negation"), text) or starts(packs.words("by_route.tells_of_oneself"), bare):
        return []
    phrases = setting.times(text)
    if route == "timeline.create" and phrases and not any(mention.firm for mention in find_mentions(text, setting)):
        return [replace(request, confirm=True) for request in events.events(bare, setting)]
    if route == "timeline.delete":
        return [
            Request(
                "delete", "timeline", old_when=phrases[0] if phrases else None, context=text, sure=False, confirm=True
            )
        ]
    if route == "timeline.update" and phrases:
        return [Request("move", "timeline", when=phrases[-1], context=text, sure=False, confirm=True)]
    if route in ("notes.create", "notes.update") and (place := notes.place_in(bare)) and place.is_list:
        # The first word is a verb that the rules do not know.
        items = split_items(place.rest.partition(" ")[2])
        return [Request("create", "notes", place.name, items=items, is_list=True, confirm=True)] if items else []
    if route == "notes.update" and (more := rx(_ONE_MORE).fullmatch(tidy(text))):
        return [notes.more_items(more[1] or more[2])]
    if route == "directives.create":
        return [Request("create", "directives", text=as_title(bare), confirm=True)]
    return [Request("forget", "memory", text=text, sure=False)] if route == "forget" else []


def _reading(text: str, setting: MessageContext, route: Route) -> list[Request]:
    """A question about the past, or about no day and no calendar, is one for her memory."""
    if not has(packs.words("by_route.first_person"), text) or has(rf"should|soll\w*|{_THE_PAST}", text):
        return []
    if route == "notes.read":
        return [Request("read", "notes", context=text, sure=False)]
    if route == "directives.read":
        return [Request("read", "directives")] if has(DIRECTIVE_NOUN, text) else []
    phrases = setting.times(text)
    asks = text.endswith("?") or starts(packs.words("by_route.question_word"), text)
    wants_one_thing = has(packs.words("by_route.asks_for_one_thing"), text)
    if asks and not wants_one_thing and (phrases or has(EVENT_WORDS, text)):
        return [Request("read", "timeline", when=phrases[0] if phrases else None)]
    return []
