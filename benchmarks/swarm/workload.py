"""One workload for both engines: a forum, long personas, ten opening posts and feeds of five."""

import csv
import json
import re
from pathlib import Path
from random import Random

import yaml

EXAMPLES = Path(__file__).parents[2] / "examples"
PERSONA_CHARACTERS, POST_CHARACTERS, COMMENT_CHARACTERS = 2000, 200, 120
MIX = {"post": 0.25, "like": 0.35, "comment": 0.15, "follow": 0.05, "nothing": 0.2}
FEED = 5

_OPENING_POSTS = 10
_TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")
# At the frequencies of real prose, so that a character costs as many tokens.
_WORDS = re.findall(
    r"\b[a-z]+\b", "".join((EXAMPLES / n).read_text() for n in ("ferry-fares.md", "the-bell.md"))
)


def prose(random: Random, characters: int) -> str:
    text = ""
    while len(text) < characters:
        text += " ".join(random.choices(_WORDS, k=random.randint(8, 16))).capitalize() + ". "
    return text[:characters].rsplit(" ", 1)[0].rstrip(".") + "."


def _personas(agents: int) -> list[str]:
    return [prose(Random(id), PERSONA_CHARACTERS) for id in range(agents)]


def _opening_posts() -> list[str]:
    return [prose(Random(-1 - n), POST_CHARACTERS) for n in range(_OPENING_POSTS)]


def for_greenroom(folder: Path, agents: int, rounds: int, activity: float, **keys: object) -> Path:
    alike = {"activity": activity, **dict.fromkeys(_TRAITS, 0.5)}
    with (folder / "cast.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["bio", *alike])
        writer.writerows([persona, *alike.values()] for persona in _personas(agents))
    study = {
        "documents": [str(EXAMPLES / "ferry-fares.md")],
        "proposition": "The fare rise is justified.",
        "rounds": rounds,
        "platforms": ["forum"],
        "forum": {"page": FEED},
        "clock": {"hourly_activity": [1] * 24},
        "cast": {"file": "cast.csv", "most_stakeholders": 0},
        "opening_posts": [{"text": text} for text in _opening_posts()],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study | keys))
    return folder / "study.yaml"


def for_oasis(folder: Path, agents: int) -> None:
    alike = {"bio": "A rider.", "mbti": "ISTJ", "gender": "female", "age": 40, "country": "US"}
    profiles = [
        {"username": f"rider{id}", "persona": persona, **alike}
        for id, persona in enumerate(_personas(agents))
    ]
    (folder / "profiles.json").write_text(json.dumps(profiles))
    (folder / "posts.json").write_text(json.dumps(_opening_posts()))
