"""What the readers tell apart. The order of each tuple is that of its weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# A question about the user's life: any, who they are, the last time, how often, what is ahead, what was lately.
INQUIRIES = ("life", "overview", "last", "count", "upcoming", "lately")
# "world" is what anybody may know, and "lookup" what the world is like today.
PURPOSES = (
    *INQUIRIES, "hers", "talk", "world", "food", "drug", "advice", "letter", "fiction", "play", "stop", "lookup",
    "abilities",
)  # fmt: skip
# Her sentence states something of the user's life, or of a life of her own, or says that she does not know.
# Or it promises or offers to do something later, or tells what only a look-up could.
SENTENCES = ("life", "mine", "unknown", "other", "promise", "offer", "looked")
KINDS = (
    "name", "age", "birthday", "residence", "origin", "job", "employer", "studies", "relation", "allergy", "medication",
    "condition", "diet", "died", "car", "hobby", "likes", "dislikes", "other",
)  # fmt: skip
# The topics under which the chat model restates a message, each with the kinds that it stands for.
TOPICS = {
    "name": ("name",), "age": ("age", "birthday"), "home": ("residence", "origin"),
    "job": ("job", "employer", "studies"), "person": ("relation", "died"), "pet": ("relation",),
    "allergy": ("allergy",), "medication": ("medication",), "condition": ("condition",), "diet": ("diet",),
    "hobby": ("hobby",), "likes": ("likes", "dislikes"), "owns": ("car",), "other": (), "news": (),
}  # fmt: skip
TAGS = ("none", "name", "role", "value")
CHANGES = ("same", "other", "change", "fix", "clash")
_SURELY = 0.6


@dataclass(frozen=True)
class Purpose:
    """The probability of each thing that a message may be for, and that it `tells` something of the user's life."""

    shares: Mapping[str, float]
    tells: float

    @property
    def name(self) -> str:
        return max(self.shares, key=self.shares.__getitem__)

    def is_surely(self, *names: str) -> bool:
        """For what lifts a check. The likeliest of many purposes may still be an unlikely one."""
        return sum(self.shares[name] for name in names) >= _SURELY

    @property
    def inquires(self) -> float:
        return sum(self.shares[name] for name in INQUIRIES)


@dataclass(frozen=True)
class Statement:
    """One sentence that restates a message, as the readers have it. `entailed` is how surely the message says so."""

    text: str
    entailed: float
    standing: Mapping[str, float]
    kind: str
    is_about_another: bool
    names: Sequence[str] = ()
    roles: Sequence[str] = ()
    value: str = ""


@dataclass(frozen=True)
class Change:
    """How a message stands to an earlier sentence.

    It says the `same` or something `other`, tells of a `change`, puts a mistake right, or goes against it unawares.
    """

    same: float
    other: float
    change: float
    fix: float
    clash: float

    @property
    def ends(self) -> float:
        return self.change + self.fix + self.clash

    def rescaled(self, ends: float, clash: float) -> "Change":
        """Return it with these two shares. The others keep their proportions."""
        clash = min(clash, ends)
        holds, told = (1 - ends) / max(1 - self.ends, 1e-6), (ends - clash) / max(self.change + self.fix, 1e-6)
        return Change(self.same * holds, self.other * holds, self.change * told, self.fix * told, clash)
