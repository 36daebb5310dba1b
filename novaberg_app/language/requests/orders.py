"""Reads standing orders, and what Nova is told to remember or to forget."""

from novaberg_app import packs
from novaberg_app.language.requests.request import Request
from novaberg_app.language.requests.verbs import OPENER, Command, without_courtesy
from novaberg_app.nlp.patterns import (
    DIRECTIVE_NOUN,
    PRONOUN,
    SOFTENER,
    as_title,
    captured,
    drop,
    drop_leading,
    drop_trailing,
    has,
    is_only,
    rx,
    starts,
    tidy,
)

_WORDS = packs.Words("orders")
_GERMAN_ALWAYS = packs.words("orders.german_always", "de")
_NAMING = rf"{_WORDS.naming} (\S+(?: \S+)?)|{_WORDS.naming_verb_last}"
# Orders that last without saying "from now on": how each opens, and what else it has to hold.
_UNMARKED_ORDERS = (
    (_WORDS.lasting_order, ""),
    (_WORDS.stop_speaking, _WORDS.what_to_stop),
    (_WORDS.do_not_speak, _WORDS.any_more),
    (_WORDS.unmarked_orders, _WORDS.style),
    (_WORDS.german_speak, _WORDS.without_a_style),
    (_WORDS.speak, _WORDS.every_time),
    (_WORDS.german_order, _GERMAN_ALWAYS),
    (_WORDS.german_stop, _WORDS.german_what_to_stop),
)


def directive(sentence: str) -> Request | None:
    text, polite = without_courtesy(sentence)
    allowing = starts(_WORDS.you_can, drop_leading(OPENER, tidy(sentence)))
    if withdrawn := _withdrawal(text, allowing):
        return withdrawn
    if labelled := rx(f"(?:(?:{_WORDS.before_a_label} )*(?:{DIRECTIVE_NOUN})(?: {_WORDS.for_you})?): *(.+)").fullmatch(
        text
    ):
        return Request("create", "directives", text=as_title(labelled[1]))
    marked = has(_WORDS.from_now, text)
    order, also_polite = without_courtesy(drop(_WORDS.from_now, text))
    if sentence.rstrip().endswith("?") and not (polite or also_polite):
        return None
    if not _is_an_order(order, marked, polite or also_polite) or (starts(_WORDS.idiom, order) and not marked):
        return None
    if flipped := rx(_WORDS.verb_before_you).fullmatch(order):
        order = f"du {flipped[1]} {flipped[2]}"
    elif has(_WORDS.you_shall, sentence):
        order = drop(_WORDS.from_now, drop_leading(OPENER, sentence))
    return Request("create", "directives", text=as_title(drop(_WORDS.german_please, order)))


def _is_an_order(order: str, marked: bool, polite: bool) -> bool:
    speaks = f"(?:{_WORDS.only} )?{_WORDS.speak}|{_WORDS.german_speak}"
    if marked:
        return starts(f"{speaks}|{_WORDS.opens_a_marked_order}", order) or (polite and not has(_WORDS.we, order))
    named = rx(_NAMING).fullmatch(order)
    if named and not starts(_WORDS.no_name, captured(named)):
        return True
    if polite and has(_GERMAN_ALWAYS, order) and has(_WORDS.german_speaking, order) and not has(_WORDS.speaker, order):
        return True
    return any(starts(opening, order) and (not also or has(also, order)) for opening, also in _UNMARKED_ORDERS)


def _withdrawal(text: str, allowing: bool) -> Request | None:
    freed = starts(_WORDS.you_dont, text)
    if freed or (allowing and has(_WORDS.lifting, text)) or has(_WORDS.no_longer, text):
        return Request("delete", "directives", text, sure=False)
    return None


def directives_question(clause: str) -> Request | None:
    asks = starts(_WORDS.question_word, clause)
    ours = has(_WORDS.between_us, clause) and not has(_WORDS.of_something_else, clause)
    return Request("read", "directives") if asks and ours and has(DIRECTIVE_NOUN, clause) else None


def remembering(command: Command, asks: bool, talk_before: str) -> Request | None:
    body = drop_leading(_WORDS.before_a_fact, tidy(command.body))
    if (asks and not command.polite) or starts(_WORDS.reminiscing, body):
        return None
    if is_only(f"{PRONOUN}|{SOFTENER}|{_WORDS.no_fact}", body):
        return (
            Request("remember", "memory", text=talk_before)
            if body or not talk_before or not starts(_WORDS.never, command.verb)
            else None
        )
    # "Remember, they lost last year" is a figure of speech; with a cue or about oneself it is a request.
    cued = (
        command.polite
        or starts(_WORDS.starts_a_fact, command.body.lstrip(", "))
        or has(_WORDS.memorising, command.verb)
    )
    if not cued and not has(_WORDS.first_person, body):
        return None
    return Request("remember", "memory", text=drop_leading(_WORDS.that, body))


def forgetting(body: str) -> Request | None:
    body = drop_trailing(SOFTENER, drop_leading(_WORDS.before_a_topic, tidy(body)))
    if is_only(_WORDS.says_nothing, body) or starts(_WORDS.figure_of_speech, body):
        return None
    topic = drop_leading(_WORDS.everything, body)
    return Request("forget", "memory", text=drop_trailing(_WORDS.after_a_topic, topic))
