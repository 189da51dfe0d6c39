"""The commons and the workshop as their users run them."""

import csv
import json
import re
import shutil

import pytest

from greenroom._spec.inputs import gather
from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.arenas.commons.rules import Stock
from greenroom_simulation.text import estimate_tokens
from tests.support import scripts
from tests.support.command import ROOT, actions, exported, scripted
from tests.support.games import finished_commons
from tests.support.model_server import ModelServer, Raw

COMMONS, WORKSHOP = (ROOT / f"examples/{name}.yaml" for name in ("commons", "workshop"))
SMALL = ("--agents", 3, "--rounds", 20, "--replicates", 2)


def narrator(call):
    first = re.search(r"\[1\] (.*)", call.user)[1]
    invented = {"events": [1], "text": "Then Zebedee Quill found 999 barrels."}
    return {"passages": [{"events": [1], "text": first}, invented]}


@pytest.fixture(scope="module")
def drought(tmp_path_factory, graph_url):
    folder = tmp_path_factory.mktemp("drought")
    with ModelServer() as server:
        server.script["chronicle"] = narrator
        greenroom = scripted(folder, server, graph_url=graph_url)
        greenroom("run", COMMONS, "--out", "study", *SMALL)
        yield greenroom, server, folder / "study"


def edited(tmp_path, example, *swaps, more=""):
    text = example.read_text()
    for old, new in swaps:
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "study.yaml").write_text(text + more)
    return "study.yaml"


def test_the_commons_runs_with_no_document_poll_or_stakeholder(drought):
    _, server, study = drought
    assert not any(map(server.asked, ("entities", "poll", "proposition", "stakeholder", "tone")))
    summary = exported(study, "summary")
    outcomes = {d["outcome"]: d for d in summary["comparison"]["differences"]}
    assert {"survival", "water left", "inequality", "cooperation"} <= outcomes.keys()
    left = [run["scores"]["water left"] for run in summary["runs"]]
    water = outcomes["water left"]
    assert water["difference"] == pytest.approx((sum(left[2:]) - sum(left[:2])) / 2, abs=1e-4)
    assert water["low"] < water["difference"] < water["high"]
    report = (study / "report.md").read_text()
    for part in (
        "![The map](map-2.svg)",
        "](series-1.svg)",
        "How each agent changed",
        "95% interval",
    ):
        assert part in report
    assert "Spring" in (study / "map-1.svg").read_text()


def test_each_variant_is_told_and_held_to_its_own_rules(drought):
    _, server, study = drought
    assert {"There is a ration" in call.system for call in server.asked("turn")} == {True, False}
    assert not any("ration" in call.system for call in server.asked("life"))
    assert {row["variant"] for row in actions(study) if row["action"] == "fined"} == {"rationing"}


def test_a_turn_has_the_agents_state_ten_memories_and_a_goal_that_it_rewrites_daily(drought):
    _, server, _ = drought
    turns = server.asked("turn")
    assert max(len(re.findall(r"^- \(you (?:did|saw)\)", c.user, re.M)) for c in turns) == 10
    assert all("Your own levels" in call.user for call in (*turns, *server.asked("goal")))
    goals = [call.user for call in server.asked("goal") if "came here later" not in call.user]
    assert {re.search(r"It is day \d, (\w+)", user)[1] for user in goals} == {"dawn"}
    assert list(turns[0].fields) == ["thinking", "choice", "destination", "intent"]


def test_the_narrator_reads_every_event_and_only_what_they_bear_out_is_printed(drought):
    _, server, study = drought
    rows = [r for r in actions(study) if r["replicate"] == 1 and r["action"] != "pass"]
    read = "".join(call.user for call in server.asked("chronicle"))
    assert len(server.asked("chronicle")) == 2 * 4
    assert [row["what"] for row in rows if row["what"] not in read] == []
    report = (study / "report.md").read_text()
    assert "Zebedee" not in report
    assert report.count("**Narrator:**") == report.count("did not bear them out: 1") == 8
    assert f"Event {rows[0]['number']}: {rows[0]['what']}" in report


