"""A study is killed again and again, at seeded points in every stage."""

import json
import random
import threading
import time

import pytest

from tests.support.command import GREENROOM, Command
from tests.support.recovery import is_journalled, outcome, replies_logged, requests, run_arguments

AT_ONCE = 4
KILLS = 8


def points(seed, total):
    """By the requests answered so far. Staging takes few of them, so it gets points of its own."""
    draw = random.Random(seed)
    chosen = {*draw.sample(range(1, 40), 3), *draw.sample(range(40, total), KILLS - 4), total}
    return [(point, draw.uniform(0, 0.04)) for point in sorted(chosen)]


@pytest.mark.parametrize("seed", range(2))
def test_every_resumed_result_is_identical(greenroom, server, tmp_path, unbroken, seed):
    arguments, killed, asked = run_arguments(tmp_path), 0, set()
    for point, lag in points(seed, len(unbroken.requests)):
        reached, before = threading.Event(), requests(server)
        # A kill waits until these are asked again. Or one replicate could reach the point alone,
        # and the next process would repeat what two kills had lost.
        lost = len(before) - replies_logged(tmp_path / "study") if before else 0
        sent = set()

        def note(call, point=point, reached=reached, before=before, lost=lost, sent=sent):
            if is_journalled(call):
                asked.add(body := json.dumps(call.body))
                sent.add(body)
                if len(asked) >= point and len(sent.intersection(before)) >= lost:
                    reached.set()
            return 0

        server.delay = note
        with greenroom.start(*arguments, llm_concurrency=AT_ONCE) as process:
            while process.poll() is None and not reached.wait(0.05):
                pass
            time.sleep(lag)  # So that it can also land in a commit, or in a write to the graph.
            process.kill()
            error = process.communicate()[1]
        assert process.returncode in (0, -9), error
        killed += process.returncode == -9
        after = requests(server)
        assert sum(after[request] > count for request, count in before.items()) <= AT_ONCE
        arguments = "resume", "study"
    greenroom("resume", "study")
    assert killed >= KILLS - 2
    assert outcome(tmp_path / "study") == unbroken.outcome
    assert set(requests(server)) == set(unbroken.requests)


@pytest.mark.parametrize("external", [False, True])
def test_a_full_disk_stops_the_study_and_it_resumes(
    greenroom, tmp_path, unbroken, graph_url, external
):
    """On a real file system, small and private to this test."""
    (tmp_path / "disk").mkdir()
    run = " ".join(run_arguments(tmp_path, "disk/study"))
    script = f"""
        mount -t tmpfs -o size=2m tmpfs disk || exit 9
        {GREENROOM} {run}; echo "exit $?"
        mount -o remount,size=200m disk
        {GREENROOM} resume disk/study && cp -r disk/study study
    """
    settings = greenroom.settings | ({"graph_url": graph_url} if external else {})
    done = Command(tmp_path, "unshare", **settings)("-rm", "sh", "-c", script)
    assert done.stdout.startswith("exit 1\n")
    assert "The disk that holds disk/study is full" in done.stderr
    assert "greenroom resume disk/study" in done.stderr
    assert outcome(tmp_path / "study") == unbroken.outcome
