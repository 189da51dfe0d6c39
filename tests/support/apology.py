"""The apology example, with agents whom the apology wins over."""

import shutil

import yaml

from tests.support import scripts
from tests.support.command import ROOT

STUDY = ROOT / "examples/apology.yaml"
SIZE = ("--agents", 12, "--rounds", 4)
SORRY = "That is the least that we owe you."
"""The apology's last sentence, so that it sways nobody who reads only a part."""
SOUR = "They have let us down before."


def with_marked_public(folder):
    """The example, with a public whose opponents all give `SOUR` as their reason."""
    for name in ("apology.md", "water-notice.md"):
        shutil.copy(STUDY.with_name(name), folder)
    reasons = {"against": SOUR, "undecided": SOUR, "for": "They did their best."}
    segments = ("Households", "Cafe and shop owners", "Households")
    rows = [f"{group},{stance},{why}" for group in segments for stance, why in reasons.items()]
    (folder / "public.csv").write_text("\n".join(["segment,stance,reason", *rows]))
    study = yaml.safe_load(STUDY.read_text())
    del study["agents"], study["cast"]["segments"]
    study["cast"]["file"] = "public.csv"
    (folder / "marked.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    return folder / "marked.yaml"


def swayed(call):
    """Those whose reason is `SOUR` can be won over, so a friendlier public gains little."""
    start = 0.2 if SOUR in call.user else 0.7
    won = 0.5 if SOUR in call.user and SORRY in call.prompt else 0
    return scripts.at_level(call, start + won + call.random.uniform(-0.01, 0.01))


def journal_alone(study, folder):
    (folder / "copy").mkdir()
    shutil.copy(study / "study.db", folder / "copy")
    return folder / "copy"
