"""Which language a text is in, and whether German says du or Sie."""

import re
from collections import Counter

from novaberg_app import packs
from novaberg_app.domain.reading import Address
from novaberg_app.nlp.readers.spelling import plain

_WORDS = packs.Words("language_detection")
# Languages without a pack are told apart too, so that they are not taken for one that has.
_COMMON_WORDS = {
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
} | {
    language: " ".join(packs.alternatives("language_detection.common_words", language)) for language in packs.LANGUAGES
}
_LANGUAGES_OF: dict[str, list[str]] = {}
for _language, _words in _COMMON_WORDS.items():
    for _word in set(_words.split()):
        _LANGUAGES_OF.setdefault(_word, []).append(_language)

_SPELLING = {
    language: re.compile("|".join(signs))
    for language in packs.LANGUAGES
    if (signs := packs.alternatives("language_detection.spelling", language))
}
_SCRIPTS = {
    "ja": re.compile("[\u3040-\u30ff]"), "ko": re.compile("[\uac00-\ud7af]"), "zh": re.compile("[\u4e00-\u9fff]"),
    "uk": re.compile("[іїєґ]"), "ru": re.compile("[а-яё]"), "el": re.compile("[α-ω]"),
    "ar": re.compile("[\u0621-\u064a]"), "he": re.compile("[\u05d0-\u05ea]"),
}  # fmt: skip
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_SAMPLE = 4000
_DU = re.compile(rf"\b{_WORDS.familiar_you}\b", re.IGNORECASE)
# At the start of a sentence the capital says nothing: "Sie ist krank".
_SIE = re.compile(rf"(?<=[\w,] ){_WORDS.formal_you}\b")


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
