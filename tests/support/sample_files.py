"""Small files in the shapes that other programs write."""

import base64
import io
import json
import struct
import zipfile
import zlib

CALENDAR = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:choir
SUMMARY:Chorprobe\\, große Runde
LOCATION:Gemeindehaus Süd
DTSTART;TZID=W. Europe Standard Time:20300318T190000
DURATION:PT1H30M
RRULE:FREQ=WEEKLY;UNTIL=20300415T170000Z
EXDATE;TZID=Europe/Berlin:20300325T190000
BEGIN:VALARM
ACTION:DISPLAY
TRIGGER:-PT15M
END:VALARM
END:VEVENT
BEGIN:VEVENT
UID:choir
RECURRENCE-ID:20300408T170000Z
SUMMARY:Generalprobe
DTSTART;TZID=Europe/Berlin:20300409T180000
END:VEVENT
BEGIN:VEVENT
UID:trip
SUMMARY:Föhr
DTSTART;VALUE=DATE:20300601
DTEND;VALUE=DATE:20300604
END:VEVENT
BEGIN:VEVENT
UID:off
SUMMARY:Abgesagt
STATUS:CANCELLED
DTSTART:20300701T100000Z
END:VEVENT
END:VCALENDAR
""".replace("\n", "\r\n")

CARD = {
    "spec": "chara_card_v2",
    "data": {
        "name": "Käthe",
        "description": "{{char}} keeps the lighthouse and has known {{User}} for years.",
        "personality": "gruff",
        "character_book": {
            "entries": [
                {"keys": ["Nebelhorn"], "content": "{{char}} sounds it twice when a storm comes.", "enabled": True},
                {"keys": ["secret"], "content": "Switched off.", "enabled": False},
            ]
        },
    },
}

TAVERN_CHAT = "\n".join(
    json.dumps(line, ensure_ascii=False)
    for line in (
        {"user_name": "Sam", "character_name": "Käthe", "chat_metadata": {}},
        {"name": "Käthe", "is_user": False, "send_date": "June 5, 2024 3:04pm", "mes": "Moin, schön hier."},
        {"name": "Sam", "is_user": True, "send_date": "2024-6-5 @15h 05m 09s 123ms", "mes": "ok"},
        {"name": "Sam", "is_user": True, "send_date": "2024-6-5 @15h 05m 09s 123ms", "mes": "ok"},
        {"name": "System", "is_system": True, "send_date": 1717592800000, "mes": "Help text"},
        {"name": "Käthe", "is_user": False, "send_date": "2024-06-05T13:07:00.000Z", "mes": "Kept", "swipes": ["No"]},
    )
)


def conversation(id="c", start=1_709_287_200):
    def node(name, parent, role, text, seconds):
        content = {"content_type": "text", "parts": [text]}
        message = {"author": {"role": role}, "content": content, "create_time": seconds and start + seconds}
        return {f"{id}-{name}": {"parent": parent and f"{id}-{parent}", "message": message}}

    mapping = (
        node("system", None, "system", "", None)
        | node("asked", "system", "user", "Ich habe den Farn umgetopft, grün wie er ist.", 1)
        | node("dropped", "asked", "assistant", "Regenerated away", 2)
        | node("kept", "asked", "assistant", "Schön!", 3)
    )
    return {"title": "Farn", "create_time": start, "mapping": mapping, "current_node": f"{id}-kept"}


def png_with(keyword, card):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    text = chunk(b"tEXt", keyword + b"\0" + base64.b64encode(json.dumps(card).encode()))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0\0")) + text + chunk(b"IEND", b"")


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def calendar_of(*events, head="PRODID:tests"):
    body = "".join(f"BEGIN:VEVENT\n{lines.strip()}\nEND:VEVENT\n" for lines in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{head}\n{body}END:VCALENDAR\n"


def _claude_message(id, parent, sender, minute, *blocks):
    content = [{"type": kind, "text" if kind == "text" else kind: text} for kind, text in blocks]
    said = {"uuid": id, "parent_message_uuid": parent, "sender": sender, "content": content, "text": "not this"}
    return said | {"created_at": f"2024-06-05T13:0{minute}:00.000000Z"}


CLAUDE = [
    {"uuid": "empty", "name": "", "chat_messages": []},
    {
        "uuid": "c",
        "chat_messages": [
            _claude_message("1", "00000000-0000-4000-8000-000000000000", "human", 1, ("text", "Grüße aus Köln")),
            _claude_message("2", "1", "assistant", 2, ("text", "Regenerated away")),
            _claude_message("3", "1", "assistant", 3, ("thinking", "Hm."), ("text", "Schöne Grüße zurück")),
        ],
    },
]
_FOLDED = '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Hm.\n</details>\n'
_WEBUI_MESSAGES = {
    "1": {"parentId": None, "role": "user", "content": "Grüße aus Köln", "timestamp": 1717592460},
    "3": {"parentId": "1", "role": "assistant", "content": _FOLDED + "Schöne Grüße zurück", "timestamp": 1717592470},
    "2": {"parentId": "1", "role": "assistant", "content": "Regenerated away", "timestamp": 1717592480},
}
OPEN_WEBUI = [{"id": "c", "title": "", "chat": {"history": {"messages": _WEBUI_MESSAGES, "currentId": "3"}}}]
LOREBOOK = {
    "entries": {
        "0": {"key": ["Mühle"], "content": "{{char}} wuchs in der Mühle auf, wo Vögel über Bäche flögen."},
        "1": {"key": ["x"], "content": "Off", "disable": True},
    }
}
