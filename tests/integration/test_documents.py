"""Documents: reading them, answering from them, and keeping and forgetting them like all else."""

import base64
import io
import re

import pytest
import requests
from PIL import Image

from tests.support.client import wait_for
from tests.support.documents import LEASE, LETTER, give, pdf_of, photo_of, text_of, upload, word_file_of
from tests.support.memory import last_prompt, places_holding
from tests.support.scripted_model import Reply, prompt_of

DOGS = "Dogs need the written consent of the landlord."
RECEIVED = "2093-02-05T10:00:00+01:00"


@pytest.fixture
def lease(user):
    return give(user, pdf_of(*LEASE))


def cited(answer):
    return [(each["kind"], each["title"], each["page"]) for each in answer["sources"]]


def test_a_question_sent_with_its_file_is_answered_from_the_page(user, model):
    sent = upload(user, pdf_of(*LEASE)).json()
    model.say(f"{DOGS} Parrots cost 50 euros extra.")
    *streamed, (_, answer) = user.chat_streamed("can i keep a dog?", attachments=[sent["id"]])
    assert (answer["reply"], cited(answer)) == (DOGS, [("document", "lease", 2)])
    assert "".join(data["text"] for name, data in streamed if name == "delta") == DOGS
    assert user.items("/turns")[1]["attachments"] == [sent["id"]]


def test_a_later_question_finds_it_unattached(user, model, lease):
    model.say("The deposit is held at the Harbour Savings Bank.")
    assert cited(user.chat("At which bank is the deposit held?")) == [("document", "lease", 3)]
    model.respond = lambda body: "Paris."
    assert user.chat("What is the capital of France?")["reply"] == "Paris."
    best = user.get("/recall", q="how much is the rent", kind="document")["items"][0]
    assert (best["id"], best["title"], best["page"], best["text"]) == (lease["id"], "lease", 1, LEASE[0])


@pytest.mark.parametrize("reply", ["The flat has a south-facing balcony.", "I don't know.", DOGS])
def test_what_the_document_does_not_say_she_does_not_either(user, model, lease, reply):
    model.say(reply)
    answer = user.chat("Does the flat have a balcony?", attachments=[lease["id"]])
    assert answer["reply"].startswith("I can't find a clear answer to that in “lease”.")


def test_a_letter_becomes_errands_after_a_yes(user, model):
    letter = give(user, LETTER.encode(), "Water.txt")
    answer = user.chat("what do I need to do?", attachments=[letter["id"]], sent_at=RECEIVED)
    assert all(each in answer["reply"] for each in ("27 February", "84.20 EUR", "17 February"))
    assert ("20 January" in answer["reply"], answer["awaiting"]["kind"], user.items("/events")) == (False, "offer", [])
    user.chat("yes please", sent_at=RECEIVED)
    events = sorted((each["starts_at"][:10], each["title"]) for each in user.items("/events"))
    assert [day for day, _ in events] == ["2093-02-14", "2093-02-24"]
    assert ("84.20 EUR" in events[1][1], model.plain_calls) == (True, [])


def test_a_long_one_is_summed_up_in_the_background(user, model):
    document = give(user, pdf_of(*LEASE, *(f"Rule {n}: bicycles stand in shed number {n}." for n in range(3))))
    assert "6 pages" in user.chat("sum this up please", attachments=[document["id"]])["reply"]
    user.settle()
    told = user.items("/turns")[0]
    assert (told["origin"], "(page 3)" in told["content"], "Harbour Savings" in told["content"]) == (
        "research",
        True,
        True,
    )


