import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novaberg_app.llm import templates
from novaberg_app.llm.thinking import ThinkingFilter
from novaberg_app.llm.tokens import OMISSION, clip, estimate_tokens


def shown(chunks):
    thinking = ThinkingFilter()
    return "".join(map(thinking.feed, chunks)) + thinking.finish()


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("<think>weigh it up</think>Likes moss.", "Likes moss."),
        ("\n<THINKING>a < b</Thinking>\n<think></think> Likes moss.", "Likes moss."),
        ("Likes <think>really?</think>moss.", "Likes moss."),
        ("</think>\n\nLikes moss.", "Likes moss."),
        ("<think>never ends", ""),
        ("Your parser trips on <think> tags.", None),
        ("Write `<think>` first and `</think>` last.", None),
        ("Try `<think>x</think>` there.", None),
        ("I <3 moss, and 1 <", None),
    ],
)
def test_thinking_is_removed_wherever_the_chunks_end(raw, expected):
    splits = [list(raw), *([raw[:cut], raw[cut:]] for cut in range(len(raw)))]
    assert {shown(chunks) for chunks in splits} == {raw if expected is None else expected}


def test_a_thought_without_its_opening_tag_is_dropped():
    assert shown(["weigh it up</think>Likes moss."]) == "Likes moss."


def test_values_in_a_prompt_stay_text(monkeypatch):
    monkeypatch.setattr(templates, "_template", lambda name: '{name} said {text} as {"json": 1}')
    assert templates.prompt("any", name="{text}", text=r"\1 {name}") == r'{text} said \1 {name} as {"json": 1}'


@pytest.mark.parametrize(
    ("text", "at_least"), [("7" * 100, 100), ("🌿" * 50, 150), ("苔" * 50, 150), ("aQ3/xZ" * 20, 100)]
)
def test_dense_text_is_not_underestimated(text, at_least):
    assert estimate_tokens(text) >= at_least


def test_clipping_keeps_head_and_tail():
    clipped = clip("Please read: " + "lorem ipsum " * 3000 + "Any typos?", 100)
    assert clipped.startswith("Please read: ") and clipped.endswith("Any typos?") and OMISSION in clipped
    assert 90 <= estimate_tokens(clipped) <= 100


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text(max_size=300), st.integers(0, 200))
def test_clipped_text_always_fits(text, tokens):
    assert estimate_tokens(clip(text, tokens)) <= tokens
