"""`decide`, as a table and as properties that hold for any evidence."""

from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.language.understanding import Effect, Evidence, Target, decide

BOTH = Evidence(command=True, tagger=0.95)
TAGGER = Evidence(tagger=0.95, anchored=True)
ANY_EVIDENCE = st.builds(
    Evidence,
    tagger=st.floats(0, 1),
    **dict.fromkeys(
        ("command", "router", "model", "user", "anchored", "in_thread", "hint", "amid_talk"), st.booleans()
    ),
)
EFFECTS, TARGETS = st.sampled_from(get_args(Effect)), st.sampled_from(get_args(Target))


@pytest.mark.parametrize(
    ("evidence", "effect", "target", "decision"),
    [
        (Evidence(), "create", "new", "ignore"),
        (Evidence(router=True, tagger=0.1), "create", "new", "ignore"),
        (BOTH, "create", "new", "act"),
        (TAGGER, "create", "new", "act"),
        (replace(TAGGER, anchored=False), "create", "new", "ask"),
        (replace(TAGGER, amid_talk=True), "create", "new", "ask"),
        (replace(TAGGER, tagger=0.7), "create", "new", "ask"),
        (replace(TAGGER, hint=True), "create", "new", "ask"),
        (replace(TAGGER, hint=True), "create", "unclear", "ignore"),
        (Evidence(command=True, tagger=0.0), "create", "new", "ignore"),
        (Evidence(command=True, tagger=0.0, router=True), "create", "new", "ask"),
        (Evidence(model=True), "create", "new", "ask"),
        (Evidence(model=True), "change", "missing", "ignore"),
        (Evidence(model=True), "read", "named", "act"),
        (BOTH, "change", "named", "act"),
        (Evidence(tagger=0.95, in_thread=True), "change", "named", "act"),
        (Evidence(tagger=0.7, in_thread=True), "change", "named", "ask"),
        (BOTH, "change", "just_mentioned", "act"),
        (BOTH, "change", "guessed", "ask"),
        (BOTH, "change", "several", "ask"),
        (BOTH, "change", "missing", "act"),
        (TAGGER, "change", "named", "ask"),
        (replace(TAGGER, router=True), "change", "named", "act"),
        (replace(TAGGER, router=True, anchored=False), "change", "named", "ask"),
        (Evidence(command=True, tagger=0.2), "change", "named", "ask"),
        (Evidence(command=True, tagger=0.2), "change", "just_rang", "act"),
        (Evidence(user=True), "change", "named", "act"),
        (Evidence(user=True), "change", "guessed", "ask"),
    ],
)
def test_the_table(evidence, effect, target, decision):
    assert decide(evidence, effect, target) == decision


@given(ANY_EVIDENCE, st.sampled_from(["guessed", "several"]))
def test_no_evidence_is_enough_to_change_rows_that_were_not_pointed_out(evidence, target):
    assert decide(evidence, "change", target) != "act"


@given(ANY_EVIDENCE, st.sampled_from(["create", "change"]), st.sampled_from(["new", "named", "just_mentioned"]))
def test_a_hint_never_writes(evidence, effect, target):
    assert decide(replace(evidence, hint=True), effect, target) != "act"


@given(st.sampled_from([Evidence(model=True), Evidence(command=True, tagger=0.3), replace(TAGGER, tagger=1.0)]))
def test_one_source_alone_changes_nothing(evidence):
    assert decide(evidence, "change", "named") == "ask"


@given(EFFECTS, TARGETS)
def test_the_router_alone_comes_to_nothing(effect, target):
    assert decide(Evidence(router=True, tagger=0.0, anchored=True), effect, target) == "ignore"
