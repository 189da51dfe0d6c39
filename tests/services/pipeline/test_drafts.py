"""Drafts: read whole by all who judge them, compared from the command line, or refused."""

import json
import re
from collections import Counter

import pytest

from greenroom_simulation.text import estimate_tokens
from tests.support import scripts
from tests.support.command import EXAMPLE, actions, exported

SIZE = ("--agents", 6, "--rounds", 2, "--out", "study")
JUDGING = ("turn", "interview", "closed_question", "tone", *scripts.POLLS, *scripts.ANALYST)
TEXTS = {
    "English": (
        "In 2030 the fare on route {} of Harbor Transit goes up, to pay for new boats. ",
        {"kind": "Zanzibar: we are sorry, and will refund you.", "rude": "Zanzibar: walk, then."},
    ),
    "Chinese": (
        "2030 年，Harbor Transit 第{}号航线的票价将会上涨，以便购买新的渡轮并修缮码头。",
        {"kind": "我们深表歉意，并将全额退款。", "rude": "嫌贵就自己走路吧。"},
    ),
}


def write_drafts(folder, language="English", sentences=6):
    """Returns their last sentences. 190 sentences make 3,000 words."""
    sentence, endings = TEXTS[language]
    body = "\n\n".join(sentence.format(n) for n in range(sentences))
    for name, ending in endings.items():
        (folder / f"{name}.md").write_text(f"{body}\n\n{ending}")
    return endings


DRAFTS = ("--draft", "rude.md", "--draft", "kind.md")


def moved_by(marker, kind, other):
    return lambda call: scripts.at_level(call, kind if marker in call.prompt else other)


@pytest.mark.parametrize("tier", ["full", "compact"])
@pytest.mark.parametrize("language", TEXTS)
def test_the_last_sentence_of_3000_words_is_in_every_prompt_that_judges_the_draft(
    greenroom, server, tmp_path, language, tier
):
    endings = write_drafts(tmp_path, language, 190)
    server.script["poll"] = moved_by(endings["kind"], 0.8, 0.2)
    greenroom.settings["llm_tier"] = tier
    said = greenroom("run", EXAMPLE, *DRAFTS, *SIZE, "--json")
    summary, first_poll = json.loads(said.stdout), 5 * len(scripts.POLLS) + 1
    assert (summary["tier"], summary["comparison"]["ranking"]) == (tier, ["kind", "rude"])
    assert max(Counter(server.counted).values()) == 1
    [[calls, read, _, written]] = (t.split() for t in re.findall("Total +(.+)", said.stderr))
    # The scripted tokenizer is no real one, so the prompts are measured as the estimate does.
    used = sum(estimate_tokens(c.prompt) for c in server.calls) + summary["usage"]["reply_tokens"]
    assert int(calls.replace(",", "")) == pytest.approx(summary["usage"]["calls"], rel=0.25)
    assert sum(int(n.replace(",", "")) for n in (read, written)) == pytest.approx(used, rel=0.25)

    greenroom("interview", "study", summary["agents"][-1]["name"], "Why?")
    greenroom("poll", "study", "Will you pay?")
    judging = server.asked(*JUDGING)[first_poll:]
    assert {call.purpose for call in judging} == set(JUDGING)
    for call in judging:
        held = [call.prompt.count(ending) for ending in endings.values()]
        assert sorted(held) == ([1, 1] if call.purpose in scripts.ANALYST else [0, 1])
        assert not any(ending in call.user for ending in endings.values())
    read = {c.system for c in server.asked(*scripts.REACTIONS, "comment") if "2030" in c.prompt}
    assert sorted(sum(ending in system for system in read) for ending in endings.values()) == [1, 1]
    assert len(read) == 2
    # The whole crowd shares the long part, so a prefix cache serves it once for each draft.
    assert len({call.system for call in server.asked("turn")}) == 2


def test_drafts_need_no_background_and_the_cast_knows_only_what_they_share(
    greenroom, server, tmp_path
):
    write_drafts(tmp_path)
    (tmp_path / "kind.md").write_text(f"{(tmp_path / 'kind.md').read_text()} Ask Wendeline Fair.")
    (tmp_path / "memo.md").write_text("A second rise follows at Quillby.")
    server.script["proposition"] = lambda call: {"who": "Harbor Transit", "decided_to": "ask more"}
    greenroom("run", *DRAFTS, "--private", "memo.md", *SIZE)
    summary, taken = exported(tmp_path / "study", "summary"), actions(tmp_path / "study")
    assert summary["proposition"] == "Harbor Transit is right to ask more."
    assert [(a["name"], a["stance"]) for a in summary["agents"] if a["stakeholder"]] == [
        ("Harbor Transit", "strongly for")
    ]
    released = [(a["variant"], a["round"], a["agent"]) for a in taken if a["origin"] != "agent"]
    assert released == [("rude", 1, "Harbor Transit"), ("kind", 1, "Harbor Transit")]
    casting = server.asked("segments", "life", "stakeholder")
    assert all("route 5" in call.system and "Zanzibar" not in call.prompt for call in casting)
    knowing = {call.speaker for call in server.asked("turn", "poll") if "Quillby" in call.prompt}
    assert knowing == {"Harbor Transit"}


def test_an_announcement_with_no_proper_name_runs_under_the_author_that_is_given(
    greenroom, server, tmp_path
):
    (tmp_path / "charge.md").write_text("From spring, drivers will pay the charge. We are sorry.")
    found = [{"name": "drivers", "type": "person"}, {"name": "the charge", "type": "product"}]
    server.script["entities"] = lambda call: {"entities": found}
    greenroom("run", "--draft", "charge.md", "--author", "the council", *SIZE)
    assert actions(tmp_path / "study")[0]["agent"] == "The council"
    assert exported(tmp_path / "study", "summary")["graph"]["nodes"] == 2


