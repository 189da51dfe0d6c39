"""Interviews and polls, from a copy of the journal and with no embedder or graph."""

import json
import logging
import os
import subprocess
from types import SimpleNamespace

import pytest

from greenroom.study import BadInput, GreenroomError, Study
from tests.support import scripts
from tests.support.apology import SORRY, journal_alone
from tests.support.command import EXAMPLE, GREENROOM, actions, environment, scripted
from tests.support.model_server import ModelServer, Raw

SECRET = "The fleet is uninsured."
STUDY = f"""
documents: {EXAMPLE}
agents: 10
rounds: 4
cast:
  most_stakeholders: 2
  stakeholders: {{Harbor Transit: {{secrets: {SECRET}}}, Priya Nair: {{}}}}
  segments: [{{name: Commuters}}, {{name: Students}}]
variants:
  silence: {{}}
  apology: {{events: [{{round: 3, author: Harbor Transit, text: {SORRY}}}]}}
"""
WORDED = ["Strongly agree", "Strongly disagree", "不知道"]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    (folder / "study.yaml").write_text(STUDY)
    with ModelServer() as server:
        scripted(folder, server)("run", "study.yaml", "--out", "study")
    return SimpleNamespace(study=folder / "study", server=server)


@pytest.fixture
def study(done, server, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GREENROOM_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GREENROOM_LLM_URL", server.url)
    copy = journal_alone(done.study, tmp_path)
    with Study(copy) as opened:
        yield opened
    assert (copy / "study.db").read_bytes() == (done.study / "study.db").read_bytes()
    assert [file.name for file in copy.iterdir()] == ["study.db"]


def first_is_best(call):
    first, *rest = call.fields["answer"]["enum"]
    return {"answer": {first: 0.9, **dict.fromkeys(rest, 0.1 / len(rest))}}


def by_group(call):
    return scripts.at_level(call, 0.25 if "Students" in call.user else 0.75)


def test_an_agent_knows_only_what_it_knew_at_that_round_of_that_variant(done, study, server):
    posts = [a for a in actions(done.study) if a["variant"] == "apology" and a["post"]]
    seen_at_all = 0
    for round in range(5):
        for post in posts:  # Asked about each post by its words, which would call it to mind.
            question = " ".join(reversed(post["text"].split()))
            study.interview("Priya Nair", variant="apology", round=round).ask(question)
        known = "\n".join(call.prompt for call in server.calls[-len(posts) :])
        assert not [post for post in posts if post["round"] > round and post["text"] in known]
        assert (SORRY in known) == (round >= 3)
        assert SECRET not in known
        seen_at_all = sum(post["text"] in known for post in posts)
    lived = "\n".join(c.prompt for c in done.server.asked("turn") if c.speaker == "Priya Nair")
    strangers = [p for p in posts if p["agent"] != "Priya Nair" and p["target"] is None]
    assert seen_at_all > 2
    assert not [p for p in strangers if p["text"] in known and p["text"] not in lived]
    study.interview("Priya Nair", variant="silence").ask("Were they sorry?")
    assert SORRY not in server.calls[-1].prompt


def test_an_interview_has_several_turns_and_says_when_it_outgrows_the_context(
    study, server, caplog
):
    server.context = 4096
    talk = study.interview("harbor transit")
    said = [talk.ask(f"Question {n}: {'why so ' * 60}?") for n in range(12)]
    assert "outgrown the model's context" in caplog.text
    assert said[-2].answer in server.calls[-1].user
    assert "Question 0" not in server.calls[-1].user
    assert {(e.agent, e.simulated) for e in said} == {("Harbor Transit", True)}
    study.interview("Harbor Transit").ask("Is the fleet insured?")
    assert SECRET in server.calls[-1].user
    assert said[-1].answer not in server.calls[-1].user


def test_one_agent_questions_another_and_follows_up(study, server):
    first, second = study.questioning("Harbor Transit", "the fleet", by="Priya Nair", follow_ups=1)
    asking, answering = server.asked("questioning"), server.asked("interview")
    assert [call.speaker for call in asking] == ["Priya Nair"] * 2 == [first.asker, second.asker]
    assert first.answer in asking[1].user
    assert first.question in asking[1].user
    assert f'Priya Nair asks you: "{second.question}"' in answering[1].user
    assert not any(SECRET in call.prompt for call in asking)


def test_a_questioning_that_breaks_down_tells_what_was_said(study, server):
    server.script["questioning"] = lambda call: {"my_question": "Why so late?"}
    with pytest.raises(GreenroomError, match=r"(?s)asked already.*\(simulated\): Why so late\?"):
        study.questioning("Harbor Transit", "the fleet", by="Priya Nair")


@pytest.mark.parametrize("options", [["stay", "go"], ["bus", "ferry", "walk"], WORDED])
def test_a_model_that_always_favours_the_first_option_polls_as_neutral(study, server, options):
    server.script["closed_question"] = first_is_best
    poll = study.poll("Which?", options)
    for tally in poll.tallies:
        assert tally.shares == pytest.approx(dict.fromkeys(options, 1 / len(options)))


def test_options_that_begin_alike_are_told_apart(study, server):
    def disagreeing(call):
        letter = call.user.partition(". Strongly disagree")[0][-1]
        return {"answer": {n: 0.8 if n == letter else 0.1 for n in "ABC"}}

    server.script["closed_question"] = disagreeing
    poll = study.poll("Well?", WORDED, segment="students", sample=2)
    assert poll.tallies[0].shares == pytest.approx(dict(zip(WORDED, (0.1, 0.8, 0.1), strict=True)))
    assert [(r.segment, r.answer) for r in poll.responses] == [("Students", WORDED[1])] * 2


def test_a_closed_poll_is_tallied_by_segment_and_leaves_out_who_gave_no_answer(study, server):
    server.script["closed_question"] = lambda c: (
        Raw("hm") if c.speaker == "Priya Nair" else by_group(c)
    )
    poll = study.poll("Is it fair?")
    assert (poll.method, poll.asked, poll.round) == ("probabilities", 10, 4)
    counts = {tally.group: tally.answered for tally in poll.tallies}
    assert counts == {"All": 9, "Stakeholders": 1, "Commuters": 4, "Students": 4}
    shares = {tally.group: tally.shares["yes"] for tally in poll.tallies}
    expected = {"All": 0.75 - 0.5 * 4 / 9, "Stakeholders": 0.75, "Commuters": 0.75}
    assert shares == pytest.approx(expected | {"Students": 0.25})


def test_a_server_with_no_probabilities_is_sampled_and_says_so(study, server, caplog):
    server.logprobs, server.models = False, ["another"]
    server.script["closed_question"] = by_group
    with caplog.at_level(logging.WARNING, "greenroom"):
        poll = study.poll("Is it fair?")
    assert poll.method == "sampling"
    assert {(c.body["temperature"], c.body["top_p"]) for c in server.asked("closed_question")} == {
        (1, 1)
    }
    assert poll.tallies[0].shares["yes"] == pytest.approx(0.75 - 0.5 * 4 / 10, abs=0.05)
    assert "sampled" in caplog.text
    assert "played by scripted. Here another stands in" in caplog.text

    server.script["closed_question"] = lambda call: {"answer": call.fields["answer"]["enum"][0]}
    assert study.poll("Which?", ["bus", "ferry"]).tallies[0].shares == {"bus": 0.5, "ferry": 0.5}


def test_an_open_poll_is_tallied_by_theme(study, server):
    server.script["open_question"] = lambda call: {
        "my_answer": "It is too dear." if "Students" in call.user else "They are rusty."
    }
    server.script["theme"] = lambda call: {"theme": "cost" if "dear" in call.user else "boats"}
    poll = study.poll("What worries you?", None, segment="Public")
    assert poll.tallies[0].shares == {"cost": 0.5, "boats": 0.5, "other": 0}
    assert {r.answer for r in poll.responses if r.shares["cost"]} == {"It is too dear."}


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda s: s.interview("Prya Nair"), "Did you mean Priya Nair"),
        (lambda s: s.interview("Priya Nair", round=5), "rounds 0 to 4"),
        (lambda s: s.interview("Priya Nair", variant="sorry"), "no variant sorry"),
        (lambda s: s.interview("Priya Nair", replicate=2), "no such run"),
        (lambda s: s.questioning("Priya Nair", "fares", by="priya nair"), "itself"),
        (lambda s: s.poll("Well?", segment="Studnets"), "Did you mean `Students`"),
        (lambda s: s.poll("Well?", ["yes", "Yes"]), "different options"),
        (lambda s: s.poll("Well?", "yes"), "as a list"),
        (lambda s: s.poll("Well?", [1, 2]), "list of strings"),
        (lambda s: s.export(["csv"]), "an argument of its own"),
        (lambda s: s.poll(" ? "), "empty"),
        (lambda s: s.ask("why " * 500), "too long"),
        (lambda s: (s.close(), s.comparison()), "closed"),
    ],
)
def test_a_mistake_is_named_before_the_model_is_called(study, server, job, message):
    with pytest.raises(BadInput, match=message):
        job(study)
    assert not server.calls


