"""Brings chat spelling closer to the text that the encoder knows. Training and reading both use it."""

import re
import unicodedata

# The encoder learnt from text with few emoji, so they are spelt out.
_EMOJI = {
    "happy": "😀😃😄😁😊🙂☺😸🤗😎👏✨🌞",
    "hooray": "🥳🎉🎊🤩🙌🍾",
    "haha": "😂🤣😆😅😹😜😝😛",
    "love": "😍🥰😘❤♥💕💖💗💙💚💛💜🧡",
    "thanks": "🙏",
    "relieved": "😌",
    "sad": "😢😞😔☹🙁😥😿💔🥺",
    "crying": "😭",
    "angry": "😠😡🤬😤👿🖕💢",
    "annoyed": "🙄😒😑",
    "frustrated": "😩😫😖😣🤦👎",
    "disgusting": "🤮🤢",
    "scared": "😨😰😱😟😧😬😓",
    "surprised": "😮😯😲😳🤯",
    "confused": "🤔😕🤨",
    "hopefully": "🤞",
}
_WORD_FOR = {ord(emoji): f" ({word}) " for word, group in _EMOJI.items() for emoji in group}
_PLAIN = str.maketrans({"’": "'", "‘": "'", "´": "'", "“": '"', "”": '"', "„": '"', "–": "-", "—": "-"})
_EMOTICONS = [
    (re.compile(rf"(?<![\w:/])(?:{pattern})(?![\w/])"), f" ({word}) ")
    for pattern, word in ((r">:-?\(+", "angry"), (r":'?-?\(+", "sad"), (r":-?[)D]+|\^\^", "happy"), (r"<3+", "love"))
]
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff\U0001f3fb-\U0001f3ff]")
_LINK = re.compile(r"https?://\S+")
_SHOUTED = re.compile(r"\b[A-ZÄÖÜß][A-ZÄÖÜß']+\b")
_STRETCHED = re.compile(r"([^\W\d_])\1{3,}|([aiouyh])\2\2")
_REPEATED_MARK = re.compile(r"([^\w\s])\1{3,}")
_REPEATED_WORD = re.compile(r"(\(\w+\) )\1+")


def plain(text: str) -> str:
    """Return one Unicode form, one kind of quote and dash, nothing invisible."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", text)).translate(_PLAIN)


def respell(text: str) -> str:
    text = _LINK.sub("link", plain(text))
    for emoticon, word in _EMOTICONS:
        text = emoticon.sub(word, text)
    text = _SHOUTED.sub(lambda shouted: shouted[0].lower(), text.translate(_WORD_FOR))
    text = _STRETCHED.sub(lambda stretched: stretched[0][0], text)
    text = _REPEATED_MARK.sub(r"\1\1\1", " ".join(text.split()))
    return _REPEATED_WORD.sub(r"\1", text + " ").strip()
