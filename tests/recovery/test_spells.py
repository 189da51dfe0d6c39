"""A server answers wrongly for a while. Once it is mended, the result is an unbroken run's."""

import random
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.support import model_server
from tests.support.command import EXAMPLE, exported, scripted
from tests.support.model_server import Http, ModelServer
from tests.support.recovery import is_journalled, outcome, run_arguments

STUDY = f"""
documents: [{EXAMPLE}]
agents: 8
rounds: 3
replicates: 1
clock: {{minutes_per_round: 240, hourly_activity: {[1] * 24}}}
mind: {{reflect_every: 2}}
variants:
  apology: {{events: [{{round: 2, author: Harbor Transit, text: We are sorry.}}]}}
"""
STAGES = ("proposition", "ontology", "entities", "relations", "stakeholder", "segments", "life")
STAGES += ("reaction", "comment", "turn", "poll", "tone", "outline", "analyst_draft")
WEIGHED = ("reaction", "poll")


def message(content, finish_reason="stop", tokens=3):
    choice = {"message": {"content": content}, "finish_reason": finish_reason}
    return lambda answer: {"choices": [choice], "usage": {"completion_tokens": tokens}}


def without_probabilities(answer):
    return answer | {"choices": [answer["choices"][0] | {"logprobs": None}]}


SPELLS = {
    "prose": message("I would rather not."),
    "blank": message(""),
    "cut": message('{"an', "length"),
    "runaway": message("!" * 50, "length", tokens=10**5),
    "500": lambda answer: Http(500, headers={"Retry-After": 1000}),
    "no probabilities": without_probabilities,
}
CASES = [
    (stage, kind)
    for stage in STAGES
    for kind in SPELLS
    if stage in {"no probabilities": WEIGHED, "runaway": ("relations", "tone")}.get(kind, STAGES)
]


def result(study):
    summary = exported(study, "summary")
    report = (study / "report.md").read_text().partition("## Method and limits")[0]
    return outcome(study), summary["agents"], summary["failures"], report


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, graph_url):
    folder = tmp_path_factory.mktemp("unbroken")
    with ModelServer() as server:
        scripted(folder, server, graph_url=graph_url)(*run_arguments(folder, study=STUDY))
    return SimpleNamespace(
        study=folder / "study", result=result(folder / "study"), calls=server.calls
    )


def cast_spell(server, unbroken, stage, kind, *, lasting=10**6, only_there=False):
    """It begins at a seeded one of that stage's calls."""
    calls = [c for c in unbroken.calls if c.purpose == stage and is_journalled(c)]
    first = calls[0] if only_there else random.Random(f"{stage} {kind}").choice(calls)
    spoilt = []

    def spoil(call, answer):
        is_due = call.purpose == stage and is_journalled(call) if only_there else spoilt
        if (is_due or call == first) and len(spoilt) < lasting:
            spoilt.append(call)
            return SPELLS[kind](answer)
        return answer

    server.spoil = spoil
    return spoilt


def mend(server):
    server.spoil = lambda call, answer: answer


@pytest.mark.parametrize(("stage", "kind"), CASES)
def test_a_spell_pauses_the_study_and_leaves_no_trace(
    unbroken, greenroom, server, tmp_path, stage, kind
):
    cast_spell(server, unbroken, stage, kind)
    said = greenroom(*run_arguments(tmp_path, study=STUDY), status=4, outage_seconds=0).stderr
    assert "The study is paused" in said
    assert "larger one" not in said
    mend(server)
    greenroom("resume", "study")
    assert result(tmp_path / "study") == unbroken.result


@pytest.mark.parametrize(("stage", "lasting"), [("ontology", 3), ("turn", 1), ("poll", 20)])
def test_a_short_spell_is_waited_out(
    unbroken, greenroom, server, tmp_path, monkeypatch, stage, lasting
):
    monkeypatch.setattr("greenroom._pipeline.pausing._LONGEST_REST_SECONDS", 0.5)
    spoilt = cast_spell(server, unbroken, stage, "blank", lasting=lasting)
    greenroom(*run_arguments(tmp_path, study=STUDY), llm_concurrency=32)
    assert len(spoilt) == lasting
    assert result(tmp_path / "study") == unbroken.result


