"""The main job, through the command."""

import json
import re
import shutil
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest

from greenroom_adapters import loop
from tests.support import scripts
from tests.support.browser import browser_page
from tests.support.command import EXAMPLE, actions, exported, scripted, wait_until
from tests.support.model_server import ModelServer

OPTIONS = ("--agents", 10, "--rounds", 5, "--seed", 3, "--question", "Who will <b>object</b>?")
OUTPUTS = ("report.html", "report.md", "opinion.svg", "graph.json", "summary.json", "actions.jsonl")
OUTPUTS += ("network.svg", "cast.csv", "ties.csv", "ontology.yaml")
MARKUP = '<script>document.title="x"</script> ![a](b.png) | '


def test_it_gives_its_version(greenroom):
    assert greenroom("--version").stdout == f"greenroom {version('greenroom')}\n"


def with_markup(call):
    return scripts.turn(call, MARKUP + scripts.prose(call.random, 120))


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    with ModelServer() as server:
        server.script["turn"] = with_markup
        result = scripted(folder, server)("run", EXAMPLE, *OPTIONS, "--out", "study", "--json")
    return SimpleNamespace(study=folder / "study", server=server, result=result)


def test_the_terminal_shows_the_estimate_then_each_stage_and_the_posts(done):
    log = done.result.stderr
    post = next(action["text"] for action in actions(done.study) if action["text"])
    order = [
        "Estimate",
        "\nReading",
        "\nKnowledge graph",
        "Gate passed",
        "\nCast",
        post,
        "\nReport",
    ]
    assert sorted(order, key=log.rindex) == order
    assert json.loads(done.result.stdout) == exported(done.study, "summary")


def test_the_canary_comes_before_any_real_work(done):
    assert done.server.calls[0].purpose == "canary"


def test_the_graph_holds_only_what_the_document_does(done):
    graph, text = exported(done.study, "graph"), EXAMPLE.read_text()
    assert len(graph["nodes"]) >= 8
    assert graph["edges"]
    types = {type["name"] for type in graph["ontology"]["types"]}
    assert all(node["name"] in text and node["type"] in types for node in graph["nodes"])
    assert all(
        edge["fact"] in graph["passages"][edge["passage"]]["text"] for edge in graph["edges"]
    )


def test_the_summary_agrees_with_the_actions_and_with_the_server(done):
    summary, taken = exported(done.study, "summary"), actions(done.study)
    [run] = summary["runs"]
    fields = {"variant", "replicate", "round", "agent", "platform", "action", "target", "text"}
    assert all(fields <= set(action) for action in taken)
    assert len(summary["agents"]) == 10
    assert run["turns"] == len(taken) == sum(run["actions"].values())
    assert [poll["round"] for poll in run["polls"]] == [0, 3, 5]
    assert summary["usage"]["calls"] == len(done.server.calls) - len(done.server.asked("canary"))


def test_the_estimate_is_within_a_quarter_of_what_is_used(done):
    total = re.search(r"Total +(.+)", done.result.stderr)[1]
    calls, read, _, written = map(int, total.replace(",", "").split())
    used = exported(done.study, "summary")["usage"]
    assert calls == pytest.approx(len(done.server.calls), rel=0.25)
    assert read + written == pytest.approx(used["prompt_tokens"] + used["reply_tokens"], rel=0.25)


def test_the_markdown_has_every_section_and_the_polled_figure(done):
    report = (done.study / "report.md").read_text()
    assert re.findall("^## (.+)", report, re.MULTILINE) == [
        *("The answer", "What it rests on", "Opinion over time", "Segments", "Coalitions"),
        *("What spread", "Inflection points", "Who changed their mind", "By name and anonymously"),
        *("Risks", "What is said of the boats"),
        *("Day by day", "Method and limits", "Cast", "Transcript"),
    ]
    support = exported(done.study, "summary")["runs"][0]["polls"][-1]["support"]["public"]
    assert f"**{round(100 * support)}%** public support" in report
    assert "](opinion.svg)" in report
    assert not re.search(r"(?<!\\)<script|!\[a\]", report)


