"""Files as people really save them give the same result as clean ones."""

import codecs
import gzip
import io
import json
import zipfile
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.errors import NovabergError
from novaberg_app.formats import json_stream
from novaberg_app.formats.recognition import recognised
from novaberg_app.formats.records import BrokenFile, Reader
from tests.support.sample_files import (
    CALENDAR,
    CARD,
    CLAUDE,
    LOREBOOK,
    OPEN_WEBUI,
    TAVERN_CHAT,
    conversation,
    png_with,
    zipped,
)

SAMPLES = {
    "a.ics": CALENDAR,
    "card.json": json.dumps(CARD, ensure_ascii=False, indent=1),
    "conversations.json": json.dumps([conversation()], ensure_ascii=False, indent=1),
    "chat.jsonl": TAVERN_CHAT,
    "claude.json": json.dumps(CLAUDE, ensure_ascii=False, indent=1),
    "chat-export.json": json.dumps(OPEN_WEBUI, ensure_ascii=False, indent=1),
    "world.json": json.dumps(LOREBOOK, ensure_ascii=False, indent=1),
}
SAVED = {
    "byte-order mark": lambda name, text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16": lambda name, text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda name, text: text.encode("utf-16-be"),
    "Windows-1252": lambda name, text: text.encode("cp1252"),
    "Mac Roman with CR": lambda name, text: "\r".join(text.splitlines()).encode("mac_roman"),
    "CRLF and blank lines": lambda name, text: ("\r\n" + "\r\n\r\n".join(text.splitlines())).encode(),
    "gzip": lambda name, text: gzip.compress(text.encode()),
    "zip from a Mac": lambda name, text: zipped({f"__MACOSX/._{name}": "x", f"export/{name}": text, "a.txt": ""}),
}


def read(content):
    reader = Reader(UUID(int=1), "Sam", "Europe/Berlin")
    return [(format, list(findings)) for format, findings in recognised(io.BytesIO(content), reader)]


def only_event(lines, before=""):
    content = f"BEGIN:VCALENDAR\n{before}BEGIN:VEVENT\n{lines}\nEND:VEVENT\nEND:VCALENDAR\n"
    return read(content.encode(errors="surrogateescape"))[0][1][-1].records[0]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", SAMPLES)
def test_the_way_a_file_was_saved_changes_nothing(name, way):
    assert read(SAVED[way](name, SAMPLES[name])) == read(SAMPLES[name].encode())


@pytest.mark.parametrize("keyword", [b"chara", b"ccv3"])
def test_a_card_in_a_picture_is_the_same_card(keyword):
    assert read(png_with(keyword, CARD)) == read(json.dumps(CARD).encode())


def test_a_line_that_is_folded_inside_an_umlaut_is_whole():
    assert only_event("DTSTART:20300101\nSUMMARY:F\udcc3\n \udcb6hr")["title"] == "Föhr"