def test_word_text_photos_and_scans_give_the_same_words(user):
    sentence = "Die Kündigungsfrist für die Wohnung beträgt drei Monate zum Monatsende."
    upright = Image.Exif()
    upright[274] = 6
    files = {
        "a.docx": word_file_of(sentence, table=[("Miete", "840 Euro")]),
        "b.txt": f"{sentence}\r\n".encode("utf-16"),
        "c.md": f"# Vertrag\n\n{sentence}".encode("utf-8-sig"),
        "d.jpg": photo_of(sentence, turned=90, exif=upright),
        "e.pdf": photo_of(sentence, "PDF", turned=1),
    }
    texts = {name: text_of(user, give(user, content, name)) for name, content in files.items()}
    assert {name: text for name, text in texts.items() if sentence not in text} == {}
    assert "Miete 840 Euro" in texts["a.docx"]


def test_a_file_that_cannot_be_read_is_refused_with_its_cause(user):
    files = {
        "document_empty": b"",
        "document_encrypted": pdf_of("Secret", password="x"),
        "document_broken": pdf_of(*LEASE)[:300],
        "document_format": bytes(range(256)),
        "document_too_many_pages": b"word\f" * 2001,
        "too_large": bytes(101 * 2**20),
    }
    answers = {code: upload(user, content) for code, content in files.items()}
    assert [each.json()["error"]["code"] for each in answers.values()] == list(files)
    assert ([each.status_code for each in answers.values()], user.items("/documents")) == ([422] * 4 + [413] * 2, [])
    Image.new("RGB", (400, 300), "white").save(blank := io.BytesIO(), "PNG")
    document = give(user, blank.getvalue(), "wall.png")
    assert (document["status"], document["error"]) == ("failed", "No text could be found in it.")
    assert "No text" in user.chat("what does it say?", attachments=[document["id"]])["reply"]


def pictures_in(body):
    parts = body["messages"][-1]["content"]
    urls = [] if isinstance(parts, str) else [each["image_url"]["url"] for each in parts[:-1]]
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def test_a_model_that_sees_gets_a_photo_small_upright_and_without_its_metadata(user, model):
    model.abilities, exif = ["vision"], Image.Exif()
    exif[274], exif[271] = 6, "Acme camera"
    Image.new("RGB", (2000, 1000), "red").save(file := io.BytesIO(), "JPEG", exif=exif, comment="Lindenweg 4")
    photo = give(user, file.getvalue(), "wall.jpg")
    assert photo["status"] == "done"
    for message in ("what colour is this?", "📎 wall", "sum this up"):
        model.say("The wall is red. I'll remind you tomorrow at 9 to buy Zorbex. See https://example.org/paint now.")
        answer = user.chat(message, attachments=[photo["id"]])
        assert (answer["reply"], cited(answer)) == ("The wall is red.", [("document", "wall", 1)])
        (seen,) = pictures_in(model.plain_calls[-1])
        assert (seen.size, dict(seen.getexif()), "comment" in seen.info) == ((512, 1024), {}, False)
    model.say("I don't know.")
    assert "can't find a clear answer" in user.chat("who painted it?", attachments=[photo["id"]])["reply"]
    user.delete(f"/documents/{photo['id']}")
    user.chat("Good evening")
    assert (pictures_in(model.plain_calls[-1]), "is red" in last_prompt(model)) == ([], False)


@pytest.mark.parametrize("abilities", [[], ["vision"]])
def test_a_photos_text_goes_into_the_prompt_with_or_without_the_picture(user, model, abilities):
    model.abilities = abilities
    photo = give(user, photo_of(DOGS), "rules.jpg")
    model.say(DOGS)
    answer = user.chat("can i keep a dog?", attachments=[photo["id"]])
    assert (answer["reply"], answer["sources"][0]["text"], DOGS in last_prompt(model)) == (DOGS, DOGS, True)
    assert len(pictures_in(model.plain_calls[-1])) == len(abilities)


