"""Recognises two kinds of message that set the shape of a reply: a task that needs room, and a goodbye."""

import re

from novaberg_app import packs

_CHARACTERS_AT_EACH_END = 400
_FLAGS = re.IGNORECASE | re.VERBOSE
_START = r"(?:^|[.!?,:;\n]\s*)(?:(?:hey|hi|ok|okay|so|and|now|please|pls|nova|und|jetzt|bitte|also|dann)\W+){0,3}"

_LONG_FORM = re.compile(
    r"""\b(?:recipes?|explanation|overview|summary|rundown|breakdown|comparison|instructions|tutorial|guide|steps
    | (?:check|packing\ )?list\ (?:of|for)|checklist|(?:meal|training|workout|study|travel|weekly)\ plan
      | plan\ (?:for|to)
    | an?\ (?:\w+\ )?plan|itinerary|outline|story|fairy\ ?tale|poem|essay|speech|(?:cover\ )?letter|ideas|tips|examples
    | suggestions|pros\ and\ cons|differences?\ between
    | \w*rezepte?|erklärung|überblick|übersicht|zusammenfassung|vergleich|\w*anleitung|schritte
      | \w*liste\ (?:mit|von|der|für)
    | (?:pack|check)liste|(?:\w+s|wochen|lern|reise|zeit)plan|einen\ (?:\w+\ )?plan|gliederung|\w*geschichte
      | märchen|gedicht
    | aufsatz|rede\ (?:für|zum|zur)|anschreiben|ideen|tipps|beispiele|vorschläge|vor-\ und\ nachteile
      | unterschiede?)\b""",
    _FLAGS,
)
_ASKS_FOR = re.compile(
    rf"""{_START}(?:give|tell|write|make|create|draft|send|show|share|suggest|find|put\ together|come\ up\ with|any|got
      | what(?:'?s|\ is|\ are)|gib|geben\ sie|erzähl\w*|schreib\w*|mach|machen\ sie|erstell\w*|nenn\w*|zeig\w*|schlag\w*
      | schick\w*|stell\w*|such\w*|denk\w*\ (?:dir|sie\ sich)|was\ (?:ist|sind|wäre)|recipe|rezept)\b
    | \b(?:(?:can|could|would|will)\ (?:you|u|i\ (?:have|get))|(?:do\ you|you)\ (?:have|know|got)|i(?:\ need|\ want)
      | i(?:'?d|\ would)\ (?:like|love)|looking\ for|help\ me|please|bitte|hilf\ mir
      | (?:kannst|könntest|würdest|hast|hättest|kennst|weißt)\ du|(?:können|könnten|würden|haben|hätten|kennen)\ sie
      | ich\ (?:brauche?|bräuchte|suche?|möchte|will|hätte\ gerne?))\b""",
    _FLAGS,
)
_TASK_BY_ITSELF = re.compile(
    rf"""{_START}(?:explain|describe|summari[sz]e|compare|outline|list|plan\ (?:me|my|an?|our|the)|teach\ me|eli5
      | (?:walk|talk)\ me\ through|tell\ me\ (?:all|everything|how)|write\ (?:me\ )?(?:an?|some)|draft
      | how\ (?:do|can|should|would)\ (?:i|you|we|one)\ (?!feel|know|like|mean|do\b)\w+|how\ to|how\ (?:does
      | do)\ .{{1,50}}\ work
      | erklär(?:e|en\ sie)?|erklaere?|beschreib(?:e|en\ sie)?|erläuter\w+|vergleich(?:e|en\ sie)?
      | liste?\ .{{1,60}}\ auf
      | fass\w*\ .{{1,80}}\ zusammen|plane?\ (?:mir|uns|meine?n?|eine?n?)|bring\ mir\ .{{1,60}}\ bei|entwirf|verfass\w+
      | wie\ funktionier\w+|wie\ (?!sagt|nennt|schreibt)\w+\ man|wie\ (?:kann|mache?|koche?|backe?|baue?|lerne?
      | richte)\ ich)\b
    | \b(?:you|u)\ (?:\w+\ )?(?:explain|describe|summari[sz]e|compare|outline|list|plan|draft
      | walk\ me\ through)\b(?=.*\?)
    | \b(?:can|could)\ (?:you|u)\ (?:\w+\ )?(?:explain|describe|summari[sz]e|compare|list|plan)\b
      | \bhelp\ me\ (?:plan|write)\b
    | \b(?:kannst|könntest|würdest|können|könnten|würden)\ (?:du|sie)\ .{{0,90}}
      \b(?:erklären|beschreiben|erläutern|zusammenfassen|vergleichen|auflisten|planen|beibringen)\b
    | \b(?:step[- ]by[- ]step|schritt\ für\ schritt)\b(?=.*\?)""",
    _FLAGS,
)
_KEEP_IT_SHORT = re.compile(
    rf"\b(?:{packs.words('message_kinds.keep_it_short')})\b",
    re.IGNORECASE,
)
# The user is about to do the telling.
_THEIR_OWN = re.compile(rf"\b(?:{packs.words('message_kinds.their_own')})\b", re.IGNORECASE)