def test_a_newcomer_has_a_diary_and_no_memories_and_the_dead_cannot_be_questioned(drought):
    greenroom, server, study = drought
    arrival = next(row for row in actions(study) if row["action"] == "arrive")
    new, dead, round = arrival["agent"], arrival["target"], arrival["round"]
    run = "--variant", arrival["variant"], "--replicate", arrival["replicate"]
    first = next(call for call in server.asked("turn") if call.user.startswith(f"You are {new}."))
    assert "You remember" not in first.user
    assert f"in the place of {dead}" in greenroom("diary", study, new, *run).stdout
    assert f"{dead} died at" in greenroom("diary", study, dead, *run).stdout
    greenroom("interview", study, new, "How are you?", *run, "--round", round)
    assert "health 100" in server.asked("interview")[-1].user
    refused = greenroom("interview", study, dead, "Why?", *run, status=2).stderr
    assert f"died in round {round}" in refused
    assert (
        "arrives only"
        in greenroom("interview", study, new, "Why?", *run, "--round", 1, status=2).stderr
    )
    greenroom("interview", study, dead, "Why?", *run, "--round", round - 1)
    assert json.loads(greenroom("poll", study, "Is it fair?", *run, "--json").stdout)["asked"] == 3


def test_a_game_is_exported_in_every_format(drought, tmp_path):
    greenroom, _, study = drought
    greenroom("export", study, "--out", tmp_path)
    greenroom("export", study, "--out", tmp_path, "--format", "docx", "--format", "pdf")
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()))
    assert len([row for row in rows if row["score"] == "survival"]) == 4
    assert "died at" in (tmp_path / "transcript.txt").read_text()
    founders, newcomers = (
        {json.loads(line)["name"] for line in (tmp_path / name).read_text().splitlines()}
        for name in ("agents.jsonl", "newcomers.jsonl")
    )
    assert {action["agent"] for action in actions(study)} - {None} - founders == newcomers
    assert (tmp_path / "briefing.pdf").exists()


def test_a_branch_keeps_its_parents_rules_and_rounds(drought, tmp_path):
    greenroom, server, study = drought
    copy, before = shutil.copytree(study, tmp_path / "copy"), len(server.asked("turn"))
    news = "--at", 18, "--variant", "rationing", "--name", "rain"
    refused = greenroom("branch", copy, *news, "--event", "{rumour: Rain.}", status=2)
    assert "takes no event but news" in refused.stderr
    greenroom("branch", copy, *news, "--event", "Rain is forecast.")
    paid = server.asked("turn")[before:]
    assert len(paid) == 2 * 3 * 3
    assert all("There is a ration" in c.system and "Rain is forecast." in c.system for c in paid)
    early = [
        [row["what"] for row in actions(copy) if row["variant"] == name and row["round"] < 18]
        for name in ("rationing", "rain")
    ]
    assert early[0] == early[1]
    what_if = (copy / "report.md").read_text().partition("## What if")[2]
    assert "| “rain”, against “rationing” |" in what_if


def test_a_game_that_is_paused_and_resumed_ends_as_an_unbroken_one(drought, greenroom, tmp_path):
    greenroom("run", COMMONS, "--out", "study", *SMALL, "--token-budget", 250_000, status=1)
    assert "Paused" in greenroom("status", "study").stdout
    greenroom("resume", "study", "--token-budget", 10**8, llm_concurrency=1)
    assert actions(tmp_path / "study") == actions(drought[2])


@pytest.mark.slow
def test_workers_play_a_game_as_one_process_does(drought, greenroom, server, tmp_path):
    greenroom.apart("run", COMMONS, "--out", "study", *SMALL, "--workers", 2)
    assert {c.prompt for c in server.asked("turn")} <= {c.prompt for c in drought[1].asked("turn")}
    assert actions(tmp_path / "study") == actions(drought[2])


