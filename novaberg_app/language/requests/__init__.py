"""What a message asks Nova to do, in German and English, read by rules alone.

`message` finds the commands in a message, `verbs` splits each into its verb and the rest, and `events`, `moves`,
`notes` and `orders` read that rest.
`mentions` finds dated events in plain talk, and `promises` reads Nova's own words.
"""

from novaberg_app.language.requests.message import Understood, read_by_rules, warm_up
from novaberg_app.language.requests.request import MessageContext, Request

__all__ = ["MessageContext", "Request", "Understood", "read_by_rules", "warm_up"]
