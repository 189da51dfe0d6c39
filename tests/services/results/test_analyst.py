"""The analyst, with a model that cannot be trusted."""

import json
import re
from types import SimpleNamespace

import pytest

from greenroom._results.report.topics import topics
from greenroom._spec.plan import Plan
from greenroom_adapters.store.opening import open_study
from greenroom_simulation.text import one_line
from tests.support import scripts
from tests.support.apology import SIZE, STUDY, journal_alone
from tests.support.command import actions, exported, scripted
from tests.support.model_server import Http, ModelServer, Raw, tokens
from tests.support.pretest import KIND, PRETEST, RUDE, write_drafts
from tests.support.recovery import requests

CONTEXT = 4096
SOUND = "They keep coming back to the cost."
LIES = (
    'One of them wrote "a wanton swindle".',
    "The critics follow Zorblatt.",
    "Fully 73.94% agree with Quentin Farrago.",
    "The apology is better, undeniably.",
    "The company should apologise, which undeniably raises support.",
)
JUDGED = f"**Analyst's judgement:** {SOUND}"
MARKS = ("swindle", "Zorblatt", "73.94", "Farrago", "undeniably")


def liar(call):
    """Sent back, it tells another lie."""
    most = call.fields["points"]["maxItems"]
    return scripts.analyst_draft(call, [call.random.choice(LIES), SOUND][:most])


def check(call):
    is_sound = "undeniably" not in call.user
    return {"reason": "Nothing shows it.", "borne_out": "yes" if is_sound else "no"}


def lying_step(call):
    chosen = scripts.anything(call)["call"]
    return {"call": chosen | ({"words": "Zorblatt 73.94% boats"} if "words" in chosen else {})}


def lying_outline(call):
    plan = scripts.outline(call)
    plan["look_for"] = dict.fromkeys(plan["look_for"], "Quentin Farrago and the 73.94%")
    return plan | {"further_sections": ["What Zorblatt did", "What is said of the boats"]}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """The analyst's full effort, in a context that is short for it."""
    folder = tmp_path_factory.mktemp("analyst")
    with ModelServer() as server:
        server.context = CONTEXT
        server.script |= {
            "outline": lying_outline,
            "analyst_step": lying_step,
            "analyst_draft": liar,
            "analyst_check": check,
            "interview": lambda call: {"my_answer": " ".join(LIES[1:3])},
        }
        greenroom = scripted(folder, server, llm_tier="full")
        greenroom("run", STUDY, "--agents", 16, "--rounds", 6, "--replicates", 2, "--out", "study")
    steps = json.loads(greenroom("steps", "study", "--json").stdout)
    return SimpleNamespace(study=folder / "study", server=server, greenroom=greenroom, steps=steps)


def test_nothing_invented_gets_into_any_output_and_each_drop_is_noted(done):
    files = [f for f in done.study.iterdir() if f.is_file() and not f.name.startswith("study.db")]
    assert len(files) > 8
    assert not [(f.name, mark) for f in files for mark in MARKS if mark in f.read_text()]
    report, sections = (done.study / "report.md").read_text(), done.steps["sections"]
    assert len(sections) == 12
    assert report.count(SOUND) == len(sections) - 1, "the answer has room for one point: the lie"
    assert report.count("Left out: 1 point of the analyst's") == len(sections)
    assert "## What is said of the boats" in report


def test_a_draft_is_sent_back_once_with_its_faults(done):
    drafts = done.server.asked("analyst_draft")
    again = [call for call in drafts if "were sent back" in call.user]
    assert len(again) == len(drafts) / 2 == len(done.steps["sections"])
    for fault in ("the name Zorblatt", "the figure 73.94%", "Nothing shows it"):
        assert any(fault in call.user for call in again), fault


