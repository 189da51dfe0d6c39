"""Keep what this version stores and offers: `python -m tests.formats.make NUMBER`."""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from tests.formats.reading import held
from tests.support import advice, scripts
from tests.support.command import GREENROOM, environment
from tests.support.games import finished_commons, garden
from tests.support.model_server import ModelServer
from tests.support.recovery import holding
from tests.support.surface import surface
from tests.support.web import User
from tests.support.zep import Served, add, until_done

STUDY_FILE = """\
version: 2
documents: [fares.md, {path: memo.md, private: [Harbor Transit]}]
question: Will an apology help?
audience: Commuters 60%, Tourists 40%
people: 4
proposition: The fare rise is justified.
agents: 8
rounds: 4
replicates: 2
platforms: [microblog, forum, backchannel]
cast:
  stakeholders: {Harbor Transit: {stance: strongly for}, Elena Marsh: {}}
events: [{round: 2, rumour: The boats are to be sold., count: 2}]
variants:
  silence: {}
  apology: {events: [{round: 3, author: Harbor Transit, text: We are sorry.}]}
"""
EXPERIMENTS = b"""experiment,proposition,arm,text,n,mean_support,se
fares,It is right.,wise,Gatewise says so.,100,70,1
fares,It is right.,foolish,Gatefool says so.,100,30,1
"""


def advised_pretest(model, ada):
    study = {
        "pretest_only": True,
        "people": 8,
        "documents": ["facts.md", {"path": "nightjar.md", "private": ["Harbor Transit"]}],
        "variants": {name: {"announcement": f"{name}.md"} for name in "ab"},
    }
    with mock.patch.dict(model.script, advice.SCRIPT):
        path = ada.ran(study, advice.FILES.items())
        ada(f"POST {path}/advice", {})
        ada.until(path, "finished")
    return path


def converse(zep):
    zep.user.add(user_id="elena", first_name="Elena", last_name="Marsh")
    zep.thread.create(thread_id="fares", user_id="elena")
    said = [{"role": "user", "content": "Elena Marsh works for Harbor Transit."}]
    until_done(zep, zep.thread.add_messages("fares", messages=said).task_id)
    zep.context.create_context_template(template_id="facts", template="Known: %{edges}")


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
    admin = User(served)
    admin("POST /system/backtest", content=EXPERIMENTS, name="trials.csv")
    admin.ended_backtest()
    workshop = {"platforms": ["workshop"], "workshop": garden(3), "agents": 3, "rounds": 3}
    others = {
        "pretest": advised_pretest(model, ada),
        "archetypes": ada.finished(agents=60, archetypes=10),
        "commons": finished_commons(ada),
        "workshop": ada.ran(workshop),
    }
    with holding(model, 10) as (reached, _):
        paused = ada.started()
        assert reached()
        ada(f"POST {paused}/pause")
    model.script["relations"] = scripts.literal_relations()
    (zep := served.client()).graph.create(graph_id="ferries")
    add(zep, "ferries", "Elena Marsh leads Harbor Transit.", "Tom Okafor opposes Harbor Transit.")
    converse(zep)
    return {"finished": finished, "paused": paused, "draft": ada.draft(), **others}


def make(kept):
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as model:
        with Served(Path(scratch), model) as served:
            person = {"name": "ada", "role": "analyst", "project": "default"}
            ada = User(served, User(served)("POST /keys", person)["key"])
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
