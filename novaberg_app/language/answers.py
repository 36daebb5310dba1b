"""Yes and no, in whole words."""

import re
from dataclasses import dataclass

_YES = (
    r"y(?:e+s+|ea+h?|e+p+|u+p|a|as+)?|sure(?: thing)?|o\.?k\.?(?:ay|ey)?|kk?|alright|all right|of course|absolutely|"
    r"definitely|certainly|please(?: do)?|pls|do (?:it|that|so)|go (?:ahead|for it|on)|why not|correct|exactly|"
    r"(?:that |it )?sounds? (?:good|great|perfect|fine|like a plan)|(?:that|it)(?:'?d| would|"
    r" will) (?:be (?:really |very )?"
    r"(?:great|nice|good|lovely|helpful|perfect|awesome|wonderful|amazing|kind)|help)|"
    r"(?:that'?s )?(?:a )?(?:good|great) idea|"
    r"i'?d (?:like|love|appreciate) (?:that|it)|i would|perfect|great|fine|deal|agreed|confirm(?:ed)?|"
    r"by all means|you bet|"
    r"that works|works for me|that'?s right|let'?s do (?:it|that)|if you (?:could|would|can|don'?t mind)|"
    r"(?:add|book|save|schedule|set|note|enter|put|write|pencil) (?:it|that|one)(?: (?:in|down|up))?|"
    r"j(?:a+|o+a?|e+p+|u+p+|a+p+|awohl|awoll)|gerne?|bitte|klar(?:o)?|na klar|alles klar|sicher|nat(?:ü|"
    r"ue)rlich|unbedingt|"
    r"selbstverst(?:ä|ae)ndlich|auf jeden(?: fall)?|einverstanden|in ordnung|passt|genau|richtig|stimmt|super|"
    r"prima|perfekt|"
    r"(?:mach|tu|mache)(?: bitte)? (?:das|es|mal|ruhig)|mach'?s|kannst du (?:gerne? )?machen|warum nicht|wieso nicht|"
    r"(?:das )?(?:w(?:ä|ae)re?|ist) (?:sehr |echt |total )?(?:super|toll|nett|lieb|gut|prima|klasse|sch(?:ö|"
    r"oe)n|hilfreich)|"
    r"(?:das )?klingt (?:gut|super|prima)|gute idee|meinetwegen|von mir aus|"
    r"(?:trag|leg|schreib)e? (?:es|ihn|das|sie|den)(?: bitte| gerne?)? (?:ein|an|auf)|👍|👌|✅"
)
_NO = (
    r"no+(?: need| way| worries)?|nope|nah+|n|not (?:now|really|necessary|needed|yet|today|this time)|never ?mind|nvm|"
    r"(?:please )?(?:don'?t|do not)(?: (?:bother|worry(?: about it)?|do (?:it|that)))?|(?:i'?d )?rather not|better not|"
    r"(?:of course|absolutely|definitely|certainly) not|(?:forget|leave|skip|keep|drop) (?:about )?(?:it|that)|"
    r"cancel|stop|"
    r"maybe later|i'?m (?:good|fine)|(?:that|it)'?s (?:not necessary|ok(?:ay)?|alright)|that won'?t be necessary|"
    r"nein+|ne+|n(?:ö|oe)+|(?:lieber|besser|bitte|doch|jetzt|noch|nat(?:ü|ue)rlich|sicher|eher) nicht|"
    r"auf (?:gar )?keinen fall|"
    r"(?:das )?(?:ist )?nicht n(?:ö|oe)tig|(?:das )?brauchst du nicht|brauche? ich nicht|muss nicht(?: sein)?|"
    r"kein bedarf|"
    r"lass(?: (?:es|das))?(?: (?:mal|sein|lieber|gut sein|bleiben|stecken))?|vergiss (?:es|das)|abbrechen|egal|"
    r"passt schon|schon gut|vielleicht sp(?:ä|ae)ter|👎|❌"
)
_FILLER = (
    r"oh+|ah+|ach|hm+|[äa]hm?|um+|well|na|nun|also|aber(?= (?:ja|gerne?|klar|sicher|nein))|sehr|dann|doch|mal|nova|"
    r"thanks?(?: you)?(?: (?:a lot|so much|very much|anyway|though))?|thx|ty|cheers|"
    r"danke(?: ?(?:dir|sch(?:ö|oe)n|sehr))?|vielen dank|trotzdem|for me|then|actually|cool|haha+"
)
# Negative words that agree, or at least refuse nothing.
_NO_OBJECTION = (
    r"(?:no|not a) (?:problem|probs?|objections?|doubt)(?: at all)?|np|i (?:don'?t|wouldn'?t) mind|"
    r"(?:it |that )?(?:can'?t|couldn'?t|won'?t) hurt|(?:i )?(?:don'?t|can'?t) see why not|not a bad idea|"
    r"(?:gar |überhaupt )?kein (?:problem|ding|thema)|keine (?:frage|einwände)|(?:ich )?(?:habe? )?nichts dagegen|"
    r"spricht nichts dagegen|(?:das )?kann (?:ja )?nicht schaden|schadet (?:ja )?nicht|keine schlechte idee"
)
# After a yes these reassure. By themselves they decline.
_REASSURANCE = re.compile(
    r"\W*(?:no (?:worries|rush|hurry|stress|pressure|biggie)|(?:don'?t|do not) worry(?! about)|"
    r"keine (?:sorge|angst|eile|panik)|kein stress)(?![\w'])",
    re.IGNORECASE,
)
# After a yes, "no" and "don't" may begin something else: "Yes, no sugar", "Sure, don't forget the milk".
_GOES_ON = re.compile(r"\W*(?:no|don'?t|do not) +\w", re.IGNORECASE)
_REMOVE_IT = re.compile(
    r"\W*(?:(?:cancel|stop|delete|remove|drop|skip|forget|scrap)(?: (?:it|that|them|both))?|weg damit|"
    r"(?:vergiss|lösche?|streiche?) (?:es|das|ihn|sie)|löschen|absagen)(?![\w'])",
    re.IGNORECASE,
)
_YES = f"{_NO_OBJECTION}|{_YES}"
_WORD = re.compile(rf"[^\w👍👌✅👎❌]*(?:(?P<no>{_NO})|(?P<filler>{_FILLER})|(?P<yes>{_YES}))(?![\w'])", re.IGNORECASE)
_YES_WORD = re.compile(rf"[^\w👍👌✅👎❌]*(?:{_YES})(?![\w'])", re.IGNORECASE)
_PLAIN_YES = re.compile(r"\W*(?:ye|yu|ja|jo|je|sure|klar)", re.IGNORECASE)
_LONGEST_ANSWER = 200


