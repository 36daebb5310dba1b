"""Tells the speaker's own words from what they quote or paste."""

import re

from novaberg_app import packs

_WORDS = packs.Words("passages")
_FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.DOTALL)
_INLINE_CODE = re.compile(r"`[^`\n]{1,400}`")
# A ">" before a digit is "more than", and before a mark it is a face.
_FOREIGN_LINE = re.compile(
    r"^[ \t]*>(?![ ]?\d|[:_.<=]).*$"
    r"|^Traceback \(most recent call last\):(?:\n[ \t].*)*(?:\n\w[\w.]*(?:Error|Exception)\b.*)?",
    re.MULTILINE,
)
_QUOTED = re.compile(
    r"„[^„“”\"]{1,4000}[“”\"]|“[^“”]{1,4000}”|»[^»«]{1,4000}«|«[^»«]{1,4000}»|(?<!\w)\"[^\"]{1,4000}\""
    r"|(?<!\w)['‘‚](?=\w)(?:[^'‘’‚\n]|(?<=\w)['’](?=\w)){1,600}['’‘](?!\w)"
)
_WORDS_OF_A_TITLE = 3
_OWN_THOUGHT = re.compile(rf"\b{_WORDS.own_thought}\b[^.!?\n]{{0,25}}$", re.IGNORECASE)
_SOMEONE_WROTE = rf"(?!{_WORDS.after_the_speaker})\b{_WORDS.someone_wrote}\b(?! {_WORDS.speaker_after_the_verb}\b)"
_WORK_ON_TEXT = rf"\b(?:{_WORDS.text_task}|{_WORDS.pointing_at_text} {_WORDS.kind_of_text})\b"
_PASTED = re.compile(
    rf"(?P<lead>{_WORK_ON_TEXT}[^:\n]{{0,60}}:(?=\s)|{_SOMEONE_WROTE}[^:\n.!?]{{0,40}}:(?=[ \t]*\n))"
    rf"(?P<paste>.+)|^-{{2,40}} ?{_WORDS.pasted} {_WORDS.message}.*",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_REQUEST_TO_KEEP = re.compile(rf"\b{_WORDS.request_to_keep}\b", re.IGNORECASE)
_LONGEST_AFTERWORD = 160


def own_words(text: str) -> str:
    """Return the text without code and without quoted or pasted passages.

    Short quotes, such as names and titles, stay.
    """
    text = text.replace("\r\n", "\n")
    text = _INLINE_CODE.sub("", _FENCED.sub("", text))
    text = _FOREIGN_LINE.sub("", text)
    text = _QUOTED.sub(_unless_own, text)
    return re.sub(r" {2,}", " ", _PASTED.sub(_around_paste, text)).strip()


def _unless_own(quote: re.Match[str]) -> str:
    before = quote.string[max(0, quote.start() - 80) : quote.start()]
    said_by_another = before.rstrip().endswith(":") or re.search(
        f"(?:{_SOMEONE_WROTE}|{_WORDS.said}),? $", before, re.I
    )
    is_title = len(quote[0].split()) <= _WORDS_OF_A_TITLE and not (said_by_another and " " in quote[0])
    return quote[0] if is_title or _OWN_THOUGHT.search(before) else ""


def _around_paste(found: re.Match[str]) -> str:
    """Keep the words that bring a paste in, and a short last paragraph, where people say what they make of it."""
    if not found["lead"]:
        return ""
    if _REQUEST_TO_KEEP.search(found.string[: found.end("lead")]) and "\n" not in found["paste"]:
        return found[0]
    _, gap, last = found["paste"].strip().rpartition("\n\n")
    return found["lead"] + (f"\n{last}" if gap and len(last) <= _LONGEST_AFTERWORD else "")
