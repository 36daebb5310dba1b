"""Which language a text is in, and whether German says du or Sie."""

import re
from collections import Counter

from novaberg_app.domain.reading import Address
from novaberg_app.nlp.readers.spelling import plain

_COMMON_WORDS = {
    "de": """ich du er sie es wir ihr der die das den dem des ein eine einen einem einer und oder aber nicht kein keine
        ist bin bist sind war hat habe hab hast haben wird werden kann kannst soll muss will mein meine meinen meinem
        meiner dein deine mir mich dir dich sich uns zu zum zur mit von vom auf aus bei nach um im am an in ins was wie
        wo wer wann warum dass wenn weil auch noch schon nur sehr mal doch ja nein nee bitte danke gerne gern hallo moin
        servus guten gute gut heute morgen gestern jetzt immer wieder uhr geht gibt alles alle etwas nichts hier so
        trag merk vergiss zeig sag mach erinnere liste termin abend nacht klar genau vielen dank erledigt stimmt man
        diese dieser dieses welche also toll leider echt ganz mehr viel neue minuten""",
    "en": """i you he she it we they the a an and or but not no is am are was were has have had will would can could
        should do does did my your his her our me him them to of for with from on at in by about up what how where who
        when why which that this these there if because also just only very so yes yeah yep nope please thanks thank
        hello good today tomorrow yesterday now always again all some any nothing here i'm i've i'll it's that's
        don't can't didn't what's you're remind add show tell list morning night sure done really got get been be love
        great like know never new next set delete move snooze minutes forget remember off out""",
    "es": """yo el la los las un una y o pero no es soy estoy está son tengo mi mis tu me te se de del en con por para
        que qué cómo muy hola gracias hoy mañana hago hace lo al más como a su""",
    "fr": """je tu il elle nous vous le la les un une et ou mais ne pas est suis sont ai mon ma mes ton de du des en
        dans avec pour que qui très bonjour merci aujourd'hui demain c'est j'ai ça au à a me ce sur comment""",
    "it": """io tu il lo la gli le un una e ma non è sono ho mio mia mi ti si di del della in con per che come molto
        ciao grazie oggi domani a ha sei questo stai""",
    "nl": """ik jij je hij wij het de een en of maar niet geen is ben zijn heb heeft mijn van voor met op naar wat hoe
        dat ook heel bedankt vandaag morgen in die er was""",
    "pt": """eu você o os as um uma e ou mas não é sou estou tenho meu minha de do da em no na com por para que muito
        olá obrigado obrigada hoje amanhã a me se como está""",
}
_LANGUAGES_OF: dict[str, list[str]] = {}
for _language, _words in _COMMON_WORDS.items():
    for _word in set(_words.split()):
        _LANGUAGES_OF.setdefault(_word, []).append(_language)

_SPELLING = {
    "de": re.compile(
        r"[äöüß]|sch[lmnrw]|(?:ung|ungen|keit|heit|lich|isch|chen|ieren|iere|cht|tag|ig)$|^(?:zw|pf)|tz"
        r"|^(?:ge|ver|zer|aus|ein|auf)\w{3,}en$|zt|[aeiou]h[lmnr]"
    ),
    "en": re.compile(r"^(?:th|wh|sh)|(?:ing|ly|ed|ght|day|ous|ould|ck's|'ll|'ve|n't)$"),
}
_SCRIPTS = {
    "ja": re.compile("[\u3040-\u30ff]"), "ko": re.compile("[\uac00-\ud7af]"), "zh": re.compile("[\u4e00-\u9fff]"),
    "uk": re.compile("[іїєґ]"), "ru": re.compile("[а-яё]"), "el": re.compile("[α-ω]"),
    "ar": re.compile("[\u0621-\u064a]"), "he": re.compile("[\u05d0-\u05ea]"),
}  # fmt: skip
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_SAMPLE = 4000
_DU = re.compile(r"\b(?:du|dich|dir|dein(?:e[mnrs]?)?)\b", re.IGNORECASE)
# At the start of a sentence the capital says nothing: "Sie ist krank".
_SIE = re.compile(r"(?<=[\w,] )(?:Sie|Ihnen|Ihr(?:e[mnrs]?)?)\b")


def detect_language(text: str) -> str | None:
    """Return an ISO 639-1 code, or None when the text does not tell ("ok", a name, an emoji)."""
    text = plain(text[:_SAMPLE]).lower()
    words = _WORD.findall(text)
    if 2 * len(re.findall("[a-z]", text)) < sum(map(len, words)):
        return next((language for language, script in _SCRIPTS.items() if script.search(text)), None)
    votes: Counter[str] = Counter()
    for word in words:
        if word in _LANGUAGES_OF:
            votes.update(dict.fromkeys(_LANGUAGES_OF[word], 2))
        else:
            votes.update(language for language, spelling in _SPELLING.items() if spelling.search(word))
    # Another language needs more evidence than the two that Novaberg is made for.
    votes.subtract({language: 2 for language in votes if language not in _SPELLING})
    (best, most), (_, second), *_ = [*votes.most_common(2), ("", 0), ("", 0)]
    return best if most > max(second, 0) else None


def form_of_address(german: str) -> Address | None:
    if _DU.search(german):
        return "du"
    return "Sie" if _SIE.search(german) else None
