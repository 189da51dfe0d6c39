import re

import pytest

from greenroom._inputs import gather
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Role
from tests.support.command import ROOT


@pytest.fixture
def study(tmp_path):
    for name in ("background.md", "board-memo.md", "draft-b.md", "pack/background.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"Harbor Transit wrote {name}.")

    def read(yaml, **options):
        (tmp_path / "study.yaml").write_text(yaml)
        return gather([tmp_path / "study.yaml"], None, options)

    return read


def test_the_manuals_study_file_is_valid(study):
    [yaml] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/study-file.md").read_text(), re.DOTALL)
    read = study(yaml)
    assert [document.role for document in read.documents] == list(Role)
    assert read.named == ["Harbor Transit"]
    assert len(read.plan.runs) == len(read.plan.variants) * read.plan.replicates > 1


def test_options_win_over_the_file(study):
    plan = study("documents: [background.md]\nagents: 30\nseed: 4", agents=8, seed=None).plan
    assert (plan.agents, plan.seed) == (8, 4)


@pytest.mark.parametrize("blank", ["", "~", "null"])
def test_a_blank_value_is_an_absent_one(study, blank):
    plan = study(f"documents: [background.md]\nproposition: {blank}\nagents: {blank}").plan
    assert (plan.proposition, plan.agents) == (None, 12)


def test_events_outside_a_variant_happen_in_every_variant(study):
    variants = study(
        "documents: [background.md]\n"
        "events: [{round: 1, author: Harbor Transit, text: First.}]\n"
        "variants: {no: , 2027: {events: [{round: 2, author: Harbor Transit, text: Second.}]}}"
    ).plan.variants
    texts = {name: [event.text for event in events] for name, events in variants.items()}
    assert texts == {"no": ["First."], "2027": ["First.", "Second."]}


def test_files_that_share_a_name_stay_apart(study):
    read = study("documents: [pack, {path: background.md, private: [Harbor Transit]}]")
    assert len({document.name for document in read.documents}) == 2


EVENT = "documents: [background.md]\nevents: [{{{}}}]"


@pytest.mark.parametrize(
    ("yaml", "message"),
    [
        ("", "not a study file"),
        ("agents: 5", "`documents` must list"),
        ("documents: [background.md\nagents: 5", "line 2"),
        ("documents: [background.md]\nagnets: 5", "agnets: no such key"),
        ("documents: [background.md]\nagents: many", "agents: .*integer"),
        ("documents: [background.md]\nplatforms: [forum]", "platforms.*microblog"),
        (
            "documents: [background.md]\ndocuments: [draft-b.md]",
            "line 2: `documents` is given twice",
        ),
        ("documents: [{path: board-memo.md, private: []}]", "private"),
        ("documents: [{path: board-memo.md, private: }]", "private"),
        ("documents: [{path: board-memo.md, private: null}]", "private"),
        ("documents: [{path: board-memo.md, privat: [Harbor Transit]}]", "privat: no such key"),
        ("documents: [{path: board-memo.md, private: [Harbor Transit]}]", "No document is public"),
        ("documents: [pack, {path: pack/background.md, private: [A]}]", "different audiences"),
        (EVENT.format("round: 1, author: A, announcement: background.md"), "different audiences"),
        (EVENT.format("round: 9, author: Harbor Transit, text: x"), "ends after round 4"),
        (EVENT.format("round: 1, author: Harbour Transit, text: x"), "Harbour Transit, but no"),
        (EVENT.format("round: 1, author: Harbor Transit"), "either `text` or `announcement`"),
        (EVENT.format("round: 1, author: Harbor Transit, text: x") + "\nagents: 2", "too few"),
    ],
)
def test_a_mistake_in_a_study_file_is_explained(study, yaml, message):
    with pytest.raises(BadInput, match=message):
        study(yaml)


def test_read_prints_the_text_with_no_model(greenroom, tmp_path):
    (tmp_path / "note.md").write_text("# Fares\nThey **rise**\nsoon.")
    assert greenroom("read", "note.md", llm_url=None).stdout == "Fares\n\nThey rise soon.\n"
