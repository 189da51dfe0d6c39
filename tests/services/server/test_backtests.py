"""An uploaded table has real people's answers, so it stays only while a backtest needs it."""

import threading

import pytest

pytestmark = pytest.mark.slow

TABLE = b"""experiment,proposition,arm,text,n,mean_support,se
a,It is right.,one,One says so.,100,70,1
a,It is right.,other,Another says so.,100,30,1
"""


def uploads(served):
    return list(served.command.folder.rglob("backtest.csv"))


def test_the_upload_goes_when_a_backtest_fails(admin, served):
    admin("POST /system/backtest", content=b"name,answer", name="survey.csv")
    assert "survey.csv" in admin.ended_backtest()["error"]
    assert uploads(served) == []


def test_the_upload_outlasts_an_interruption_but_not_a_kill(admin, served, model):
    reached, release = threading.Semaphore(0), threading.Event()

    def held(call):
        reached.release()
        release.wait(120)
        return 0

    model.delay = held
    try:
        admin("POST /system/backtest", content=TABLE, name="tests.csv")
        assert reached.acquire(timeout=120)
        served.task_process().terminate()
        assert reached.acquire(timeout=120)
        assert len(uploads(served)) == 1
        served.task_process().kill()
        assert "was killed" in admin.ended_backtest()["error"]
    finally:
        release.set()
        model.delay = lambda call: 0
    assert uploads(served) == []
