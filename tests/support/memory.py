"""Helpers for the tests of memory."""

import redis
from sqlalchemy import text

from novaberg_app.store.models import Base
from tests.support.scripted_model import prompt_of, schema_of


def is_restating(body):
    return "sentences" in (schema_of(body) or {}).get("properties", {})


def restate_as(model, *sentences, **by_word):
    """Have every message restated as `sentences`, or one that holds a keyword as that keyword's list.

    Any other message gets no sentence, so that its own are read.
    """

    def respond(body):
        if is_restating(body):
            message = body["messages"][-1]["content"].rpartition("\n")[2]
            return {"sentences": next((each for word, each in by_word.items() if word in message), sentences)}
        return None

    model.respond = respond


def tell(user, *messages, **more):
    answers = [user.chat(message, **more) for message in messages]
    user.settle()
    return answers


def add_past(user, *turns, **more):
    """A turn is its text, or a dict. By default the user said them, one a day."""
    given = [{"content": turn} if isinstance(turn, str) else turn for turn in turns]
    dated = [{"role": "user", "at": f"2024-01-{day % 28 + 1:02}T12:00:00"} | turn for day, turn in enumerate(given)]
    ids = user.post("/turns", turns=dated, **more)["ids"]
    user.settle()
    return ids


def found(user, question, **more):
    return [hit["text"] for hit in user.get("/recall", q=question, **more)["items"]]


def values(user, **more):
    return sorted(fact["value"] for fact in user.items("/facts", **more))


def texts(user, **more):
    return sorted(fact["text"] for fact in user.items("/facts", **more))


def last_prompt(model):
    return prompt_of(model.plain_calls[-1])


def places_holding(stack, word):
    """The tables, Redis keys and logs in which a word occurs."""
    with stack.services.database.transaction() as db:
        holds = 'SELECT count(*) FROM "{}" AS row WHERE row::text ILIKE :word'
        places = [name for name in Base.metadata.tables if db.scalar(text(holds.format(name)), {"word": f"%{word}%"})]
    with redis.Redis.from_url(stack.settings["redis_url"]) as broker:
        broker.config_set("rdbcompression", "no")
        places += [key for key in broker.scan_iter() if word.lower().encode() in (broker.dump(key) or b"").lower()]
    return places + (["logs"] if word.lower() in stack.logs().lower() else [])
