"""The words that show how a statement stands to what was said before: as news, an addition, an end or a correction."""

import re

from novaberg_app import packs

NO_LONGER = re.compile(
    r"\b(?:no longer|any ?more|stopped|quit|gave up|sold|(?:came|come|coming|i['’]?m|me) off|resigned|my notice|"
    r"last (?:day|shift)|broke up|split up|divorced|laid off|fired|"
    r"nicht (?:\w+ ){0,2}mehr|kein\w* \w+ mehr|aufgehört|verkauft|abgesetzt|gekündigt|getrennt|geschieden|"
    r"letzter (?:arbeits)?tag|schluss gemacht)\b",
    re.I,
)
ALSO = re.compile(rf"\b(?:{packs.words('facts_cues.also')})\b", re.I)
CHANGE = re.compile(
    r"\b(?:now|nowadays|these days|from (?:now|today|next|this|tomorrow|\w+day)|as of|no more|instead|new|news|update|"
    r"mov(?:ed|ing|es)|relocat\w+|chang\w+|switch\w+|swap\w+|trad(?:ed|ing)|replac\w+|upgrad\w+|downsiz\w+|"
    r"start(?:ed|ing|s)|began|join(?:ed|ing)|left|leaving|became|turn(?:ed|s)|promot\w+|retired|graduated|transferred|"
    r"got (?:a|an|the|married|engaged|rid)|bought|adopted|renamed|painted|repainted|dyed|gone|went \w+an|"
    r"reschedul\w+|postpon\w+|pushed|brought forward|raised|lowered|upped|increased|reduced|cut|dropped|doubled|"
    r"(?:went|gone|is|are) (?:up|down)|took (?:up|over)|taken (?:up|over)|finally|officially|"
    r"first (?:day|week|night|shift)|"
    r"jetzt|nun|inzwischen|mittlerweile|neuerdings|ab (?:heute|jetzt|sofort|morgen|nächst\w+|\w+tag|\w+ar)|statt\w*|"
    r"seit (?:heute|gestern|kurzem|(?:letzt|dies)\w+|\w+tag|mittwoch)|neu(?:e[mnrs]?|igkeit\w*)?|\w*gezogen|umzug|"
    r"zieh(?:e|en|t)|\w*ge(?:wechselt|ändert|tauscht|kauft|worden|heiratet|stiegen|senkt|strichen|färbt|fangen)|"
    r"wechsl?e\w*|umge\w+|verschoben|verlegt|erhöht|reduziert|befördert|übernommen|lackiert|endlich|offiziell|"
    r"erste[rn]? (?:arbeits)?(?:tag|woche|nacht))\b|" + NO_LONGER.pattern,
    re.I,
)
CORRECTION = re.compile(
    r"\b(?:(?:that|which|this)(?:['’]?s| is| was) (?:wrong|not right|a mistake)|i (?:said|meant)|correction|typo|"
    r"my (?:bad|mistake)|i was wrong|got (?:that|it|\w+ \w+) wrong|mixed (?:\w+ )?up|misspoke|mistyped|"
    r"(?:ist|war) (?:falsch|quatsch)|stimmt (?:\w+ )?nicht|ich meinte|meinte ich|ich sagte|korrektur|tippfehler|"
    r"vertippt|vertan|verwechselt|verschrieben hab|falsch\w* (?:gesagt|geschrieben|erzählt))\b|"
    r"^\W*(?:no|nope|sorry|oops|wait|actually|nein|nee|ups|moment|quatsch|äh)\b.*\b(?:not|nicht)\b|^\s*\*\w|\w\*\s*$",
    re.I,
)
# News that names no place or employer, with the plan that did name one.
ARRIVALS = {
    "residence": (
        re.compile(r"\b(?:we|i)(?:['’]ve| have)? (?:\w+ )?moved(?: in)?\W*(?:$|[.!,])|\b(?:um|ein)gezogen\b", re.I),
        re.compile(
            r"\b(?i:(?:flat|house|apartment|place|room|wohnung|haus|zimmer) in|(?:move|moving) to|"
            r"(?:zieh\w*|umzug)(?: \w+){0,4} nach) (?P<value>[A-ZÄÖÜ][\w-]+)"
        ),
    ),
    "employer": (
        re.compile(r"\b(?:first (?:day|shift)|started) (?:\w+ ){0,3}new job|\b(?:erster tag im )neuen job", re.I),
        re.compile(r"\b(?i:(?:job|offer|role|stelle|zusage) (?:at|from|with|bei|von)) (?P<value>[A-ZÄÖÜ][\w&-]+)"),
    ),
}
# Words after which a message nearly always tells something that lasts.
LASTING = re.compile(
    r"allerg|diagnos|\d ?mg\b|prescri|verschrieb|\b(?:surgery|operation|op|replaced|pregnant|schwanger|died|gestorben|"
    r"tablets?|tabletten|next door|nebenan|work as|arbeite als|every \w+day|jeden (?:\w+tag|mittwoch)|joined|"
    r"angemeldet|adopted|adoptiert|teach(?:es)?|unterrichte\w?|vegan\w*|vegetari\w+)\b",
    re.I,
)
