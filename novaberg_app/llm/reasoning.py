"""What a client has learnt about one model's reasoning, and so how it asks that model next."""

import re
from dataclasses import dataclass
from typing import Literal

# Servers count the thought against the reply's limit.
THOUGHT_TOKENS = 1024
# The templates of these families may open the thought themselves, so that only its closing tag arrives.
_MAY_THINK_UNMARKED = re.compile(
    r"^(?!.*instruct).*(?:qwen-?3\.[5-9]|qwq|\br1\b|think|reason|magistral)", re.IGNORECASE
)

# These think by default and show nothing of it, so that the first reply would be a fragment.
_THINKS_UNSEEN = re.compile(r"gemini-(?!1|2\.0)", re.IGNORECASE)


@dataclass
class Reasoning:
    """`effort` starts with the server's default. With `unmarked`, a reply may begin with a thought that has no tag."""

    effort: Literal["default", "none", "low"] = "default"
    thinks: bool = False
    unmarked: bool = False

    @classmethod
    def expected_of(cls, model: str) -> "Reasoning":
        if _THINKS_UNSEEN.search(model):
            return cls("none", thinks=True)
        return cls(unmarked=_MAY_THINK_UNMARKED.search(model) is not None)

    def tokens_for(self, reply_tokens: int) -> int:
        return reply_tokens + (THOUGHT_TOKENS if self.thinks else 0)

    def learn(self, *, thought: bool, answered: bool) -> None:
        """Switch reasoning off at its first sign. A model that thinks all the same gets the lowest effort."""
        self.thinks = thought or self.effort == "low"
        if self.effort == "default" and (thought or not answered):
            self.effort = "none"
        elif self.effort == "none" and thought:
            self.effort = "low"
