import json
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import chain, repeat

import pytest

from greenroom_adapters import endpoint
from greenroom_adapters.embeddings import PROBE
from greenroom_simulation.errors import (
    BadInput,
    GateFailed,
    GreenroomError,
    NoUsableReply,
    Unreachable,
)
from greenroom_simulation.model import Prompt, Question, Rejected
from greenroom_simulation.schemas import one_of, record
from greenroom_simulation.tasks import together
from tests.support.model_server import Http, Raw, tokens
from tests.support.parts import with_client

RED = {"colour": "red"}


def question(subject="", user="Which colour?", read=lambda reply: reply["colour"]):
    prompt = Prompt("colour", subject, "Be brief.", user)
    return Question(prompt, record(colour=one_of(["red", "blue"])), 100, read)


def replies(server, *sequence):
    upcoming = chain(sequence, repeat(sequence[-1]))
    server.script["colour"] = lambda call: next(upcoming)


def ask(server, asked=None, **options):
    return with_client(server, lambda client: client.model.ask(asked or question()), **options)


@pytest.fixture
def waits(monkeypatch):
    """What the client would have slept for."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr(endpoint.asyncio, "sleep", sleep)
    return asked


def test_the_schema_goes_as_a_response_format(server):
    replies(server, RED)
    assert ask(server) == "red"
    [call] = server.asked("colour")
    assert call.body["response_format"]["type"] == "json_schema"
    assert call.schema == question().schema
    assert "guided_json" not in call.body


@pytest.mark.parametrize(
    "reply",
    [
        Raw('```json\n{"colour": "red"}\n```'),
        Raw('Here it is:\n```\n{"colour": "red"}\n```\nAnything else?'),
        Raw('<think>Not {"colour": "blue"}.</think>\n{"colour": "red"}'),
        Raw('Perhaps blue.</think>```json\n{"colour": "red"}```'),
        Raw('{"colour": "red"}', extra={"reasoning": '{"colour": "blue"}'}),
        Raw('{"colour": "red"}', extra={"reasoning_content": "Hm."}),
    ],
)
def test_the_answer_is_found_among_fences_and_reasoning(server, reply):
    replies(server, reply)
    assert ask(server) == "red"
    assert len(server.asked("colour")) == 1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Raw(None), "empty"),
        (Raw(None, extra={"reasoning": '{"colour": "red"}'}), "reasoning field"),
        (Raw("Red, I think."), "not JSON"),
        (Raw('<think>```{"colour": "red"}```', "length"), "cut short"),
        (Raw('{"colour": "re', "length"), "cut short"),
        (Raw('{"colour": "\\ud800"}'), "not JSON"),
        ({"colour": "green"}, "enum"),
        ({}, "required"),
    ],
)
def test_a_bad_reply_is_retried_and_then_recorded_as_a_failure(server, reply, reason):
    replies(server, reply)

    async def job(client):
        with pytest.raises(NoUsableReply, match=reason):
            await client.model.ask(question())
        return client.store.calls.failures()

    assert with_client(server, job) == {"colour": 1}
    assert len({call.body["seed"] for call in server.asked("colour")}) == 3


def test_a_truncated_reply_is_asked_for_again_with_more_room(server):
    replies(server, *[Raw('{"colour":' + " " * 400, "length")] * 2, RED)
    assert ask(server) == "red"
    assert [call.body["max_tokens"] for call in server.asked("colour")] == [100, 100, 300]


def test_the_model_is_told_why_its_reply_was_rejected(server):
    def only_red(reply):
        if reply != RED:
            raise Rejected("it was too cold")
        return "accepted"

    replies(server, {"colour": "blue"}, RED)
    assert ask(server, question(read=only_red)) == "accepted"
    assert "too cold" in server.asked("colour")[1].user


def test_too_many_failures_stop_the_job(server):
    replies(server, Raw(" " * 4000, "length"))

    async def job(client):
        for number in range(8):
            with pytest.raises(NoUsableReply):
                await client.model.ask(question(str(number)))
        await client.model.ask(question("one too many"))

    with pytest.raises(GreenroomError, match=r"Stopping.*9 of 9"):
        with_client(server, job)


def test_overload_is_waited_out_for_longer_each_time(server, waits):
    replies(server, Http(503), Http(429), RED)
    assert ask(server) == "red"
    assert len(waits) == 2
    assert waits[0] < waits[1]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(server, waits, as_date):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=200), usegmt=True)
    replies(server, Http(429, headers={"Retry-After": later if as_date else "200"}), RED)
    assert ask(server) == "red"
    assert waits == [pytest.approx(200, abs=60)]


def test_a_500_for_one_request_is_that_requests_failure(server):
    server.script["colour"] = lambda call: Http(500) if "odd" in call.user else RED

    async def job(client):
        with pytest.raises(NoUsableReply, match="HTTP 500, and not on others"):
            await client.model.ask(question(user="An odd one."))
        assert await client.model.ask(question()) == "red"
        server.script["colour"] = lambda call: Http(500)
        with pytest.raises(Unreachable, match="HTTP 500"):
            await client.model.ask(question("another"))

    with_client(server, job)
    assert len([call for call in server.calls if "odd" in call.user]) == 4


def test_a_question_that_failed_is_asked_afresh_and_then_counts_as_no_failure(server):
    def only_red(reply):
        if reply != RED:
            raise Rejected("it was too cold")
        return "accepted"

    async def job(client):
        with pytest.raises(NoUsableReply):
            await client.model.ask(question(read=only_red))
        replies(server, RED)
        await client.model.ask(question(read=only_red))
        await client.model.ask(question(read=only_red))
        return client.store.calls.failures()

    replies(server, {"colour": "blue"})
    assert with_client(server, job) == {}
    first, _, _, afresh = server.asked("colour")
    assert afresh == first


@pytest.mark.parametrize("tokenizes", [True, False])
@pytest.mark.parametrize("kept", [1000, 500])
def test_a_server_that_cuts_a_prompt_is_caught_by_its_counts(server, tokenizes, kept):
    def cut(call, answer):
        if answer["usage"]["prompt_tokens"] > 1000:
            answer["usage"]["prompt_tokens"] = kept
        return answer

    async def job(client):
        assert await client.model.ask(question(user="word" * 900)) == "red"
        with pytest.raises(GateFailed, match=f"read only {kept:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
            await client.model.ask(question(user="word" * 1100))
        return client.store.calls.count()

    replies(server, RED)
    server.tokenizes, server.spoil = tokenizes, cut
    assert with_client(server, job) == 1


@pytest.mark.parametrize("change", [{"models": ["other"]}, {"root": "/models/small"}])
def test_another_model_after_an_outage_is_not_accepted(server, change):
    def swap(call):
        replies(server, RED)
        vars(server).update(change)
        return Http(503)

    server.root, server.script["colour"] = "org/large", swap
    with pytest.raises(Unreachable, match="begun with org/large"):
        ask(server)


@pytest.mark.parametrize("status", [400, 500, 503])
def test_a_complaint_that_quotes_the_request_is_not_repeated(server, status):
    async def job(client):
        server.script["colour"] = lambda call: Http(status, f"cannot parse {call.user}")
        await client.model.ask(question(user="Nightjar"))

    with pytest.raises(GreenroomError, match=f"HTTP {status}") as raised:
        with_client(server, job)
    assert "Nightjar" not in str(raised.value)


def test_json_in_the_reasoning_field_gets_its_own_advice(server):
    server.script["canary"] = lambda call: Raw(None, extra={"reasoning": '{"answer": "heron"}'})
    with pytest.raises(GateFailed, match="without --reasoning-parser"):
        ask(server)


def test_a_request_that_hangs_times_out_and_is_sent_again(server):
    replies(server, RED)
    done = threading.Event()
    server.delay = lambda call: 0 if server.asked("colour") != [call] else done.wait(60)
    try:
        assert ask(server, seconds=1) == "red"
    finally:
        done.set()
    assert len(server.asked("colour")) == 2


@pytest.mark.parametrize(
    "refusal", [Http(400, "no"), Http(307, headers={"Location": "/v1/models"})]
)
def test_a_refusal_or_a_redirect_is_neither_retried_nor_followed(server, refusal):
    replies(server, refusal)
    with pytest.raises(GreenroomError, match=f"HTTP {refusal.status}"):
        ask(server)
    assert len(server.asked("colour")) == 1


def test_requests_run_side_by_side_up_to_the_limit(server):
    replies(server, RED)
    three = threading.Barrier(3, timeout=30)
    server.delay = lambda call: call.purpose == "colour" and three.wait() * 0 + 0.05
    questions = [question(str(number)) for number in range(12)]
    with_client(server, lambda client: together(map(client.model.ask, questions)), concurrency=3)
    assert server.most_at_once == 3


def test_a_seed_depends_on_the_study_and_the_subject_alone(server):
    replies(server, RED)
    for seed, subject in ((1, "a"), (1, "a"), (1, "b"), (2, "a")):
        ask(server, question(subject), seed=seed)
    first, again, *others = (call.body["seed"] for call in server.asked("colour"))
    assert first == again
    assert first not in others


def test_tokens_are_counted_and_nothing_is_paid_for_twice(server):
    replies(server, RED)

    async def job(client):
        for subject in "aab":
            await client.model.ask(question(subject))
        await client.embedder.embed(["one", "two", "one"])
        await client.embedder.embed(["two"])
        return client.store.calls.spending()

    spent = with_client(server, job)
    assert spent.calls == len(server.asked("colour")) == 2
    assert spent.prompt_tokens == sum(tokens(call.prompt) for call in server.asked("colour"))
    assert spent.reply_tokens == 2 * tokens('{"colour": "red"}')
    assert server.embedded == ["one", "two", PROBE]


@pytest.mark.parametrize("tokenizes", [True, False])
def test_a_prompt_longer_than_the_context_is_never_sent(server, tokenizes):
    server.context, server.tokenizes = 2048, tokenizes
    with pytest.raises(NoUsableReply, match="did not fit the context of 2048"):
        ask(server, question(user="word " * 3000))
    assert not server.asked("colour")


def test_the_reply_gets_only_the_room_that_the_prompt_leaves(server):
    replies(server, RED)
    server.context = 2048
    assert ask(server, question(user="word" * 1950)) == "red"
    [call] = server.asked("colour")
    assert tokens(call.prompt) + call.body["max_tokens"] <= 2048


@pytest.mark.parametrize(
    ("card", "props", "setting", "expected"),
    [
        (8192, None, None, 8192),
        (None, {"default_generation_settings": {"n_ctx": 3000}}, None, 3000),
        (8192, None, 2500, 2500),
        (8192, None, 99999, 8192),
        (None, None, 32768, 32768),
        (None, None, None, 4096),
    ],
)
def test_the_context_length_comes_from_the_server_or_the_setting(
    server, card, props, setting, expected
):
    async def context(client):
        return client.model.tier.context

    server.context, server.props = card, props
    assert with_client(server, context, context=setting) == expected


def test_a_context_that_is_too_short_fails_the_gate(server):
    server.context = 1024
    with pytest.raises(GateFailed, match="max-model-len"):
        ask(server)


def test_an_overflow_reported_by_the_server_names_the_setting(server):
    replies(server, Http(400, '{"error": {"param": "input_tokens"}}'))
    with pytest.raises(GateFailed, match="GREENROOM_LLM_CONTEXT"):
        ask(server)


def test_one_of_several_models_must_be_named(server):
    replies(server, RED)
    server.models = ["small", "large"]
    for name in (None, "medium"):
        with pytest.raises(BadInput, match="small, large"):
            ask(server, name=name)
    ask(server, name="large")
    assert {call.body["model"] for call in server.calls} == {"large"}


def test_the_key_is_sent_and_a_wrong_one_is_explained(server):
    replies(server, RED)
    server.key = "right"
    assert ask(server, key="right") == "red"
    with pytest.raises(BadInput, match="GREENROOM_LLM_API_KEY"):
        ask(server, key="wrong")


@pytest.mark.parametrize("reply", [Raw("BANANA"), {"answer": "BANANA"}, Http(400, "unsupported")])
def test_the_canary_catches_a_server_that_does_not_enforce_schemas(server, reply):
    server.script["canary"] = lambda call: reply
    with pytest.raises(GateFailed, match="structured-outputs-config"):
        ask(server)
    [canary] = server.calls
    assert "BANANA" in canary.user
    assert "BANANA" not in str(canary.schema)


def test_a_reasoning_model_passes_the_canary_and_gets_room_to_think(server):
    def think(call):
        if call.body["max_tokens"] < 500:
            return Raw(None, "length", {"reasoning": "Let me"})
        return Raw('{"answer": "heron"}', extra={"reasoning": "Let me see."})

    server.script["canary"] = think
    replies(server, RED)
    ask(server)
    assert server.asked("colour")[0].body["max_tokens"] > 2000


def test_half_a_surrogate_pair_is_logged_and_asked_for_again(server):
    replies(server, Raw("\ud83d"), RED)
    assert ask(server) == "red"


@pytest.mark.parametrize("body", ['{"choices": []}', '{"error": "no upstream"}'])
def test_a_fault_that_is_sent_as_a_success_is_an_outage(server, body):
    replies(server, Http(200, body))
    with pytest.raises(Unreachable, match="other than a chat completion"):
        ask(server)


def test_a_reply_with_null_usage_is_used(server):
    choice = {"message": {"content": json.dumps(RED)}}
    usage = {"prompt_tokens": 5, "completion_tokens": None}
    replies(server, Http(200, json.dumps({"choices": [choice], "usage": usage})))
    assert ask(server) == "red"


@pytest.mark.parametrize("status", [403, 501])
def test_a_proxy_that_passes_only_v1_is_enough(server, status):
    answer = server.answer
    server.answer = lambda path, body: answer(path, body) if "/v1/" in path else Http(status)
    server.context = None
    replies(server, RED)
    assert ask(server, question(user="Which colour? " * 400)) == "red"


def test_a_server_that_never_writes_is_given_up_on_after_the_usual_timeout(server):
    server.delay = lambda call: 1
    with pytest.raises(Unreachable, match=r"in 0\.3 s"):
        ask(server, seconds=0.3)


@pytest.mark.parametrize("owner", ["vllm", "another"])
def test_thinking_is_switched_off_on_a_server_that_takes_the_switch(server, owner):
    server.owner = owner
    replies(server, RED)
    ask(server)
    switches = [call.body.get("chat_template_kwargs") for call in server.calls]
    assert switches == [{"enable_thinking": False} if owner == "vllm" else None] * 2
