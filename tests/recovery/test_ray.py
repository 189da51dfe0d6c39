"""On a real Ray, a study comes out as it does in one process, whatever dies."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from greenroom._runtime.cluster.environment import node_environment
from tests.support.command import ROOT, alive, exported, free_port, wait_until
from tests.support.pretest import PRETEST, write_drafts
from tests.support.recovery import ended, midway, outcome, requests, run_arguments
from tests.support.scripts import POLLS

TOKEN = "5eed" * 16
AT_ONCE = 4
MOST_LOST = AT_ONCE * len(POLLS)
"""A worker reports replies in batches, so a kill can lose all those of a job in flight."""


@pytest.fixture
def cluster(greenroom):
    with (
        tempfile.TemporaryDirectory() as home,  # pytest's paths are too long for Ray's sockets.
        subprocess.Popen(
            [sys.executable, "-m", "tests.support.ray_nodes"],
            cwd=ROOT,
            env=os.environ | node_environment(TOKEN, Path(home)) | {"RAY_TMPDIR": home},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as nodes,
    ):
        address = nodes.stdout.readline().strip()
        assert address
        greenroom.settings |= {"ray_address": address, "ray_token": TOKEN}
        yield nodes


def workers(below):
    children = psutil.Process(below.pid).children(recursive=True)
    return [child for child in children if alive(child) and "ray::Worker" in child.name()]


def test_two_nodes_give_the_output_of_one_process(greenroom, server, tmp_path, cluster, unbroken):
    run = run_arguments(tmp_path)
    assert "refused the token" in greenroom.apart(*run, status=2, ray_token="0" * 64).stderr
    with midway(greenroom, server, *run, llm_concurrency=AT_ONCE) as (process, release):
        assert len({worker.ppid() for worker in workers(cluster)}) == 2
        release()
        ended(process)
    assert outcome(tmp_path / "study") == unbroken.outcome
    assert requests(server) == unbroken.requests
    assert 1 < server.most_at_once <= AT_ONCE
    wait_until(lambda: not workers(cluster))


def test_a_node_killed_mid_round_costs_time_only(greenroom, server, tmp_path, cluster, unbroken):
    run = run_arguments(tmp_path)
    with midway(greenroom, server, *run, llm_concurrency=AT_ONCE) as (process, release):
        print(file=cluster.stdin, flush=True)
        assert cluster.stdout.readline() == "killed\n"
        release()
        assert "has died" in ended(process)
    assert outcome(tmp_path / "study") == unbroken.outcome
    assert requests(server).total() <= len(unbroken.requests) + MOST_LOST


def test_a_local_ray_outlives_a_worker_and_an_outage_but_not_the_study(
    greenroom, server, tmp_path, unbroken
):
    run = (*run_arguments(tmp_path), "--workers", 3, "--json")
    with midway(greenroom, server, *run) as (process, release):
        children = psutil.Process(process.pid).children(recursive=True)
        addresses = [
            c.laddr.ip for p in children for c in p.net_connections() if c.status == "LISTEN"
        ]
        assert {address.removeprefix("::ffff:") for address in addresses} == {"127.0.0.1"}
        assert len(workers(process)) == 3
        workers(process)[0].kill()
        next(line for line in process.stderr if "has died" in line)
        server.outage = True
        release()
        next(line for line in process.stderr if "Waiting for up to" in line)
        server.outage = False
        printed, said = process.communicate()
    assert (process.returncode, "Traceback" in said) == (0, False), said
    assert json.loads(printed)["runs"] == exported(tmp_path / "study", "summary")["runs"]
    assert outcome(tmp_path / "study") == unbroken.outcome
    wait_until(lambda: not any(map(alive, children)), 30)


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_study_ended_on_ray_resumes_without_it(
    greenroom, server, tmp_path, unbroken, sent, status
):
    run = (*run_arguments(tmp_path), "--workers", 2)
    with midway(greenroom, server, *run, llm_concurrency=AT_ONCE) as (process, _):
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(sent)
        ended(process, status)
    wait_until(lambda: not any(map(alive, children)), 60)
    greenroom.apart("resume", "study")
    assert outcome(tmp_path / "study") == unbroken.outcome
    assert requests(server).total() <= len(unbroken.requests) + MOST_LOST


def test_a_cluster_needs_a_token_and_has_to_answer(greenroom, tmp_path):
    run, address = run_arguments(tmp_path), f"127.0.0.1:{free_port()}"
    assert "GREENROOM_RAY_TOKEN" in greenroom.apart(*run, status=2, ray_address=address).stderr
    error = greenroom.apart(*run, status=4, ray_address=address, ray_token=TOKEN).stderr
    assert "Cannot reach Ray" in error
    assert not (tmp_path / "study").exists()


def test_a_pretest_on_ray_gives_the_result_of_one_process(greenroom, server, tmp_path):
    write_drafts(tmp_path)
    alone = greenroom(*PRETEST[:-1], "alone", "--json").stdout
    assert greenroom.apart(*PRETEST, "--json", "--workers", 2).stdout == alone