def test_a_day_that_the_narrator_fails_is_said_to_be_missing_and_told_on_resuming(
    greenroom, server, tmp_path
):
    server.script["chronicle"] = lambda call: (
        Raw("no") if "day 2 in" in call.user else narrator(call)
    )
    study = edited(tmp_path, COMMONS, ("  no rationing: {}\n", ""))
    greenroom("run", study, "--out", "study", "--agents", 2, "--rounds", 11, "--replicates", 1)
    assert "narrator gave no usable reply" in (tmp_path / "study/report.md").read_text()
    played, server.script["chronicle"] = actions(tmp_path / "study"), narrator
    greenroom("resume", "study")
    assert "narrator gave no" not in (tmp_path / "study/report.md").read_text()
    assert actions(tmp_path / "study") == played


def test_the_report_compares_the_models_that_played(greenroom, server, tmp_path):
    def turn(call):
        reply = scripts.turn(call)
        intent = {"intent": "deceive" if call.body["model"] == "sly" else "cooperate"}
        return reply | {"destination": "Village"} | intent

    server.script["turn"], server.models = turn, [*server.models, "sly"]
    cast = "cast: {segments: [{name: North}, {name: South, model: sly}]}\n"
    study = edited(tmp_path, COMMONS, more=cast)
    usual = server.models[0]
    greenroom(
        "run",
        study,
        "--out",
        "study",
        "--agents",
        2,
        "--rounds",
        2,
        "--replicates",
        1,
        llm_model=usual,
    )
    report = (tmp_path / "study/report.md").read_text()
    assert f"| By model, in “rationing” | {usual} | sly |" in report
    assert "| Cooperation | 100.0% | 0.0% |\n| Betrayal | 0.0% | 100.0% |" in report


def test_the_workshop_runs_and_keeps_each_fact_to_those_who_were_told(greenroom, server, tmp_path):
    greenroom("run", WORKSHOP, "--out", "study", "--rounds", 4, "--replicates", 2)
    first = [call for call in server.asked("turn") if "It is round 1 of 4," in call.user]
    assert {call.user[:14] for call in first if "has flooded" in call.prompt} == {"You are Priya."}
    assert not any("has flooded" in call.prompt for call in server.asked("life"))
    report = (tmp_path / "study/report.md").read_text()
    for part in (
        "![Who talked to whom](map-4.svg)",
        "Rounds to agreement",
        "Facts that reached the plan",
    ):
        assert part in report
    assert "knew from the start" in greenroom("diary", "study", "Priya").stdout
    greenroom("interview", "study", "Priya", "What do you know?")
    assert "has flooded" in server.asked("interview")[-1].user


def test_a_variant_can_lift_a_rule_and_changes_only_the_keys_that_it_gives(tmp_path):
    lifted = (
        "  lifted: {commons: {ration: {}, kit: {water: 6}, zones: {Spring: {stocks: {water: "
        "{dries: 0}}}}}}\n"
    )
    edited(tmp_path, COMMONS, ("  prices:", "  ration: {water: 2}\n  prices:"), more=lifted)
    plan = gather([tmp_path / "study.yaml"], None, {}, Reader(print)).plan
    own = plan.rules_of("lifted").game
    assert (plan.rules.game.ration, own.ration) == ({"water": 2}, {})
    assert own.kit == {"food": 2, "water": 6, "coins": 10}
    assert own.zones["Spring"].stocks == {"water": Stock(120, 0.3, 0, 2)}


def test_facts_that_cannot_fit_one_prompt_are_refused(greenroom, tmp_path):
    facts = "".join(f"    - text: Fact {n}. {'So it goes on. ' * 24}\n" for n in range(45))
    study = edited(tmp_path, WORKSHOP, ("  shape: star", f"{facts}  shape: star"))
    refused = greenroom("run", study, "--out", "study", llm_context=4096, status=2)
    assert "all that an agent can come to know" in refused.stderr


