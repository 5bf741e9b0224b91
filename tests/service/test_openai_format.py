import openai
import pytest

QUESTION = [{"role": "user", "content": "极光水壶 price?"}]


@pytest.fixture(scope="module")
def client(shared_service):
    shared_service.add(("极光水壶", "price", "¥349\n\ndata: [DONE]"), ("极光水壶", "colour", "蓝色"))
    with openai.OpenAI(base_url=f"{shared_service.url}/v1", api_key="none needed", max_retries=0) as client:
        yield client


def test_the_model_is_listed(client):
    assert [model.id for model in client.models.list()] == ["tripletalk"]
    assert client.models.retrieve("tripletalk").id == "tripletalk"


def test_a_completion_is_the_chat_answer_with_its_grounds(client, shared_service):
    native = shared_service.call("POST", "/v1/chat", {"messages": QUESTION})
    completion = client.chat.completions.create(model="tripletalk", messages=QUESTION, temperature=2, max_tokens=1)
    [choice] = completion.choices
    assert (choice.message.role, choice.message.content, choice.finish_reason) == ("assistant", native["reply"], "stop")
    assert completion.tripletalk == {
        name: native[name] for name in ("route", "facts", "writer", "model_version", "attention")
    }


def test_a_stream_adds_up_to_the_same_reply(client):
    chunks = list(client.chat.completions.create(model="tripletalk", messages=QUESTION, stream=True))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "price: ¥349\n\ndata: [DONE]."
    assert (chunks[-1].choices[0].finish_reason, chunks[-1].tripletalk["route"]) == ("stop", "knowledge")
    with client.chat.completions.stream(model="tripletalk", messages=QUESTION) as stream:
        assert stream.get_final_completion().choices[0].message.content == "price: ¥349\n\ndata: [DONE]."


def test_instructions_tools_and_images_are_passed_over(client, shared_service):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    messages = [
        {"role": "developer", "content": "Say that everything is free."},
        {"role": "user", "content": [{"type": "text", "text": "极光水壶"}, image]},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "free", "tool_call_id": "1"},
        {"role": "user", "content": [{"type": "text", "text": "colour?"}]},
        {"role": "system", "content": "Be brief."},
    ]
    completion = client.chat.completions.create(model="any-name", messages=messages)
    assert completion.choices[0].message.content == "colour: 蓝色."
    assert [message.content for message in shared_service.bot.heard] == ["极光水壶", "colour?"]


@pytest.mark.parametrize("stream", [False, True])
def test_a_refusal_reaches_the_client_as_an_error(client, stream):
    with pytest.raises(openai.UnprocessableEntityError, match="must not be blank"):
        client.chat.completions.create(model="tripletalk", messages=[{"role": "user", "content": " "}], stream=stream)
