"""The team's own audience: a table of people, segments with shares, or a sentence."""

import csv
import json
from random import Random

import openpyxl
import pytest

from tests.support import scripts
from tests.support.command import EXAMPLE, exported
from tests.support.pretest import write_drafts

PRETEST = ("pretest", "kind.md", "--out", "pretest", "--json")
HEADER = ["Respondent ID", "Full name", "Email", "Town", "Age", "The rise", "Remarks", "Weight"]
ROWS = [
    [7001, "Maud Tarn", "maud@example.org", "Gull", 34, "Strongly oppose", "Ring 01632 960123", 3],
    [7002, "Ivo Lark", "ivo@example.org", "Gull", 61, "Oppose", "I work nights", 1],
    [7003, "Edda Finch", "edda@example.org", "Alder", 45, "Support", "", 0.5],
    [7004, "Osk Wren", "osk@example.org", "Alder", 29, "Not sure", "", 0.5],
]


@pytest.fixture(autouse=True)
def _drafts(tmp_path):
    write_drafts(tmp_path)


def save(path, rows):
    if path.suffix == ".csv":
        path.write_text("\n".join(",".join(map(str, row)) for row in rows))
        return
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def cast_of(folder):
    with (folder / "cast.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def shares(output):
    return {s["segment"]: round(s["share"], 2) for s in json.loads(output.stdout)["segments"]}


@pytest.mark.parametrize("name", ["survey.csv", "survey.xlsx"])
def test_each_row_is_a_person_with_their_answers_and_weight_and_nothing_that_identifies_them(
    greenroom, server, tmp_path, name
):
    save(tmp_path / name, [HEADER, *ROWS])
    server.script["reaction"] = lambda call: scripts.at_level(call, "Gull" not in call.user)
    output = greenroom(*PRETEST, "--audience", name)
    assert shares(output) == {"Town: Gull": 0.8, "Town: Alder": 0.2}
    assert json.loads(output.stdout)["drafts"]["kind"]["support"] == 20
    stances = [agent["stance"] for agent in cast_of(tmp_path / "pretest")]
    assert stances == ["strongly against", "against", "for", "undecided"]
    assert any("I work nights" in call.user for call in server.asked("reaction"))
    assert not server.asked("life", "segments")
    sent = "".join(call.prompt for call in server.calls).encode()
    kept = b"".join(
        path.read_bytes() for path in (tmp_path / "pretest").iterdir() if path.is_file()
    )
    for secret in (b"Maud Tarn", b"example.org", b"01632 960123"):
        assert secret not in sent + kept
    assert b"7001" not in sent


def test_a_survey_that_asked_the_other_way_round_is_turned(greenroom, server, tmp_path):
    save(tmp_path / "survey.csv", [HEADER, *ROWS])
    server.script["opinion_side"] = lambda call: {"answer": {"agree": 0.9, "disagree": 0.1}}
    greenroom(*PRETEST, "--audience", "survey.csv")
    assert cast_of(tmp_path / "pretest")[0]["stance"] == "strongly for"


def test_a_row_of_totals_is_nobody(greenroom, tmp_path):
    rows = [["Town", "Age", "Weight"], ["Alder", 30, 1], ["Birch", 40, 3], ["Total", 70, 4]]
    save(tmp_path / "people.csv", rows)
    output = greenroom(*PRETEST, "--audience", "people.csv")
    assert (json.loads(output.stdout)["people"], "line 4 sums up" in output.stderr) == (2, True)


def test_a_large_table_is_sampled_by_any_column_and_small_groups_are_marked(greenroom, tmp_path):
    random = Random(0)
    rows = [[random.choice(["north", "south"]), "yes" if n < 20 else "no"] for n in range(2000)]
    save(tmp_path / "customers.csv", [["Region", "Wheelchair"], *rows])
    options = ("--audience", "customers.csv", "--segment-by", "wheelchair", "--people", 24)
    output = greenroom(*PRETEST, *options)
    assert shares(output) == {"Wheelchair: yes": 0.01, "Wheelchair: no": 0.99}
    groups = {
        s["segment"]: (s["people"], s["small"]) for s in json.loads(output.stdout)["segments"]
    }
    assert groups == {"Wheelchair: yes": (6, True), "Wheelchair: no": (18, False)}


@pytest.mark.parametrize("audience", ["Parents 75%, Staff 25%", "segments.csv", "segments.yaml"])
def test_segments_with_shares(greenroom, tmp_path, audience):
    save(
        tmp_path / "segments.csv",
        [["Segment", "Share"], ["Parents", "75%"], ["Staff", "25%"], ["Total", "100%"]],
    )
    (tmp_path / "segments.yaml").write_text(
        "segments: [{name: Parents, share: 3}, {name: Staff, share: 1}]"
    )
    output = greenroom(*PRETEST, "--audience", audience, "--people", 8)
    assert shares(output) == {"Parents": 0.75, "Staff": 0.25}


def test_a_sentence_steers_the_groups_that_the_model_proposes(greenroom, server):
    greenroom(*PRETEST, "--audience", "parents of infants in the north", "--people", 4)
    [call] = server.asked("segments")
    assert "parents of infants in the north" in call.user


def test_a_study_takes_the_same_audience(greenroom, server, tmp_path):
    save(tmp_path / "survey.csv", [HEADER, *ROWS])
    greenroom("run", EXAMPLE, "--audience", "survey.csv", "--rounds", 2, "--out", "study")
    public = [a for a in exported(tmp_path / "study", "summary")["agents"] if not a["stakeholder"]]
    assert [agent["segment"] for agent in public] == ["Town: Gull"] * 2 + ["Town: Alder"] * 2
    assert any("I work nights" in call.user for call in server.asked("poll"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--audience", "survy.csv"], "survy.csv does not exist"),
        (["--audience", "survey.csv", "--segment-by", "Towns"], "Did you mean `Town`?"),
        (["--audience", "survey.csv", "--segment-by", "Email"], "no column `Email` in use"),
        (["--audience", "heavy.csv"], "the weight `heavy` is not a number"),
        (["--segment-by", "Town"], "goes with --audience"),
    ],
)
def test_a_mistake_is_named_before_any_call(greenroom, server, tmp_path, options, message):
    save(tmp_path / "survey.csv", [HEADER, *ROWS])
    save(tmp_path / "heavy.csv", [HEADER, [*ROWS[0][:-1], "heavy"]])
    assert message in greenroom(*PRETEST, *options, status=2).stderr
    assert not server.calls
