from greenroom import _terminal


def test_a_log_shows_progress_and_the_time_left(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(_terminal, "monotonic", lambda: now)
    with _terminal.Terminal() as terminal:
        terminal.stage("Debate", 22)
        for now in (30, 60):  # noqa: B007 - the clock above reads it
            terminal.step()
        terminal.action("Ann posted", "[bold]Hello[/bold]")
    log = capsys.readouterr().err
    assert "2/22, about 10 min left" in log
    assert "Ann posted: [bold]Hello[/bold]" in log
