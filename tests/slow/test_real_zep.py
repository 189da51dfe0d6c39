"""The Zep API in process, with nothing scripted."""

import pytest

from greenroom._server import zep_in_process
from greenroom.zep import Zep
from tests.support.command import wait_until
from tests.support.zep import edges, nodes, triple

pytestmark = pytest.mark.timeout(1200)


@pytest.fixture(scope="module")
def zep(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GREENROOM_HOME", str(tmp_path_factory.mktemp("home")))
        yield Zep()
        zep_in_process.close()


def test_a_person_is_one_node_and_a_change_of_job_supersedes_the_old_one(zep):
    zep.graph.create(graph_id="jobs")
    texts = ["Elena Marsh works for Harbor Transit.", "Ms Marsh now works for Larkfield Water."]
    sent = zep.graph.add_batch(
        graph_id="jobs", episodes=[{"type": "text", "data": t} for t in texts]
    )
    wait_until(lambda: zep.task.get(sent[0].task_id).status != "processing", seconds=1000)
    assert {name: node.labels[-1] for name, node in nodes(zep, "jobs").items()} == {
        "Elena Marsh": "Person",
        "Harbor Transit": "Organization",
        "Larkfield Water": "Organization",
    }
    found = edges(zep, "jobs")
    assert [(found[t].name, bool(found[t].invalid_at)) for t in texts] == [
        ("WORKS_FOR", True),
        ("WORKS_FOR", False),
    ]


def test_search_finds_by_meaning_in_english_and_chinese(zep):
    zep.graph.create(graph_id="news")
    facts = ["The union threatens a strike.", "Tickets will cost more.", "大学提高了学费。"]
    for number, fact in enumerate(facts):
        triple(zep, "news", f"a{number}", "SAYS", f"b{number}", fact)

    def best(query):
        found = zep.graph.search(graph_id="news", query=query, reranker="cross_encoder")
        return found.edges[0].fact, found.reranker

    assert best("Will workers walk out?") == (facts[0], "cross_encoder")
    assert best("上学变贵了吗") == (facts[2], "rrf")