_GOODBYE = re.compile(
    rf"""\b(?:good\ ?bye|bye+|cya|ttyl|gtg|g2g|gn8?|nighty|night\ night|sweet\ dreams|sleep\ (?:well|tight)|signing\ off
      | (?<!\ a\ )good\ ?night(?!'s)|(?:talk|speak|chat)\ (?:to\ (?:you|u)\ )?(?:later|soon|tomorrow)
      | catch\ (?:you|ya)\ later
      | see\ (?:you|ya|u)(?=\ (?:later|soon|tomorrow|then|around|next|on|in\ the|tonight)|\W*$)
      | have\ a\ (?:good|nice|great|lovely)\ (?:one|day|night|evening|weekend)(?!.*\?)|take\ care(?!\ of)
      | (?:gotta|got\ to|have\ to|need\ to|must|should|better)\ (?:go|run|dash|head\ (?:out
      | off))(?:\ now)?(?=\s*(?:[.!,]|$))
      | (?:off|going|heading)\ to\ (?:bed|sleep)(?:\ now)?(?=\s*(?:[.!,]|$))|call(?:ing)?\ it\ a\ (?:day|night)
      | that'?s\ (?:all|it)\ for\ (?:today|now|tonight)
      | tsch(?:ü|ue)(?:ss?|ß)+i?|tschö|tschau|ciao|ade|adieu|baba|pfiat\ di|auf\ wieder(?:sehen|hören|schauen)
      | (?<!eine\ )gute\ nacht|guts?\ nächtle|schlaf(?:en\ sie)?\ (?:gut|schön)|träum\ (?:was\ )?(?:schön|süß)\w*
      | mach'?s\ gut|man\ (?:sieht|hört|liest)\ sich|wir\ (?:hören|lesen|sprechen|schreiben)\ (?:uns|morgen|später)
      | (?<!einen\ )schöne[ns]\ (?:abend|tag|feierabend|wochenende)(?=\ noch|\ dir|\ ihnen|\W*$)
      | (?:ich\ muss|muss)\ (?:jetzt\ |dann\ |mal\ |leider\ |langsam\ )*(?:los|weg|ins\ bett)(?=\s*(?:[.!,]|$))
      | gehe?\ (?:ich\ )?(?:jetzt\ |dann\ |mal\ )+(?:schlafen|ins\ bett|pennen)|bin\ (?:dann\ )?mal\ weg
      | das\ war'?s\ für\ heute)\b
    | {_START}(?:(?:danke|thanks|na)\W+(?:und\ |dann\ )?)?
      (?:bis\ (?:morgen|später|bald|dann|denne?|nachher|gleich|demnächst|zum\ nächsten\ mal|heute\ abend|\w+tag
      | mittwoch)
      | night|nacht|later|until\ (?:tomorrow|next\ time))(?:\ (?:dann|then|nova))?\s*(?:[^\w\s]|$)""",
    _FLAGS,
)
_LAST_WORDS = 90


def asks_for_a_task(text: str) -> bool:
    """Return whether the text asks for a recipe, an explanation, an overview, a list, a plan, a story or the like."""
    text = text.strip().replace("’", "'")
    if len(text) > 2 * _CHARACTERS_AT_EACH_END:
        text = f"{text[:_CHARACTERS_AT_EACH_END]}\n{text[-_CHARACTERS_AT_EACH_END:]}"
    if _KEEP_IT_SHORT.search(text):
        return False
    return bool(_TASK_BY_ITSELF.search(text)) or any(
        _LONG_FORM.search(sentence) and _ASKS_FOR.search(sentence) and not _THEIR_OWN.search(sentence)
        for sentence in re.split(r"(?<=[.!?\n])\s+", text)
    )


def says_goodbye(text: str) -> bool:
    return _GOODBYE.search(text.strip().replace("’", "'")[-_LAST_WORDS:]) is not None