@pytest.mark.parametrize(
    ("stage", "status"), [("ontology", 3), ("stakeholder", 1), ("reaction", 1), ("turn", 1)]
)
def test_a_spell_that_spares_the_servers_tests_leaves_no_trace_either(
    unbroken, greenroom, server, tmp_path, stage, status
):
    cast_spell(server, unbroken, stage, "blank", only_there=True)
    greenroom(*run_arguments(tmp_path, study=STUDY), status=status, outage_seconds=0)
    mend(server)
    greenroom("resume", "study")
    assert result(tmp_path / "study") == unbroken.result


@pytest.mark.parametrize("stage", ["turn", "poll"])
def test_a_round_or_a_poll_that_many_miss_is_not_kept(unbroken, greenroom, server, tmp_path, stage):
    speakers = list(dict.fromkeys(c.speaker for c in unbroken.calls if c.purpose == stage))[1:4]

    def spoil(call, answer):
        is_due = call.purpose == stage and call.speaker in speakers
        return message(" " * 40_000, "length")(answer) | {"usage": None} if is_due else answer

    server.spoil = spoil
    said = greenroom(*run_arguments(tmp_path, study=STUDY), status=1).stderr
    assert "even when asked again" in said
    mend(server)
    greenroom("resume", "study")
    assert result(tmp_path / "study") == unbroken.result


def test_a_vector_of_the_wrong_width_is_never_stored(unbroken, greenroom, server, tmp_path):
    def vector(text):
        return model_server.vector(text)[: 32 if server.asked("turn") else 64]

    server.vector = vector
    greenroom(*run_arguments(tmp_path, study=STUDY), status=4, outage_seconds=0)
    server.vector = model_server.vector
    greenroom("resume", "study")
    assert result(tmp_path / "study") == unbroken.result


def test_a_stored_vector_of_the_wrong_width_is_healed(unbroken, greenroom, tmp_path):
    shutil.copytree(unbroken.study, tmp_path / "study")
    with closing(sqlite3.connect(tmp_path / "study/study.db")) as db, db:
        db.execute("UPDATE embeddings SET vector = substr(vector, 1, 32) WHERE rowid % 5 = 0")
    greenroom("resume", "study", "--replicates", 2)
    assert exported(tmp_path / "study", "summary")["runs"][0] == unbroken.result[0][1][0]


@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        ({"vector": lambda text: model_server.vector(text)[::-1]}, 2, "it is another model"),
        ({"root": "org/small"}, 2, "begun with org/large"),
        ({"logprobs": False}, 3, "no longer gives"),
    ],
)
def test_a_study_does_not_go_on_with_another_model_of_the_same_name(
    greenroom, server, tmp_path, change, status, said
):
    server.root = "org/large"
    greenroom(*run_arguments(tmp_path, study=STUDY), "--cast-only")
    vars(server).update(change)
    assert said in greenroom("resume", "study", status=status).stderr


def test_agents_who_missed_different_polls_are_asked_again(greenroom, server, tmp_path):
    study, missed = STUDY.replace("variants:", "poll_every: 1\nvariants:\n  silence:"), {}

    def spoil(call, answer):
        """One agent misses the polls before the apology, and another those after it."""
        is_theirs = call.purpose == "poll" and len(server.asked("poll")) > 4
        is_after = "We are sorry." in call.system
        if is_theirs and missed.get(not is_after) != call.speaker:
            is_theirs = missed.setdefault(is_after, call.speaker) == call.speaker
            return Http(500, headers={"Retry-After": 1000}) if is_theirs else answer
        return answer

    server.spoil = spoil
    assert "missed one poll" in greenroom(*run_arguments(tmp_path, study=study), status=1).stderr
    mend(server)
    greenroom("resume", "study")
    summary = exported(tmp_path / "study", "summary")
    assert {poll["polled"] for run in summary["runs"] for poll in run["polls"]} == {8}


def test_a_text_that_the_embedder_fails_on_is_no_outage(greenroom, server, tmp_path):
    answer = server.answer

    def failing(path, body):
        is_odd = path == "/v1/embeddings" and "Tobias Reed" in body["input"]
        return Http(500, headers={"Retry-After": 1000}) if is_odd else answer(path, body)

    server.answer = failing
    said = greenroom(*run_arguments(tmp_path, study=STUDY), status=1).stderr
    assert "on a text of 11 characters, and not on others" in said
