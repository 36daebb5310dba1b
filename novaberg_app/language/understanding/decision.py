"""The one decision between a proposal and a write."""

from dataclasses import dataclass
from typing import Literal

Decision = Literal["act", "ask", "ignore"]
Effect = Literal["read", "create", "change"]
"""A change deletes, moves, ticks or overwrites."""
Target = Literal["new", "named", "just_mentioned", "just_rang", "guessed", "several", "unclear", "missing"]
"""What the stores made of a request. It is `unclear` if it needs a question back, and `missing` if no row fits."""

# The tagger's chance of the request, from which it is taken as sure, as likely, and as anything but a denial.
SURE, LIKELY, POSSIBLE = 0.85, 0.5, 0.04


@dataclass(frozen=True)
class Evidence:
    """What speaks for a request. It has no say in what is done."""

    tagger: float = 0.0
    """Its chance of this kind of request."""
    command: bool = False
    """The clause is worded as a command of this kind."""
    router: bool = False
    model: bool = False
    """The Planner reads it so, or the reply claimed to have done it."""
    user: bool = False
    """It completes a question of Nova's."""
    anchored: bool = False
    """The message names the store or an hour, or goes on from the request before."""
    corrects: bool = False
    """It rewords or moves what the message before it wrote, which loses nothing."""
    in_thread: bool = False
    """It names the row, or an item of the list, that this conversation has just been about."""
    hint: bool = False
    """It tells of a need or a plan, and orders nothing."""
    amid_talk: bool = False


def decide(evidence: Evidence, effect: Effect, target: Target) -> Decision:
    """Tell whether to carry a request out, to ask first, or to take the message as talk."""
    if evidence.user and not evidence.hint:
        return "act" if effect != "change" or target not in ("guessed", "several") else "ask"
    if not _is_plausible(evidence):
        return "ignore"
    firm = _is_firm(evidence) and not evidence.hint
    if target == "missing":
        return "act" if firm else "ignore"
    if effect == "read":
        return "act" if evidence.command or evidence.router or evidence.anchored or evidence.model else "ignore"
    if effect == "create":
        if target == "unclear":
            return "act" if firm or (evidence.anchored and not evidence.hint) else "ignore"
        return "act" if firm else "ask"
    if target == "just_rang":
        return "act" if evidence.command or firm else "ask"
    pointed_out = target in ("named", "just_mentioned", "unclear")
    return "act" if pointed_out and _two_agree(evidence) and not evidence.hint else "ask"


def _is_plausible(evidence: Evidence) -> bool:
    if evidence.user or evidence.model:
        return True
    if evidence.command:
        return evidence.router or evidence.tagger >= POSSIBLE
    supported = evidence.router or (evidence.anchored and not evidence.hint and not evidence.amid_talk)
    return evidence.tagger >= (LIKELY if supported else SURE if evidence.amid_talk else 0.65)


def _is_firm(evidence: Evidence) -> bool:
    """Return whether it is enough for a new row, which is confirmed and can be undone."""
    return _two_agree(evidence) or (evidence.tagger >= SURE and evidence.anchored and not evidence.amid_talk)


def _two_agree(evidence: Evidence) -> bool:
    if evidence.command:
        return evidence.tagger >= (POSSIBLE if evidence.router else LIKELY)
    # The tagger and the Router learnt from the same encoder and some of the same lines, and so err together.
    seconded = (evidence.router and evidence.anchored) or evidence.corrects or evidence.in_thread
    return evidence.tagger >= SURE and seconded and not evidence.amid_talk
