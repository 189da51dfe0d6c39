"""Cast, tie and ontology files, as people save them."""

import pytest

from greenroom._spec.cast_file import Edge, cast_csv, read_cast, read_edges
from greenroom._spec.inputs import gather
from greenroom._spec.ontology_file import read_ontology
from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.cast.profile import Row
from greenroom_simulation.errors import BadInput
from tests.support.command import EXAMPLE
from tests.support.documents import workbook
from tests.support.parts import READER, agent


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,stance,activity,interests\nZoë,strongly for,0.25,boats | tides\n", "utf-8"),
        ("```csv\nname,stance,activity,interests\nZoë,strongly for,0.25,boats|tides\n```", "utf-8"),
        (
            "Our panel\r\n\r\nName;Stance;Activity;Interests\r\n;;;\r\n"
            "Zoë;Strongly For;0,25;boats|tides",
            "utf-8-sig",
        ),
        (
            "interests\tname\tactivity\tstance\t\nboats|tides\t Zoë \t25%\tstrongly_for\t\n",
            "utf-16",
        ),
        (
            "sep=;\rNAME;STANCE;ACTIVITY;INTERESTS\r\rZoë\u00a0;STRONGLY FOR;,25;boats|tides",
            "cp1252",
        ),
    ],
)
def test_a_cast_file_reads_the_same_however_it_was_saved(saved, text, encoding):
    expected = Row(
        name="Zoë", stance=Stance.STRONGLY_FOR, activity=0.25, interests=("boats", "tides")
    )
    assert read_cast(saved(text, encoding=encoding), READER) == [expected]


def test_a_workbook_reads_as_csv_does_and_each_table_finds_its_sheet(saved, tmp_path):
    people = [
        ["Name", "Stakeholder", "Age", "Activity"],
        ["Zoë", True, 41.0, 0.1 + 0.2],
        [],
        [2027],
    ]
    ties = [[None, "Source", "Target", "Strength"], [None, "Zoë", 2027, "0,5"]]
    book = tmp_path / "Panel.XLSX"
    book.write_bytes(
        workbook(Notes=[["Read me"]], Ties=ties, Cast=[["Our panel"], [], *people, [7, False]])
    )
    text = "name,stakeholder,age,activity\nZoë,yes,41,0.3\n2027,,,\n7,no,,"
    assert read_cast(book, READER) == read_cast(saved(text), READER)
    assert read_edges(book, READER) == [Edge("Zoë", "2027", "follows", 0.5)]


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [
        ("a.xlsx", "=1+1", "cell B2 of Cast: this formula has no saved result"),
        ("a.xlsx", "#REF!", "a.xlsx, sheet Cast, row 2: age"),
        ("a.csv", 40, "really an Excel workbook"),
    ],
)
def test_a_mistake_in_a_workbook_is_explained_with_its_place(tmp_path, name, cell, message):
    (tmp_path / name).write_bytes(workbook(Cast=[["name", "age"], ["Ann", cell]]))
    with pytest.raises(BadInput, match=message):
        read_cast(tmp_path / name, READER)


def test_a_column_of_notes_and_a_footer_are_left_out_and_named(saved):
    said = []
    text = "name,age,Notes\nAnn,40,ring her\nBob,50,\n\nExported on 3 May,,\n"
    assert [row.name for row in read_cast(saved(text), Reader(said.append))] == ["Ann", "Bob"]
    assert said[0].endswith("line 1: these columns are not used: Notes.")
    assert "line 5: from here on is taken for a footer" in said[1]


def test_an_exported_cast_holds_no_formula_and_reads_back_unchanged(saved):
    member = agent(0, bio="=1+1", reason='\'@home, "they" said', goal="-5% or nothing")
    text = cast_csv([member])
    assert ",=" not in text
    [row] = read_cast(saved(text), READER)
    assert row.over(agent(0)) == member


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_cast, "name,stnace\nA,for", "line 1: .*`stnace`. Did you mean `stance`"),
        (read_cast, "name,stance\nA,for\nB,agianst", "line 3: stance: .*`against`"),
        (read_cast, "name,activity\nA,7", "line 2: activity"),
        (read_cast, "name\nAnn\nANN", "line 3: ANN is given twice"),
        (read_cast, "name,bio\nA,one, two", "line 2: a cell has no column"),
        (read_cast, 'name,bio\nA,"open\nB,x', "line 2: .*quotes"),
        (read_cast, "stakeholder\nyes", "needs a name"),
        (read_cast, "name,age\n", "no rows"),
        (read_cast, "", "is empty"),
        (read_edges, "Ann,Bob", "needs a header.*source, target"),
        (read_edges, "source,target\nAnn,ann", "line 2: .*itself"),
        (read_edges, "source,target\nAnn,", "line 2: target"),
        (read_ontology, "types:\n- {name: mayor, kind: persn}", "line 2: .*`person`"),
        (read_ontology, "types: []\nrelations: [{name: owns, sources: prson}]", "mean `person`"),
        (read_ontology, "types: [{name: person, kind: place}]", "of the kind person"),
    ],
)
def test_a_mistake_is_explained_with_its_line(saved, read, text, message):
    with pytest.raises(BadInput, match=message):
        read(saved(text), READER)


def test_a_tie_needs_only_its_two_ends(saved):
    assert read_edges(saved("Source;Target\nAnn;Bob"), READER) == [
        Edge("Ann", "Bob", "follows", 0.5, 0)
    ]


@pytest.mark.parametrize(
    ("rows", "keys", "size"),
    [
        ("A,no\nB,no\nC,no", "", (6, 3)),
        ("A,no\nB,no\nC,no", "events: [{round: 1, rumour: x, to: b}]", (6, 3)),
        ("A,yes\nB,no\nC,no", "events: [{round: 1, author: Harbor Transit, text: x}]", (4, 0)),
        ("A,yes", "agents: 9", (9, 0)),
    ],
)
def test_a_cast_file_gives_the_public_or_the_stakeholders_or_both(saved, rows, keys, size):
    saved(f"name,stakeholder\n{rows}", "cast.csv")
    study = saved(f"documents: {EXAMPLE}\ncast: {{file: cast.csv}}\n{keys}", "study.yaml")
    plan = gather([study], None, {}, READER).plan
    assert (plan.agents, plan.places) == size
    if "B" in rows:
        with pytest.raises(BadInput, match="Leave `agents` out"):
            gather([study], None, {"agents": 2}, READER)
