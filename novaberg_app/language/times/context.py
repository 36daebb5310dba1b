"""What the rest of a sentence says about its time phrases: language, tense, and the likely half of the day."""

import re
from dataclasses import dataclass
from functools import cached_property

_GERMAN = re.compile(
    r"\b(?:ich|und|der|das|den|dem|ist|um|uhr|mich|mir|wir|ein\w{0,2}|mein\w{0,2}|nicht|mit|zum|zur|bis|vom|von|auf|"
    r"habe?|bitte|morgen|heute|gestern|termin|jede[nrs]?|fuer|bei|im|ab|\w+tag|mittwoch)\b"
)
_ENGLISH = re.compile(
    r"\b(?:i|the|and|is|at|on|to|me|my|we|a|of|for|with|it|you|have|please|next|last|every|from|by|this|\w+day|"
    r"tomorrow|pm)\b"
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|didn't|wasn't|went|saw|met|came|got|took|made|bought|left|ate|ran|won|lost|spoke|gave|"
    r"found|flew|drove|wrote|began|broke|fell|felt|slept|sold|sent|paid|woke|swam|sang|spent|threw|caught|born|since|"
    r"(?<!\bis )(?<!\bbe )(?<!\bare )(?<!\bam )(?<!'m )(?<!'s )(?<!'re )(?<!\bget )(?<!getting )(?<!\ba )(?<!\bthe )"
    r"[a-z]{2,}[a-df-z]ed)\b"
)
_NOT_PAST = re.compile(
    r"\b(?:will|won't|shall|gonna|going to|remind\w*|need|needs|must|should|want|let's|please|add|put|set|due|until|"
    r"(?:re)?schedul\w+|book(?:ed)?|plan(?:ned)?|mov(?:e|ed) (?:\w+ ){0,3}to|postponed|pushed|invited|reserved|"
    r"(?:have|has|'ve|'s) got|i got an?|i have (?:an?|to|the|my)|supposed|expected|is|are|starts|works|wondering|"
    r"thinking)\b|'ll\b"
)
_GERMAN_PAST = re.compile(
    r"\b(?:war|waren|warst|hatte|hatten|hattest|ging|gingen|kam|kamen|gab|wurde|wurden|fuhr|fuhren|traf|sah|fand|"
    r"musste|konnte|lief|starb|stand|seit|geboren|damals)\b|"
    r"\b(?:habe?|hast|hat|haben|habt|bin|bist|ist|sind|seid)\b.*\b(?:(?:an|auf|aus|ab|ein|um|mit|zu|zurueck|vor|"
    r"weg|los|"
    r"hin|fern|teil|kennen|statt)?ge(?!gen\b|hen\b|ben\b|burt|samt|richt\b|schaeft\b|raet\b)\w{2,}(?:t|en)|\w{3,}iert|"
    r"besucht|bekommen|verloren|begonnen|verkauft|erhalten|vergessen|verpasst|bestanden|erfahren|erlebt|bezahlt|"
    r"erledigt|entdeckt|beendet|verbracht|erzaehlt|verletzt|unterschrieben)\b(?= ?(?:[,.!?]|$|und\b))"
)
_GERMAN_NOT_PAST = re.compile(
    r"\b(?:werde|wird|werden|muss|soll|will|moechte|erinner\w*|trag\w*|geplant|gebucht|eingeladen|verschoben|verlegt|"
    r"reserviert|geschlossen|geoeffnet|angesetzt|ausgemacht|vereinbart|eingetragen|fuer)\b"
)
_EVENING = re.compile(
    r"\b(?:dinner|supper|party|drinks|concert|movies?|cinema|theat(?:er|re)|opera|pub|bar|bed|beers?|restaurant|table|"
    r"bbq|barbecue|pizza|gig|night|tonight|evening|abend\w*|\w+abend|kino|konzert|\w*feier|oper|kneipe|bett|bier|"
    r"stammtisch|grillen|essen|tisch|\w*party)\b"
)
_MORNING = re.compile(
    r"\b(?:wake|woke|alarm|get up|got up|breakfast|sunrise|morning|weck\w*|aufsteh\w*|aufwach\w*|fruehstueck\w*)\b"
)
_MOVES = re.compile(
    r"\b(?:move[ds]?|moving|reschedul\w+|postpone\w*|push\w*|shift\w*|change[ds]?|verschieb\w*|verschoben|verleg\w*|"
    r"schieb\w*|aender\w*)\b"
)


@dataclass(frozen=True)
class Context:
    sentence: str
    language: str | None
    prefer: str | None

    @cached_property
    def german(self) -> bool:
        lead = len(_GERMAN.findall(self.sentence)) - len(_ENGLISH.findall(self.sentence))
        return lead > 0 if lead else self.language == "de"

    def looks_back(self, start: int, end: int) -> bool:
        """Whether the clause around these offsets is in the past tense."""
        if self.prefer:
            return self.prefer == "past"
        head = _CLAUSE.split(self.sentence[max(0, start - 150) : start])[-1]
        tail = _CLAUSE.split(self.sentence[end : end + 150])
        clause = f"{head}{self.sentence[start:end]}{tail[0] or ' '.join(tail[:2])}"
        past, not_past = (_GERMAN_PAST, _GERMAN_NOT_PAST) if self.german else (_PAST, _NOT_PAST)
        return bool(past.search(clause)) and not not_past.search(clause)

    @cached_property
    def evening(self) -> bool:
        return not self.morning and bool(_EVENING.search(self.sentence))

    @cached_property
    def morning(self) -> bool:
        return bool(_MORNING.search(self.sentence))

    @cached_property
    def moves(self) -> bool:
        """In "move it from 3 to 5" the two times are no range."""
        return bool(_MOVES.search(self.sentence))


_CLAUSE = re.compile(r",|\b(?:but|because|that|so(?= i| we)|and(?= i| we| on)|aber|weil|dass|und(?= ich| wir| am))\b")
