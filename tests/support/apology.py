"""The apology example, with agents whom the apology wins over."""

import shutil

from tests.support import scripts
from tests.support.command import ROOT

STUDY = ROOT / "examples/apology.yaml"
SIZE = ("--agents", 12, "--rounds", 4)
SORRY = "We are sorry."


def swayed(call):
    """Only those who are against can be won over, so a friendlier public gains little."""
    start = scripts.poll(call)["answer"]["agree"]
    won = 0.5 * (SORRY in call.user and "opponent" in call.system)
    return scripts.agreeing(min(start + won + call.random.uniform(-0.01, 0.01), 0.98))


def journal_alone(study, folder):
    (folder / "copy").mkdir()
    shutil.copy(study / "study.db", folder / "copy")
    return folder / "copy"
