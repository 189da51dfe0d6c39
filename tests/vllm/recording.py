"""What `record.py` saw the product send."""

import json
import os
from pathlib import Path

_RECORDED = json.loads(Path(os.environ["RECORDING"]).read_text())
EXCHANGES = _RECORDED["exchanges"]
LAUNCHES = _RECORDED["launches"]
ENVIRONMENT = _RECORDED["environment"]


def bodies(path):
    sent = [exchange["body"] for exchange in EXCHANGES if exchange["path"] == path]
    assert sent, f"nothing was sent to {path}"
    return sent


def by_purpose():
    """For each purpose, one exchange of each distinct schema."""
    distinct = {}
    for exchange in EXCHANGES:
        if exchange["reply"] is not None:
            asked = exchange["body"]["response_format"]["json_schema"]
            distinct.setdefault(asked["name"], {})[json.dumps(asked["schema"])] = exchange
    return {purpose: list(exchanges.values()) for purpose, exchanges in distinct.items()}
