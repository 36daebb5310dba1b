"""From a message to proposals, and the decision on each.

The tagger and the model Planner give `intents`, which hold words of the message. `resolving` turns those into requests,
`proposals` sets them beside what the rules and the Router say, and `decision` tells what may be done.
"""

from novaberg_app.language.understanding.decision import Decision, Effect, Evidence, Target, decide
from novaberg_app.language.understanding.proposals import Proposal, Understanding, propose

__all__ = ["Decision", "Effect", "Evidence", "Proposal", "Target", "Understanding", "decide", "propose"]
