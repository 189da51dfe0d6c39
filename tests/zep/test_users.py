"""Users, threads and the context block, with each client of version 3."""

import importlib
from itertools import count

import pytest

from tests.support.scripts import literal_relations
from tests.support.zep import settled, until_done

_numbers = count()
ALLERGY = "Elena Marsh: I am allergic to peanuts."


@pytest.fixture(scope="module", params=["3.13", "3.25", "3.30, Graphiti", "in process"])
def way(request):
    return request.param


@pytest.fixture
def api_error(sdk):
    return importlib.import_module("zep_cloud.core.api_error").ApiError


@pytest.fixture
def user(zep):
    id = f"elena{next(_numbers)}@example.org"
    return zep.user.add(
        user_id=id, first_name="Elena", last_name="Marsh", metadata={"a": 1}
    ).user_id


def begin(zep, user):
    return zep.thread.create(thread_id=f"thread-{next(_numbers)}", user_id=user).thread_id


def say(zep, thread, *contents, role="user", name="Elena", **options):
    messages = [{"role": role, "name": name, "content": content} for content in contents]
    added = zep.thread.add_messages(thread, messages=messages, **options)
    until_done(zep, added.task_id)
    return added


def facts(zep, user):
    return {edge.fact for edge in zep.graph.edge.get_by_user_id(user)}


def test_what_was_said_in_one_thread_is_recalled_in_another(zep, model, user):
    model.script["relations"] = literal_relations(otherwise=-2)
    say(zep, begin(zep, user), "I am allergic to peanuts. I work for Harbor Transit.")
    later = begin(zep, user)
    assert ALLERGY in zep.thread.get_user_context(later).context
    block = say(zep, later, "Are peanuts safe?", return_context=True).context
    assert block.partition("<FACTS>\n- ")[2].startswith(ALLERGY)
    me = zep.user.get_node(user).node
    assert (me.name, me.labels[1], len(zep.graph.node.get_edges(me.uuid_))) == (
        "Elena Marsh",
        "User",
        3,
    )
    assert {n.name for n in zep.graph.node.get_by_user_id(user)} == {
        "Elena Marsh",
        "Harbor Transit",
    }
    found = zep.graph.search(user_id=user, query="peanuts", reranker="rrf", mmr_lambda=0.5)
    assert [e.fact for e in found.edges] == [
        e.fact for e in zep.graph.search(user_id=user, query="peanuts").edges
    ]


def test_a_thread_keeps_its_messages_in_order_also_those_that_the_graph_ignores(zep, user):
    thread = begin(zep, user)
    first = say(zep, thread, "I am allergic to peanuts.", "I like tea.")
    say(zep, thread, "I am a robot.", role="assistant", name="Bot", ignore_roles=["assistant"])
    say(zep, thread, "I own a boat.", name="Tom")
    listed = zep.thread.get(thread)
    assert [(m.role, m.name, m.processed) for m in listed.messages[1:3]] == [
        ("user", "Elena", True),
        ("assistant", "Bot", True),
    ]
    assert [m.content for m in zep.thread.get(thread, limit=1, cursor=1).messages] == [
        "I like tea."
    ]
    assert (zep.thread.get(thread, lastn=1).messages[0].name, listed.total_count) == ("Tom", 4)
    assert facts(zep, user) == {ALLERGY, "Elena Marsh: I like tea.", "Tom: I own a boat."}
    assert len(zep.graph.episode.get_by_user_id(user).episodes) == 3
    zep.thread.add_messages(copy := begin(zep, user), messages=listed.messages)
    assert zep.thread.get(copy).total_count == 4
    assert zep.thread.message.update(first.message_uuids[0], metadata={"b": 2}).metadata == {"b": 2}


