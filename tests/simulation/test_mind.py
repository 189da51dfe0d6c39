import json
import re

import pytest

from greenroom_simulation.analysis.diary import diary
from greenroom_simulation.analysis.language import language, loops
from greenroom_simulation.cast.agent import Stance, Traits
from greenroom_simulation.events import Origin
from greenroom_simulation.mind.prompts import persona
from greenroom_simulation.scheduled import ScheduledEvent
from tests.support import scripts
from tests.support.parts import agent
from tests.support.society import DICE, Puppets, crowd, only, preferring, rehearse, rumour, scene


def remembered(call, source):
    return re.findall(rf"^- \({source}\) (.+)", call.user, re.MULTILINE)


@pytest.mark.parametrize("count", [0, 1, 5, None])
def test_an_agent_recalls_as_many_experiences_as_the_study_says(play, server, count):
    play(crowd(5), 6, mind={"memories": count})
    calls = server.asked("turn")
    assert max(len(remembered(call, "you (?:did|saw|were told)")) for call in calls) == (
        10 if count is None else count
    )


def top_memory(play, server, old, new, **mind):
    """Of two rumours heard six hours apart, by an agent whose concern is the old boats."""
    server.calls.clear()
    server.script["turn"] = lambda call: scripts.turn(call, prefer=["do_nothing"])
    heard = [rumour(old, 1, agents=(0,)), rumour(new, 13, agents=(0,))]
    play([agent(0)], 13, [13], heard, mind={"memories": 1, **only("react"), **mind})
    [memory] = {m for call in server.asked("poll") for m in remembered(call, "you were told")}
    return memory


def test_recall_weighs_recency_against_relevance_by_the_half_life(play, server):
    texts = "The boats are old.", "Sunday market moves."
    assert texts[1] in top_memory(play, server, *texts)
    assert texts[0] in top_memory(play, server, *texts, half_life_hours=100)


def test_of_two_memories_equally_new_and_relevant_the_more_important_is_recalled(play, server):
    server.script["turn"] = lambda call: scripts.turn(call, prefer=["like"])
    opening = ScheduledEvent(0, Origin.OPENING, "Hello.", (1,))
    play([agent(0), agent(1, activity=0)], 1, [1], [opening], mind={"memories": 1, **only("react")})
    polled = [call for call in server.asked("poll") if call.speaker == "Agent0"]
    assert 'Agent1 posted: "Hello."' in {m for c in polled for m in remembered(c, "you saw")}
    assert not any(remembered(call, "you did") for call in polled)


def test_older_experience_is_folded_into_a_reflection_that_is_recalled_in_its_place(play, server):
    server.script["reflection"] = lambda call: dict.fromkeys(call.fields, "Nobody listens to me.")
    history = play(crowd(4), 7, mind={"reflect_every": 6, "memories": 40, **only("write")})
    assert {e.round for e in history.events if e.action == "reflect"} == {7}
    [reflection] = (call for call in server.asked("reflection") if call.speaker == "Agent0")
    *_, before, after = (call for call in server.asked("turn") if call.speaker == "Agent0")
    folded = remembered(reflection, "you (?:did|saw)")
    kept = remembered(after, "you (?:did|saw)")
    assert len(folded) > 8
    assert set(remembered(before, "you (?:did|saw)")) <= {*folded, *kept}
    assert any(memory in before.user for memory in folded)
    assert not any(memory in after.user for memory in folded)
    assert remembered(after, "you concluded") == ["Nobody listens to me."]

    server.calls.clear()
    play(crowd(4), 7, mind={"reflect_every": 0})
    assert not server.asked("reflection")


@pytest.mark.parametrize(("daily", "rounds"), [(True, [3, 7]), (False, [])])
def test_an_agent_rewrites_its_goal_on_each_new_day_and_then_acts_on_it(
    play, server, daily, rounds
):
    server.script["goal"] = lambda call: dict.fromkeys(call.fields, "Start a petition.")
    clock = {"minutes_per_round": 360, "start": "2030-01-07 12:00"}
    history = play([agent(0)], 7, clock=clock, mind={"daily_goal": daily})
    assert [e.round for e in history.events if e.action == "set_goal"] == rounds
    goals = [re.search(r"Be heard\.|Start a petition\.", c.user)[0] for c in server.asked("turn")]
    assert goals == ["Be heard."] * 2 + ["Start a petition." if daily else "Be heard."] * 5


def mobbed(action, **mind):
    world = Puppets(scene(crowd(30), platforms=["forum"], mind=mind))
    post = world.do(0, "post", text="Hear me.")
    for id in range(1, 30):
        world.do(id, action, post)
    return world


def test_mood_follows_how_an_agent_is_treated_and_fades():
    assert mobbed("upvote").tempers.of(0, 1).feeling == "elated"
    tempers = mobbed("downvote").tempers
    assert tempers.of(0, 1).feeling == "furious"
    assert tempers.of(0, 9).mood == pytest.approx(tempers.of(0, 1).mood / 2)
    assert tempers.of(0, 40).feeling is None
    assert mobbed("downvote", mood=0).tempers.of(0, 1).mood == 0


