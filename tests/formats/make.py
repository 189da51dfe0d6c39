"""Keep what this version stores and offers: `python -m tests.formats.make NUMBER`."""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.formats.reading import held
from tests.support import scripts
from tests.support.command import GREENROOM, environment
from tests.support.model_server import ModelServer
from tests.support.recovery import holding
from tests.support.surface import surface
from tests.support.web import User
from tests.support.zep import Served, add

STUDY_FILE = """\
version: 1
documents: [fares.md, {path: memo.md, private: [Harbor Transit]}]
question: Will an apology help?
proposition: The fare rise is justified.
agents: 8
rounds: 4
replicates: 2
platforms: [microblog, forum, backchannel]
cast:
  stakeholders: {Harbor Transit: {stance: strongly for}, Elena Marsh: {}}
  segments: [{name: Commuters, share: 2, stances: {against: 3, undecided: 1}}]
events: [{round: 2, rumour: The boats are to be sold., count: 2}]
variants:
  silence: {}
  apology: {events: [{round: 3, author: Harbor Transit, text: We are sorry.}]}
"""


def fill(served, model, ada):
    rich = {
        "replicates": 2,
        "platforms": ["microblog", "forum", "backchannel"],
        "mind": {"reflect_every": 2},
        "events": [{"round": 2, "rumour": "The boats are to be sold.", "count": 2}],
    }
    finished = ada.finished(**rich)
    branch = {"name": "strike", "events": [{"round": 4, "news": "The crews strike."}]}
    ada(f"POST {finished}/branches", branch)
    ada.until(finished, "finished")
    ada(f"PUT {finished}/shares", {"names": ["ben"]})
    ada.answer(finished, "interview", agent="Harbor Transit", text="Why?")
    ada.answer(finished, "poll", text="Sign?", options=["yes", "no"])
    ada.answer(finished, "analyst", text="What of the cost?")
    with holding(model, 10) as (reached, _):
        paused = ada.started()
        assert reached()
        ada(f"POST {paused}/pause")
    model.script["relations"] = scripts.literal_relations()
    (zep := served.client()).graph.create(graph_id="ferries")
    add(zep, "ferries", "Elena Marsh leads Harbor Transit.", "Tom Okafor opposes Harbor Transit.")
    return {"finished": finished, "paused": paused, "draft": ada.draft()}


def make(kept):
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as model:
        with Served(Path(scratch), model) as served:
            ada = User(served).colleague("ada", "analyst")
            User(served).colleague("ben", "viewer")
            paths = fill(served, model, ada)
            found = {
                "key": ada.key,
                "paths": paths,
                "held": held(served, ada.key, paths),
                "actions": ada.actions(paths["finished"]),
                "comparison": ada(f"GET {paths['finished']}/report")["comparison"],
            }
        settings = environment(**served.command.settings)
        backup = subprocess.run(
            [GREENROOM, "backup"], env=settings, capture_output=True, check=True
        )
    kept.mkdir()
    (kept / "backup.tgz").write_bytes(gzip.compress(gzip.decompress(backup.stdout)))
    (kept / "held.json.gz").write_bytes(gzip.compress(json.dumps(found).encode()))
    (kept / "study.yaml").write_text(STUDY_FILE)
    (kept / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface())))


if __name__ == "__main__":
    make(Path(__file__).with_name(sys.argv[1]))
