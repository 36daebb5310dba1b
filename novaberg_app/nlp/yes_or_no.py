"""Yes and no, in whole words."""

import re
from dataclasses import dataclass

from novaberg_app import packs

_WORDS = packs.Words("answers")
# After a yes these reassure. By themselves they decline.
_REASSURANCE = re.compile(rf"\W*{_WORDS.reassurance}(?![\w'])", re.IGNORECASE)
# After a yes, "no" and "don't" may begin something else: "Yes, no sugar", "Sure, don't forget the milk".
_GOES_ON = re.compile(rf"\W*{_WORDS.no_that_may_go_on} +\w", re.IGNORECASE)
_REMOVE_IT = re.compile(rf"\W*{_WORDS.remove_it}(?![\w'])", re.IGNORECASE)
_AGREEING = f"{_WORDS.no_objection}|{_WORDS.yes}"
_WORD = re.compile(
    rf"[^\w👍👌✅👎❌]*(?:(?P<no>{_WORDS.no})|(?P<filler>{_WORDS.filler})|(?P<yes>{_AGREEING}))(?![\w'])", re.IGNORECASE
)
_YES_WORD = re.compile(rf"[^\w👍👌✅👎❌]*(?:{_AGREEING})(?![\w'])", re.IGNORECASE)
_PLAIN_YES = re.compile(rf"\W*{_WORDS.plain_yes}", re.IGNORECASE)
_LONGEST_ANSWER = 200


@dataclass(frozen=True)
class Answer:
    """`rest` is what follows the yes or no: "but at 3"."""

    yes: bool
    rest: str


def leading_answer(text: str, removing: bool = False) -> Answer | None:
    """Return the yes or no that a message opens with.

    Where the question was about `removing`, "Yes, cancel it" is a yes.
    """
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