@dataclass(frozen=True)
class Answer:
    """`rest` is what follows the yes or no: "but at 3"."""

    yes: bool
    rest: str


def leading_answer(text: str, removing: bool = False) -> Answer | None:
    """The yes or no that a message opens with. Where the question was about `removing`, "Yes, cancel it" is a yes."""
    head = text[:_LONGEST_ANSWER].replace("’", "'")
    said: list[bool] = []
    position = 0
    while True:
        agreed = bool(said) and all(said)
        # "Ok, forget it" gives up, whatever was asked.
        echoes = agreed and removing and _PLAIN_YES.match(head) and _REMOVE_IT.match(head, position)
        if aside := echoes or (said and _REASSURANCE.match(head, position)):
            position = aside.end()
            continue
        word, longer_yes = _WORD.match(head, position), _YES_WORD.match(head, position)
        if word is None:
            break
        if longer_yes and longer_yes.end() > word.end():
            said.append(True)
            position = longer_yes.end()
            continue
        goes_on = _GOES_ON.match(head, position)
        if agreed and goes_on and goes_on.end() > word.end() and not _WORD.match(head, word.end()):
            break
        if not word["filler"]:
            said.append(bool(word["yes"]))
        position = word.end()
    if not said:
        return None
    rest = text[position:]
    return Answer(all(said), rest.lstrip(" \t\n,.!;:-–—") if re.search(r"\w", rest) else "")


def yes_or_no(text: str) -> bool | None:
    """True or False if the message is a bare yes or no, None if it is anything else."""
    answer = leading_answer(text)
    return answer.yes if answer and not answer.rest else None