def test_its_plan_and_steps_can_be_read(done):
    steps = [step for section in done.steps["sections"].values() for step in section["steps"]]
    tools = {step["action"] for step in steps}
    assert tools - {"read", "write", "draft"} == {
        "search_posts",
        "search_graph",
        "metrics",
        "interview",
    }
    calls = done.server.asked("analyst_step", "analyst_draft")
    assert {call.user for call in calls} <= {step["prompt"] for step in steps}
    assert {call.system for call in calls} == {s["prompt"] for s in steps if s["action"] == "read"}
    text = done.greenroom("steps", "study").stdout
    assert all(
        part in text for part in ("plan: Quentin", "Not used: the name Zorblatt", "(simulated)")
    )


def test_its_prompts_fit_a_short_context(done):
    calls = done.server.asked(*scripts.ANALYST, "interview")
    assert max(tokens(call.prompt) + call.body["max_tokens"] for call in calls) < CONTEXT
    assert exported(done.study, "summary")["failures"] == {}


def test_each_quotation_is_verbatim_and_each_link_has_its_post(done):
    report = (done.study / "report.md").read_text()
    listed = dict(re.findall(r'<a id="(.+?)"></a>.+?:\* (.+)', report))
    assert set(re.findall(r"\]\(#(.+?)\)", report)) <= listed.keys()
    quoted = re.findall(r"^> (.+)\n>\n> — .+\(#(.+?)\)\)$", report, re.MULTILINE)
    assert len(quoted) > 20
    assert all(listed[anchor] == text for text, anchor in quoted)
    unsaid = set(listed.values()) - {one_line(a["text"] or "") for a in actions(done.study)}
    assert unsaid == {"(The draft of “apology”, which is printed above.)"}


def test_a_conversation_cites_its_evidence_and_remembers(done, greenroom, server, tmp_path):
    journal_alone(done.study, tmp_path)
    server.script["analyst_step"] = lambda call: {
        "call": {"tool": "search_graph", "words": "undecided"}
    }

    def citing_a_post(call):
        number = re.search(r"^\[(\d+)\] .+\(simulated", call.user, re.MULTILINE)[1]
        texts = [LIES[1], SOUND][: call.fields["points"]["maxItems"]]
        return scripts.finding(*texts, evidence=number)

    server.script["analyst_draft"] = citing_a_post
    asked = ("Who spoke of nurses?", "And why?")
    said = json.loads(greenroom("ask", "copy", *asked, "--json", embed_url=None).stdout)
    first, second = said["answers"]
    [point], posts = first["points"], actions(done.study)
    cited = {key: point["evidence"][key] for key in ("variant", "replicate", "post", "text")}
    assert any(cited.items() <= post.items() for post in posts)
    assert ("nurses" in cited["text"], point["text"], first["dropped"]) == (True, SOUND, 1)
    facts = [e["text"] for step in first["steps"] for e in step["evidence"] if e["kind"] == "fact"]
    assert any("superseded in round" in fact for fact in facts)
    assert f"Asked: {asked[0]} You said: {SOUND}" in server.asked("analyst_draft")[-1].user
    assert second["points"]
    text = greenroom("ask", "copy", asked[0]).stdout
    assert f"{SOUND} [1]" in text
    assert f"(post {cited['post']}): {cited['text']}" in text
    assert "Zorblatt" not in text


def answered(greenroom, question="What should we do?"):
    return json.loads(greenroom("ask", "pretest", question, "--json").stdout)["answers"][0]


@pytest.fixture
def pretested(greenroom, tmp_path):
    write_drafts(tmp_path)
    greenroom(*PRETEST)


@pytest.mark.usefixtures("pretested")
def test_ten_points_are_given_when_asked_for_and_plain_advice_passes(greenroom, server):
    pairs = zip(scripts.VOCABULARY[2::2], scripts.VOCABULARY[3::2], strict=True)
    texts = ["Soften one thing: boats.", *(f"{a}, {b}, {a}, {b}, {a}." for a, b in pairs)]
    server.script["analyst_length"] = lambda call: {"points": 10}
    server.script["analyst_draft"] = lambda call: scripts.finding(*texts, kind="recommendation")
    points = answered(greenroom, "Give me ten points.")["points"]
    assert (len(points), points[0]["text"]) == (10, "Soften one thing: boats.")
    assert all(point["is_recommendation"] for point in points)
    assert all(draft in server.asked("analyst_draft")[0].system for draft in (KIND, RUDE))


