from collections import Counter
from dataclasses import replace

import pytest
from faker.providers.person.en_US import Provider

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.cast.casting import Caster, Casting
from greenroom_simulation.cast.profile import CastRules, Profile, Row, Segment
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.knowledge import Entity, Fact, Knowledge, Passage, Role
from tests.support import scripts
from tests.support.model_server import Raw
from tests.support.parts import Quiet, passages, with_client

TEXT = (
    "Ada Lone lives here. The Pier Union opposes Harbor Transit. "
    "Elena Marsh leads Harbor Transit. Gull Island is far."
)
NAMES = ("Ada Lone", "Pier Union", "Harbor Transit", "Elena Marsh", "Gull Island")
KNOWLEDGE = Knowledge(
    passages(TEXT),
    [
        Entity(id, name, "body" if id in (1, 2) else "thing", id != 4, True, (name,), (0,))
        for id, name in enumerate(NAMES)
    ],
    [Fact(1, "opposes", 2, "", 0), Fact(3, "leads", 2, "", 0)],
)
BRIEF = Brief(("Fares rise.",), "The rise is right.", "Harbor Transit", whole=True)


def cast(server, size, required=(), knowledge=KNOWLEDGE, brief=BRIEF, public=(), **rules):
    required = required if isinstance(required, dict) else dict.fromkeys(required, Profile())
    places = min(size // 2, size - 2)
    casting = Casting(size, places, 0, required, public, CastRules(**rules), institutions={"body"})
    built = with_client(
        server, lambda c: Caster(c.model, knowledge, brief, casting, Quiet()).cast()
    )
    return built.agents


def the_public(agents):
    return [agent for agent in agents if not agent.stakeholder]


def stakeholders(agents):
    return {agent.name: agent for agent in agents if agent.stakeholder}


def test_every_entity_that_can_speak_is_cast_when_there_is_room(server):
    assert set(stakeholders(cast(server, 20))) == set(NAMES[:4])


ROLES = {
    "Harbor Transit": ("insider", "loud"),
    "Elena Marsh": ("insider", "loud"),
    "Ivo Clerk": ("insider", "loud"),
    "Ada Lone": ("opponent", "quiet"),
    "Ferry Riders": ("no single voice", "loud"),
    "Pier Union": ("opponent", "loud"),
    "Daily Gull": ("press", "ordinary"),
}


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (6, ["Harbor Transit", "Pier Union", "Daily Gull"]),
        (10, ["Harbor Transit", "Pier Union", "Daily Gull", "Ada Lone", "Elena Marsh"]),
        (
            20,
            ["Harbor Transit", "Pier Union", "Daily Gull", "Ada Lone", "Elena Marsh", "Ivo Clerk"],
        ),
    ],
)
def test_the_loudest_opponents_and_the_press_come_before_the_authors_third_voice(
    server, size, expected
):
    server.script["position"] = lambda call: dict(
        zip(("role", "voice", "stance"), (*ROLES[call.speaker], "against"), strict=True)
    )
    entities = [Entity(id, n, "body", True, True, (n,), (0,)) for id, n in enumerate(ROLES)]
    knowledge, brief = Knowledge(passages(TEXT), entities, []), replace(BRIEF, author_side=1)
    assert list(stakeholders(cast(server, size, ["Harbor Transit"], knowledge, brief))) == expected


def test_those_whom_the_study_names_are_cast_however_marginal(server):
    assert list(stakeholders(cast(server, 4, ["ada lone"]))) == ["Ada Lone", "Pier Union"]


@pytest.mark.parametrize("name", ["Mayor Elena Marsh", "The Pier Union"])
def test_a_title_or_an_article_does_not_cast_someone_twice(server, name):
    assert set(stakeholders(cast(server, 20, [name]))) == set(NAMES[:4])


@pytest.mark.parametrize("purpose", ["position", "stakeholder"])
def test_a_stakeholder_that_the_model_cannot_play_gives_way_unless_named(server, purpose):
    server.script[purpose] = lambda call: (
        Raw(None) if call.speaker == "Pier Union" else scripts.SCRIPT[purpose](call)
    )
    agents = cast(server, 8)
    assert [agent.id for agent in agents] == list(range(8))
    found = stakeholders(agents)
    assert "Pier Union" not in found
    with pytest.raises(NoUsableReply):
        cast(server, 8, ["Pier Union"])


