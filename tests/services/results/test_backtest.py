"""The backtest, on made-up people whose answers are known."""

import csv
import json
import random
import re

import pytest

from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.backtest.personas import persona
from greenroom_simulation.backtest.scores import calibrated
from greenroom_simulation.backtest.survey import Person, Survey
from greenroom_simulation.errors import BadInput
from tests.support import scripts
from tests.support.documents import read_survey, workbook
from tests.support.parts import READER

DRAW = random.Random(4)
APPEAL = [(DRAW.random(), DRAW.random()) for _ in range(20)]
"""Each statement's, to the left and to the right. The first four tell the two apart."""
APPEAL[:4] = [(1, 0)] * 4
TEXTS = [f"Statement {n}, with a comma" for n in range(20)]
PEOPLE = [
    (
        side,
        [
            None if n > 3 and DRAW.random() < 0.2 else DRAW.random() < a[side]
            for n, a in enumerate(APPEAL)
        ],
    )
    for side in [0, 1, 1] * 60
]
DISSENT = persona(Survey(None, TEXTS, []), Person({0: False}), [0]).splitlines()[-1]
"""What only the right's personas hold."""


def write(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def survey(path, cells=("disagree", "agree"), title=(), **dialect):
    rows = [
        [n, "LR"[side], *("" if vote is None else cells[vote] for vote in votes)]
        for n, (side, votes) in enumerate(PEOPLE)
    ]
    return write(path, [*title, ["Respondent ID", "Group", *TEXTS], *rows], **dialect)


def polis(folder):
    comments = [[n, 1, text] for n, text in enumerate(TEXTS)] + [[20, -1, "Rejected"]]
    write(folder / "comments.csv", [["comment-id", "moderated", "comment-body"], *comments])
    rows = [
        [n, "lr"[side], *(0 if vote is None else 2 * vote - 1 for vote in votes), 1]
        for n, (side, votes) in enumerate(PEOPLE)
    ]
    write(folder / "participants-votes.csv", [["participant", "group-id", *range(21)], *rows])
    (folder / "summary.csv").write_text("topic,Ferry fares\nviews,9\n")
    return folder


def perceptive(call):
    """It reads the side from the persona, but agrees far too readily."""
    appeal = APPEAL[int(re.search(r"Statement (\d+)", call.user)[1])]
    is_right = DISSENT in call.system
    return scripts.at_level(call, 0.6 + 0.35 * appeal[is_right])


def test_a_model_that_reads_its_personas_beats_both_baselines(greenroom, server, tmp_path):
    server.script["backtest"] = perceptive
    result = json.loads(greenroom("backtest", polis(tmp_path), "--people", 9, "--json").stdout)
    baselines = result["baselines"]
    assert (result["personas"], result["known"], result["held_out"]) == (9, 4, 16)
    assert result["spearman"] > 0.9 > baselines["no_persona"]["spearman"]
    assert result["mean_error"] < 5 < min(baseline["mean_error"] for baseline in baselines.values())
    assert result["uncalibrated_error"] > 15
    assert {name: group["personas"] for name, group in result["groups"].items()} == {"l": 3, "r": 6}
    assert all(group["mean_error"] < 7 for group in result["groups"].values())

    votes = list(zip(*(votes for _, votes in PEOPLE), strict=True))
    real = [column.count(True) / (len(column) - column.count(None)) for column in votes]
    assert [row["real"] for row in result["statements"]] == pytest.approx(real[4:], abs=1e-6)
    guesses = [abs((sum(real[4:]) - share) / 15 - share) for share in real[4:]]
    assert baselines["constant"]["mean_error"] == pytest.approx(100 * sum(guesses) / 16, abs=1e-4)

    asked = server.asked("backtest")
    assert not any(text in call.system for call in asked for text in TEXTS[4:])
    assert not any("Rejected" in call.prompt for call in asked)
    assert all("Ferry fares" in call.system for call in asked)


def test_a_model_that_knows_nothing_is_not_flattered(greenroom, server, tmp_path):
    server.logprobs = False
    server.script["backtest"] = lambda call: {"answer": call.fields["answer"]["enum"][0]}
    file = survey(tmp_path / "survey.csv")
    result = greenroom("backtest", file, "--people", 2, "--statements", 6)
    assert re.search(r"Personas .+ none", result.stdout)
    assert "Do not rely on this model's polls" in result.stdout
    assert "sampled" in result.stderr


def test_a_held_out_statements_own_share_plays_no_part_in_its_prediction():
    raw, real = dict(enumerate((0.6, 0.7, 0.8, 0.9))), dict(enumerate((0.2, 0.5, 0.4, 0.8)))
    assert calibrated(raw, real)[2] == calibrated(raw, real | {2: 1})[2]
    assert calibrated(raw, real)[1] != calibrated(raw, real | {2: 1})[1]


@pytest.mark.parametrize(
    ("options", "scale"),
    [
        ({"cells": ("Strongly disagree", " Agree")}, None),
        ({"cells": ("NO", "Yes"), "delimiter": ";", "title": [["Our survey"], []]}, None),
        ({"cells": ("-1.0", "1.0"), "delimiter": "\t"}, None),
        ({"cells": ("1 - Strongly disagree", "4 - Agree")}, None),
        ({"title": [["ID", "Group", *(f"Q{n}" for n in range(20))]]}, None),
        ({"cells": (-2, 2)}, "-2:2"),
        ({"cells": (2, 5)}, "1:5"),
        ({"cells": (4, 1)}, "5:1"),
        ({"cells": (0, 1)}, "0:1"),
    ],
)
def test_a_survey_reads_the_same_as_the_polis_export_of_its_answers(tmp_path, options, scale):
    read = read_survey(survey(tmp_path / "survey.csv", **options), scale, READER)
    expected = read_survey(polis(tmp_path) / "comments.csv", None, READER)
    assert (read.statements, read.people) == (expected.statements, expected.people)


def test_a_survey_reads_the_same_from_a_workbook_or_with_a_mark(tmp_path):
    plain = survey(tmp_path / "plain.csv")
    rows = list(csv.reader(plain.read_text().splitlines()))
    (tmp_path / "s.xlsx").write_bytes(workbook(Notes=[["Run in May"]], Answers=[["Ours"], *rows]))
    (tmp_path / "s.csv").write_text(plain.read_text().replace("\n", "\n\n"), encoding="utf-8-sig")
    first, *others = (read_survey(tmp_path / n, None, READER) for n in (plain, "s.xlsx", "s.csv"))
    assert [(s.statements, s.people) for s in others] == [(first.statements, first.people)] * 2


def test_other_columns_describe_a_person_unless_they_identify_one(tmp_path):
    rows = [[f"P{n}", f"p{n}@example.org", "town", 1, 5] for n in range(3)]
    said = []
    file = write(
        tmp_path / "s.csv",
        [["Name", "Email Address", "Lives in", "Gender", "Boats are good"], *rows],
    )
    assert read_survey(file, "1:5", Reader(said.append)).people[0].about == (
        "Lives in: town",
        "Gender: 1",
    )
    assert said == [
        "These columns are statements: Boats are good",
        "These columns describe each person: Lives in; Gender",
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([TEXTS[:2], [1, 4], [2, 5]], "could run either way"),
        ([TEXTS[:2], *[[1, 0], [0, 1]] * 3, [-1, 1]], "could run either way"),
        ([TEXTS[:1], ["yes"], ["no"], ["👍"]], "`👍` is not an answer to `Statement 0"),
        ([TEXTS[:1], ["agree"], ["agree"], ["agre"]], "line 4: `agre` is not an answer"),
        ([["Town"], ["Rome"]], "no column of answers"),
        ([["A"]], "rows under it"),
    ],
)
def test_a_survey_that_cannot_be_read_for_sure_is_refused(tmp_path, rows, message):
    with pytest.raises(BadInput, match=message):
        read_survey(write(tmp_path / "s.csv", rows), None, READER)


def test_too_few_statements_are_refused_before_the_model_is_called(greenroom, server, tmp_path):
    file = write(tmp_path / "s.csv", [TEXTS[:2], *[["yes", "no"]] * 12])
    assert "needs 6 statements" in greenroom("backtest", file, status=2).stderr
    assert "not a Polis export" in greenroom("backtest", ".", status=2).stderr
    assert not server.calls
