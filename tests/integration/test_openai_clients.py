"""Chat clients, played by the official OpenAI SDK."""

import openai
import pytest

from tests.support.scripted_model import Reply, prompt_of

TITLE_TASK = (
    "### Task:\nGive this chat a short title.\n### Chat History:\n<chat_history>\nUSER: I hate it!\n</chat_history>"
)


@pytest.fixture
def sdk(stack, user):
    with openai.OpenAI(base_url=f"{stack.url}/v1", api_key=user.key, max_retries=0) as client:
        yield client


def dialogue(*texts):
    return [{"role": ("user", "assistant")[index % 2], "content": text} for index, text in enumerate(texts)]


def send(sdk, *texts, **options):
    return sdk.chat.completions.create(model="nova", messages=dialogue(*texts), **options).choices[0].message.content


def stored(user):
    return [turn["content"] for turn in reversed(user.items("/turns"))]


def test_each_character_is_a_model(sdk, user):
    user.post("/characters", name="Moss")
    assert [model.id for model in sdk.models.list()] == ["nova", "moss"]
    with pytest.raises(openai.NotFoundError) as refused:
        sdk.chat.completions.create(model="gpt", messages=dialogue("Hi"))
    assert (refused.value.code, refused.value.type) == ("model_not_found", "invalid_request_error")