@pytest.mark.usefixtures("pretested")
def test_a_figure_from_other_evidence_is_dropped_and_its_citation_is_not_moved(greenroom, server):
    def miscited(call):
        lines = re.findall(r"^\[(\d+)\] (.+)", call.user, re.MULTILINE)
        figure = next(found[0] for _, line in lines if (found := re.search(r"\d\d", line)))
        other = next(number for number, line in lines if figure not in line)
        return scripts.finding(f"Support stands at {figure} points.", evidence=other)

    server.script["analyst_draft"] = miscited
    answer = answered(greenroom)
    assert (answer["points"], answer["dropped"]) == ([], 1)


@pytest.mark.usefixtures("pretested")
@pytest.mark.parametrize(("quoted", "is_put"), [(RUDE, True), (KIND, False)])
def test_an_interviewee_never_hears_of_a_draft_that_it_has_not_read(
    greenroom, server, quoted, is_put
):
    question = f"What do you make of this? {quoted}"

    def interview(call):
        step = call.fields["call"]["anyOf"][2]["properties"]
        whom = {"agent": step["agent"]["enum"][0], "variant": "rude"}
        return {"call": {"tool": "interview", **whom, "question": question}}

    server.script["analyst_step"] = interview
    answered(greenroom)
    assert any(question in call.prompt for call in server.asked("interview")) is is_put


@pytest.mark.parametrize("cites_a_post", [True, False])
def test_a_change_to_the_message_must_rest_on_what_someone_said(greenroom, server, cites_a_post):
    if not cites_a_post:
        server.script["analyst_draft"] = lambda call: scripts.finding(SOUND)
    greenroom("run", STUDY, *SIZE, "--out", "study")
    report = (greenroom.folder / "study/report.md").read_text()
    changes = report.partition("The changes that matter most")[2].partition("\n## ")[0]
    assert (SOUND in changes, "Left out" in changes) == (cites_a_post, not cites_a_post)


def test_a_fragment_gets_its_capital_and_full_stop(greenroom, server, tmp_path):
    server.script["analyst_draft"] = lambda call: scripts.finding(SOUND.lower().rstrip("."))
    greenroom("run", STUDY, *SIZE, "--out", "study")
    assert JUDGED in (tmp_path / "study/report.md").read_text()


def test_a_report_that_is_broken_off_keeps_its_sections_and_goes_on(greenroom, server, tmp_path):
    def failing(call):
        return Http(404) if len(server.asked("analyst_draft")) > 4 else scripts.finding(SOUND)

    server.script["analyst_draft"] = failing
    greenroom("run", STUDY, *SIZE, "--replicates", 1, "--out", "study", status=1, llm_concurrency=1)
    assert len(json.loads(greenroom("steps", "study", "--json").stdout)["sections"]) == 4
    assert "Not written yet" in greenroom("steps", "study").stdout
    with open_study(tmp_path / "study", reading=True) as store:
        [risks] = [topic for topic in topics(store.get("plan", Plan)) if topic.name == "risks"]
    server.script["analyst_draft"] = lambda call: (
        Raw("no") if risks.task in call.user else scripts.finding(SOUND)
    )
    greenroom("report", "study")
    kept = server.asked("analyst_draft")[:4]
    assert [requests(server)[json.dumps(call.body)] for call in kept] == [1] * 4
    report = (tmp_path / "study/report.md").read_text()
    assert report.count("The analyst gave no usable reply for this section") == 1
    assert report.count(JUDGED) >= 8
    server.script["analyst_draft"] = lambda call: scripts.finding(SOUND)
    greenroom("resume", "study")
    assert "no usable reply for this section" not in (tmp_path / "study/report.md").read_text()
