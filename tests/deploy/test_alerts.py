"""The alerts and the dashboard's queries, under Prometheus's own promtool."""

import subprocess

import pytest
import yaml

from tests.support.monitoring import ALERTS, MONITORING, PANEL_QUERIES

STUDY = {"study": "fares"}
VLLM = {"instance": "gpu-1:8000"}
WRITTEN = 'greenroom_study_last_write_timestamp_seconds{study="fares"}'
LONG_AGO, ALL_ALONG = {WRITTEN: "0x1500"}, {WRITTEN: "0+60x1500"}
PREEMPTED = 'vllm:num_preemptions_total{instance="gpu-1:8000"}'


def study(**values):
    return {f'greenroom_study_{name}{{study="fares"}}': f"{v}x1500" for name, v in values.items()}


def state(name):
    return {f'greenroom_study_state{{study="fares",state="{name}"}}': "1x1500"}


# Each case is the series, a sample a minute; the minute to judge at; and the labels, if it fires.
CASES = {
    "GreenroomEmptyGraph": {
        "at once": (study(empty_graph=1) | LONG_AGO, 0, STUDY),
        "not after a day": (study(empty_graph=1) | LONG_AGO, 1450, None),
        "not for a sound graph": (study(empty_graph=0) | LONG_AGO, 5, None),
    },
    "GreenroomEmptyZepGraph": {
        "while it lasts": ({"greenroom_zep_empty_graphs": "1x10"}, 3, {}),
        "not once an episode succeeds": ({"greenroom_zep_empty_graphs": "1 0x10"}, 3, None),
    },
    "GreenroomSchemaFailures": {
        "at first sight": (study(failures_total=9, replies_total=90) | LONG_AGO, 0, STUDY),
        "for one that paused": (study(failures_total=2) | state("paused") | LONG_AGO, 0, STUDY),
        "not for a few": (study(failures_total=2, replies_total=10) | ALL_ALONG, 5, None),
        "not for a small share": (study(failures_total=9, replies_total=900) | ALL_ALONG, 5, None),
        "not long after": (study(failures_total=9, replies_total=90) | LONG_AGO, 70, None),
    },
    "GreenroomRunStalled": {
        "for a silent study": (state("running") | LONG_AGO, 13, STUDY),
        "however long it hangs": (state("running") | LONG_AGO, 1450, STUDY),
        "for a killed study": (state("stopped") | LONG_AGO, 13, STUDY),
        "not for one killed long ago": (state("stopped") | LONG_AGO, 1450, None),
        "not too soon": (state("running") | LONG_AGO, 9, None),
        "not while it writes": (state("running") | ALL_ALONG, 30, None),
        "not once it is finished": (state("finished") | LONG_AGO, 30, None),
    },
    "GreenroomKVCacheFull": {
        "despite a lull between rounds": ({PREEMPTED: "0+9x7 63 63 72+9x20"}, 15, VLLM),
        "not for a burst": ({PREEMPTED: "0x5 40x30"}, 15, None),
    },
    "GreenroomStudyUnreadable": {
        "while it lasts": (state("unreadable"), 6, STUDY | {"state": "unreadable"}),
        "not for a sound study": (state("finished"), 6, None),
    },
}


def promtool(*arguments):
    done = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def unit_test(alert, name, series, minute, labels):
    firing = {"alertname": alert, "alertstate": "firing"}
    wanted = ",".join(
        f'{k}="{v}"' for k, v in (firing | ALERTS[alert]["labels"] | (labels or {})).items()
    )
    check = {
        "expr": f'ALERTS{{alertname="{alert}",alertstate="firing"}}',
        "eval_time": f"{minute}m",
        "exp_samples": [] if labels is None else [{"labels": f"ALERTS{{{wanted}}}", "value": 1}],
    }
    inputs = [{"series": metric, "values": values} for metric, values in series.items()]
    return {"name": name, "interval": "1m", "input_series": inputs, "promql_expr_test": [check]}


def test_the_rules_are_valid():
    promtool("check", "rules", "--lint=all", "--lint-fatal", MONITORING / "alerts.yaml")


@pytest.mark.parametrize("alert", ALERTS)
def test_an_alert_fires_when_it_should_and_only_then(alert, tmp_path):
    assert {labels is None for _, _, labels in CASES[alert].values()} == {True, False}
    tests = [unit_test(alert, name, *case) for name, case in CASES[alert].items()]
    suite = {"rule_files": [str(MONITORING / "alerts.yaml")], "tests": tests}
    (tmp_path / "tests.yaml").write_text(yaml.safe_dump(suite))
    promtool("test", "rules", tmp_path / "tests.yaml")


def test_every_query_of_the_dashboard_is_valid(tmp_path):
    queries = (query.replace("$__rate_interval", "5m") for query in PANEL_QUERIES)
    rules = [{"record": f"panel:{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "rules.yaml").write_text(
        yaml.safe_dump({"groups": [{"name": "d", "rules": rules}]})
    )
    promtool("check", "rules", tmp_path / "rules.yaml")
