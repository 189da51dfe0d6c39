from collections import Counter

import pytest

from greenroom_simulation.brief import Brief, write_brief
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.cast.casting import Caster, Casting
from greenroom_simulation.cast.profile import CastRules, Profile, Row, Segment
from greenroom_simulation.cast.stakeholders import stances
from greenroom_simulation.errors import GreenroomError, NoUsableReply
from greenroom_simulation.knowledge import Entity, Fact, Knowledge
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
BRIEF = Brief(("Fares rise.",), "The rise is right.")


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


def test_the_most_central_are_cast_when_there_are_too_many(server):
    assert list(stakeholders(cast(server, 4))) == ["Harbor Transit", "Pier Union"]


def test_those_whom_the_study_names_are_cast_however_marginal(server):
    assert list(stakeholders(cast(server, 4, ["ada lone"]))) == ["Ada Lone", "Harbor Transit"]


@pytest.mark.parametrize("name", ["Mayor Elena Marsh", "The Pier Union"])
def test_a_title_or_an_article_does_not_cast_someone_twice(server, name):
    assert set(stakeholders(cast(server, 20, [name]))) == set(NAMES[:4])


@pytest.mark.parametrize("purpose", ["stance", "stakeholder"])
def test_a_stakeholder_that_the_model_cannot_play_gives_way_unless_named(server, purpose):
    server.script[purpose] = lambda call: (
        Raw(None)
        if "Does Pier Union" in call.user or "You are Pier Union" in call.user
        else scripts.SCRIPT[purpose](call)
    )
    agents = cast(server, 8)
    assert [agent.id for agent in agents] == list(range(8))
    found = stakeholders(agents)
    assert "Pier Union" not in found
    with pytest.raises(NoUsableReply):
        cast(server, 8, ["Pier Union"])


def test_one_failed_life_does_not_end_the_study(server):
    server.script["life"] = lambda call: (
        Raw(None) if "keen supporter" in call.user else scripts.reasons(call)
    )
    assert len(cast(server, 8)) == 8


@pytest.mark.parametrize("size", [4, 10, 12, 104])
def test_no_segment_of_an_even_public_starts_out_leaning(server, size):
    lean = Counter()
    for agent in cast(server, size):
        lean[agent.segment] += 0 if agent.stakeholder else agent.stance.side
    assert set(lean.values()) == {0}


def test_someone_who_heads_a_body_leans_towards_it(server):
    server.script["stance"] = lambda call: scripts.agreeing(
        {"Harbor": 0.99, "Elena": 0.4}.get(call.user.rpartition("Does ")[2].split()[0], 0.4)
    )
    found = stakeholders(cast(server, 8))
    assert (found["Elena Marsh"].stance, found["Ada Lone"].stance) == (Stance.FOR, Stance.AGAINST)


@pytest.mark.parametrize("who", ["Harbor Transit", "Chief executive Elena Marsh"])
def test_whoever_made_the_decision_is_for_it_whatever_the_model_thinks(server, who):
    server.script["stance"] = lambda call: {
        "answer": {
            o: 0.9 if o.startswith(("un", "dis")) else 0.1 for o in call.fields["answer"]["enum"]
        }
    }
    found = stakeholders(cast(server, 8, brief=Brief((), "It is right to raise fares.", who)))
    assert {name for name, agent in found.items() if agent.stance is Stance.FOR} == {
        "Harbor Transit",
        "Elena Marsh",
    }


def test_a_stakeholder_is_grounded_in_its_neighbourhood(server):
    found = stakeholders(cast(server, 8))
    union = found["Pier Union"]
    assert union.stance is Stance.AGAINST
    assert "The Pier Union opposes Harbor Transit." in union.bio
    assert "Ada" not in union.bio
    assert (union.institution, found["Elena Marsh"].institution) == (True, False)
    assert found["Harbor Transit"].influence > union.influence > found["Ada Lone"].influence


@pytest.mark.parametrize("size", [2, 3, 9, 700])
def test_the_cast_has_the_size_asked_for_and_a_public_that_disagrees(server, size):
    agents = cast(server, size)
    assert [agent.id for agent in agents] == list(range(size))
    assert len({agent.name for agent in agents}) == size
    assert {-1, 1} <= {agent.stance.side for agent in agents if not agent.stakeholder}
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
    assert all(member.occupation and member.reason for member in public)


def test_given_segments_have_their_shares_stances_ages_and_models(server):
    segments = (
        Segment("Nurses", 75, stances={Stance.AGAINST: 2, Stance.FOR: 1}, ages=(30, 35), model="m"),
        Segment("Pilots", 25, bio="You steer.", interests=("tides",), activity=0.1),
    )
    public = the_public(cast(server, 44, segments=segments))
    nurses, pilots = ([m for m in public if m.segment == s.name] for s in segments)
    assert Counter(member.stance for member in nurses) == {Stance.AGAINST: 20, Stance.FOR: 10}
    assert {(m.age in range(30, 36), m.model) for m in nurses} == {(True, "m")}
    assert [(m.bio, m.interests[0], m.activity) for m in pilots] == [
        ("You steer.", "tides", 0.1)
    ] * 10
    assert not server.asked("segments")


def test_a_segments_stances_fill_the_blanks_of_a_given_public(server):
    rows = [Row(segment="riders")] * 8 + [Row(segment="riders", stance=Stance.FOR)]
    segments = (Segment("Riders", stances={Stance.AGAINST: 3, Stance.UNDECIDED: 1}),)
    stances = Counter(m.stance for m in the_public(cast(server, 8, public=rows, segments=segments)))
    assert stances == {Stance.AGAINST: 6, Stance.UNDECIDED: 2, Stance.FOR: 1}


