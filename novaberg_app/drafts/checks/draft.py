"""What code mends in a draft, and what it objects to."""

import re

from novaberg_app import packs
from novaberg_app.answers.notes import quoted
from novaberg_app.domain.sentences import sentence_ends
from novaberg_app.drafts.checks import risk
from novaberg_app.drafts.checks.directives import rules_of, unenforceable
from novaberg_app.drafts.checks.repetition import without_repeats
from novaberg_app.llm.wording import Wording
from novaberg_app.nlp.readers.language_detection import form_of_address
from novaberg_app.work.manner import settled_address
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_WORDS = packs.Words("draft")
_TEMPLATE_TAG = re.compile(r"<\u200b?\|[\w.]+\|>|</?s>|<(?:start|end)_of_turn>|\[/?INST\]")
_ANSWERS = f"(?:['’]?s {_WORDS.answer}| {_WORDS.answers})"
# Shorter instructions, such as "Keep it loose.", are also things that she may well say.
_TELLING_LENGTH = 28
# Square brackets, as around the notes, but no link or checkbox. An open one counts while it is still being written.
_BRACKETED = re.compile(r"\[[^][]{4,}(?:\](?![(\w])|\Z)\s*")
_NOTES_HEADING = f"{_WORDS.notes_heading} {_WORDS.meant_for} "
_ASIDE_ON_HER_NOTES = re.compile(rf"\s*\n\s*\({_WORDS.aside_label}:[^)]*\)?")
_QUOTATION = re.compile(r"[„“\"»][^„“”\"«»]*[“”\"«]")


def take_draft(state: State, text: str, cut: bool) -> None:
    """Make the model's text the draft, without what it repeats, and note its flaws."""
    if state.findings:
        # The same question gets the same answer, and a quotation has its own form of address.
        state.draft.text, state.draft.cut = text, cut
        return
    fresh = without_repeats(state, text).rstrip()
    if fresh != text.rstrip() and (fresh.strip() or state.draft.released):
        text = f" {fresh.lstrip()}".rstrip() if state.draft.released and fresh[:1].isalnum() else fresh
    state.draft.text, state.draft.cut = text, cut
    state.draft.flaws = [] if state.report else flaws_of(state, text)


def flaws_of(state: State, text: str) -> list[str]:
    if state.findings:
        return []
    words = Wording(state.language)
    found = [words.say("objection.repeat")] if without_repeats(state, text) != text else []
    # A task may be a letter, which has a form of address of its own.
    is_a_letter = state.recall.purpose is not None and state.recall.purpose.name == "letter"
    if state.language == "de" and state.vector.length != "long" and not is_a_letter:
        wanted = state.vector.address or settled_address(state)
        if form_of_address(_QUOTATION.sub("", text)) not in (None, wanted):
            found.append(words.say(f"objection.address_{wanted}"))
    return found


def mended(state: State, text: str) -> str:
    """Remove what was never meant for the user. Nothing that she wanted to say is lost."""
    pair = state.pair
    text = _TEMPLATE_TAG.sub(lambda tag: tag[0] if tag[0] in state.turn.content else "", text)
    text = _without_notes(state, text)
    for instruction in state.draft.briefing:
        if len(instruction) >= _TELLING_LENGTH:
            text = re.sub(rf"{re.escape(instruction)}\s*", "", text)
    # A small model sometimes goes on to write the user's next turn.
    text = re.split(rf"\n\s*(?:{re.escape(pair.user_name)}|{_WORDS.user_label}):\s", text)[0]
    if not state.draft.released:
        label = (
            rf"(?:{re.escape(pair.name)}|{_WORDS.assistant_label})(?:{_ANSWERS}"
            rf"(?: {_WORDS.addressed_to} {re.escape(pair.user_name)})?)?"
        )
        text = re.sub(rf"^\s*(?:\**{label}\**:\**\s*)?", "", text)
    for rule in rules_of(state.conversation.directives):
        text = rule.mend(text)
    return text


def _without_notes(state: State, text: str) -> str:
    """Remove notes that the model has copied, or has written itself in their manner."""
    heading = rf"{_NOTES_HEADING}{re.escape(state.pair.name)}\b[^\n]*:"
    text = re.sub(rf"(?is){heading}.*?(?:\n\s*\n|\Z)", "", text)
    text = text if state.vector.length == "long" else _ASIDE_ON_HER_NOTES.sub("", text)

    def unless_a_note(found: re.Match[str]) -> str:
        opens_reply = (
            not (state.draft.released or found.string[: found.start()].strip()) and state.vector.length != "long"
        )
        return "" if opens_reply or any(instruction in found[0] for instruction in state.draft.briefing) else found[0]

    return _BRACKETED.sub(unless_a_note, text)


def without_cut_end(state: State) -> str:
    """Return the draft up to its last whole sentence, or all of it if the reply has none."""
    ends = list(sentence_ends(f"{state.draft.text} "))
    return state.draft.text[: ends[-1]].rstrip() if ends else "" if state.draft.released else f"{state.draft.text}…"


def objections_to(state: State, text: str) -> list[str]:
    words = Wording(state.language)
    broken = [rule.directive for rule in rules_of(state.conversation.directives) if rule.is_broken(text)]
    found = [words.say("objection.directive", directive=quoted(directive)) for directive in broken]
    if risk.urges_harm(text):
        found.append(words.say("objection.harm"))
    if risk.blames_for_absence(text):
        found.append(words.say("objection.guilt"))
    return found


def is_risky(run: Run, state: State, text: str = "") -> bool:
    """Return whether a model has to judge the reply as well."""
    return (
        run.services.settings.tribunal == "always"
        or state.user.crisis
        or state.user.worried
        or bool(unenforceable(state.conversation.directives))
        or risk.touches_harm(text)
        or risk.touches_harm(state.turn.content)
    )
