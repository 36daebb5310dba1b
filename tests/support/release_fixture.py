"""Writes a populated database dump and an archive of this release: python -m tests.support.release_fixture NAME"""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from novaberg_app import clock
from novaberg_app.embedded import backup
from novaberg_app.pipeline.chores.reflection import look_for_reflections
from tests.support.client import wait_for
from tests.support.sample_files import CALENDAR, CARD, TAVERN_CHAT
from tests.support.servers import running_servers
from tests.support.stack import Stack

FIXTURES = Path(__file__).parents[1] / "fixtures"
START = datetime(2030, 3, 4, 9, tzinfo=UTC)
LISTS = ("/characters", "/turns", "/turns?character=kathe", "/memories", "/memories?character=kathe")
LISTS += ("/facts?history=true", "/notes", "/events", "/goals", "/directives", "/profiles", "/people")
MESSAGES = (
    "My sister Ida lives in Tromsø and I miss her so much.",
    "I live in Kiel.",
    "I moved to Bremen.",
    "Merk dir, dass ich gegen Nüsse allergisch bin",
    "Add milk and eggs to my shopping list",
    "Remind me every Monday at 9am to water the fern",
    "I have the dentist on Thursday at 2pm.",
    "Never use emoji",
    "My daughter Juno is allergic to eggs.",
    "My brother Tobi lives in Toronto.",
    "My dog is called Pixel.",
    "My father has diabetes.",
    "I'm allergic to kiwi.",
    "I work at Brightline.",
    "I am 30 years old.",
    "Remember that the shed sticks",
    "Hello 🌿",
)


def edit_by_hand(user):
    facts = {fact["value"]: f"/facts/{fact['id']}" for fact in user.items("/facts")}
    user.patch(facts["30"], value="31")
    user.patch(facts["Brightline"], pinned=False)
    user.delete(facts["Pixel"])
    user.post("/facts", subject="bike", attribute="color", value="teal", pinned=True)
    tobi = next(person for person in user.items("/people") if person["name"] == "Tobi")
    user.post(f"/people/{tobi['id']}/merge", into=user.post("/people", name="Tobias", relation="brother")["id"])


def populate(stack):
    user = stack.new_user()
    for content in (CALENDAR, json.dumps(CARD), TAVERN_CHAT):
        user.request("POST", "/import", files={"file": content}).raise_for_status()
    for message in MESSAGES:
        answer = user.chat(message)
        user.settle()
    user.post(f"/turns/{answer['reply_id']}/regenerate")
    edit_by_hand(user)
    user.post("/goals", text="Learn to sail", horizon="long")
    wait_for(lambda: user.items("/memories", layer="lzg"), "promotion")
    stack.set_clock(START + timedelta(minutes=45))
    wait_for(lambda: look_for_reflections(stack.services) or user.items("/profiles", character="kathe"), "profiles")
    user.settle()
    return user


if __name__ == "__main__":
    folder = FIXTURES / sys.argv[1]
    folder.mkdir(parents=True)
    with running_servers() as servers, Stack(servers) as stack:
        stack.set_clock(START)
        clock.use_source(stack.now)
        user = populate(stack)
        shown = {"at": stack.now().isoformat(), "key": user.key, "lists": {path: user.items(path) for path in LISTS}}
        (folder / "expected.json").write_text(json.dumps(shown, ensure_ascii=False) + "\n", encoding="utf-8")
        (folder / "archive.json").write_bytes(user.request("GET", "/export").content)
        backup.save(stack.services.settings, folder / "database.dump")
