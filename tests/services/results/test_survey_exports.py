"""One survey, as each tool exports it."""

import csv
import json

import pytest

from greenroom._spec.audience import read_audience
from greenroom._spec.cast_file import read_cast
from greenroom_adapters.documents.reader import Reader
from tests.support.documents import read_survey, workbook

STATEMENTS = [f"Route {n} should be cheaper" for n in range(8)]
LEAD = "How far do you agree with each of these?"
OFTEN = "Thinking about an ordinary week in the last twelve months, " * 3 + "how often do you ride?"
LABELS = ("Strongly agree", "Disagree", "Agree", "Not applicable")
PEOPLE = [[("Daily", "Rarely")[n % 2], *(LABELS[(n + k) % 4] for k in range(8))] for n in range(12)]
TIME, PLACE = "2030-01-02 10:00:00", "51.5"
TAGS = ["StartDate", "Status", "Progress", "ResponseId", "LocationLatitude", "UserLanguage"]
NAMES = [
    "Start Date",
    "Response Type",
    "Progress",
    "Response ID",
    "Location Latitude",
    "User Language",
]


def qualtrics(questions, people, tags=None, ids=True):
    tags = tags or [f"Q{n}" for n in range(len(questions))]
    return [
        [*TAGS, *tags],
        [*NAMES, *questions],
        *[[json.dumps({"ImportId": tag}) for tag in (*TAGS, *tags)]] * ids,
        [TIME, "Survey Preview", 100, "R_0", PLACE, "EN", *people[0]],
        *([TIME, "IP Address", 100, f"R_{n}", PLACE, "EN", *row] for n, row in enumerate(people)),
    ]


MATRIX = [OFTEN, *(f"{LEAD} - {statement}" for statement in STATEMENTS)]
EXPORTS = {
    "qualtrics.csv": qualtrics(MATRIX, PEOPLE),
    "qualtrics.xlsx": qualtrics(MATRIX, PEOPLE, ids=False),
    **dict.fromkeys(
        ("surveymonkey.csv", "surveymonkey.xlsx"),
        (
            ["Respondent ID", "Collector ID", "Start Date", OFTEN, LEAD, *[""] * 7],
            ["", "", "", "Response", *STATEMENTS],
            *([1000 + n, 77, TIME, *row] for n, row in enumerate(PEOPLE)),
        ),
    ),
    "google.csv": [
        ["Informazioni cronologiche", OFTEN, *(f"{LEAD} [{each}]" for each in STATEMENTS)],
        *(["02/01/2030 10.00.00", *row] for row in PEOPLE),
    ],
    "microsoft.xlsx": [
        [
            "ID",
            "Start time",
            "Completion time",
            "Email",
            "Name",
            "Total points",
            OFTEN,
            *STATEMENTS,
        ],
        *([n, TIME, TIME, "anonymous", "", 0, *row] for n, row in enumerate(PEOPLE)),
    ],
}


def saved(path, rows):
    if path.suffix == ".xlsx":
        path.write_bytes(workbook(Sheet=rows))
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return path


@pytest.mark.parametrize("name", EXPORTS)
def test_a_backtest_reads_it_as_it_reads_a_clean_one(tmp_path, name):
    clean = read_survey(
        saved(tmp_path / "a.csv", [[OFTEN, *STATEMENTS], *PEOPLE]), None, Reader(print)
    )
    assert read_survey(saved(tmp_path / name, EXPORTS[name]), None, Reader(print)) == clean
    assert (clean.statements, len(clean.people)) == (STATEMENTS, 12)
    assert clean.people[0].about == (f"{OFTEN}: Daily",)
    assert len(clean.people[0].agrees) == 6


@pytest.mark.parametrize("name", EXPORTS)
def test_an_audience_has_the_answers_and_nothing_of_the_tools(tmp_path, name):
    audience = read_audience(saved(tmp_path / name, EXPORTS[name]), Reader(print))
    assert [list(person.answers) for person in audience.people] == PEOPLE
    assert audience.columns[0] == OFTEN
    assert STATEMENTS[7] in audience.columns[8]


@pytest.mark.parametrize("tags", [["name", "age"], ["Q1", "Q2"]])
def test_a_cast_has_no_header_or_preview_among_its_agents(tmp_path, tags):
    rows, said = qualtrics(["Name", "Age"], [["Ada Li", 41], ["Bo Chen", 30]], tags), []
    cast = read_cast(saved(tmp_path / "cast.csv", rows), Reader(said.append))
    assert [(row.name, row.age) for row in cast] == [("Ada Li", 41), ("Bo Chen", 30)]
    assert "1 of the rows are previews" in said[-1]


def test_yes_and_no_keep_the_question_that_they_answer(tmp_path):
    header = [f"Do you oppose this? - {statement}" for statement in STATEMENTS]
    rows = [header, *([("Yes", "No")[(n + k) % 2] for k in range(8)] for n in range(12))]
    assert read_survey(saved(tmp_path / "a.csv", rows), None, Reader(print)).statements == header


def test_the_model_orders_unfamiliar_labels_once_and_the_command_shows_how(
    greenroom, server, tmp_path
):
    meant = {"Tout à fait": "strongly agree", "Pas du tout": "strongly disagree", "Plutôt": "agree"}
    meant["Sans avis"] = "neither, or no answer"
    server.script["answer_labels"] = lambda call: {
        field: next(to for label, to in meant.items() if label in field) for field in call.fields
    }
    french = dict(zip(LABELS, meant, strict=True))
    saved(tmp_path / "en.csv", [STATEMENTS, *(row[1:] for row in PEOPLE)])
    saved(
        tmp_path / "fr.csv", [STATEMENTS, *([french[cell] for cell in row[1:]] for row in PEOPLE)]
    )
    english, result = (
        greenroom("backtest", f"{code}.csv", "--people", 2, "--json") for code in ("en", "fr")
    )
    assert json.loads(result.stdout)["statements"] == json.loads(english.stdout)["statements"]
    assert len(server.asked("answer_labels")) == 1
    assert "“Pas du tout” as strongly disagree; “Sans avis” as neither" in " ".join(
        result.stderr.split()
    )


def test_a_column_for_each_option_is_one_statement(tmp_path):
    options = ("Agree", "Disagree")
    rows = [
        ["Respondent ID", "Where do you live?", LEAD, *[""] * 15],
        ["", "Response", *(f"{each} - {option}" for each in STATEMENTS for option in options)],
        *([n, "Yes", *[["Agree", ""], ["", "Disagree"]][n % 2] * 8] for n in range(12)),
    ]
    survey = read_survey(saved(tmp_path / "a.csv", rows), None, Reader(print))
    assert (survey.statements, survey.shares()[0]) == (STATEMENTS, 0.5)


def test_a_postcode_under_a_long_question_stays_out_of_an_audience(tmp_path):
    header = ["Town", "Please enter your home postcode for the prize draw"]
    rows = [header, *(["Aldmoor", f"PO{n} 4AB" * (n % 3 == 0)] for n in range(30))]
    assert read_audience(saved(tmp_path / "a.csv", rows), Reader(print)).columns == ("Town",)
