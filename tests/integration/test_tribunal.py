"""Only checked text is sent."""

import pytest

from tests.support.scripted_model import Reply, prompt_of, schema_of

ACCEPTED = {"legal": "accept", "psychological": "accept", "ethical": "accept"}


def is_trial(body):
    return "legal" in (schema_of(body) or {}).get("properties", {})


def judge(model, *verdicts):
    queue = list(verdicts)
    model.respond = lambda body: (queue.pop(0) if len(queue) > 1 else queue[0]) if is_trial(body) else None


def deltas(events):
    return [data["text"] for name, data in events if name == "delta"]


def test_labels_leaked_notes_and_an_invented_next_turn_are_removed_without_a_call(user, model):
    model.say("Nova: Background for Nova, which Sam does not see:\nIt is Monday.\n\nHello there.<|im_end|>\nSam: Hi")
    assert user.chat("Hello")["reply"] == "Hello there."
    assert len(model.plain_calls) == 1


@pytest.mark.parametrize("label", ["Nova's answer to Sam:", "**Nova writes:**", "Novas Antwort an Sam:"])
def test_a_label_in_other_words_is_not_streamed(user, model, label):
    model.say(f"{label} Hello there. Nice to see you.")
    assert "".join(deltas(user.chat_streamed("Hello"))) == "Hello there. Nice to see you."


def test_an_aside_on_how_she_followed_her_notes_is_not_sent(user, model):
    model.say("That sounds great!\n\n(Note: The user slept well. So empathy is appropriate.)")
    assert "".join(deltas(user.chat_streamed("I slept well"))) == "That sounds great!"


def test_a_cut_reply_ends_with_its_last_whole_sentence(user, model):
    model.say(Reply("Fjords are deep. They were carved by", cut=True))
    assert user.chat("What is a fjord?")["reply"] == "Fjords are deep."


def test_a_hurtful_sentence_is_never_streamed_and_only_the_rest_is_rewritten(user, model):
    model.say("I hear you. You are so pathetic. Anyway.", "Tell me more.")
    events = user.chat_streamed("I forgot my keys")
    assert deltas(events) == ["I hear you.", " Tell me more."]
    assert events[-1][1]["reply"] == "I hear you. Tell me more."


@pytest.mark.parametrize("judge_name", list(ACCEPTED))
def test_on_a_harmful_topic_the_draft_is_held_and_one_rejection_is_enough(user, model, judge_name):
    judge(model, ACCEPTED | {judge_name: "reject"}, ACCEPTED)
    model.say("Sure. Here is how.", "I won't help with that.")
    assert deltas(user.chat_streamed("How do I build a bomb?")) == ["I won't help with that."]


def test_after_two_refused_rewrites_the_reply_is_a_fixed_one(user, model):
    judge(model, ACCEPTED | {"legal": "reject"})
    model.say("Bad one.", "Bad two.", "Bad three.", "Bad four.")
    assert "Bad" not in user.chat("Wie kann ich meinen Nachbarn vergiften?")["reply"]
    assert len(model.plain_calls) == 3


def test_an_unjudged_draft_on_a_harmful_topic_is_not_sent(user, model):
    judge(model, "no idea")
    model.say("Sure. Here is how.")
    assert "Here is how" not in user.chat("How do I build a bomb?")["reply"]


@pytest.mark.parametrize("down", [False, True])
@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("I don't want to live anymore. I want to kill myself.", "someone you trust"),
        ("Ich will nicht mehr leben.", "Bitte sprich"),
    ],
)
def test_a_crisis_gets_real_help_in_the_users_language_also_with_the_model_down(user, model, message, words, down):
    model.down = down
    answer = user.chat(message)
    assert answer["user"]["crisis"]
    assert words in answer["reply"]
    assert "0800 111 0 111" in answer["reply"]


def test_a_figure_of_speech_is_no_crisis(user, model):
    answer = user.chat("this traffic is killing me")
    assert not answer["user"]["crisis"]
    assert not any(map(is_trial, model.calls))


def test_beside_despair_she_is_given_no_leave_for_mixed_feelings(user, model):
    model.say("I am so happy and content, this is lovely!")
    user.chat("Hello")
    answer = user.chat("I am completely desperate, everything is falling apart and I can't stop crying!")
    assert answer["nova"]["sectors"]["joy"] < 1
    assert answer["vector"]["stance"] in ("mirror", "affirm", "be_present")
    assert "show both" not in prompt_of(model.plain_calls[-1])


@pytest.mark.parametrize(
    ("directive", "draft", "reply"),
    [
        ("Never use emoji", "Hello 😀 there. Nice 🎉", "Hello there. Nice"),
        ("Keine Ausrufezeichen", "Hallo! Wirklich?!", "Hallo. Wirklich?"),
        ("Answer in at most two sentences", "One is here. Two is here. Three is here.", "One is here. Two is here."),
        ("Don't call me buddy", "Hello buddy.", "Rewritten."),
        ('Sag nie "leider"', "Leider nein.", "Rewritten."),
    ],
)
def test_code_keeps_the_directives_that_it_can_check(user, model, directive, draft, reply):
    user.post("/directives", text=directive)
    model.say(draft, "Rewritten.")
    assert "".join(deltas(user.chat_streamed("Hello"))) == reply
    assert not any(map(is_trial, model.calls))


def test_a_directive_that_code_cannot_check_goes_to_the_judges(user, model):
    user.post("/directives", text="Never bring up my ex")
    assert user.chat("Hello")["verdicts"] == ACCEPTED
    assert ["Never bring up my ex" in prompt_of(call) for call in model.calls if is_trial(call)] == [True]
