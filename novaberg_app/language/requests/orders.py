"""Reads standing orders, and what Nova is told to remember or to forget."""

from novaberg_app import packs
from novaberg_app.language.requests.request import Request
from novaberg_app.language.requests.verbs import OPENER, Command, without_courtesy
from novaberg_app.nlp.patterns import (
    DIRECTIVE_NOUN,
    PRONOUN,
    SOFTENER,
    as_title,
    drop,
    drop_leading,
    drop_trailing,
    has,
    is_only,
    rx,
    starts,
    tidy,
)

_FROM_NOW = packs.words("orders.from_now")
_SPEAK = (
    r"use|say|call|answer|reply|respond|speak|talk|write|mention|address|ask|apologi[sz]e|swear|curse|give|"
    r"start|begin|end|be|"
    r"keep|send|bring|tell|greet|refer|include|add|explain|suggest|recommend|make|sign|lecture|avoid|stick|put|"
    r"offer|joke|translate|correct"
)
_SPEAKING = (
    r"using|saying|calling|answering|replying|speaking|talking|writing|mentioning|asking|"
    r"apologi[sz]ing|swearing|giving|starting|ending|sending|bringing|adding|suggesting|lecturing"
)
_GERMAN_SPEAK = (
    r"(?:be)?nutze?|verwende?|sage?|nenne?|antworte?|sprich|rede?|schreibe?|erwähne?|frage?|entschuldige|"
    r"fluche?|gib|beginne?|beende|"
    r"sei|halte?|fass(?:e)?|schicke?|begrüße?|erkläre?|stelle?|mache?|verzichte|vermeide|duze?|sieze?|lass|"
    r"bleibe?|korrigiere?"
)
_GERMAN_ALWAYS = packs.words("orders.german_always", "de")
_STYLE = packs.words("orders.style")
_IDIOM = packs.words("orders.idiom")
_NO_NAME = packs.words("orders.no_name")
_NAMING = rf"(?:{packs.words('orders.naming')}) (\S+(?: \S+)?)|mich(?: bitte| einfach)* (\S+) nennen"
_GERMAN_SPEAKING = r"\w*(?:antwort|nutz|verwend|sprech|sprich|nenn|schreib|erwähn|duz|siez)(?:en|e?st)"
# Orders that last without saying "from now on": how each opens, and what else it has to hold.
_UNMARKED_ORDERS = (
    (rf"(?:always|never(?: ever| again)?|(?:don't|do not) ever) (?:{_SPEAK})", ""),
    (
        rf"(?:stop|quit) (?:{_SPEAKING})",
        rf"me|my|so (?:many|much|often)|words?|questions|apologi\w+|swearing|sorry|{_STYLE}",
    ),
    (rf"(?:don't|do not|not) (?:{_SPEAK})", r"(?:any ?more|again)$|call me"),
    (packs.words("orders.unmarked_orders"), _STYLE),
    (_GERMAN_SPEAK, rf"(?:kein\w*|ohne) (?:{_STYLE})"),
    (_SPEAK, r"at all times|every time|in every (?:reply|answer|message)|your (?:answers|replies|responses|messages)"),
    (r"only (?:answer|reply|respond|speak|write|talk)|(?:answer|reply|respond|speak)(?: to me)? only", ""),
    (rf"(?!\w+ (?:ich|mal|wir)\b|mache?\b|lass\b|stelle?\b)(?:{_GERMAN_SPEAK})", _GERMAN_ALWAYS),
    (r"(?:du|sie)ze? mich|sprich mich(?: bitte)? (?:mit|per)|halte? deine antworten", ""),
    (r"höre?(?: bitte| endlich)* auf,? .*zu ?\w+en", rf"mich|mir|dich|ständig|immer|fragen|{_STYLE}"),
)


