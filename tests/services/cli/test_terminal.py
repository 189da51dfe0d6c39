from greenroom._cli.terminal import Terminal


def test_a_log_shows_progress_and_the_time_left(monkeypatch, capsys):
    now = 0
    for module in ("greenroom._cli.terminal", "greenroom_simulation.progress"):
        monkeypatch.setattr(f"{module}.monotonic", lambda: now)
    with Terminal() as terminal:
        terminal.stage("Debate", 22)
        for now in (30, 60):  # noqa: B007 - the clock above reads it
            terminal.step()
        terminal.action("Ann posted", "[bold]Hello[/bold]")
    log = capsys.readouterr().err
    assert "2/22, about 10 min left" in log
    assert "Ann posted: [bold]Hello[/bold]" in log
