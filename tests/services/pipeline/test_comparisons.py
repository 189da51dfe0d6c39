"""Variants against each other, through the installed command."""

import csv
import json
import random
import re
from itertools import cycle
from statistics import fmean
from types import SimpleNamespace

import networkx
import pytest

from tests.support import scripts
from tests.support.apology import SIZE, SORRY, STUDY, journal_alone, swayed, with_marked_public
from tests.support.browser import browser_page
from tests.support.command import EXAMPLE, actions, exported, scripted
from tests.support.model_server import ModelServer
from tests.support.recovery import requests


def formulas(call):
    return scripts.turn(call, f"=HYPERLINK(1) <&> {scripts.prose(call.random, 80)}")


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    with ModelServer() as server:
        server.script |= {"poll": swayed, "turn": formulas}
        marked = with_marked_public(folder)
        scripted(folder, server)("run", marked, "--rounds", 4, "--sensitivity", "--out", "study")
    study = folder / "study"
    return SimpleNamespace(study=study, server=server, report=(study / "report.md").read_text())


def test_the_variant_that_wins_people_over_is_named_with_the_paired_difference(done):
    summary = exported(done.study, "summary")
    comparison = summary["comparison"]
    support = comparison["differences"][0]
    ends = {
        name: fmean(
            r["polls"][-1]["support"]["public"] for r in summary["runs"] if r["variant"] == name
        )
        for name in comparison["ranking"]
    }
    assert (comparison["winner"], support["replicates"]) == ("apology", 5)
    assert support["difference"] == pytest.approx(
        100 * (ends["apology"] - ends["silence"]), abs=1e-3
    )
    assert 0 < support["low"] < support["difference"] < support["high"]
    assert len({(d["group"], d["outcome"]) for d in comparison["differences"]}) == 4 * 8
    assert "## After the debate" in done.report
    assert f"{support['difference']:.1f} points higher" in done.report
    assert "run-to-run variation, not the model's bias" in done.report
    # In the comparison, and again under "Opinion over time".
    assert done.report.count(f"| {ends['apology']:.1%} |") >= 2


def test_the_sensitivity_run_plays_other_publics_and_keeps_them_apart(done):
    summary = exported(done.study, "summary")
    found = {lean: c["differences"][0] for lean, c in summary["sensitivity"].items()}
    assumed = summary["comparison"]["differences"][0]
    assert found["friendlier"]["against_mean"] > assumed["against_mean"] + 10
    assert found["more hostile"]["against_mean"] < assumed["against_mean"] - 10
    assert found["friendlier"]["difference"] < assumed["difference"]
    winners = {c["winner"] for c in summary["sensitivity"].values()}
    assert ("The winner holds under" in done.report) == (winners == {"apology"})
    assert "With a more hostile public, “apology” wins by" in done.report
    assert len(summary["runs"]) == len(
        {(a["variant"], a["replicate"]) for a in actions(done.study)}
    )


def test_no_request_is_paid_for_twice(done):
    assert set(requests(done.server).values()) == {1}


@pytest.mark.slow
def test_the_answer_and_its_assumptions_share_the_first_screen_and_the_report_prints(
    done, tmp_path
):
    with browser_page(1280, 800) as page:
        page.goto((done.study / "report.html").as_uri())
        answer, assumed = (page.locator(f".columns > {part}") for part in ("section", "aside"))
        left, right = answer.bounding_box(), assumed.bounding_box()
        assert left["x"] + left["width"] <= right["x"]
        assert max(box["y"] + box["height"] for box in (left, right)) <= 800
        assert "Households" in assumed.inner_text()
        assert f"Model: {exported(done.study, 'summary')['model']}" in assumed.inner_text()
        assert page.locator("polygon.band").count() == 2
        assert page.locator("svg:has-text('Who responded to whom')").count() == 2
        page.emulate_media(media="print")
        links = page.eval_on_selector_all("a:visible", "links => links.map(a => a.hash)")
        assert links
        page.set_viewport_size({"width": 680, "height": 960})
        assert all(page.is_visible(link) for link in set(links[:30]))
        assert page.evaluate(
            "[...document.querySelectorAll('.scroll')].every(e => e.scrollWidth <= 681)"
        )
        assert page.pdf().startswith(b"%PDF")


def test_exports_need_only_the_journal_and_agree_with_each_other(done, greenroom, tmp_path):
    copy = journal_alone(done.study, tmp_path)
    files = json.loads(greenroom("export", "copy", "--json", llm_url=None).stdout)["files"]
    out, taken = copy / "export", actions(done.study)
    assert sorted(files) == sorted(f"copy/export/{file.name}" for file in out.glob("[!.]*"))
    assert actions(out) == taken
    with (out / "actions.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"].removeprefix("'") for row in rows] == [a["text"] or "" for a in taken]
    assert any(row["text"].startswith("'=") for row in rows)
    assert not any(cell.startswith(tuple("=+@")) for row in rows for cell in row.values())
    assert all((row["simulated"] == "True") == (row["origin"] == "agent") for row in rows)

    network = networkx.read_graphml(out / "network.graphml", force_multigraph=True)
    likes = [a for a in taken if a["action"] in ("like", "repost", "upvote", "follow")]
    assert len(network) == 12
    assert network.size("endorsements") == len(likes) > 0
    knowledge = networkx.read_graphml(out / "knowledge.graphml", force_multigraph=True)
    graph = exported(done.study, "graph")
    public = [e for e in graph["edges"] if graph["passages"][e["passage"]]["role"] == "public"]
    assert knowledge.size() == len(public) > 0

    transcript = (out / "transcript.txt").read_text()
    said = [line for line in transcript.splitlines() if "HYPERLINK" in line]
    assert len(said) == sum("HYPERLINK" in (a["text"] or "") for a in taken)
    assert all("(simulated): " in line for line in said)
    assert re.search(rf"\(your statement\): .*{SORRY}", transcript)
    assert "no format xls" in greenroom("export", "copy", "--format", "xls", status=2).stderr