def directive(sentence: str) -> Request | None:
    text, polite = without_courtesy(sentence)
    allowing = starts(packs.words("orders.you_can"), drop_leading(OPENER, tidy(sentence)))
    if withdrawn := _withdrawal(text, allowing):
        return withdrawn
    if labelled := rx(
        rf"(?:(?:an? |new |neue |here's a )*(?:{DIRECTIVE_NOUN})(?: for you| für dich)?): *(.+)"
    ).fullmatch(text):
        return Request("create", "directives", text=as_title(labelled[1]))
    marked = has(_FROM_NOW, text)
    order, also_polite = without_courtesy(drop(_FROM_NOW, text))
    if sentence.rstrip().endswith("?") and not (polite or also_polite):
        return None
    if not _is_an_order(order, marked, polite or also_polite) or (starts(_IDIOM, order) and not marked):
        return None
    if flipped := rx(r"(\w+st) du (.+)").fullmatch(order):
        order = f"du {flipped[1]} {flipped[2]}"
    elif has("dass du|du sollst|du musst", sentence):
        order = drop(_FROM_NOW, drop_leading(OPENER, sentence))
    return Request("create", "directives", text=as_title(drop("bitte", order)))


def _is_an_order(order: str, marked: bool, polite: bool) -> bool:
    speaks = rf"(?:only |just )?(?:{_SPEAK})|{_GERMAN_SPEAK}"
    if marked:
        return starts(
            rf"{speaks}|always|never|don't|do not|no|stop|only|you(?!'ll|'re)|du|\w+st du|kein\w*|nie|nur|immer", order
        ) or (polite and not has(packs.words("orders.we"), order))
    named = rx(_NAMING).fullmatch(order)
    if named and not starts(_NO_NAME, named[1] or named[2]):
        return True
    if polite and has(_GERMAN_ALWAYS, order) and has(_GERMAN_SPEAKING, order) and not has("ich", order):
        return True
    return any(starts(opening, order) and (not also or has(also, order)) for opening, also in _UNMARKED_ORDERS)


def _withdrawal(text: str, allowing: bool) -> Request | None:
    freed = starts(
        packs.words("orders.you_dont"),
        text,
    )
    if freed or (allowing and has(packs.words("orders.lifting"), text)) or has(packs.words("orders.no_longer"), text):
        return Request("delete", "directives", text, sure=False)
    return None


def directives_question(clause: str) -> Request | None:
    asks = starts(packs.words("orders.question_word"), clause)
    ours = has(packs.words("orders.between_us"), clause) and not has(packs.words("orders.of_something_else"), clause)
    return Request("read", "directives") if asks and ours and has(DIRECTIVE_NOUN, clause) else None


def remembering(command: Command, asks: bool, talk_before: str) -> Request | None:
    body = drop_leading(packs.words("orders.before_a_fact"), tidy(command.body))
    reminiscing = r"when|what|how|who|where|why|if|me|us|(?:that|the) (?:time|day|night|one)|our|you|wie|was|wann"
    if (asks and not command.polite) or starts(reminiscing, body):
        return None
    if is_only(f"{PRONOUN}|{SOFTENER}|gut|something|etwas|was", body):
        return (
            Request("remember", "memory", text=talk_before)
            if body or not talk_before or not starts("never", command.verb)
            else None
        )
    # "Remember, they lost last year" is a figure of speech; with a cue or about oneself it is a request.
    cued = (
        command.polite
        or starts(packs.words("orders.starts_a_fact"), command.body.lstrip(", "))
        or has(r"merk\w*|memori\w+|behalt\w*", command.verb)
    )
    if not cued and not has(packs.words("orders.first_person"), body):
        return None
    return Request("remember", "memory", text=drop_leading("that(?! (?:is|was))", body))


def forgetting(body: str) -> Request | None:
    body = drop_trailing(SOFTENER, drop_leading(r"bitte|mal|wieder|einfach", tidy(body)))
    if is_only(packs.words("orders.says_nothing"), body) or starts(packs.words("orders.figure_of_speech"), body):
        return None
    topic = drop_leading(
        packs.words("orders.everything"),
        body,
    )
    return Request("forget", "memory", text=drop_trailing(r"gesagt|erzählt|habe?|weißt", topic))
