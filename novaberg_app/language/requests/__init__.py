"""A request, and what turns words into its parts: titles, times, a note's text, the dates of a series.

Which words those are is found in `understanding`.
"""

from novaberg_app.language.requests.request import MessageContext, Request

__all__ = ["MessageContext", "Request"]
