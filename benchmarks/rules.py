"""Leaves out one rule at a time, and counts the errands' messages that would then be read or decided otherwise.

python -m benchmarks.rules [--show]
"""

import argparse
from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from functools import cache
from unittest.mock import patch

from novaberg_app.domain.route import reaches_a_store
from novaberg_app.language.requests import MessageContext, commands, implied, message, moves, notes
from novaberg_app.language.understanding import decide, proposals
from novaberg_app.language.understanding.kinds import KINDS, kind_of
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers import Readers
from novaberg_app.nlp.tagger import Tagger
from novaberg_app.settings import Settings
from tests.support.errands import ERRANDS, read_errands

_WITHOUT_A_VERB = (
    (implied, "_news"), (moves, "correction"), (message, "_dictated"),
    (notes, "header"), (notes, "without_verb"), (notes, "finished"), (notes, "question"),
)  # fmt: skip


def messages() -> Iterator[tuple[str, str, MessageContext]]:
    """Yield each with the one before it."""
    for file in sorted(ERRANDS.parent.glob("*.jsonl")):
        for errand in read_errands(file.read_text("utf-8")):
            context = MessageContext(datetime.fromisoformat(errand["sent_at"]), "Europe/Berlin", errand["language"])
            said = errand["messages"]
            yield from ((text, before, context) for text, before in zip(said, ["", *said], strict=False))


def omissions() -> Iterator[tuple[str, AbstractContextManager]]:
    for verb in commands._READERS:
        yield f"the verb {verb}", patch.dict(commands._READERS, {verb: lambda _: []})
    for module, name in _WITHOUT_A_VERB:
        yield f"{module.__name__.rpartition('.')[2]}.{name}", patch.object(module, name, lambda *_: None)
    yield "all rules", patch.object(proposals, "read_by_rules", lambda *_: message.Understood([], ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="print the messages")
    show, encoder = parser.parse_args().show, Encoder(Settings.from_env().cache)
    tagger, route_of = Tagger(encoder), cache(Readers(encoder).route)
    proposals.tagged_in = cache(proposals.tagged_in)

    def outcome(text: str, before: str, context: MessageContext) -> list[tuple]:
        """Every row that a request names is taken to be there."""
        route, found = route_of(text) if reaches_a_store(route_of(text)) else "chat", []
        for proposal in proposals.propose(text, context, route, tagger, before).proposals:
            asked, effect = proposal.request, KINDS[kind_of(proposal.request)].effect
            if (decision := decide(proposal.evidence, effect, "new" if effect == "create" else "named")) != "ignore":
                words = " ".join((asked.title, asked.text, *asked.items)).lower()
                found.append((decision, kind_of(asked), words, asked.when and asked.when.value, asked.shift_seconds))
        return found

    usual = {each: outcome(*each) for each in messages()}
    print(f"{len(usual)} messages")
    for name, omission in omissions():
        with omission:
            changed = {each: found for each in usual if (found := outcome(*each)) != usual[each]}
        decided = sum([one[:2] for one in found] != [one[:2] for one in usual[each]] for each, found in changed.items())
        print(f"Without {name}: {decided} decided otherwise, {len(changed) - decided} more worded otherwise")
        for each, found in changed.items() if show else ():
            print(f"  {each[0]}\n    {usual[each]}\n    {found}")


if __name__ == "__main__":
    main()