def test_the_commands_mark_every_answer_as_simulated(done, greenroom, server):
    typed = subprocess.run(
        [GREENROOM, "interview", done.study, "Priya Nair", "--round", "2"],
        input="Why?\n\nAnd then?\n",
        env=environment(llm_url=server.url),
        capture_output=True,
        text=True,
        check=True,
    )
    assert [line[:24] for line in typed.stdout.splitlines()] == ["Priya Nair (simulated): "] * 2
    pressed = greenroom("interview", done.study, "Harbor Transit", "fares", "--by", "Priya Nair")
    assert pressed.stdout.count("(simulated): ") == len(pressed.stdout.splitlines()) == 6
    text = greenroom("poll", done.study, "Why?", "--open", "--segment", "Stakeholders").stdout
    assert text.count("(simulated): ") == 2
    poll = json.loads(
        greenroom("poll", done.study, "Which?", "--option", "a", "--option", "b", "--json").stdout
    )
    assert poll["tallies"][0] == {
        "group": "All",
        "answered": 10,
        "shares": {"a": 0.5, "b": 0.5},
    }
    assert all(response["simulated"] for response in poll["responses"])


def test_a_folder_that_cannot_be_written_to_can_be_questioned(done, server, tmp_path):
    copy = journal_alone(done.study, tmp_path)
    copy.chmod(0o555)
    humbled = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*humbled, GREENROOM, "interview", copy, "Priya Nair", "Why?"]
    said = subprocess.check_output(command, env=environment(llm_url=server.url), text=True)
    copy.chmod(0o755)
    assert said.startswith("Priya Nair (simulated): ")