def test_an_export_writes_over_an_earlier_one_and_nothing_else(done, greenroom, tmp_path):
    export, out = ("export", done.study, "--out", "mine"), tmp_path / "mine"
    greenroom(*export, "--format", "csv")
    (out / "agents.csv").write_text("stale")
    (out / "transcript.txt").write_text("precious")
    before = {file: file.read_bytes() for file in out.iterdir()}
    assert "transcript.txt is not from an export" in greenroom(*export, status=2).stderr
    assert {file: file.read_bytes() for file in out.iterdir()} == before
    greenroom(*export, "--format", "csv")
    assert "Larkfield Water" in (out / "agents.csv").read_text()


def test_one_replicate_is_an_anecdote_and_more_can_be_added(greenroom, server, tmp_path):
    server.script["poll"] = lambda call: scripts.at_level(
        call, random.Random(call.prompt).uniform(0.3, 0.7)
    )
    greenroom("run", STUDY, *SIZE, "--replicates", 1, "--out", "study")
    report = tmp_path / "study/report.md"
    assert "One replicate is an anecdote" in report.read_text()
    assert "95% interval +" not in report.read_text()
    first = actions(tmp_path / "study")
    greenroom("resume", "study", "--replicates", 3)
    assert [a for a in actions(tmp_path / "study") if a["replicate"] == 1] == first
    assert set(requests(server).values()) == {1}
    assert "There is no clear difference between" in report.read_text()
    assert re.search(r"replicates would (not )?show", report.read_text())
    assert "None can be removed" in greenroom("resume", "study", "--replicates", 2, status=2).stderr


@pytest.mark.parametrize("given", ["", "stance: against"])
def test_an_author_stands_by_its_statement_unless_the_study_says_otherwise(
    greenroom, tmp_path, given
):
    union = "Ferry Workers Union"  # The scripted model takes every union for an opponent.
    (tmp_path / "a.md").write_text("We accept the offer.")
    (tmp_path / "study.yaml").write_text(
        f"documents: {EXAMPLE}\nagents: 6\nannouncement: {{author: {union}, path: a.md}}\n"
        f"cast: {{stakeholders: {{{union}: {{{given}}}}}}}"
    )
    said = greenroom("run", "study.yaml", "--cast-only", "--out", "study").stderr
    stance = re.search(rf"{union} \((.+?)\)", said)[1]
    assert stance.endswith("against" if given else "for")


def test_a_variant_swaps_the_announcement_and_no_agent_hears_of_another(
    greenroom, server, tmp_path
):
    (tmp_path / "a.md").write_text("Harbor Transit apologises unreservedly.")
    (tmp_path / "b.md").write_text("Harbor Transit offers vouchers.")
    (tmp_path / "study.yaml").write_text(
        f"documents: {EXAMPLE}\nagents: 6\nrounds: 2\n"
        "announcement: {author: Harbor Transit, path: a.md}\n"
        "variants: {first: {}, second: {announcement: b.md}}"
    )
    questions = cycle(["What did you make of it?", "Would vouchers have been better?"])
    server.script["analyst_step"] = lambda call: {
        "call": scripts.first_options(call.fields["call"]["anyOf"][2])
        | {"question": next(questions)}
    }
    server.script["disclosure"] = lambda call: {
        "text_1": "discloses" if "vouchers" in call.user else "safe"
    }
    greenroom("run", "study.yaml", "--out", "study")
    told = [
        (a["variant"], a["round"], a["text"])
        for a in actions(tmp_path / "study")
        if not a["simulated"]
    ]
    assert told == [
        ("first", 1, "Harbor Transit apologises unreservedly."),
        ("second", 1, "Harbor Transit offers vouchers."),
    ]
    own = server.asked("turn", "reflection", "goal", "interview", *scripts.POLLS)
    heard = [("unreservedly" in call.prompt, "vouchers" in call.prompt) for call in own]
    assert set(heard) == {(False, False), (True, False), (False, True)}
    assert server.asked("interview")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("announcement: {author: Harbor Transit}", "needs a `path`"),
        ("sensitivity: yes", "needs polls and two variants"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(greenroom, tmp_path, lines, message):
    (tmp_path / "study.yaml").write_text(f"documents: {EXAMPLE}\n{lines}")
    assert message in greenroom("run", "study.yaml", "--dry-run", status=2).stderr
