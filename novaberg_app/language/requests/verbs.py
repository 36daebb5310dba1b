"""Splits a clause that is a command into its verb and the rest."""

from dataclasses import dataclass
from typing import Literal

from novaberg_app import packs
from novaberg_app.nlp.patterns import SOFTENER, drop, drop_leading, drop_trailing, has, rx, starts, tidy

_WORDS = packs.Words("verbs")
Action = Literal[
    "remind", "schedule", "add", "make", "note", "remember", "forget", "remove", "cancel", "clear",
    "move", "change", "rename", "tick", "untick", "show", "snooze", "undo",
]  # fmt: skip

OPENER = packs.words("verbs.opener")
_SMALL_WORDS = f"(?: {_WORDS.small_word})*"
_REST = r"(?![\w-])(?P<body>.*)"
# For a verb whose particle comes later, as in "trag ... ein" or "take ... off".
_BODY = r"\b(?P<body>.*?)(?<![\w-])"
_TAIL = rf"(?P<tail>(?: {_WORDS.after_a_particle})?\s*(?:[,:;–—] ?.*|- .*|$))"


def _verbs(action: Action) -> list[tuple[Action, str]]:
    """Return the pattern of a command that opens with one of the action's verbs."""
    return [(action, f"(?:{packs.words(f'verbs.first_{action}', tag=_SMALL_WORDS)}){_REST}")]


def _frames(action: Action, name: str = "") -> list[tuple[Action, str]]:
    """Return the patterns of the action's commands that take more than a verb in front."""
    frames = packs.alternatives(f"verbs.frames_{name or action}", tag=_SMALL_WORDS, rest=_REST, body=_BODY, tail=_TAIL)
    return [(action, frame) for frame in frames]


# In this order: the first that fits is taken.
_FIRST = (
    *_frames("undo"), *_verbs("snooze"), *_verbs("remind"), *_frames("remind"), *_frames("schedule", "save_the_date"),
    *_verbs("remember"), *_frames("remember"), *_verbs("forget"), *_verbs("rename"), *_frames("rename"),
    *_verbs("untick"), *_verbs("tick"), *_frames("tick"), *_verbs("note"), *_frames("note"),
    *_verbs("move"), *_verbs("change"), *_verbs("cancel"), *_frames("cancel"), *_frames("move"),
    *_verbs("clear"), *_verbs("remove"), *_frames("remove"), *_verbs("schedule"), *_frames("schedule"),
    *_frames("add"), *_frames("make"), *_verbs("add"), *_verbs("make"), *_verbs("show"),
)  # fmt: skip
_LAST: tuple[Action, ...] = (
    "remind", "remember", "forget", "rename", "tick", "note", "move", "change", "cancel", "clear", "remove",
    "schedule", "add", "make", "show",
)  # fmt: skip


@dataclass(frozen=True)
class Command:
    action: Action
    verb: str
    body: str
    polite: bool


def without_courtesy(clause: str) -> tuple[str, bool]:
    """Return the clause without "hey, could you please", and whether it was put as a request."""
    opened = drop_leading(OPENER, tidy(clause))
    bare = drop_leading(f"{_WORDS.polite}|{OPENER}", opened)
    return drop_trailing(_WORDS.closing_courtesy, bare), bare != opened or has(_WORDS.please, opened)


def read_command(clause: str) -> Command | None:
    text, polite = without_courtesy(clause)
    command = _verb_first(text, polite) or _verb_last(text, polite)
    if command is None or command.action in ("remember", "forget", "note"):
        return command
    main_clause = rx(rf"[,:\"„]|\b{_WORDS.ends_the_main_clause}\b").split(command.body)[0]
    return None if has(_WORDS.negation, main_clause) else command


def _verb_first(text: str, polite: bool) -> Command | None:
    for action, pattern in _FIRST:
        if found := rx(pattern).match(text):
            tail = drop_leading(_WORDS.polite_ending, (found.groupdict().get("tail") or "").strip())
            body = drop_leading(_WORDS.before_the_body, found["body"].strip()) if found["body"] else ""
            joined = f"{body}{'' if tail[:1] in ',:' else ' '}{tail}".strip()
            return Command(action, text[: found.start("body")].strip().lower(), joined, polite)
    return None


def _verb_last(text: str, polite: bool) -> Command | None:
    """German puts the verb last in "kannst du den Zahnarzt eintragen" and "Zahnarzt bitte eintragen"."""
    if not polite and has(_WORDS.can_you, text):
        text, polite = drop(_WORDS.can_you, text), True
    for action in _LAST:
        verbs = packs.words(f"verbs.last_{action}")
        found = rx(
            rf"(?P<body>(?:[^:]|:(?=\d))*?)(?<![\w-])(?P<verb>{verbs})(?: {_WORDS.after_a_last_verb})?"
            rf"(?P<tail>$|[,:].*| {_WORDS.that} .*)"
        ).match(text)
        if found is None or has(_WORDS.a_statement, found["body"]):
            continue
        if action in ("remind", "remember") and not (has(_WORDS.for_oneself, found["body"]) or polite):
            return None
        if action in ("forget", "show") and not polite:
            return None
        body = drop(_WORDS.left_out_of_the_body, found["body"])
        if starts(SOFTENER, body):
            body = drop_leading(SOFTENER, body)
        return Command(action, found["verb"].lower(), f"{body}{found['tail']}".strip(), polite)
    return None