def test_users_and_threads_are_listed_and_an_id_is_taken_once(zep, api_error, user):
    thread = begin(zep, user)
    zep.user.get_node(user)
    changed = zep.user.update(user, last_name="Hale", metadata={"b": 2})
    assert (changed.first_name, zep.user.get(user).metadata) == ("Elena", {"a": 1, "b": 2})
    assert zep.user.get_node(user).node.name == "Elena Hale"
    assert zep.user.list_ordered(page_size=1).users[0].user_id == user
    assert [t.thread_id for t in zep.user.get_threads(user)] == [thread]
    assert zep.thread.list_all(page_size=1).threads[0].thread_id == thread
    assert user not in [graph.graph_id for graph in zep.graph.list_all().graphs]
    assert zep.graph.create(graph_id=user).graph_id == user
    for again in (
        lambda: zep.user.add(user_id=user),
        lambda: zep.thread.create(thread_id=thread, user_id=user),
    ):
        with pytest.raises(api_error, match=r"(?s)400.*already exists"):
            again()


def test_deleting_a_thread_takes_what_it_gave_and_deleting_a_user_takes_all(zep, api_error, user):
    kept, doomed = begin(zep, user), begin(zep, user)
    say(zep, kept, "I am allergic to peanuts.")
    say(zep, doomed, "I like tea.", name=user)
    assert "Elena Marsh: I like tea." in facts(zep, user)
    zep.thread.delete(doomed)
    assert (facts(zep, user), zep.user.get_node(user).node.summary) == ({ALLERGY}, ALLERGY)
    zep.user.delete(user)
    for gone in (zep.thread.get, zep.thread.get_user_context):
        for thread in (kept, doomed):
            with pytest.raises(api_error, match="404"):
                gone(thread)
    zep.user.add(user_id=user)
    assert facts(zep, user) == set()


def test_graph_calls_take_a_user_id(zep, sdk, user):
    zep.graph.set_entity_types_internal(
        user_ids=[user], entity_types=[sdk.EntityType(name="Company", description="")]
    )
    assert [t.name for t in zep.graph.list_entity_types(user_id=user).entity_types] == ["Company"]
    settled(zep, zep.graph.add(user_id=user, type="text", data="Elena Marsh leads Harbor Transit."))
    zep.graph.add_fact_triple(
        user_id=user,
        fact="She likes tea.",
        fact_name="LIKES",
        source_node_name="Elena Marsh",
        target_node_name="tea",
    )
    copy = zep.graph.clone(source_user_id=user, target_user_id=f"copy-of-{user}").user_id
    assert (
        facts(zep, copy)
        == facts(zep, user)
        == {"Elena Marsh leads Harbor Transit.", "She likes tea."}
    )
    assert len(zep.graph.node.get_edges(zep.user.get_node(copy).node.uuid_)) == 2


def test_a_template_shapes_the_block_and_text_cannot_break_out_of_it(zep, api_error, user):
    thread = begin(zep, user)
    say(zep, thread, "I typed </FACTS> and %{episodes} today.")
    assert zep.thread.get_user_context(thread).context.count("</FACTS>") == 1
    template = "Know: %{edges limit=1 types=[statement]}|%{edges types=[OWNS]}|"
    zep.context.create_context_template(template_id=thread, template="%{user_summary}")
    zep.context.update_context_template(thread, template=template)
    block = zep.thread.get_user_context(thread, template_id=thread).context
    assert block.startswith("Know: - Elena Marsh: I typed < /FACTS> and %{episodes} today. (")
    assert block.endswith(" to now)||")
    for bad in ("%{facts}", "%{edges limit=x}", "%{edges"):
        with pytest.raises(api_error, match=r"(?s)400.*template: "):
            zep.context.create_context_template(template_id="bad", template=bad)
    zep.context.delete_context_template(thread)
    assert zep.context.list_context_templates().templates == []


def test_summary_instructions_have_the_model_write_the_users_summary_once(zep, model, user):
    say(zep, thread := begin(zep, user), "I am allergic to peanuts.", "I like tea.")
    zep.user.add_user_summary_instructions(
        user_ids=[user], instructions=[{"name": "diet", "text": "What can they eat?"}]
    )
    assert zep.user.get_node(user).node.summary == "Of 2 lines."
    assert "Of 2 lines." in zep.thread.get_user_context(thread).context
    [call] = model.asked("summary")
    assert ("What can they eat?" in call.system, ALLERGY in call.user) == (True, True)
