"""The trained reader of Nova's sentences that claim, imply or promise a write. `training.claims` builds its weights."""

from novaberg_app.nlp.claims.reader import ClaimReader, Message, Verdict
from novaberg_app.nlp.claims.reply import confirmations_in, is_assent

__all__ = ["ClaimReader", "Message", "Verdict", "confirmations_in", "is_assent"]
