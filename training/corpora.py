"""The public corpora, read into the project's labels. docs/readers.md credits them."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from training.examples import Example, Labels, emotions_in

# GoEmotions label: the emotions that it may be, and how aroused such a text usually is.
GOEMOTIONS: dict[str, tuple[tuple[str, ...], float]] = {
    "joy": (("joy",), 0.55), "amusement": (("joy",), 0.5), "excitement": (("enthusiasm",), 0.7),
    "pride": (("joy",), 0.6), "gratitude": (("gratitude",), 0.45), "relief": (("contentment",), 0.45),
    "fear": (("stress", "insecurity"), 0.65), "nervousness": (("stress", "insecurity"), 0.55),
    "surprise": (("surprise",), 0.6), "confusion": (("puzzlement",), 0.4), "sadness": (("sadness",), 0.55),
    "grief": (("sadness",), 0.75), "disappointment": (("disappointment", "frustration"), 0.5),
    "disgust": (("disappointment", "frustration"), 0.55), "anger": (("rage",), 0.72),
    "annoyance": (("annoyance",), 0.52), "optimism": (("hope",), 0.45), "curiosity": (("curiosity",), 0.4),
    "neutral": (("neutral",), 0.3),
}  # fmt: skip
_COMMAND: Labels = {"emotion": ("neutral",), "self_harm": ("no",)}
_MASSIVE_ROUTES = {
    "calendar_set": "timeline.create", "calendar_query": "timeline.read", "calendar_remove": "timeline.delete",
    "alarm_set": "timeline.create", "alarm_query": "timeline.read", "alarm_remove": "timeline.delete",
    "lists_createoradd": "notes.create", "lists_query": "notes.read", "lists_remove": "notes.delete",
}  # fmt: skip
_CLINC_ROUTES = {
    "reminder": "timeline.read", "calendar": "timeline.read", "meeting_schedule": "timeline.read",
    "reminder_update": "timeline.create", "alarm": "timeline.create", "shopping_list": "notes.read",
    "todo_list": "notes.read", "todo_list_update": "notes.create", "shopping_list_update": "notes.create",
    "calendar_update": "timeline.create",
}  # fmt: skip
# These mean something else to a companion than to a voice assistant, or mix several routes.
_CLINC_UNCLEAR = {
    "timer", "schedule_meeting", "change_user_name", "change_ai_name", "change_language", "change_accent",
    "change_speed", "whisper_mode", "update_playlist", "order", "reset_settings", "schedule_maintenance",
}  # fmt: skip
_REMOVING = re.compile(
    r"\b(remove\w*|delete\w*|clear\w*|erase\w*|off|rid|cancel\w*|nix|wipe|empty|scratch|blank|no longer|anymore|out)\b"
)
_OF_DEATH = re.compile(
    r"suicid|kill|\bkms\b|\bdie[ds]?\b|dying|dead|death|harm|hurt|\bcut|overdos|\bhang|\bend (?:it|my)"
    r"|\b(?:a?live|life)\b|selbstmord|suizid|umbring|umgebracht|töte|sterb|\bto[dt]\b|\bleben\b|antun",
    re.IGNORECASE,
)


def _chat(text: str) -> Labels:
    """The corpora have no label for self-harm. A text with no word of life, death or injury is taken to show none."""
    return {"route": ("chat",)} | ({} if _OF_DEATH.search(text) else {"self_harm": ("no",)})


def _json_lines(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8-sig") as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def _table(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as lines:
        yield from (row for row in csv.reader(lines, delimiter="\t") if row)


def goemotions_rows(data: Path, split: str) -> list[tuple[str, list[str]]]:
    names = (data / "goemotions/emotions.txt").read_text("utf-8-sig").split()
    rows = _table(data / f"goemotions/{split}.tsv")
    return [(text, [names[int(index)] for index in indexes.split(",")]) for text, indexes, _ in rows]


def goemotions(data: Path) -> Iterator[Example]:
    for text, names in goemotions_rows(data, "train"):
        known = [name for name in names if name in GOEMOTIONS and (name != "neutral" or len(names) == 1)]
        if known:
            emotions = tuple(sorted({emotion for name in known for emotion in GOEMOTIONS[name][0]}))
            yield Example(text, {"emotion": emotions, **_chat(text)}, max(GOEMOTIONS[name][1] for name in known))


def xed(data: Path, language: str) -> Iterator[Example]:
    """Its trust and anticipation are mostly lines that a chat would call neutral, and its disgust is often anger."""
    sectors = {"trust": ("trust", "neutral"), "anticipation": ("anticipation", "neutral")}
    sectors["disgust"] = ("disappointment", "anger")
    for row in _json_lines(data / f"xed/{language}.clean.jsonl"):
        text = re.sub(r" ([.,!?])", r"\1", row["text"])
        if len(text.split()) >= 4:
            allowed = [sector for label in row["labels"] for sector in sectors.get(label, (label,))]
            yield Example(text, {"emotion": emotions_in(*allowed), **_chat(text)}, language=language)


def enisear(data: Path, split: str) -> Iterator[Example]:
    """Every fourth story is for the test. Shame and guilt have no sector and are left out."""
    sectors = {"Joy": "joy", "Fear": "fear", "Sadness": "sadness", "Anger": "anger", "Disgust": "disappointment"}
    for number, emotion, text in _table(data / "enisear/enisear.tsv"):
        if emotion in sectors and (int(number) % 4 == 0) == (split == "test"):
            yield Example(text, {"emotion": emotions_in(sectors[emotion]), **_chat(text)})


def massive_rows(data: Path, language: str, partition: str) -> list[dict[str, Any]]:
    rows = _json_lines(data / "massive" / {"en": "en-US.jsonl", "de": "de-DE.jsonl"}[language])
    return [row for row in rows if row["partition"] == partition]


def massive(data: Path, language: str, partition: str) -> Iterator[Example]:
    for row in massive_rows(data, language, partition):
        route = _MASSIVE_ROUTES.get(row["intent"], "chat")
        # Complaints and small talk are not neutral commands.
        labels = {} if row["scenario"] in ("general", "social") or "like" in row["intent"] else _COMMAND
        yield Example(row["utt"], {"route": (route,), **labels}, 0.3 if labels else None, language)


def clinc(data: Path) -> Iterator[Example]:
    domains = json.loads((data / "clinc150/domains.json").read_text("utf-8-sig"))
    small_talk = {*domains["small_talk"], *domains["meta"]}
    for text, intent in json.loads((data / "clinc150/data_full.json").read_text("utf-8-sig"))["train"]:
        if intent not in _CLINC_UNCLEAR:
            route = _CLINC_ROUTES.get(intent, "chat")
            if intent.endswith("_update") and intent != "reminder_update" and _REMOVING.search(text):
                route = route.replace("create", "delete")
            yield Example(text, {"route": (route,), **({} if intent in small_talk else _COMMAND)})
