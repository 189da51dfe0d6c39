"""An uploaded table has real people's answers, so it stays only while a backtest needs it."""

import threading

import psutil
import pytest

from tests.support.command import wait_until

pytestmark = pytest.mark.slow

TABLE = b"""experiment,proposition,arm,text,n,mean_support,se
a,It is right.,one,One says so.,100,70,1
a,It is right.,other,Another says so.,100,30,1
"""


def ended(admin):
    wait_until(lambda: not admin("GET /system/backtest")["running"], every=0.2)
    return admin("GET /system/backtest")


def uploads(served):
    return list(served.command.folder.rglob("backtest.csv"))


def test_the_upload_goes_when_a_backtest_fails(admin, served):
    admin("POST /system/backtest", content=b"name,answer", name="survey.csv")
    assert "survey.csv" in ended(admin)["error"]
    assert uploads(served) == []


def test_the_upload_outlasts_an_interruption_but_not_a_kill(admin, served, model):
    def task_processes():
        children = psutil.Process(served.process.pid).children()
        return [child for child in children if "task_process" in "".join(child.cmdline())]

    reached, release = threading.Semaphore(0), threading.Event()

    def held(call):
        reached.release()
        release.wait(120)
        return 0

    model.delay = held
    try:
        admin("POST /system/backtest", content=TABLE, name="tests.csv")
        assert reached.acquire(timeout=120)
        [first] = task_processes()
        first.terminate()
        assert reached.acquire(timeout=120)
        assert len(uploads(served)) == 1
        [second] = task_processes()
        second.kill()
        assert "was killed" in ended(admin)["error"]
    finally:
        release.set()
        model.delay = lambda call: 0
    assert uploads(served) == []
