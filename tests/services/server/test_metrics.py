"""`/metrics` of a real server, beside studies that other processes ran."""

import os
import shutil
import threading
import time
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.command import EXAMPLE, exported, wait_until
from tests.support.model_server import ModelServer, Raw
from tests.support.monitoring import metric_names
from tests.support.scripts import SCRIPT
from tests.support.zep import KEY, Served, add, settled

pytestmark = pytest.mark.slow


def run(name):
    return "run", EXAMPLE, "--agents", 8, "--rounds", 3, "--out", f"home/studies/{name}"


def scrape(served):
    """By name and then label values, in the order of the labels' names."""
    response = served.http.get(f"{served.url}/metrics", headers={"Authorization": f"Bearer {KEY}"})
    assert response.status_code == 200, response.text
    samples = (
        s for family in text_string_to_metric_families(response.text) for s in family.samples
    )
    return {(s.name, *(value for _, value in sorted(s.labels.items()))): s.value for s in samples}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with ModelServer() as model, Served(folder, model) as served:
        fresh = scrape(served)
        served.command(*run("done"))
        asked = sum(call.purpose != "canary" for call in model.calls)
        model.script["entities"] = lambda call: {"entities": []}
        served.command(*run("empty"), status=3)
        model.script = SCRIPT | {"turn": lambda call: Raw("BANANA")}
        served.command(*run("garbled"), status=1)
        studies = folder / "home/studies"
        yield SimpleNamespace(model=model, served=served, studies=studies, fresh=fresh, asked=asked)


@pytest.fixture(autouse=True)
def sound_model(site):
    site.model.script = dict(SCRIPT)


def test_a_new_server_reports_nothing_amiss(site):
    assert site.fresh["greenroom_studies", "finished"] == 0
    assert not any(value for key, value in site.fresh.items() if key[0].startswith("greenroom_"))


def test_a_finished_study_has_the_figures_of_its_summary(site):
    metrics, graph = scrape(site.served), exported(site.studies / "done", "graph")

    def of(name):
        return metrics[f"greenroom_study_{name}", "done"]

    assert metrics["greenroom_study_state", "finished", "done"] == 1
    assert (of("rounds_played"), of("rounds_planned")) == (3, 3)
    assert (of("graph_nodes"), of("graph_edges")) == (len(graph["nodes"]), len(graph["edges"]))
    assert (of("replies_total"), of("failures_total"), of("empty_graph")) == (site.asked, 0, 0)
    tokens = of("prompt_tokens_total") + of("reply_tokens_total")
    assert f"{tokens:,.0f} tokens" in site.served.command("status", site.studies / "done").stdout


def test_an_empty_graph_and_unusable_replies_are_told_apart(site):
    metrics = scrape(site.served)
    assert [metrics["greenroom_studies", state] for state in ("failed", "paused")] == [1, 1]
    assert metrics["greenroom_study_empty_graph", "empty"] == 1
    assert metrics["greenroom_study_empty_graph", "garbled"] == 0
    assert metrics["greenroom_study_failures_total", "empty"] == 0
    assert metrics["greenroom_study_failures_total", "garbled"] >= 2
    assert metrics["greenroom_study_state", "paused", "garbled"] == 1


def test_a_study_is_followed_while_it_hangs_is_killed_and_is_resumed(site):
    reached, released, began = threading.Event(), threading.Event(), time.time()

    def hang(call):
        if call.purpose == "outline":
            reached.set()
            released.wait()
        return 0

    site.model.delay = hang
    with site.served.command.start(*run("live")) as process:
        try:
            wait_until(reached.is_set)
            running = scrape(site.served)
            assert running["greenroom_study_state", "running", "live"] == 1
            written = "greenroom_study_last_write_timestamp_seconds", "live"
            assert began <= running[written] == scrape(site.served)[written]
        finally:
            process.kill()
            released.set()
            process.communicate()
    wait_until(lambda: ("greenroom_study_state", "stopped", "live") in scrape(site.served))
    site.served.command("resume", site.studies / "live")
    resumed = scrape(site.served)
    assert resumed["greenroom_study_state", "finished", "live"] == 1
    assert running["greenroom_study_replies_total", "live"] < site.asked
    for total in ("greenroom_study_replies_total", "greenroom_study_prompt_tokens_total"):
        assert resumed[total, "live"] == resumed[total, "done"]


def test_a_study_that_is_replaced_or_deleted_leaves_no_stale_figure(site):
    copy, replies = site.studies / "copy", "greenroom_study_replies_total"
    for name in ("empty", "done", "garbled"):
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        shutil.copy2(site.studies / name / "study.db", copy)
        metrics = scrape(site.served)
        assert metrics[replies, "copy"] == metrics[replies, name]
    shutil.rmtree(copy)
    assert (replies, "copy") not in scrape(site.served)


def test_an_unreadable_study_is_counted_and_the_rest_still_served(site):
    whole = (site.studies / "done/study.db").read_bytes()
    odd_name = os.fsdecode(b'caf\xe9 "x"')
    for name, content in {"torn": whole[:9000], odd_name: b"junk", ".being-made": b""}.items():
        (site.studies / name).mkdir()
        (site.studies / name / "study.db").write_bytes(content)
    (site.studies / "notes").mkdir()
    (site.studies / "notes.txt").touch()
    metrics = scrape(site.served)
    assert metrics["greenroom_studies", "unreadable"] == 2
    assert metrics["greenroom_study_state", "unreadable", "torn"] == 1
    assert metrics["greenroom_study_state", "finished", "done"] == 1


def test_a_zep_graph_is_empty_until_an_episode_succeeds_and_its_id_is_no_label(site):
    zep = site.served.client()
    zep.graph.create(graph_id="secret-merger")
    settled(zep, zep.graph.add(graph_id="secret-merger", type="text", data="nothing happened."))
    metrics = scrape(site.served)
    assert metrics["greenroom_zep_graphs",] == metrics["greenroom_zep_empty_graphs",] == 1
    assert metrics["greenroom_zep_episodes", "failed"] == 1
    assert "secret" not in str(metrics)
    assert "Harbor" not in str(metrics)
    add(zep, "secret-merger", "Elena Marsh leads Harbor Transit.")
    assert scrape(site.served)["greenroom_zep_empty_graphs",] == 0


def test_the_alerts_and_the_dashboard_use_only_metrics_that_are_served(site):
    """vLLM's are checked against its own code, by infra/check-vllm.sh."""
    used = {name for name in metric_names() if not name.startswith("vllm:")}
    assert "greenroom_study_empty_graph" in used
    assert used <= {key[0] for key in scrape(site.served)}


def test_metrics_need_the_key(site):
    assert httpx.get(f"{site.served.url}/metrics", trust_env=False).status_code == 401
