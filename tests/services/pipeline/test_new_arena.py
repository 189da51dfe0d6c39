import json
import re
import sys

from tests.support import toy_arena
from tests.support.command import EXAMPLE, Command, actions


def test_an_arena_in_one_file_has_its_settings_cost_actions_memories_and_table(
    greenroom, server, tmp_path
):
    study = "agents: 4\nrounds: 2\nplatforms: [fund]\nfund: {most: 1}"
    (tmp_path / "study.yaml").write_text(f"documents: {EXAMPLE}\n{study}")
    python = Command(tmp_path, sys.executable, **greenroom.settings)
    done = python("-P", toy_arena.__file__, "run", "study.yaml", "--out", "study", "--json")
    assert re.search(r"Turns +8 ", done.stderr)
    assert json.loads(done.stdout)["runs"][0]["actions"] == {"pledge": 8}
    last = server.asked("turn")[-1]
    assert "The fund holds 4." in last.user
    assert f"(you did) {last.speaker} pledged 1 coins to the fund." in last.user
    table = (tmp_path / "study/report.md").read_text().partition("## The fund")[2]
    assert f"| {actions(tmp_path / 'study')[0]['agent']} | 1 |" in table
