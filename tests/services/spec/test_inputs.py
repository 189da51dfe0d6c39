import re
from dataclasses import is_dataclass
from typing import get_args

import pytest

from greenroom._spec.inputs import gather
from greenroom._spec.study_file import StudyFile
from greenroom._spec.typed import keys
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Role
from tests.support.command import ROOT
from tests.support.parts import READER


@pytest.fixture
def study(tmp_path):
    for name in ("background.md", "board-memo.md", "draft-b.md", "pack/background.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"Harbor Transit wrote {name}.")

    def read(yaml, **options):
        (tmp_path / "study.yaml").write_text(yaml)
        return gather([tmp_path / "study.yaml"], None, options, READER)

    return read


def test_the_manuals_study_file_is_valid(study):
    [yaml, *_] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/debate.md").read_text(), re.DOTALL)
    read = study(yaml)
    assert [document.role for document in read.documents] == list(Role)
    assert list(read.given.stakeholders) == ["Harbor Transit"]
    assert len(read.plan.runs) == len(read.plan.variants) * read.plan.replicates > 1


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda p: p.name)
def test_each_example_is_valid(path):
    assert gather([path], None, {}, READER).plan.question


def test_the_manual_gives_every_key_of_the_study_file():
    def names(kind):
        for name, inner in keys(kind).items() if is_dataclass(kind) else ():
            yield name
            yield from names(inner)
        for inner in get_args(kind):
            yield from names(inner)

    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert {name for name in names(StudyFile) if f"`{name}`" not in manual} == set()


def test_a_study_lasts_72_hours_in_half_hours_from_a_morning_unless_it_says_otherwise(study):
    plan = study(ONE).plan
    assert (plan.rounds, plan.rules.clock.time(1).hour) == (144, 9)
    assert study(ONE + "hours: 6\nclock: {minutes_per_round: 120}").plan.rounds == 3
    assert study(ONE + "hours: 6", rounds=5).plan.rounds == 5


def test_options_win_over_the_file(study):
    plan = study("documents: [background.md]\nagents: 30\nseed: 4", agents=8, seed=None).plan
    assert (plan.agents, plan.seed) == (8, 4)


@pytest.mark.parametrize("blank", ["", "~", "null"])
def test_a_blank_value_is_an_absent_one(study, blank):
    plan = study(f"documents: [background.md]\nproposition: {blank}\nagents: {blank}").plan
    assert (plan.proposition, plan.agents) == (None, 24)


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


ONE = "documents: [background.md]\n"
CREW = "\ncast: {segments: [{name: Crew}]}"
EVENT = "documents: [background.md]\nevents: [{{{}}}]"


@pytest.mark.parametrize(
    ("yaml", "message"),
    [
        ("# Nothing yet", "needs keys"),
        ("agents: 5", "`documents` must list"),
        ("documents: [background.md\nagents: 5", "line 2"),
        (
            "documents: [background.md]\nagnets: 5",
            "line 2: agnets: no such key. Did you mean `agents`",
        ),
        ("documents: [background.md]\nagents: many", "line 2: agents: .*integer"),
        ("documents: [background.md]\nplatforms: [froum]", "platforms.*Did you mean `forum`"),
        (
            "documents: [background.md]\ndocuments: [draft-b.md]",
            "line 2: documents: given twice",
        ),
        ("documents: [{path: board-memo.md, private: []}]", "private"),
        ("documents: [{path: board-memo.md, private: }]", "private"),
        ("documents: [{path: board-memo.md, private: null}]", "private"),
        (f"documents: [{'a' * 300}.md]", "name too long"),
        ("events: [{round: 1, news: Fares rise, and boats go.}]", "comma in it needs quotation"),
        ("documents: [{path: board-memo.md, privat: [Harbor Transit]}]", "privat: no such key"),
        ("documents: [{path: board-memo.md, private: [Harbor Transit]}]", "No document is public"),
        ("documents: [pack, {path: pack/background.md, private: [A]}]", "different audiences"),
        (EVENT.format("round: 1, author: A, announcement: background.md"), "different audiences"),
        (EVENT.format("round: 145, author: Harbor Transit, text: x"), "ends after round 144"),
        (EVENT.format("round: 1, author: Harbour Transit, text: x"), "Harbour Transit, but no"),
        (EVENT.format("round: 1, author: Harbor Transit"), "needs one of `text`"),
        (EVENT.format("round: 1, author: Harbor Transit, text: x") + "\nagents: 2", "too few"),
        (ONE + "mind: {impulses: {write: 0}}", "nobody has anything to answer"),
        (ONE + "mind:\n  impulses:\n    anser: 1", "line 4: mind > impulses > anser: .*`answer`"),
        (ONE + "microblog:\n\n  echo-chamber: -1", "line 4: microblog > echo_chamber: .*0"),
        (ONE + "microblog: {recency: .nan}", "line 2: microblog > recency"),
        (ONE + "microblog: {recency: nan}", "line 2: microblog > recency"),
        (ONE + "microblog: 3", "line 2: microblog"),
        (ONE + "seed: [1]", "line 2: seed: this is not the place for a list"),
        (ONE + "models: {turn: small}", "line 2: models > turn: .*`turns`"),
        (ONE + "variants:\n  a:\n    event: []", "line 4: variants > a > event: .*`events`"),
        (ONE + "cast:\n  segments:\n  - {name: A, stances: {agains: 1}}", "line 4: .*`against`"),
        (ONE + "cast:\n  segments:\n  - {share: 1}", "line 4: .*name: Field required"),
        (ONE + "cast: {segments: [{name: A, ages: [60, 20]}]}", "line 2: .*youngest first"),
        (ONE + "cast: {stakeholders: {Nobody: {goal: x}}}", "Nobody, but no"),
        (ONE + "clock: {timezone: Mars/Olympus}", "line 2: clock > timezone"),
        (ONE + "clock: {hourly_activity: [1, 1]}", "line 2: .*24"),
        (ONE + "hours: 3\nrounds: 3", "not both"),
        (ONE + "open_question: yes", "needs a `question`"),
        (ONE + "platforms: backchannel\nevents: {round: 1}", "line 3: events"),
        (ONE + "platforms: backchannel\nevents: [{round: 1, rumour: x}]", "agents can post on"),
        (EVENT.format("round: 1, news: x, platform: square"), "cannot post"),
        (EVENT.format("round: 1, news: x, to: random"), "only a `rumour`"),
        (EVENT.format("round: 1, rumour: x, to: best_conected"), "Did you mean `best_connected`"),
        (EVENT.format("round: 1, rumour: x, count: 25"), "there are 24"),
        (EVENT.format("round: 1, rumour: x, to: Crew") + CREW, "is a segment"),
        (EVENT.format("round: 1, rumour: x, segment: Crow") + CREW, "Did you mean `crew`"),
        (ONE + "square: {last: 2}", "`square` does nothing"),
        (ONE + "network: {threshold: 0.5, mutual: yes}", "(?s)`threshold` does.*`mutual` does"),
        (ONE + "clock: {start: 0900}", "line 2: clock > start: needs a date"),
        (EVENT.format("round: 1, rumour: x, to: Harbor Transit, count: 2"), "no `count`"),
    ],
)
def test_a_mistake_in_a_study_file_is_explained(study, yaml, message):
    with pytest.raises(BadInput, match=message):
        study(yaml)


