"""`greenroom backtest` on experiments, and the record that it gives a model."""

import json
import re

import pytest

from greenroom._runtime.credentials import shipped_record
from greenroom._runtime.embedded.launch import DEFAULT_MODEL, checkpoint_of
from tests.support import scripts
from tests.support.pretest import PRETEST, moved, write_drafts

HEADER = "experiment,proposition,arm,text,n,mean_support,se"
BACKTEST = ("backtest", "tests.csv", "--people", 3)


def write_experiments(folder, **experiments):
    """Each arm is its real support, and the level that the scripted model will give it."""
    rows = [
        f"{name},It is right.,arm{n},Score{level}{' and more' * n},100,{real},1"
        for name, arms in experiments.items()
        for n, (real, level) in enumerate(arms)
    ]
    (folder / "tests.csv").write_text("\n".join([HEADER, *rows]))


@pytest.fixture(autouse=True)
def _reader(server):
    def reply(call):
        planted = re.search(r"Score(\d+)", call.system)
        return scripts.at_level(call, int(planted[1]) / 100) if planted else moved()(call)

    server.script["reaction"] = reply


def test_a_model_that_doubles_every_effect_is_right_with_half_the_slope(greenroom, tmp_path):
    arms = [(60, 70), (50, 50), (40, 30)]
    write_experiments(tmp_path, a=arms, b=arms, c=[(20, 90), (10, 70)])
    found = json.loads(greenroom(*BACKTEST, "--json").stdout)
    figures = ("correlation", "slope", "clear_pairs", "pairs_right", "share_right")
    assert [found[name] for name in figures] == [1, 0.5, 7, 7, 1]
    assert found["intervals"]["slope"] == [0.5, 0.5]
    assert found["baselines"]["longer_text"]["pairs_right"] == 0


def test_one_large_study_does_not_outweigh_the_others(greenroom, tmp_path):
    large = [(level, level) for level in range(10, 60, 10)]
    write_experiments(tmp_path, large=large, small=[(60, 40), (40, 60)])
    found = json.loads(greenroom(*BACKTEST, "--json").stdout)
    assert (found["pairs_right"], found["clear_pairs"], found["share_right"]) == (10, 11, 0.5)


def test_a_false_winner_is_judged_by_the_error_of_the_other_studies(greenroom, tmp_path):
    write_experiments(tmp_path, calm=[(50, 50), (51, 51)], wild=[(50, 20), (51, 80)])
    found = json.loads(greenroom(*BACKTEST, "--json").stdout)
    assert (found["unclear_pairs"], found["false_winners"], found["clear_pairs"]) == (2, 1, 0)


def test_it_asks_as_a_pretest_does_and_every_verdict_then_shows_the_record(
    greenroom, server, tmp_path
):
    write_drafts(tmp_path)
    write_experiments(tmp_path, a=[(60, 70), (40, 30), (61, 20)], b=[(20, 90), (10, 70)])
    said = "picked the better message in 2 of 3 real comparisons"
    assert said in greenroom(*BACKTEST).stdout
    tested = {tuple(call.fields["answer"]["enum"]) for call in server.asked("reaction")}
    assert {call.purpose for call in server.calls} == {"canary", "reaction"}
    server.calls.clear()
    found = json.loads(greenroom(*PRETEST, "--json").stdout)
    assert {tuple(call.fields["answer"]["enum"]) for call in server.asked("reaction")} == tested
    assert said in found["verdict"]
    # It saw 50 points between two texts that people found alike, so 40 prove nothing.
    assert (found["winner"], found["reason"]) == (None, "the lead is within the model's error")

    assert "has no record" in greenroom(*PRETEST[:-1], "other", llm_tier="compact").stdout
    server.models = ["another"]
    assert "has no record" in greenroom(*PRETEST[:-1], "another").stdout


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["experiment,proposition,arm,text,mean_support", "a,P,x,T,50"], "no column `se`"),
        ([HEADER, "a,P,x,T,9,50,1"], "needs 2 to 100 arms"),
        ([HEADER, "a,P,x,T,9,0.5,0.1", "a,P,y,U,9,0.6,0.1"], "on a scale from 0 to 100"),
        ([HEADER, "a,P,x,T,9,50,1", "a,P,y,U,9,high,1"], "`high` is not a number"),
    ],
)
def test_a_mistake_in_the_table_is_named_before_any_call(
    greenroom, server, tmp_path, lines, message
):
    (tmp_path / "tests.csv").write_text("\n".join(lines))
    assert message in greenroom(*BACKTEST, status=2).stderr
    assert not server.calls


def test_the_embedded_model_comes_with_a_record_of_the_present_prompts(greenroom, server):
    server.models = [shipped_record().model]
    assert checkpoint_of(server.models[0]) == DEFAULT_MODEL
    write_drafts(greenroom.folder)
    assert "in 23 of 26 real comparisons" in greenroom(*PRETEST, llm_tier="compact").stdout
