from greenroom_simulation.analysis import facts
from greenroom_simulation.analysis.anonymity import anonymity
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.inflections import converts
from greenroom_simulation.analysis.repeated_phrases import objections, phrases
from greenroom_simulation.knowledge import Fact, Knowledge, Passage, Role
from greenroom_simulation.polls import Reading
from greenroom_simulation.readings import Measure
from greenroom_simulation.search import Index
from tests.support.society import Puppets, crowd, scene

CRITICS = (0, 1, 5, 6)


def society():
    return Puppets(scene(crowd(7), platforms=["microblog", "forum"]))


def polled(world, *polls):
    readings = [
        Reading(n, id, {Measure.SUPPORT: p})
        for n, poll in enumerate(polls)
        for id, p in enumerate(poll)
    ]
    return History(world.run, world.scene, world.events, readings, {})


def test_an_objection_is_traced_to_whoever_made_it_first():
    world = society()
    first = world.do(1, "post", text="Nurses cannot travel home without the late boat.")
    again = world.do(0, "post", text="Without a late boat, nurses never travel home.")
    world.do(5, "post", text="Wages have been frozen since spring.")
    world.do(3, "post", text="Nurses can travel home without the late boat.")
    for reader, post in ((2, first), (3, again), (4, again), (0, again)):
        world.do(reader, "do_nothing", seen=(post,))
    wide, lone = objections(world.history(CRITICS), 5)
    assert (wide.posts[0].agent, wide.others, wide.reached) == (1, 1, 3)
    assert (lone.posts[0].agent, lone.others, lone.reached) == (5, 0, 0)


def test_a_phrase_is_verbatim_has_several_authors_and_is_not_from_the_documents():
    world = society()
    world.do(4, "post", text="Electric ferries arrive. This is Daylight robbery, afloat again!")
    world.do(1, "post", text="Electric ferries arrive? More daylight robbery afloat.")
    for _ in range(2):
        world.do(2, "post", text="Always repeating myself.")
    [found] = phrases(world.history(), ["The electric ferries arrive in May."], 5)
    assert (found.phrase, found.posts[0].agent, found.others) == ("Daylight robbery, afloat", 4, 1)


def test_a_phrase_never_ends_inside_an_amount():
    world = society()
    world.do(4, "post", text="No: £3.50 tickets climbing almost 12.5% next year.")
    world.do(1, "post", text="So 4.50 tickets climbing almost 12 pence.")
    [found] = phrases(world.history(), [], 5)
    assert found.phrase == "£3.50 tickets climbing almost 12.5%"


def test_a_phrase_is_found_in_a_script_with_no_spaces():
    world = society()
    world.do(0, "post", text="我觉得这是明目张胆的抢劫。")
    world.do(1, "post", text="明目张胆的抢劫，太过分了。")
    assert [echo.phrase for echo in phrases(world.history(), [], 5)] == ["明目张胆的抢劫"]


def test_what_is_said_by_name_is_set_against_what_is_said_anonymously():
    world = society()
    for author in (0, 3, 4):
        world.do(author, "post", text="Respectfully, the boats matter.")
    assert anonymity(world.history(CRITICS)) is None
    for author in (0, 1, 5):
        world.do(author, "post", text="Thieves, the boats matter.", platform="forum")
    found = anonymity(world.history(CRITICS))
    assert (found.named.critical, found.anonymous.critical) == (1 / 3, 1)
    assert (found.named.words, found.anonymous.words) == (["respectfully"], ["thieves"])
    assert [post.agent for post in found.both] == [0, 0]


def test_a_mind_has_changed_only_if_it_moved_notably_and_into_another_camp():
    history = polled(society(), (0.1, 0.39, 0.65, 0.5), (0.7, 0.41, 0.95, 0.3))
    assert [move.agent.id for move in converts(history)] == [0, 3]


def test_a_side_or_a_tie_is_superseded_by_a_later_one():
    world = society()
    post = world.do(1, "post", text="No.")
    world.do(0, "follow", post)
    world.round = 2
    world.do(0, "unfollow", post)
    found = facts.of_run(polled(world, (0.1,), (0.2,), (0.9,)))
    assert [(fact.sentence, fact.since, fact.until) for fact in found] == [
        ("Agent0 opposes the proposition.", "round 0", "round 2"),
        ("Agent0 supports the proposition.", "round 2", None),
        ("Agent0 follows Agent1.", "round 1", "round 2"),
        ("Agent0 no longer follows Agent1.", "round 2", None),
    ]


def test_a_documents_fact_is_superseded_by_its_ending_and_a_private_one_is_left_out():
    passages = [Passage(0, "a.md", Role.PUBLIC, 0, ""), Passage(1, "b.md", Role.PRIVATE, 0, "")]
    held = [
        Fact(0, "leads", 1, "Ann leads Acme.", 0),
        Fact(0, "no longer leads", 1, "Ann has left Acme.", 0),
        Fact(2, "buys", 1, "Bob buys Acme.", 1),
    ]
    found = facts.of_documents(Knowledge(passages, [], held))
    assert [(fact.sentence, bool(fact.until)) for fact in found] == [
        ("Ann leads Acme.", True),
        ("Ann has left Acme.", False),
    ]


def test_a_search_favours_rare_words_and_finds_nothing_for_none():
    index = Index(["boats and fares", "boats and nurses", "old boats", "夜班渡轮"], str)
    assert index.search("Which boat do the nurses take?", 2) == [
        "boats and nurses",
        "boats and fares",
    ]
    assert index.search("渡轮", 2) == ["夜班渡轮"]
    assert index.search("zeppelin", 2) == []
