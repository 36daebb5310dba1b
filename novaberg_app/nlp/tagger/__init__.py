"""Finds the requests in a message, and the words that give each its title, items, list and time.

`words` splits the message, `network` gives each word its chances, and `stretches` joins the words again.
"""

from novaberg_app.nlp.tagger.network import Tagger
from novaberg_app.nlp.tagger.stretches import Span, Stretch

__all__ = ["Span", "Stretch", "Tagger"]