def test_one_failed_life_does_not_end_the_study(server):
    server.script["life"] = lambda call: (
        Raw(None) if call.speaker == server.asked("life")[0].speaker else scripts.anything(call)
    )
    assert len(cast(server, 8)) == 8


@pytest.mark.parametrize(
    ("side", "own", "insiders"), [(1, "strongly for", "for"), (-1, "strongly against", "against")]
)
def test_an_author_stands_by_its_statement_whatever_the_model_thinks(server, side, own, insiders):
    server.script["position"] = lambda call: {
        "role": "insider" if call.speaker == "Elena Marsh" else "opponent",
        "voice": "loud",
        "stance": "undecided",
    }
    found = stakeholders(cast(server, 8, brief=replace(BRIEF, author_side=side)))
    assert (found["Harbor Transit"].stance, found["Elena Marsh"].stance) == (own, insiders)


def test_nobody_real_has_a_pseudonym_unless_the_study_gives_one(server):
    found = stakeholders(cast(server, 8, {"Ada Lone": Profile(handle="Gull99")}))
    assert [agent.handle for agent in found.values()] == ["Gull99", "", "", ""]


def test_a_stakeholder_is_grounded_in_its_neighbourhood(server):
    found = stakeholders(cast(server, 8))
    union = found["Pier Union"]
    assert union.stance is Stance.AGAINST
    assert "The Pier Union opposes Harbor Transit." in union.bio
    assert "Ada" not in union.bio
    assert (union.institution, found["Elena Marsh"].institution) == (True, False)
    assert found["Harbor Transit"].influence > union.influence > found["Ada Lone"].influence


@pytest.mark.parametrize("size", [2, 3, 9, 700])
def test_the_cast_has_the_size_asked_for(server, size):
    agents = cast(server, size)
    assert [agent.id for agent in agents] == list(range(size))
    assert len({agent.name for agent in agents}) == size
    assert len(server.asked("life")) <= CastRules().lives


def test_a_document_with_no_speakers_still_gets_a_public(server):
    agents = cast(server, 5, knowledge=Knowledge(KNOWLEDGE.passages, KNOWLEDGE.entities[4:], []))
    assert [agent.stakeholder for agent in agents] == [False] * 5


def test_every_member_of_the_public_is_a_whole_person_and_they_differ(server):
    public = the_public(cast(server, 200))
    for trait in ("handle", "voice", "age", "interests", "traits", "goal", "activity", "influence"):
        values = [getattr(member, trait) for member in public]
        assert all(values)
        assert len(set(values)) > 1
    assert all(
        member.occupation and member.bio and member.stake and member.reason for member in public
    )


def test_given_segments_have_their_shares_stances_ages_and_models(server):
    segments = (
        Segment("Nurses", 75, stances={Stance.AGAINST: 2, Stance.FOR: 1}, ages=(30, 35), model="m"),
        Segment("Pilots", 25, bio="You steer.", interests=("tides",), activity=0.1),
    )
    public = the_public(cast(server, 44, segments=segments))
    nurses, pilots = ([m for m in public if m.segment == s.name] for s in segments)
    assert Counter(member.stance for member in nurses) == {Stance.AGAINST: 20, Stance.FOR: 10}
    assert {(m.age in range(30, 36), m.model) for m in nurses} == {(True, "m")}
    assert [(m.bio[:10], m.interests[0], m.activity) for m in pilots] == [
        ("You steer.", "tides", 0.1)
    ] * 10
    assert not server.asked("segments")


def test_a_segments_stances_fill_the_blanks_of_a_given_public(server):
    rows = [Row(segment="riders")] * 8 + [Row(segment="riders", stance=Stance.FOR)]
    segments = (Segment("Riders", stances={Stance.AGAINST: 3, Stance.UNDECIDED: 1}),)
    stances = Counter(m.stance for m in the_public(cast(server, 8, public=rows, segments=segments)))
    assert stances == {Stance.AGAINST: 6, Stance.UNDECIDED: 2, Stance.FOR: 1}


