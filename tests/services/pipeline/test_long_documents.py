"""A text far longer than the model's context, as a PDF with a scanned page."""

import json
import re
import signal
import threading

import pytest

from tests.support.command import exported
from tests.support.documents import pdf, scan
from tests.support.model_server import Http
from tests.support.recovery import ended, requests
from tests.support.scripts import SCRIPT

PAGES = 30
FILLER = "the tide came in over the flats and went out again as it always did {} times."
LAST = "Nora Quill threatens Harbor Transit with a blockade of the lighthouse."
SIZE = "--agents", 4, "--rounds", 1


@pytest.fixture
def book(tmp_path, server):
    def page(number):
        name = f"Ada {'BCDFG'[number % 5]}{'aeiouy'[number % 6]}ll"
        filler = [f"Then {FILLER.format(f'{number}{line:02}')}" for line in range(12)]
        return [*filler[:6], f"On that day {name} wrote to Harbor Transit.", *filler[6:]]

    pages = [page(number) for number in range(1, PAGES)]
    pages[2] = scan
    (tmp_path / "book.pdf").write_bytes(pdf(*pages, [*page(PAGES), LAST]))
    server.context = 3000
    return "book.pdf"


def test_its_last_page_shapes_the_ontology_and_the_briefing(greenroom, server, book, tmp_path):
    def ontology(call):
        usual = SCRIPT["ontology"](call)
        return usual | {"object_types": ["lighthouse"]} if LAST in call.system else usual

    def briefing(call):
        last = re.findall(rf"(\d+)\] {LAST}", call.system)
        picks = [{"number": int(number), "who": ""} for number in last]
        usual = SCRIPT["briefing"](call)["sentences"]
        return {"sentences": (picks + usual)[: len(usual)]}

    server.script |= {"ontology": ontology, "briefing": briefing}
    said = greenroom("run", book, *SIZE, "--out", "study").stderr
    graph, report = exported(tmp_path / "study", "graph"), tmp_path / "study" / "report.md"
    for purpose in ("ontology", "briefing"):
        shown = [call.system for call in server.asked(purpose)]
        assert len(shown) > 4
        said_in_it = (s for p in graph["passages"] for s in re.findall(r"[A-Z][^.]+\.", p["text"]))
        assert all(any(sentence in part for part in shown) for sentence in said_in_it)
    assert "lighthouse" in json.dumps(graph["ontology"])
    assert all(LAST in call.system for call in server.asked("turn"))

    cited = {edge["fact"]: (edge["document"], edge["page"]) for edge in graph["edges"]}
    assert cited[LAST] == (book, PAGES)
    assert cited["On that day Ada Dill wrote to Harbor Transit."][1] == 2
    assert f"{LAST} (book.pdf, page {PAGES})" in report.read_text()
    assert re.search(r"Agents get a briefing of \d+ of their \d+ sentences", said)
    assert "too long to show whole" in report.read_text()
    assert "no text to read: page 3." in said
    assert "Scanned pages of book.pdf were not read: 3." in report.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["ingest", "run"])
def test_a_kill_in_mid_graph_costs_only_the_replies_in_flight(greenroom, server, book, command):
    def arguments(out):
        return (command, book, "--json", *((*SIZE, "--out", out) if command == "run" else ()))

    def counts(result):
        printed = json.loads(result.stdout)
        graph = printed if command == "ingest" else printed["graph"]
        return graph["nodes"], graph["edges"]

    whole = greenroom(*arguments("whole"))
    unbroken, total = requests(server), len(server.asked("entities"))
    assert f"{total}/{total} in" in whole.stderr
    server.calls.clear()

    reached = threading.Event()
    server.delay = lambda call: (len(server.asked("entities")) > 0.8 * total and reached.set()) or 0
    with greenroom.start(*arguments("study"), llm_concurrency=2) as process:
        assert reached.wait(120)
        process.kill()
        ended(process, -signal.SIGKILL)
    again = arguments("study") if command == "ingest" else ("resume", "study", "--json")
    assert counts(greenroom(*again)) == counts(whole)
    assert requests(server).keys() == unbroken.keys()
    assert (requests(server) - unbroken).total() <= 4


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "status"), [(503, 4), (401, 2)], ids=["outage", "expired key"])
def test_an_ingest_keeps_its_journal_through_a_fault_and_no_longer(
    greenroom, server, book, fault, status
):
    journals = greenroom.settings["home"] / "ingests"
    server.script["relations"] = lambda call: Http(fault, headers={"Retry-After": 0})
    assert "Run the same command" in greenroom("ingest", book, status=status).stderr
    assert [*journals.iterdir()]
    server.script["relations"], parts = SCRIPT["relations"], len(server.asked("ontology"))
    assert "Resuming" in greenroom("ingest", book).stderr
    assert (len(server.asked("ontology")), [*journals.iterdir()]) == (parts, [])


def test_what_the_briefing_leaves_out_can_be_recalled_from_anywhere_in_the_text(
    greenroom, server, book
):
    server.script["briefing"] = lambda call: {"sentences": [{"number": 1, "who": ""}]}
    server.script["life"] = lambda call: SCRIPT["life"](call) | {"reason": LAST}
    greenroom("run", book, *SIZE, "--out", "study")
    assert not any(LAST in call.system for call in server.asked("turn"))
    assert any(re.search(rf"\(you read\) .*{LAST}", call.user) for call in server.asked("poll"))
