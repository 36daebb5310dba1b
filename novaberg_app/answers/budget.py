"""How a model's context is shared out, in tokens. The shares are fixed, so that the history window stays put."""

from dataclasses import dataclass

from novaberg_app.emotion.vector import Length

_REPLY_TOKENS: dict[Length, int] = {"short": 160, "medium": 360, "long": 1500}


@dataclass(frozen=True)
class Budget:
    context: int
    standing: int = 0
    """What the pins and directives take. History and notes share the rest."""

    @property
    def _rest(self) -> int:
        return max(self.context - self.standing, self.context // 4)

    def reply(self, length: Length = "long") -> int:
        return min(_REPLY_TOKENS[length], self.context // 6)

    @property
    def system(self) -> int:
        return self._rest // 3

    @property
    def recall(self) -> int:
        return self._rest // 12

    @property
    def evidence(self) -> int:
        """For a question about the user's life. It takes the place of `recall`."""
        return self._rest // 6

    @property
    def passages(self) -> int:
        """For what a tool has found. With its instruction it fits into `briefing`, so the history window stays."""
        return self.briefing * 9 // 10

    @property
    def briefing(self) -> int:
        return self.recall + self._rest // 10

    @property
    def ordinary_message(self) -> int:
        return self.context // 32

    @property
    def earlier_turn(self) -> int:
        """One long paste must not push the rest of the conversation out."""
        return self.context // 6