def test_a_zone_with_a_made_up_name_is_found_by_its_offsets():
    rules = [
        ("STANDARD", "-0400", "-0500", "BYDAY=1SU;BYMONTH=11"),
        ("DAYLIGHT", "-0500", "-0400", "BYDAY=2SU;BYMONTH=3"),
    ]
    parts = "".join(
        f"BEGIN:{kind}\nDTSTART:16010101T020000\nTZOFFSETFROM:{old}\nTZOFFSETTO:{new}\nRRULE:FREQ=YEARLY;{when}\nEND:{kind}\n"
        for kind, old, new, when in rules
    )
    event = only_event('DTSTART;TZID="Office":20300701T090000', f"BEGIN:VTIMEZONE\nTZID:Office\n{parts}END:VTIMEZONE\n")
    assert event["starts_at"].isoformat() == "2030-07-01T13:00:00+00:00"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary", "none that Novaberg reads"),
        (CALENDAR[:300].encode(), "cut off"),
        (SAMPLES["conversations.json"][:-40].encode(), "ends too early"),
        (TAVERN_CHAT.replace('"ok"', "ok").encode(), "line 3"),
        (TAVERN_CHAT.replace("June 5, 2024 3:04pm", "05/06/2024").encode(), "`send_date` on line 2"),
        (b"[" * 100_000, "nested too deeply"),
        (zipped({"conversations.json": "[]"})[:-30], "damaged"),
        (zipped({"letter.txt": ""}), "holds no conversations.json"),
        (png_with(b"comment", CARD), "no character card"),
        (b'{"format": "novaberg-archive", "version": 99, "user": {}}', "version 99"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_names_the_cause(content, cause):
    with pytest.raises(NovabergError, match=cause):
        read(content)


@given(st.sampled_from(list(SAMPLES.values())), st.integers(0, 600), st.integers(0, 40), st.binary(max_size=6))
def test_damage_anywhere_gives_a_result_or_a_clear_error(text, at, lost, added):
    content = text.encode()
    try:
        assert read(content[:at] + added + content[at + lost :])
    except NovabergError as error:
        assert error.status == 422


@given(
    st.lists(st.recursive(st.none() | st.booleans() | st.integers() | st.text('aü"\\😀'), st.lists)), st.integers(1, 9)
)
def test_json_reads_the_same_wherever_its_blocks_end(values, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_BLOCK", block)
        assert list(json_stream.JsonStream(io.StringIO(json.dumps(values))).items()) == values


def said_in(content):
    ((format, findings),) = read(content if isinstance(content, bytes) else json.dumps(content).encode())
    return format, [turn["content"] for each in findings for turn in getattr(each, "records", ())]


@pytest.mark.parametrize(
    ("format", "export"), [("claude", CLAUDE), ("open_webui", OPEN_WEBUI), ("open_webui", [OPEN_WEBUI[0]["chat"]])]
)
def test_an_export_gives_the_kept_branch_without_the_models_thinking(format, export):
    assert said_in(export) == (format, ["Grüße aus Köln", "Schöne Grüße zurück"])


def test_chatgpt_leaves_out_what_is_no_conversation_or_not_to_be_remembered_also_in_a_zip_in_a_zip():
    export = [{"title": "no mapping"}, conversation() | {"is_do_not_remember": True}, conversation()]
    inner = zipped({"conversations.json": json.dumps(export)})
    outer = zipped(
        {"Activity/Conversations.zip": inner, "Activity/Files.zip": zipped({"a.png": "x"}), "user.json": "{}"}
    )
    assert said_in(outer) == said_in([conversation()])


def test_chatgpts_marks_become_plain_text():
    text = 'Ask \ue200entity\ue202["people","Ada Lovelace",0]\ue201 first. \ue200cite\ue202turn0search1\ue201'
    message = {"author": {"role": "assistant"}, "create_time": 1717592460, "content": {"parts": [text]}}
    assert said_in([{"mapping": {"1": {"message": message}}}])[1] == ["Ask Ada Lovelace first."]


def test_a_cards_macros_are_filled_and_its_constant_lore_is_in_the_persona():
    description = "{{char}} likes {{random:{{user}},{{user}}}}{{// no}}"
    description += "{{comment: no}}{{hidden_key:no}} {{reverse:aet}} {{roll:d1}}."
    book = {"entries": [{"keys": [], "content": "It always rains.", "constant": True}, {"content": "Seldom."}]}
    card = {"spec": "chara_card_v3", "data": {"name": "Moss", "description": description, "character_book": book}}
    persona = read(json.dumps(card).encode())[0][1][0].records[0]["persona"]
    assert persona == "Moss likes Sam tea 1.\n\nIt always rains."


def test_bytes_that_fit_no_encoding_are_refused_with_the_cause():
    damaged = SAMPLES["claude.json"].encode()
    with pytest.raises(BrokenFile, match="encoding"):
        read(damaged.replace("ö".encode(), b"\xc3\x81\x8d\x81", 1))


def test_a_zip_packed_with_bzip2_is_refused():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("conversations.json", " " * 2**20)
    with pytest.raises(BrokenFile, match="bzip2"):
        read(packed.getvalue())


def test_the_manifest_of_claudes_export_says_which_file_to_import():
    manifest = {
        "version": 1,
        "data_files": [{"filename": "conversations-000.zip", "export_url": "https://example.org"}],
    }
    with pytest.raises(BrokenFile, match="conversations-000"):
        read(json.dumps(manifest).encode())


def test_a_narrators_line_is_nobodys_turn():
    line = {"name": "System", "is_user": False, "mes": "Night falls.", "extra": {"type": "narrator"}}
    assert "Night falls" not in str(read(f"{TAVERN_CHAT}\n{json.dumps(line)}".encode()))
