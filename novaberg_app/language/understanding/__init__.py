"""From a message to proposals, and the decision on each.

The tagger is the one reader of requests: `tagged_requests` runs it, `spans` makes typed `intents` of its labels, and
`intent_requests` resolves their words. `proposals` adds what speaks for each, and `decision` tells what may be done.
"""

from novaberg_app.language.understanding.decision import Decision, Effect, Evidence, Target, decide
from novaberg_app.language.understanding.proposals import Proposal, Understanding, propose

__all__ = ["Decision", "Effect", "Evidence", "Proposal", "Target", "Understanding", "decide", "propose"]