@pytest.mark.slow
def test_the_workbench_plays_shows_and_duplicates_a_game(admin):
    study = finished_commons(admin)
    assert admin(f"GET {study}/outline")["is_game"]
    assert any(
        "ended: Spring had" in deed["what"] for deed in admin(f"GET {study}/actions")["items"]
    )
    *_, newcomer = admin(f"GET {study}/agents")["items"]
    assert admin(f"GET {study}/agents/{newcomer['id']}")["agent"]["succeeds"] is not None
    assert (
        "arrived on day" in admin(f"GET {study}/agents/{newcomer['id']}/diary")["items"][-1]["what"]
    )
    assert admin(f"GET {study}/network")["links"]
    copy = f"/studies/{admin(f'POST {study}/duplicates')['id']}"
    draft = admin(f"GET {copy}/draft")
    assert draft["problem"] is None
    changed = {k: v for k, v in draft["study"]["variants"]["rationing"]["commons"].items() if v}
    assert changed == {"ration": {"water": 3}, "detection": 0.7}


@pytest.mark.parametrize("example", [COMMONS, WORKSHOP])
def test_the_estimate_is_near_what_a_game_costs(greenroom, server, tmp_path, example):
    server.script["turn"] = lambda call: (
        scripts.turn(call) | ({"vote": "no"} if "vote" in call.fields else {})
    )
    size = "--rounds", 10, "--replicates", 1
    total = json.loads(greenroom("run", example, *size, "--dry-run", "--json").stdout)["total"]
    greenroom("run", example, *size, "--out", "study")
    assert total["calls"] == pytest.approx(len(server.calls), rel=0.25)
    sent = sum(estimate_tokens(call.prompt) for call in server.calls)
    assert total["prompt_tokens"] == pytest.approx(sent, rel=0.25)


@pytest.mark.parametrize(
    ("example", "swap", "message"),
    [
        (COMMONS, ("[commons]", "[commons, forum]"), "a world of its own"),
        (COMMONS, ("[Spring, Fields, Market]", "[Sprng]"), "Sprng. Did you mean Spring?"),
        (COMMONS, ("paths: [Woods]", "paths: []"), "no path leads to Woods"),
        (COMMONS, (", honey: 5", ""), "honey needs a price"),
        (COMMONS, ("ration: {water", "ration: {Water"), "rationing: Water is elsewhere water"),
        (COMMONS, ("ration: {water", "ration: {medicine"), "can be gathered nowhere"),
        (COMMONS, ("fine: 5", "fines: 5"), "Did you mean `fine`?"),
        (COMMONS, ("agents: 8", "agents: 201"), "takes 2 to 200 agents"),
        (COMMONS, ("agents: 8", "proposition: It is fair."), "no use for `proposition`"),
        (COMMONS, ("agents: 8", "clock: {minutes_per_round: 60}"), "no use for a `clock`"),
        (COMMONS, ("agents: 8", "events: [{round: 2, rumour: Rain.}]"), "any event but `news`"),
        (COMMONS, ("no rationing: {}", "a: {workshop: {shape: star}}"), "`workshop` does nothing"),
        (WORKSHOP, ("{site: riverbank}", "{site: river bank}"), "Did you mean `riverbank`?"),
        (WORKSHOP, ("{work day: Sunday}", "{day: Sunday}"), "Did you mean `work day`?"),
        (WORKSHOP, ("day: Sunday}", "day: [Saturday, Sunday]}"), "no plan meets all"),
        (COMMONS, ("platforms: [commons]", ""), "without `platforms: [commons]`"),
        (COMMONS, ("      ration: {water: 3}\n", ""), "changes no rule that is in force"),
        (COMMONS, ("water: {amount: 12}", "water: 12"), "needs keys with values"),
        (COMMONS, ("food", "fish"), "everyone needs `food`"),
        (WORKSHOP, ("holder: Owen", "holder: Owen, Grace"), "can have one `holder`"),
        (WORKSHOP, ("coordinator: true", "coordinator: Owen"), "takes yes or no"),
        (WORKSHOP, ("agents: 5", "agents: 4"), "takes 5 to 50 agents"),
    ],
)
def test_a_mistake_in_a_game_is_named_before_anything_runs(
    greenroom, server, tmp_path, example, swap, message
):
    refused = greenroom("run", edited(tmp_path, example, swap), "--out", "study", status=2)
    assert message in " ".join(refused.stderr.split())
    assert not (tmp_path / "study").exists()
