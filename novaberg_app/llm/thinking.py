"""Removes a model's thinking from its text, however the stream is cut into chunks."""

import re

_OPENING = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
_CLOSING = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_TAG = re.compile(r"</?think(?:ing)?>", re.IGNORECASE)
_TAG_NAMES = ("<think>", "<thinking>", "</think>", "</thinking>")
_QUOTES = ("`", '"', "'", "„", "“")


class ThinkingFilter:
    """A reply may also talk *about* the tags: one that is quoted, or opens mid-text and never closes, is text.

    With `only_leading`, everything after the start is kept, since JSON may quote the user's own tags.
    """

    def __init__(self, only_leading: bool = False) -> None:
        self._only_leading = only_leading
        self._held = ""
        self._last_shown = ""
        self._in_quoted_tag = False

    def feed(self, chunk: str) -> str:
        self._held += chunk
        shown = ""
        while True:
            if not self._last_shown:
                self._held = self._held.lstrip()
            if self._only_leading and (self._last_shown or self._held[:1] not in ("", "<")):
                return shown + self._show(len(self._held))
            tag = _TAG.search(self._held)
            if tag is None:
                return shown + self._show(_start_of_partial_tag(self._held))
            opens = bool(_OPENING.match(tag[0]))
            if (self._last_shown + self._held[: tag.start()]).endswith(_QUOTES) or (self._in_quoted_tag and not opens):
                self._in_quoted_tag = opens
                shown += self._show(tag.end())
            elif not opens:
                # Some templates open the thought themselves, so only its end arrives.
                shown += self._show(tag.start()) if self._last_shown else ""
                self._held = _CLOSING.split(self._held, maxsplit=1)[1]
            else:
                shown += self._show(tag.start())
                closing = _CLOSING.search(self._held)
                if closing is None:
                    return shown
                self._held = self._held[closing.end() :]

    def finish(self) -> str:
        if not self._last_shown and _OPENING.match(self._held):
            return ""
        return self._show(len(self._held))

    def _show(self, length: int) -> str:
        text, self._held = self._held[:length], self._held[length:]
        self._last_shown = text[-1:] or self._last_shown
        return text


def _start_of_partial_tag(text: str) -> int:
    start = text.rfind("<")
    if start >= 0 and any(name.startswith(text[start:].lower()) for name in _TAG_NAMES):
        return start
    return len(text)