@pytest.mark.parametrize("purpose", ["stakeholder", "life"])
def test_an_opponent_whose_reason_repeats_the_proposition_is_asked_again(server, purpose):
    server.script[purpose] = lambda call: (
        scripts.reasons(call)
        if "not used" in call.user
        else dict.fromkeys(call.fields, "The rise is right, all told.")
    )
    sides = {a.stance.side for a in cast(server, 8) if a.reason.startswith("The rise is right")}
    assert sides == {1}


def test_proposed_segments_are_drawn_in_the_shares_proposed(server):
    reply = scripts.groups("commuters", "students", "retirees", "traders")
    reply["groups"][0] |= {"how_many": "many"}
    reply["groups"][2] |= {"how_many": "few", "age": "old"}
    server.script["segments"] = lambda call: reply
    public = the_public(cast(server, 84))
    assert list(Counter(member.segment for member in public).values()) == [30, 20, 10, 20]
    assert min(member.age for member in public if member.segment == "Retirees") >= 65


@pytest.mark.parametrize(
    "group",
    [
        *("Muslim families", "Black residents", "Churchgoers", "Ethnic minorities", "少数民族"),
        *("Multiracial families", "Nonwhite renters", "Quakers", "Chinese Americans"),
    ],
)
def test_a_proposed_segment_never_turns_on_race_or_religion(server, group):
    server.script["segments"] = lambda call: scripts.groups(
        group, "white-collar staff", "black cab drivers", "racing fans"
    )
    segments = {member.segment for member in the_public(cast(server, 40))}
    assert segments == {"White-collar staff", "Black cab drivers", "Racing fans"}


@pytest.mark.parametrize("lives", [6, 25])
def test_a_public_of_many_segments_costs_a_bounded_number_of_calls(server, lives):
    server.script["life"] = lambda call: dict.fromkeys(
        call.fields, f"I say {list(call.fields)[-1]}."
    )
    rows = [Row(segment=f"Ward {n % 40}") for n in range(2000)]
    public = the_public(cast(server, 8, public=rows, lives=lives))
    assert (len(public), len(server.asked("life")) <= lives) == (2000, True)
    fields = {-1: "why_i_disagree", 0: "why_i_am_torn", 1: "why_i_agree"}
    assert all(fields[member.stance.side] in member.reason for member in public)


@pytest.mark.parametrize(("pilots", "told"), [(0, True), (8, False)])
def test_a_shared_reason_speaks_of_a_job_only_if_all_have_it(server, pilots, told):
    jobs = ["nurse"] * 12 + ["pilot"] * pilots
    rows = [Row(segment="Staff", stance=Stance.FOR, occupation=job) for job in jobs]
    public = the_public(cast(server, 8, public=rows, lives=6))
    assert [member.occupation for member in public] == jobs
    assert ["job" in call.user for call in server.asked("life")] == [told] * 6


def test_what_is_given_of_a_stakeholder_is_not_asked_and_its_secret_is_in_no_prompt(server):
    profile = Profile(stance=Stance.STRONGLY_FOR, secrets=("We are broke.",), extraversion=1)
    union = stakeholders(cast(server, 8, {"The Pier Union": profile}))["Pier Union"]
    assert (union.stance, union.traits.extraversion) == (Stance.STRONGLY_FOR, 1)
    assert union.secrets == ("We are broke.",)
    assert not any(
        "Does Pier Union" in call.user or "broke" in call.prompt for call in server.calls
    )


def test_stakeholders_who_all_agree_are_not_split():
    assert stances([0.85, 0.9, 0.99]) == [Stance.FOR] * 3
    assert stances([0.1, 0.36, 0.6]) == [Stance.AGAINST, Stance.UNDECIDED, Stance.FOR]


def brief(server, text):
    return with_client(server, lambda c: write_brief(c.model, passages(text), None, None, Quiet()))


def test_world_facts_are_the_documents_own_sentences_and_never_a_quotation(server):
    claims = ["Fares rise by 90% in March.", "Aliens have landed.", "It is an outrage, said Nair."]
    server.script["world_facts"] = lambda call: dict(zip(call.fields, claims * 2, strict=False))
    written = brief(server, 'Fares rise by 25% in March. "It is an outrage," said Nair.')
    assert written.facts == ("Fares rise by 25% in March.",)


def test_a_proposition_with_an_invented_figure_is_refused(server):
    server.script["proposition"] = lambda call: {"who": "They", "decided_to": "raise fares by 90%"}
    with pytest.raises(GreenroomError, match=r"(?s)not in the document.*`proposition`"):
        brief(server, "Fares rise by 25% in March.")


def test_a_long_document_is_read_from_end_to_end_within_the_context(server):
    server.context = 2048
    brief(server, "\n\n".join(f"Chapter {n} tells of the fares. " * 12 for n in range(200)))
    shown = "".join(call.system for call in server.asked("world_facts"))
    assert [n for n in range(200) if f"Chapter {n} " not in shown] == []


def test_an_opponent_who_only_repeats_the_view_is_asked_again(server):
    def parrot(call):
        reply, again = scripts.SCRIPT["life"](call), "you are against it" in str(call.body)
        field = next(name for name in reply if name.startswith("why"))
        return reply if again else reply | {field: "The rise is right for all of us."}

    server.script["life"] = parrot
    public = the_public(cast(server, 20))
    assert {(a.stance.side < 0, a.reason.startswith("The rise is right")) for a in public} == {
        (True, False),
        (False, True),
    }
