"""Removes a model's thinking from its text, however the stream is cut into chunks."""

import re

from novaberg_app import packs

_NAMES = ("think", "thinking", "thought", "reasoning")
_TAG_NAMES = (*(f"<{slash}{name}>" for name in _NAMES for slash in ("", "/")), "[think]", "[/think]")
_TAG = re.compile("|".join(map(re.escape, _TAG_NAMES)), re.IGNORECASE)
_OPENING = re.compile("|".join(re.escape(tag) for tag in _TAG_NAMES if "/" not in tag), re.IGNORECASE)
_CLOSING = re.compile("|".join(re.escape(tag) for tag in _TAG_NAMES if "/" in tag), re.IGNORECASE)
_QUOTES = ("`", '"', "'", "„", "“")
# How models begin to think, and nobody begins a reply.
_THOUGHT_STARTS = tuple(
    f"{filler}{words}"
    for filler in ("", *packs.alternatives("thinking.filler"))
    for words in packs.alternatives("thinking.opening")
)


class ThinkingFilter:
    """A reply may also talk *about* the tags: one that is quoted, or opens mid-text and never closes, is text.

    With `only_leading`, everything after the start is kept, since JSON may quote the user's own tags.

    Some templates open the thought themselves, so only its end arrives. While `wary`, text is therefore held until
    a closing tag or the end. A start that reads like a thought makes the filter wary. If such a thought got through
    all the same, `retracted` counts its characters.
    """

    def __init__(self, only_leading: bool = False, wary: bool = False) -> None:
        self.wary = wary
        self.saw_thought = False
        self.saw_unmarked_thought = False
        self.retracted = 0
        self._only_leading = only_leading
        self._held = ""
        self._last_shown = ""
        self._shown_characters = 0
        self._in_quoted_tag = False

    def feed(self, chunk: str) -> str:
        self._held += chunk
        shown = ""
        while True:
            if not self._last_shown:
                self._held = self._held.lstrip()
                self.wary = self.wary or (not self.saw_thought and self._held.lower().startswith(_THOUGHT_STARTS))
            if self._only_leading and self._is_in_json():
                return shown + self._show(len(self._held))
            tag = _TAG.search(self._held)
            if tag is None:
                return shown + self._show(0 if self._must_wait() else _start_of_partial_tag(self._held))
            opens = bool(_OPENING.match(tag[0]))
            if (self._last_shown + self._held[: tag.start()]).endswith(_QUOTES) or (self._in_quoted_tag and not opens):
                self._in_quoted_tag = opens
                shown += self._show(tag.end())
            elif not opens:
                self._shown_characters -= len(shown)
                shown = ""
                self._end_unmarked_thought(tag.end())
            else:
                shown += self._show(tag.start())
                closing = _CLOSING.search(self._held)
                if closing is None:
                    return shown
                self.saw_thought = self.saw_thought or bool(self._held[len(tag[0]) : closing.start()].strip())
                self._held, self.wary = self._held[closing.end() :], False

    def finish(self) -> str:
        if not self._last_shown and _OPENING.match(self._held):
            self.saw_thought = True
            return ""
        return self._show(len(self._held))

    def _is_in_json(self) -> bool:
        return bool(self._last_shown) or self._held.startswith(("{", "`"))

    def _must_wait(self) -> bool:
        if self._last_shown:
            return False
        start = self._held.lower()
        return self.wary or self._only_leading or any(words.startswith(start) for words in _THOUGHT_STARTS)

    def _end_unmarked_thought(self, end: int) -> None:
        if self._shown_characters or _CLOSING.sub("", self._held[:end]).strip():
            self.saw_thought = self.saw_unmarked_thought = True
        self.retracted = self._shown_characters
        self._held, self._last_shown, self.wary = self._held[end:], "", False

    def _show(self, length: int) -> str:
        text, self._held = self._held[:length], self._held[length:]
        self._last_shown = text[-1:] or self._last_shown
        self._shown_characters += len(text)
        return text


def _start_of_partial_tag(text: str) -> int:
    start = max(text.rfind("<"), text.rfind("["))
    if start >= 0 and any(name.startswith(text[start:].lower()) for name in _TAG_NAMES):
        return start
    return len(text)
