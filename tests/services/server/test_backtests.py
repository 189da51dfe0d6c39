import logging

import pytest

from greenroom._pipeline.backtesting import BacktestRequest
from greenroom._runtime.settings import Settings
from greenroom._server.workbench.backtests import Backtesting, backtest
from greenroom_simulation.errors import BadInput
from greenroom_simulation.progress import Logged


@pytest.mark.parametrize("ending", [BadInput, OSError, KeyError, SystemExit])
def test_an_upload_outlasts_only_a_backtest_that_will_begin_again(tmp_path, monkeypatch, ending):
    def run(*_):
        raise ending("It ended.")

    monkeypatch.setattr(BacktestRequest, "run", run)
    asked, settings = Backtesting("survey.csv"), Settings(home=tmp_path)
    (file := asked.file(settings)).parent.mkdir()
    file.write_text("name,answer")
    with pytest.raises(ending):
        backtest(asked, settings, Logged(logging.getLogger(__name__)))
    assert file.exists() == (ending is SystemExit)
