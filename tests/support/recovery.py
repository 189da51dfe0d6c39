"""A study that is broken off in some way, to set beside the same study unbroken."""

import json
import sqlite3
import threading
from collections import Counter
from contextlib import closing, contextmanager

from tests.support.command import EXAMPLE, exported
from tests.support.scripts import GATE_MARKERS

STUDY = f"""
documents: [{EXAMPLE}]
agents: 10
rounds: 6
replicates: 2
clock: {{minutes_per_round: 240, hourly_activity: {[1] * 24}}}
platforms: [microblog, forum, backchannel]
mind: {{reflect_every: 3}}
events: [{{round: 2, rumour: The boats are to be sold., count: 2}}]
variants:
  silence: {{}}
  apology: {{events: [{{round: 5, author: Harbor Transit, text: We are sorry.}}]}}
"""


def run_arguments(folder, out="study", study=STUDY):
    (folder / "study.yaml").write_text(study)
    return "run", "study.yaml", "--out", out


def outcome(study):
    return (study / "actions.jsonl").read_text(), exported(study, "summary")["runs"]


def is_journalled(call):
    """The checks of a model, the canary and the reader gate, belong to no study."""
    return call.purpose != "canary" and not any(marker in call.system for marker in GATE_MARKERS)


def requests(server):
    """How often each was sent."""
    return Counter(json.dumps(call.body) for call in server.calls if is_journalled(call))


def replies_logged(study):
    """Read-only, so that a killed study's log is left for the product to recover."""
    with closing(sqlite3.connect(f"{(study / 'study.db').as_uri()}?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM replies").fetchone()[0]


@contextmanager
def holding(server, turn):
    """Replies to turns wait from this one on. Yields what tells that they do, and the release."""
    reached, release, before = threading.Event(), threading.Event(), len(server.asked("turn"))

    def delay(call):
        if call.purpose == "turn" and len(server.asked("turn")) >= before + turn:
            reached.set()
            release.wait(120)
        return 0

    server.delay = delay
    try:
        yield lambda: reached.wait(120), release.set
    finally:
        release.set()
        server.delay = lambda call: 0


@contextmanager
def midway(greenroom, server, *arguments, turn=40, **settings):
    """The command, held in the middle of a round, and what lets it go on."""
    with (
        holding(server, turn) as (reached, release),
        greenroom.start(*arguments, **settings) as process,
    ):
        try:
            assert reached()
            yield process, release
        finally:
            process.kill()


def ended(process, status=0):
    _, error = process.communicate()
    assert (process.returncode, "Traceback" in error) == (status, False), error
    return error
