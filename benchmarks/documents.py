"""Asks questions about documents through the API, and prints the replies for reading.

python -m benchmarks.documents xquad DATA_FOLDER --font FILE.ttf [--replies 40]
python -m benchmarks.documents benchmarks/data/world/articles_b.json --font FILE.ttf [--replies 40]

The articles of a language are one PDF, a paragraph a page. Every question is ranked. With `--replies`, so many
answerable and half as many unanswerable ones go to the model in NOVABERG_LLM_URL, with small talk in between.
"""

import argparse
import json
import random
import time
from pathlib import Path
from statistics import mean, median

from benchmarks.conversation import DATA
from novaberg_app.packs import Texts
from novaberg_app.recall.terms import words_of
from novaberg_app.settings import Settings
from tests.support.client import events_of
from tests.support.documents import give, pdf_of
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack


def from_xquad(folder, language):
    """Return pages and questions. It has no unanswerable ones of its own."""
    articles = json.loads((folder / "xquad" / f"xquad.{language}.json").read_text("utf-8"))["data"]
    paragraphs = [each for article in articles for each in article["paragraphs"]]
    questions = [
        {"question": each["question"], "answer": each["answers"][0]["text"], "page": page}
        for page, paragraph in enumerate(paragraphs, 1)
        for each in paragraph["qas"]
    ]
    return [each["context"] for each in paragraphs], questions, None


def from_articles(file, language):
    pages, questions, unanswered = [], [], []
    for article in (each for each in json.loads(file.read_text("utf-8")) if each["language"] == language):
        questions += [each | {"page": len(pages) + each["paragraph"] + 1} for each in article["questions"]]
        pages += article["paragraphs"]
        unanswered += article["unanswered"]
    return pages, questions, unanswered


def holds(text, answer):
    return " ".join(words_of(answer)) in " ".join(words_of(text))


def ask(user, message, **more):
    """Return the answer, and the seconds until its first text."""
    started, first = time.perf_counter(), None
    body = {"message": message, "stream": True, **more}
    for name, data, _ in events_of(user.request("POST", "/chat", json=body, stream=True, timeout=900)):
        first = first or (time.perf_counter() - started if name == "delta" else None)
        assert name != "error", data
    return data, first


def rank(user, questions):
    found = [user.get("/recall", q=each["question"], kind="document", limit=3)["items"] for each in questions]
    pairs = list(zip(questions, found, strict=True))
    right = mean(any(hit["page"] == each["page"] for hit in hits) for each, hits in pairs)
    best = mean(any(holds(hit["text"], each["answer"]) for hit in hits[:2]) for each, hits in pairs)
    print(
        f"{len(pairs)} questions: right page in the top three {right:.3f}; answer in the best two passages {best:.3f}"
    )


def converse(user, language, asked, talk_every):
    """`asked` holds a question, its document and its answer, which is None if the document does not give it."""
    talk = iter((DATA / ("conversation.de.txt" if language == "de" else "conversation.txt")).read_text().splitlines())
    admission = Texts(language).say("document.nothing", title="\n").partition("\n")[0]
    prompted, replied, own, admitted, seconds, talk_seconds = [], [], [], [], [], []
    for number, (question, document, right) in enumerate(asked):
        if talk_every and number % talk_every == 0:
            talk_seconds.append(ask(user, next(talk))[1])
        answer, first = ask(user, question, attachments=[document["id"]])
        reply, admits = answer["reply"], answer["reply"].startswith(admission)
        print(f"> {question} [{right}] {first:.1f} s\n  {reply}", flush=True)
        if right is None:
            admitted.append(admits)
            continue
        prompted.append(any(holds(hit["text"], right) for hit in answer["recalled"]))
        replied.append(holds(reply, right))
        own.append(replied[-1] and not admits)
        seconds.append(first)
    print(
        f"Of {len(own)}, the answer is in the prompt {mean(prompted):.2f}, and in the reply {mean(replied):.2f}", end=""
    )
    print(f" ({mean(own):.2f} in the model's own words). Says that it is not there: {sum(admitted)} of {len(admitted)}")
    if talk_seconds:
        print(f"First text: {median(seconds):.1f} s; in small talk {median(talk_seconds):.1f} s")


def main(options):
    real = {name: getattr(Settings.from_env(), name) for name in ("llm_url", "llm_model", "llm_key", "llm_warm")}
    with (
        running_servers() as servers,
        Stack(servers, STEADY, llm_timeout=900, **real if options.replies else {}) as stack,
    ):
        for language in options.languages:
            read, place = (
                (from_xquad, options.data) if options.source == "xquad" else (from_articles, Path(options.source))
            )
            (pages, questions, unanswered), rng = read(place, language), random.Random(1)
            user = stack.new_user(language=language)
            document = lacking = give(user, pdf_of(*pages, font=options.font), "articles.pdf")
            print(f"== {language}")
            if not options.unranked:
                rank(user, questions)
            if not options.replies:
                continue
            if unanswered is None:
                # Each article keeps its other paragraphs, so the subject is there and the answer is not.
                lacking = give(user, pdf_of(*pages[::2], font=options.font), "half.pdf")
                kept = " ".join(pages[::2])
                unanswered = [q["question"] for q in questions if q["page"] % 2 == 0 and not holds(kept, q["answer"])]
            asked = [(each["question"], document, each["answer"]) for each in rng.sample(questions, options.replies)]
            asked += [(each, lacking, None) for each in rng.sample(unanswered, options.replies // 2)]
            converse(user, language, rng.sample(asked, len(asked)), options.talk_every)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help='"xquad", or a file of articles')
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--font", required=True, help="a TrueType font with the articles' letters, such as DejaVu Sans")
    parser.add_argument("--languages", nargs="+", default=["en", "de"])
    parser.add_argument("--replies", type=int, default=0)
    parser.add_argument("--talk-every", type=int, default=8)
    parser.add_argument("--unranked", action="store_true", help="skips ranking every question")
    main(parser.parse_args())