def test_support_is_turned_and_the_report_warns_of_a_measure_that_disagrees(
    greenroom, server, tmp_path
):
    kind = write_drafts(tmp_path)["kind"]
    (tmp_path / "study.yaml").write_text(
        "proposition: The rise should be stopped.\nreplicates: 2\n"
        "variants: {rude: {announcement: rude.md}, kind: {announcement: kind.md}}"
    )
    server.script |= {
        "author_side": lambda call: {"answer": {"agree": 0.1, "disagree": 0.9}},
        "poll": moved_by(kind, 0.3, 0.9),
        "poll_anger": moved_by(kind, 0.6, 0.4),
    }
    assert "support counts disagreement" in greenroom("run", "study.yaml", *SIZE).stderr
    comparison = exported(tmp_path / "study", "summary")["comparison"]
    assert comparison["winner"] == "kind"
    assert [round(m["support"]) for m in comparison["measures"].values()] == [10, 70]
    report = (tmp_path / "study/report.md").read_text()
    assert "**Support is disagreement with:** “The rise should be stopped.”" in report
    assert "“kind” has the most support, but anger is 20 points lower with “rude”." in report


def test_a_server_with_no_token_probabilities_is_sampled(greenroom, server, tmp_path):
    server.logprobs = False
    server.script["poll"] = lambda call: {"answer": {"1": 0.25, "7": 0.75}}
    said = greenroom("run", EXAMPLE, "--agents", 24, "--rounds", 1, "--out", "study").stderr
    assert "sampled 8 times" in said
    [run] = exported(tmp_path / "study", "summary")["runs"]
    assert run["polls"][0]["support"]["public"] == pytest.approx(0.75, abs=0.1)


def test_a_draft_that_cannot_fit_is_refused_before_any_work(greenroom, server, tmp_path):
    write_drafts(tmp_path, sentences=190)
    server.context = 4096
    said = greenroom("run", EXAMPLE, *DRAFTS, *SIZE, status=2).stderr
    assert re.search(r"“rude” would take 3,\d+ tokens.*4,096 leaves room for 2,\d+", said)
    assert "--max-model-len" in said
    assert {call.purpose for call in server.calls} == {"canary"}
    assert not (tmp_path / "study").exists()


def test_the_background_gives_way_to_a_draft_and_a_branch_cannot_overfill_the_prompt(
    greenroom, server, tmp_path
):
    endings = write_drafts(tmp_path, sentences=260)
    (tmp_path / "long.md").write_text("".join(f"Pier {n} is old.\n\n" for n in range(200)))
    server.context = 8192
    assert "get a briefing" in greenroom("run", EXAMPLE, "long.md", *DRAFTS, *SIZE).stderr
    assert exported(tmp_path / "study", "summary")["failures"] == {}
    # Too long to read together, so the analyst reads each by itself.
    drafting = server.asked("analyst_draft")
    assert {sum(ending in call.system for ending in endings.values()) for call in drafting} == {1}
    news = "A boat has sunk. " * 300
    assert (
        "leaves room for"
        in greenroom("branch", "study", "--at", 2, "--event", news, status=2).stderr
    )
    assert greenroom("status", "study").stdout.startswith("Finished")


def test_a_study_goes_on_in_the_tier_that_it_began_in(greenroom, server, tmp_path):
    greenroom("run", EXAMPLE, *SIZE, "--cast-only", llm_tier="compact")
    assert "in the compact tier" in greenroom("resume", "study").stderr
    assert {call.fields["thinking"]["maxLength"] for call in server.asked("turn")} == {200}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rude.md", "kind.md"], "give each as a draft: --draft rude.md --draft kind.md"),
        (["short.md", "other.md"], "--draft short.md --draft other.md"),
        (["--draft", "kind.md", "--draft", "old/kind.md"], "Two drafts are called kind"),
        ([EXAMPLE, "--private", "kind.md"], "go with --draft"),
        (["kind.md", "--draft", "kind.md"], "is given twice"),
        ([EXAMPLE, *DRAFTS, "--author", "Harbor Transitt"], "Did you mean Harbor Transit?"),
        (["--draft", "absent.md"], "absent.md does not exist"),
    ],
)
def test_a_mistake_with_drafts_is_named_before_any_call(
    greenroom, server, tmp_path, arguments, message
):
    write_drafts(tmp_path)
    opening = "Fares\n\nThe fare on every route will go up from the first of March."
    (tmp_path / "short.md").write_text(f"{opening} We regret this, and will help where we can.")
    (tmp_path / "other.md").write_text(f"{opening} An exciting journey of transformation begins!")
    assert message in greenroom("run", *arguments, *SIZE, status=2).stderr
    assert not server.calls


@pytest.mark.parametrize(("concurrency", "is_interleaved"), [(16, True), (1, False)])
def test_the_runs_of_two_drafts_share_a_server_that_batches(
    greenroom, server, tmp_path, concurrency, is_interleaved
):
    for name in ("Alpha", "Omega"):
        (tmp_path / f"{name}.md").write_text(f"Harbor Transit will raise fares. {name}mark.")
    drafts = "--draft", "Alpha.md", "--draft", "Omega.md", "--author", "Harbor Transit"
    size = "--agents", 6, "--rounds", 3, "--out", "study"
    greenroom("run", EXAMPLE, *drafts, *size, llm_concurrency=concurrency)
    second = ["Omegamark" in call.system for call in server.asked("turn")]
    assert (second != sorted(second)) == is_interleaved
    assert len(server.asked("poll")) == 6 * (1 + 2 * 2)
