"""The versions of the file that holds a draft."""

import json

_FORMAT = 2
_DICE = {"write": 0.12, "answer": 0.45, "react": 0.38, "withdraw": 0.05, "search": 0.05}
FORMAT_1_DEFAULTS = {
    ("microblog", "feed"): 3,
    ("forum", "page"): 3,
    ("square", "last"): 5,
    ("mind", "memories"): 2,
    ("mind", "prompt_tokens"): 1700,
    ("mind", "impulses"): _DICE,
}
"""Format 1 stored these as if they had been chosen. They are now left to the model's tier."""


def marked(body: str) -> str:
    return json.dumps({"format": _FORMAT, **json.loads(body)})


def migrated(stored: str) -> str:
    draft = json.loads(stored)
    if draft.pop("format", 1) == 1:
        for (section, key), default in FORMAT_1_DEFAULTS.items():
            if draft["study"][section][key] == default:
                draft["study"][section][key] = None
    return json.dumps(draft)
