"""The queries in the alerts and the dashboard."""

import json
import re
from pathlib import Path

import yaml

MONITORING = Path(__file__).parents[2] / "infra/monitoring"
[_GROUP] = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
ALERTS = {rule["alert"]: rule for rule in _GROUP["rules"]}
DASHBOARD = json.loads((MONITORING / "dashboard.json").read_text())
PANEL_QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
# Matchers, ranges, lists of labels, functions and operators.
_NO_METRIC = r"\{.*?\}|\[.*?\]|\b(by|on|ignoring) \(.*?\)|\bsum\b|\w+\(|\b(and|or|unless)\b"


def metric_names():
    """Whatever is left of the queries, so that a misspelt prefix cannot hide a name."""
    queries = [*PANEL_QUERIES, *(rule["expr"] for rule in ALERTS.values())]
    return set(re.findall(r"[a-zA-Z][\w:]*", re.sub(_NO_METRIC, " ", "\n".join(queries))))