@pytest.mark.slow
def test_in_a_browser_the_report_loads_nothing_and_quotes_posts_as_text(done):
    posts = {action["post"]: action["text"] for action in actions(done.study)}
    with browser_page(400, 800) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((done.study / "report.html").as_uri())
        assert page.inner_text("h1") == "Who will <b>object</b>?"
        assert page.locator("script").count() == 0
        assert page.locator("svg").first.locator("circle").count() == 3
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        quotations = page.locator("figure:not([id])").all()
        assert quotations
        for quotation in quotations:
            link, text = quotation.locator("a"), quotation.locator("blockquote").inner_text()
            assert text == posts[int(link.inner_text().removeprefix("#"))]
            assert page.inner_text(f"{link.get_attribute('href')} blockquote") == text
            assert "simulated" in quotation.locator("figcaption").inner_text()
    assert len(requests) == 1


def test_every_output_can_be_rebuilt_from_the_journal_alone(done, greenroom, tmp_path):
    (tmp_path / "copy").mkdir()
    shutil.copy(done.study / "study.db", tmp_path / "copy")
    greenroom("report", "copy", llm_url=None)
    for name in OUTPUTS:
        assert (tmp_path / "copy" / name).read_bytes() == (done.study / name).read_bytes()


def test_a_finished_study_leaves_no_text_on_an_external_falkordb_and_can_still_branch(
    greenroom, tmp_path, database, falkordb
):
    (tmp_path / "news.md").write_text(f"{EXAMPLE.read_text()}\n\nZelda Gribbleton wrote.")
    files = Path(falkordb.config_get("dir")["dir"])

    def is_there():
        with suppress(FileNotFoundError):
            return any(b"Gribbleton" in file.read_bytes() for file in files.rglob("*.*"))
        return True

    greenroom("run", "news.md", "--agents", 6, "--rounds", 2, "--out", "study", keep_graphs=1)
    assert is_there()
    greenroom("resume", "study")
    assert loop.run(database.graphs()) == []
    wait_until(lambda: not is_there(), 20)
    said = greenroom("branch", "study", "--at", 2, "--event", "The crews strike.").stderr
    assert (loop.run(database.graphs()), "is lost" in said) == ([], False)


def test_an_external_falkordb_and_another_concurrency_give_the_same_study(
    done, greenroom, server, tmp_path, graph_url, database
):
    server.script["turn"] = with_markup
    server.key = "sesame"
    server.delay = lambda call: 0.002
    settings = {"graph_url": graph_url, "llm_api_key": "sesame", "embed_api_key": "sesame"}
    greenroom(
        "run", EXAMPLE, *OPTIONS, "--out", "again", llm_concurrency=1, keep_graphs=1, **settings
    )
    again = tmp_path / "again"
    assert (again / "actions.jsonl").read_bytes() == (done.study / "actions.jsonl").read_bytes()
    assert server.most_at_once == 1
    assert not (again / "graph").exists()

    # The document graph is as the gate counted it: the run wrote to a graph of its own.
    graph = exported(again, "summary")["graph"]
    checked = greenroom("smoke", "--graph", graph["id"], **settings).stdout
    assert "{nodes} nodes, {typed_nodes} typed, {edges} edges".format(**graph) in checked


def test_a_dry_run_needs_no_model_and_writes_nothing(greenroom, server, tmp_path):
    def calls(*options):
        result = greenroom("run", "--text", "Fares rise.", "--dry-run", "--json", *options)
        return json.loads(result.stdout)["total"]["calls"]

    assert calls("--out", "study") < calls("--replicates", 2) < calls("--agents", 500)
    assert not server.calls
    assert not list(tmp_path.iterdir())


def test_the_smallest_context_is_enough_for_a_whole_study(greenroom, server, tmp_path):
    server.context, server.tokenizes = 2048, False
    (tmp_path / "long.txt").write_text(EXAMPLE.read_text() * 8)
    greenroom("run", "long.txt", "--agents", 8, "--rounds", 14, "--out", "study")
    assert exported(tmp_path / "study", "summary")["failures"] == {}