def test_read_prints_the_text_with_no_model(greenroom, tmp_path):
    (tmp_path / "note.md").write_text("# Fares\nThey **rise**\nsoon.")
    assert greenroom("read", "note.md", llm_url=None).stdout == "Fares\n\nThey rise soon.\n"


def test_read_names_the_encoding_that_it_took_and_takes_another(greenroom, tmp_path):
    text = "Цены на паром вырастут в июне."
    (tmp_path / "note.txt").write_bytes(text.encode("cp1251"))
    guessed = greenroom("read", "note.txt")
    assert (guessed.stdout, "Windows-1251" in guessed.stderr) == (f"{text}\n", True)
    other = text.encode("cp1251").decode("koi8-r")
    assert greenroom("read", "note.txt", "--encoding", "koi8-r").stdout == f"{other}\n"


def test_each_document_of_a_study_can_have_its_own_encoding(study, tmp_path):
    texts = {"cp1251": "Цены вырастут.", "cp1253": "Οι τιμές ανεβαίνουν."}
    for encoding, text in texts.items():
        (tmp_path / f"{encoding}.txt").write_bytes(text.encode(encoding))
    listed = ", ".join(f"{{path: {name}.txt, encoding: {name}}}" for name in texts)
    assert [d.text for d in study(f"documents: [{listed}]").documents] == [*texts.values()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_study_file_from_windows_reads_the_same(study, tmp_path, encoding):
    yaml = (
        "documents:\n  - pack\\background.md\nquestion: >\n  Is £3\n  too much?\n"
        "variants:\n  no:\n  2027:\n  1.10:\n  null:\n"
    )
    plan = study(yaml).plan
    assert (plan.question, [*plan.variants]) == ("Is £3 too much?", ["no", "2027", "1.10", "null"])
    (tmp_path / "study.yaml").write_bytes(yaml.replace("\n", "\r\n").encode(encoding))
    assert gather([tmp_path / "study.yaml"], None, {}, READER).plan == plan


def test_aliases_and_merges_repeat_what_they_name(study):
    variants = study(
        ONE + "variants:\n  early: {events: [&sorry {round: 1, news: They are sorry.}]}\n"
        "  same: {events: [*sorry]}\n  late: {events: [{<<: *sorry, round: 5}]}"
    ).plan.variants
    assert [(e.round, e.text) for [e] in variants.values()] == [
        (round, "They are sorry.") for round in (1, 1, 5)
    ]


LAUGHS = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
LIMITS = {
    "nesting": (ONE + "mind: " + "[" * 100_000, "line 2: this is nested more than 20 deep"),
    "aliases": ("a0: &a0 x\n" + LAUGHS, "line 7: with its aliases written out"),
    "long aliases": (f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 10}]", "5,000,000 characters"),
    "a loop": ("mind: &a {mind: *a}", "no `&a` ends above"),
    "size": (ONE + "#" * 1_000_000, "larger than 1 MB"),
    "agents": (ONE + "agents: 1000001", "line 2: agents: .* 1000000"),
    "rounds": (ONE + "rounds: 10001", "line 2: rounds: .* 10000"),
    "hours": (ONE + "hours: 5001", "10,000"),
    "replicates": (ONE + "replicates: 1001", "line 2: replicates: .* 1000"),
    "variants": (ONE + "variants:\n" + "".join(f"  v{n}:\n" for n in range(101)), "most 100"),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_study_file_beyond_a_limit_is_refused(study, limit):
    yaml, message = LIMITS[limit]
    with pytest.raises(BadInput, match=message):
        study(yaml)


@pytest.mark.parametrize("option", ["--agents", "--rounds", "--replicates"])
def test_an_option_beyond_its_limit_is_refused_before_anything_starts(greenroom, server, option):
    said = greenroom("run", "--text", "Fares rise.", option, 10**12, "--out", "s", status=2).stderr
    assert (option in said, server.calls) == (True, [])