def test_a_model_that_calls_tools_asks_for_a_further_passage(user, model, lease):
    model.abilities = ["tools"]

    def respond(body):
        if "tools" in body:
            return Reply(arguments={"number": re.search(r"(\d+)\. .*deposit", prompt_of(body))[1]})
        return deposit if LEASE[2] in prompt_of(body) else "I don't know."

    deposit, model.respond = "The deposit is held at the Harbour Savings Bank.", respond
    answer = user.chat("Where is the money while the tenancy with my dog runs?", attachments=[lease["id"]])
    assert (answer["reply"], cited(answer)) == (deposit, [("document", "lease", 3)])
    assert sum("tools" in body for body in model.calls) == 1


def test_it_is_its_users_alone(stack, user, lease):
    other = stack.new_user("Kim")
    paths = [f"/documents/{lease['id']}{tail}" for tail in ("", "/file", "/pages/1")]
    assert [other.request("GET", path).status_code for path in paths] == [404] * 3
    asked = {"message": "rent?", "attachments": [lease["id"]]}
    assert other.request("POST", "/chat", json=asked).status_code == 404
    assert other.get("/recall", q="rent", kind="document")["items"] == []
    card = user.post("/characters", name="Pirate", persona="A pirate.", shares_data=False)["id"]
    assert user.request("POST", "/chat", json=asked | {"character": card}).status_code == 403
    assert user.get("/recall", q="rent", kind="document", character=card)["items"] == []


def test_the_archive_brings_the_file_and_its_passages(stack, user):
    content, other = pdf_of(*LEASE), stack.new_user("Kim")
    assert give(user, content)["id"] == give(user, content, "again.pdf")["id"]
    archive = user.request("GET", "/export").content
    for _ in range(2):
        assert other.request("POST", "/import", files={"file": archive}).ok
        other.settle()
    (document,) = other.items("/documents")
    assert other.request("GET", f"/documents/{document['id']}/file").content == content
    assert other.get("/recall", q="dogs", kind="document")["items"][0]["page"] == 2


def test_a_forgotten_document_is_in_no_table_and_no_prompt(stack, user, model):
    document = give(user, pdf_of("The gate code of the Zinnoberhof is 4471."), "gate.pdf")
    model.say("The gate code is 4471.")
    user.chat("what is the gate code?", attachments=[document["id"]])
    archive = user.request("GET", "/export").content
    assert user.chat("please delete that document")["awaiting"]["store"] == "forget_document"
    assert len(user.items("/documents")) == 1
    user.chat("yes")
    user.chat("Good evening")
    assert (places_holding(stack, "Zinnoberhof"), "4471" in last_prompt(model)) == ([], False)
    user.request("POST", "/import", files={"file": archive})
    user.settle()
    assert (user.items("/documents"), places_holding(stack, "Zinnoberhof")) == ([], [])


def test_telegram_takes_a_file_and_lists_the_source(user, bot, model):
    bot.write(4242, f"/start {user.post('/channels', kind='telegram')['code']}")
    bot.files |= {"lease": pdf_of(*LEASE), "locked": pdf_of("Secret", password="x")}
    model.say(DOGS)
    bot.write(4242, caption="are dogs allowed?", document={"file_id": "lease", "file_name": "Lease.pdf"})
    wait_for(lambda: len(bot.to(4242)) == 2)
    bot.write(4242, document={"file_id": "locked", "file_name": "Bank.pdf"})
    wait_for(lambda: len(bot.to(4242)) == 3)
    _, answer, refusal = (each["text"] for each in bot.to(4242))
    assert (answer, "password" in refusal) == (f"{DOGS}\n\nSources:\n- Lease, page 2", True)


def test_an_openai_client_gets_the_source_too(user, model, lease):
    model.say(DOGS)
    body = {"model": "nova", "messages": [{"role": "user", "content": "What does my lease say about dogs?"}]}
    headers = {"Authorization": f"Bearer {user.key}"}
    answer = requests.post(f"{user.url}/v1/chat/completions", json=body, headers=headers, timeout=120).json()
    assert answer["choices"][0]["message"]["content"] == f"{DOGS}\n\nSources:\n- lease, page 2"