def test_proposed_segments_have_the_sizes_and_the_opinions_proposed(server):
    percents = {"commuters": 60, "taxpayers": 39, "islanders": 1}
    opinions = {"commuters": [50, 25, 25, 0, 0], "taxpayers": [0, 0, 0, 100, 0]}
    server.script["segments"] = scripts.groups(*percents, percents=percents, opinions=opinions)
    public, weights = the_public(cast(server, 24)), Counter()
    for member in public:
        weights[member.segment.lower()] += 100 * member.weight / len(public)
    assert weights == pytest.approx(percents, abs=0.1)
    sides = Counter((member.segment, member.stance.side) for member in public)
    assert (sides["Commuters", -1], sides["Commuters", 1], sides["Taxpayers", 1]) == (8, 0, 8)


def test_a_poll_in_a_private_document_sets_the_opinions_and_its_words_go_no_further(server):
    def from_the_poll(call):
        assert "Quillby" in call.system
        groups = call.fields["opinions"]["anyOf"][1]["properties"]
        return {"opinions": {name: dict.fromkeys(Stance, 0) | {"against": 100} for name in groups}}

    server.script["segment_polls"] = from_the_poll
    memo = Passage(1, "memo", Role.PRIVATE, 0, "The Quillby poll found everyone against.")
    knowledge = replace(KNOWLEDGE, passages=[*KNOWLEDGE.passages, memo])
    assert {m.stance for m in the_public(cast(server, 20, knowledge=knowledge))} == {"against"}
    assert [call.purpose for call in server.calls if "Quillby" in call.prompt] == ["segment_polls"]


def test_a_segment_of_women_has_womens_names(server):
    public = the_public(cast(server, 30, segments=(Segment("Mothers", gender="women"),)))
    assert {member.name.split()[0] for member in public} <= set(Provider.first_names_female)


@pytest.mark.parametrize(
    "group",
    [
        *("Muslim families", "Black residents", "Churchgoers", "Ethnic minorities", "少数民族"),
        *("Multiracial families", "Nonwhite renters", "Quakers", "Chinese Americans"),
    ],
)
def test_a_proposed_segment_never_turns_on_race_or_religion(server, group):
    server.script["segments"] = scripts.groups(
        group, "white-collar staff", "black cab drivers", "racing fans"
    )
    segments = {member.segment for member in the_public(cast(server, 40))}
    assert segments == {"White-collar staff", "Black cab drivers", "Racing fans"}


@pytest.mark.parametrize("lives", [6, 25])
def test_a_public_of_many_segments_costs_a_bounded_number_of_calls(server, lives):
    server.script["life"] = lambda call: (
        scripts.anything(call) | {"reason": f"{call.body['seed']:015}"}
    )
    rows = [Row(segment=f"Ward {n % 40}") for n in range(2000)]
    public = the_public(cast(server, 8, public=rows, lives=lives))
    assert (len(public), len(server.asked("life")) <= lives) == (2000, True)
    assert len({(member.reason, member.stance) for member in public}) == len(server.asked("life"))


@pytest.mark.parametrize(("pilots", "told"), [(0, True), (8, False)])
def test_a_shared_reason_speaks_of_a_job_only_if_all_have_it(server, pilots, told):
    jobs = ["nurse"] * 12 + ["pilot"] * pilots
    rows = [Row(segment="Staff", stance=Stance.FOR, occupation=job) for job in jobs]
    public = the_public(cast(server, 8, public=rows, lives=6))
    assert [member.occupation for member in public] == jobs
    assert ["nurse" in call.user for call in server.asked("life")] == [told] * 6


def test_what_is_given_of_a_stakeholder_is_not_asked_and_its_secret_is_in_no_prompt(server):
    profile = Profile(stance=Stance.STRONGLY_FOR, secrets=("We are broke.",), extraversion=1)
    union = stakeholders(cast(server, 8, {"The Pier Union": profile}))["Pier Union"]
    assert (union.stance, union.traits.extraversion) == (Stance.STRONGLY_FOR, 1)
    assert union.secrets == ("We are broke.",)
    assert "Pier Union" not in [call.speaker for call in server.asked("position")]
    assert not any("broke" in call.prompt for call in server.calls)
