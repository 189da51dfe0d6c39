"""`greenroom smoke --load`, and the slower cases of the smoke test."""

import json
import threading
import time

from tests.support.command import EXAMPLE
from tests.support.model_server import Raw
from tests.support.scripts import SCRIPT


def test_load_rises_until_the_server_is_full_and_then_times_estimates(greenroom, server, tmp_path):
    estimate = ("run", EXAMPLE, "--dry-run", "--json", "--agents")
    assert json.loads(greenroom(*estimate, 100).stdout)["seconds"] is None
    slots = threading.Semaphore(2)

    def two_at_a_time(call):
        with slots:
            time.sleep(0.1 * (call.purpose == "turn"))
        return 0

    server.delay = two_at_a_time
    levels = json.loads(greenroom.apart("smoke", "--load", "--json").stdout)["load"]
    assert [level["concurrency"] for level in levels[:3]] == [1, 2, 4]
    assert server.most_at_once <= levels[-1]["concurrency"] < 256
    turns = server.asked("turn")
    assert 0 < len(turns) - sum(level["replies"] for level in levels) <= 3  # The lone turn's.
    assert len({call.prompt for call in turns}) == len(turns)
    assert {(level["schema_failures"], level["cache_hits"]) for level in levels} == {(0, None)}

    large = json.loads(greenroom(*estimate, 1000).stdout)
    total = large["total"]
    best = max(n["prompt_tokens_a_second"] + n["reply_tokens_a_second"] for n in levels)
    fresh = total["prompt_tokens"] - total["shared_tokens"] + total["reply_tokens"]
    assert 0 <= large["seconds"] - fresh / best < 1
    assert json.loads(greenroom(*estimate, 100, llm_model="other").stdout)["seconds"] is None
    (tmp_path / "home/throughput.json").write_text("{")
    assert "No time is estimated" in greenroom(*estimate, 100).stderr


def test_a_server_that_breaks_schemas_under_load_fails(greenroom, server, tmp_path):
    def broken_at_first(call):
        return SCRIPT["turn"](call) if "was not used" in call.user else Raw("{")

    server.script["turn"] = broken_at_first
    output = greenroom.apart("smoke", "--load", status=3, llm_concurrency=2).stdout
    assert "FAILED load: Under load" in output
    assert "Turns a minute" in output
    assert not (tmp_path / "home/throughput.json").exists()


def test_a_model_that_cannot_take_a_turn_fails_there(greenroom, server):
    server.script["turn"] = lambda call: Raw("{")
    said = greenroom.apart("smoke", status=3).stdout
    assert "FAILED turn: 3 agents' turns failed. The model gave no usable turn" in said


def test_an_embedder_that_tells_nothing_apart_fails_the_search(greenroom, server):
    server.vector = lambda text: [1.0] * 64
    assert "FAILED search" in greenroom.apart("smoke", status=3).stdout


def test_it_waits_for_a_server_that_is_starting_but_not_for_one_that_is_wrong(greenroom, server):
    server.down, server.context = True, 1024
    with greenroom.start("smoke", "--wait", 600) as process:
        next(line for line in process.stderr if "Waiting" in line)
        server.down = False
        assert "FAILED context" in process.communicate()[0]
    assert process.returncode == 3