def test_a_mood_reaches_the_prompt(play, server):
    for mood, shown in ((0, False), (0.9, True)):
        play(crowd(5), 4, mind={"mood": mood})
        assert any("has left you " in call.user for call in server.asked("turn")) is shown


def test_traits_drift_within_bounds_and_change_the_persona():
    world = mobbed("downvote")
    temper = world.tempers.of(0, 1)
    assert temper.traits == Traits(agreeableness=0.25, neuroticism=0.75)
    assert "combative and anxious" in persona(world, world.agents[0])
    assert mobbed("upvote").tempers.of(0, 1).traits.extraversion == 0.75
    assert mobbed("downvote", drift=0).tempers.of(0, 1).traits == Traits()


def test_an_extravert_writes_more_than_an_introvert():
    def posts(extraversion):
        agents = crowd(20, traits=Traits(extraversion=extraversion))
        return rehearse(scene(agents, mind=DICE), 20).actions()["post"]

    assert posts(1) > 1.5 * posts(0)


def test_the_outnumbered_speak_less_under_their_own_names_but_not_under_a_pseudonym():
    def spoken(platform, guardedness):
        agents = [agent(id, Stance.AGAINST if id < 3 else Stance.FOR) for id in range(30)]
        mind = {"guardedness": guardedness, "impulses": {"withdraw": 0.4}}
        staged = scene(agents, [], platforms=[platform], mind=mind, microblog={"echo_chamber": 0})
        events = rehearse(staged, 20, preferring("do_nothing")).events
        return sum(event.agent < 3 and event.kind.writes for event in events)

    assert spoken("microblog", 0.9) < spoken("microblog", 0) / 2
    assert spoken("forum", 0.9) == spoken("forum", 0)


def test_an_agent_is_told_whether_its_name_is_on_what_it_does():
    def task(platform, **mind):
        staged = scene(crowd(2), platforms=[platform], mind=only("write") | mind)
        return Puppets(staged).sight(0).task

    assert "Your name is on" in task("microblog")
    assert "nobody knows who you are" in task("forum")
    assert "Your name is on" not in task("microblog", guardedness=0)


def test_the_guard_against_repetition_keeps_agents_from_sounding_alike(play, server):
    def parrot(call):
        shown = re.search(r'^1\. .*?: "(.+?)"', call.user, re.MULTILINE)
        return scripts.turn(call, shown[1] if shown and call.body["seed"] % 2 else None)

    server.script["turn"] = parrot
    guarded, free = (
        language(play(crowd(6), 6, mind={"repetition": limit, **only("write")}).events)
        for limit in (0.55, 1)
    )
    assert guarded.similarity < 0.7 * free.similarity
    assert guarded.distinct > 1.2 * free.distinct


@pytest.mark.parametrize("longest", [2, 4, 9])
def test_two_agents_cannot_answer_each_other_for_ever(longest):
    staged = scene([agent(0), agent(1)], mind={"longest_exchange": longest, **only("answer")})
    opening = ScheduledEvent(1, Origin.OPENING, "Well?", (0,))
    history = rehearse(staged, 20, preferring("reply"), [opening])
    assert len(history.posts) == loops(history).longest_exchange == longest
    assert loops(history).share_of_answers == (longest - 2) / (longest - 1)


def test_a_diary_has_each_decision_with_its_reason_and_raw_reply(play):
    history = play(crowd(4), 5)
    entries = list(diary(history, 0))
    own = [entry.event for entry in entries if entry.own]
    assert own == [event for event in history.events if event.agent == 0] != []
    assert all(json.loads(event.reply)["thinking"] == event.reason for event in own)
    assert {entry.event.addressee for entry in entries if not entry.own} == {0}


def test_an_agent_thinks_before_it_says_where_it_stands_and_acts_last(play, server):
    play(crowd(2), 2)
    assert {tuple(call.fields) for call in server.asked("turn")} == {("thinking", "view", "choice")}


def test_sides_follow_the_view_that_each_turn_records():
    world = Puppets(scene([agent(0, Stance.FOR), agent(1, Stance.FOR)]))
    post = world.post(world.do(1, "post", text="Yes.", view=Stance.FOR))
    assert world.side(0, post) == 1
    world.do(0, "reply", post.id, "No longer.", view=Stance.AGAINST)
    assert world.side(0, post) == -1
    assert world.tempers.of(1, 1).mood < 0


def test_a_starting_stance_is_told_once_as_history_and_a_present_view_never(play, server):
    def prompts(stance, view):
        server.calls.clear()
        server.script["turn"] = lambda call: scripts.turn(call, prefer=["post"]) | {"view": view}
        play([agent(0, stance)], 3, [0, 3])
        return [call.prompt for call in server.asked("turn", *scripts.POLLS)]

    against = prompts(Stance.AGAINST, "against")
    assert prompts(Stance.AGAINST, "strongly for") == against
    for one, other in zip(against, prompts(Stance.FOR, "against"), strict=True):
        [line] = set(one.splitlines()) - set(other.splitlines())
        assert "is history and does not bind you" in line