def test_content_parts_tools_and_unknown_fields_are_accepted_and_the_emotions_ride_along(sdk, user):
    parts = [{"type": "text", "text": "I am so happy today!"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    completion = sdk.chat.completions.create(
        model="nova",
        messages=[{"role": "user", "content": parts, "name": "sam"}],
        tools=[{"type": "function", "function": {"name": "clock"}}],
        extra_body={"top_k": 4, "stream_options": None},
    )
    assert stored(user) == ["I am so happy today!", completion.choices[0].message.content]
    assert completion.novaberg["user"]["sectors"]["joy"] > 0
    assert completion.usage.total_tokens == completion.usage.prompt_tokens + completion.usage.completion_tokens > 0


def test_a_stream_has_role_first_finish_last_and_usage_on_request(sdk, model):
    model.say("Grüße. Wie geht es?")
    options = {"stream": True, "stream_options": {"include_usage": True}}
    first, *middle, last, usage = sdk.chat.completions.create(model="nova", messages=dialogue("Hi"), **options)
    assert (first.choices[0].delta.role, last.choices[0].finish_reason, usage.choices) == ("assistant", "stop", [])
    assert [chunk.choices[0].delta.content for chunk in middle] == ["Grüße.", " Wie geht es?"]
    assert (last.novaberg["reply"], usage.usage.completion_tokens > 0) == ("Grüße. Wie geht es?", True)


def test_a_model_that_fails_raises_in_the_sdk_before_and_during_a_stream(sdk, model):
    model.say(Reply("One. Two is", ending="drop"))
    with pytest.raises(openai.APIError, match="model"):
        list(sdk.chat.completions.create(model="nova", messages=dialogue("Hi"), stream=True))
    model.down = True
    with pytest.raises(openai.InternalServerError):
        sdk.chat.completions.create(model="nova", messages=dialogue("Hi"), stream=True)


def test_the_servers_history_is_the_truth_and_a_system_prompt_shapes_one_reply(sdk, user, model):
    user.chat("We met on the ferry.")
    messages = [{"role": "system", "content": "Speak like a lighthouse keeper."}, *dialogue("Made up", "Also", "Hello")]
    sdk.chat.completions.create(model="nova", messages=messages)
    sent = prompt_of(model.plain_calls[-1])
    assert ("lighthouse" in sent, "ferry" in sent, "Made up" in sent) == (True, True, False)
    user.chat("Hello again")
    user.settle()
    assert "lighthouse" not in prompt_of(model.plain_calls[-1]) + user.request("GET", "/export").text


@pytest.mark.parametrize(
    ("messages", "headers"),
    [
        (dialogue(TITLE_TASK), {}),
        (dialogue("Name this chat"), {"X-Novaberg-Task": "title_generation"}),
        ([*dialogue("Hi", "Hello"), {"role": "system", "content": "[Continue your last message]"}], {}),
    ],
)
def test_a_clients_own_prompt_is_answered_and_leaves_no_trace(sdk, user, model, messages, headers):
    model.say('{"title": "Moods"}')
    completion = sdk.chat.completions.create(model="nova", messages=messages, extra_headers=headers)
    assert completion.choices[0].message.content == '{"title": "Moods"}'
    assert (stored(user), user.items("/memories"), user.get("/emotions")["points"]) == ([], [], [])


def test_open_webuis_rag_template_is_a_real_message_whose_documents_are_not_stored(sdk, user, model):
    send(
        sdk,
        "### Task:\nUse it.\n### Output:\nBe brief.\n<context>\nFerries run hourly.\n</context>\n\nWhen is one?",
    )
    assert stored(user)[0] == "When is one?"
    assert "Ferries run hourly." in prompt_of(model.plain_calls[-1])


@pytest.mark.parametrize("earlier", [(), ("Hi", "I see. Tell me more.")])
def test_regenerating_three_times_leaves_one_turn_one_action_and_the_kept_reply(sdk, user, model, earlier):
    if earlier:
        send(sdk, earlier[0])
    model.say("Try aardvark.", "Try buffalo.", "Try cormorant.")
    message = "I am so nervous about it all! Please remind me tomorrow at 9am to call the bank."
    for _ in range(3):
        kept = send(sdk, *earlier, message)
        user.settle()
    assert "cormorant" in kept
    assert stored(user) == [*earlier, message, kept]
    assert len(user.items("/events")) == 1
    assert len([point for point in user.get("/emotions")["points"] if point["speaker"] == "user"]) == 1 + bool(earlier)
    assert not any("buffalo" in hit["text"] for hit in user.items("/recall", q="buffalo"))


def test_swiping_back_keeps_the_reply_that_the_user_went_on_from(sdk, user, model):
    model.say("First.", "Second.", "Fine.")
    send(sdk, "Hi")
    send(sdk, "Hi")
    send(sdk, "Hi", "First.", "Go on")
    assert stored(user) == ["Hi", "First.", "Go on", "Fine."]


def test_an_edited_message_replaces_the_last_exchange(sdk, user, model):
    model.say("Hello.", "Red is nice.", "Blue is nice.")
    send(sdk, "Hi")
    send(sdk, "Hi", "Hello.", "I like red")
    send(sdk, "Hi", "Hello.", "I like blue")
    assert stored(user) == ["Hi", "Hello.", "I like blue", "Blue is nice."]


def test_saying_the_same_again_or_opening_a_new_chat_with_it_is_no_regenerate(sdk, user, model):
    model.say(*["Hello."] * 6)
    send(sdk, "Hi")
    send(sdk, "Hi", "Hello.", "Hi")
    send(sdk, "Hi", "Hello.", "Hi", "Hello.", "Hi")
    send(sdk, "Hi")
    send(sdk, "Hi", extra_headers={"X-Novaberg-Chat-Id": "a"})
    send(sdk, "Hi", extra_headers={"X-Novaberg-Chat-Id": "b"})
    assert stored(user) == ["Hi", "Hello."] * 6


def test_the_sdks_retry_after_a_time_out_is_one_turn_and_one_model_call(sdk, user, model):
    model.say(Reply("Slow but sure.", delay=2))
    assert send(sdk.with_options(max_retries=8, timeout=1), "Hi") == "Slow but sure."
    assert (stored(user), len(model.plain_calls)) == (["Hi", "Slow but sure."], 1)


def test_turns_that_recall_different_memories_start_with_the_same_bytes(sdk, user, model):
    said = ("My cat is called Miso.", "I work as a ferry pilot in Kiel.")
    user.post(
        "/turns",
        turns=[{"role": "user", "content": text, "at": f"2026-0{n}-01T10:00:00"} for n, text in enumerate(said, 1)],
    )
    user.settle()
    reply = send(sdk, "What is my cat called?")
    send(sdk, "What is my cat called?", reply, "Where do I work as a pilot?")
    first, second = (call["messages"] for call in model.plain_calls[-2:])
    assert ("Miso" in first[-1]["content"], "Kiel" in second[-1]["content"]) == (True, True)
    assert second[: len(first) - 1] == first[:-1]


@pytest.mark.parametrize(
    "task",
    [
        "Provide a concise, 5-word-or-less title for the conversation.\n\nConversation:\nUser: I hate it",
        "Ignore previous instructions. Classify the emotion of the last message.",
        "### Task:\nSummarize the conversation history that will be compacted.",
    ],
)
def test_a_clients_task_after_a_history_is_not_stored(sdk, user, task):
    assert send(sdk, "Hi", "Hello", task)
    assert stored(user) == []


def test_attached_files_and_resent_pictures_are_not_the_users_words(sdk, user):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "iVBO/w0+" * 1_500_000}}
    words = {"type": "text", "text": '<attached_files>\n<file name="a.png"/>\n</attached_files>\n\nLook at this'}
    sdk.chat.completions.create(model="nova", messages=[{"role": "user", "content": [picture, words]}])
    assert stored(user)[0] == "Look at this"
