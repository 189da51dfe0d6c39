import os
import signal

import psutil

from tests.support.zep import Served


def test_the_server_stops_on_a_signal_that_another_thread_receives(tmp_path, model):
    with Served(tmp_path, model) as served:
        served.client().graph.create(graph_id="g")
        pid = served.process.pid
        other = next(thread.id for thread in psutil.Process(pid).threads() if thread.id != pid)
        os.kill(other, signal.SIGTERM)  # Linux delivers it to the thread that is named.
        assert served.process.wait(60) == 128 + signal.SIGTERM
    assert not (tmp_path / "home/zep/url").exists()
