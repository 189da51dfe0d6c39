"""How agents write, and what they first want. Code deals these: left to itself, a small model
gives everyone one voice, and gives many a goal that belongs to the other side.
"""

from greenroom_simulation.text import words

PUBLIC = (
    "blunt, in short sentences",
    "heartfelt, speaking of your family",
    "witty and dry",
    "slangy and informal",
    "thrifty, counting the cost",
    "passionate and direct",
    "pointed, asking one question",
)
STAKEHOLDER = {
    1: ("confident and official", "persuasive, giving one figure", "reassuring and warm"),
    -1: ("defiant, making one demand", "indignant and sharp", "grave, warning of harm"),
    0: ("factual and measured", "cautious, asking for details"),
}
"""By side."""
CHARACTER = ("plain and direct", "wry and knowing", "earnest and urgent", "sharp and proud")
"""For a study with no sides."""
GOALS = {
    -1: ("Get it stopped.", "Make them listen.", "Warn others."),
    0: ("Make up your mind.", "Get straight answers."),
    1: ("Win others over.", "Answer the critics.", "See it go ahead."),
    None: ("Find out the truth.", "Look after your own.", "Have your say."),
}
"""By side."""
_GISTS = {words(v)[0] for group in (PUBLIC, CHARACTER, *STAKEHOLDER.values()) for v in group}


def gist(voice: str) -> str:
    """It names a reply's field. Only known words do, since a server compiles each schema."""
    first = voice.partition(" ")[0].rstrip(",")
    return first if first in _GISTS else "my"
