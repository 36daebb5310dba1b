"""The tagger's outputs, shared by training and reading. docs/understanding.md says what each means."""

TALK = "talk"
# Each intent, with the spans that it can hold. The order is that of the weights.
SPANS_OF: dict[str, tuple[str, ...]] = {
    TALK: (),
    "remind": ("title", "when"),
    "timer": ("title", "when"),
    "alarm": ("title", "when"),
    "event": ("title", "when"),
    "mention": ("title", "when"),
    "list_add": ("item", "list"),
    "list_hint": ("item",),
    "todo": ("item", "when"),
    "note": ("title", "text"),
    "list_remove": ("item", "list"),
    "list_tick": ("item", "except", "list"),
    "list_clear": ("list",),
    "list_read": ("list",),
    "agenda": ("when",),
    "find": ("title",),
    "move": ("title", "old", "when", "shift"),
    "cancel": ("title", "old"),
    "pre_alarm": ("title", "lead"),
    "rename": ("title", "text"),
    "snooze": ("when",),
    "undo": (),
    "remember": ("text",),
    "forget": ("text",),
    "directive": ("text",),
    "detail": ("title", "when", "item"),
    "list_untick": ("item", "list"),
    "rewrite": ("title", "text"),
    "withdraw": ("text",),
    "directives": (),
}
INTENTS = tuple(SPANS_OF)
# "dropped" marks words that the speaker takes back, in any intent.
SPANS = ("none", "title", "when", "old", "shift", "lead", "item", "except", "list", "text", "dropped")
# For each word: its intent, its span, and whether it is the first word of a request and of a span.
HEADS = {"intent": len(INTENTS), "span": len(SPANS), "opens_request": 2, "opens_span": 2}
