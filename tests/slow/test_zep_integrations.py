"""Zep's own integrations, unchanged, keep a conversation across a restart.

`infra/zep-integrations.sh` installs them. Their client is given a local address, and `zep exec`
replaces that with the server's.
"""

import sys
from pathlib import Path

import pytest

from tests.support.command import wait_until
from tests.support.zep import Served

CLIENT = """
import asyncio, sys
from zep_cloud.client import AsyncZep
zep = AsyncZep(api_key="unused", base_url="http://127.0.0.1:9")
SAID, ASKED = "I am allergic to peanuts. I sail on Sundays.", "Are peanuts safe for me?"
"""
LANGGRAPH = """
from langchain_core.messages import AIMessage, HumanMessage
import zep_langgraph as lg

async def keep():
    user = await lg.create_user(zep, first_name="Elena", last_name="Marsh")
    thread = await lg.create_thread(zep, user_uuid=user.uuid_)
    await lg.persist_messages(zep, thread.uuid_, [HumanMessage(SAID), AIMessage("Noted.")])

async def recall():
    [user] = (await zep.user.list()).items
    thread = await lg.create_thread(zep, user_uuid=user.uuid_)
    print((await lg.build_system_message(zep, thread_uuid=thread.uuid_)).content, "\\f")
    tool = lg.create_graph_search_tool(zep, graph_uuid=user.graph_uuid)
    print(await tool.ainvoke({"query": ASKED}))
"""
AUTOGEN = """
from autogen_core.memory import MemoryContent, MemoryMimeType
from autogen_core.model_context import UnboundedChatCompletionContext
from autogen_core.models import UserMessage
from zep_autogen import ZepUserMemory

def memory(thread):
    return ZepUserMemory(zep, "elena", thread, first_name="Elena", last_name="Marsh")

async def keep():
    kind = {"type": "message", "role": "user"}
    said = MemoryContent(content=SAID, mime_type=MemoryMimeType.TEXT, metadata=kind)
    await memory("first").add(said)

async def recall():
    context = UnboundedChatCompletionContext([UserMessage(content=ASKED, source="user")])
    await memory("second").update_context(context)
    print((await context.get_messages())[-1].content, "\\f")
    print([found.content for found in (await memory("second").query(ASKED)).results])
"""


@pytest.mark.parametrize("name", ["langgraph", "autogen"])
def test_a_conversation_is_kept_and_recalled_across_a_restart(tmp_path, server, monkeypatch, name):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    python, code = Path(sys.prefix, f"zep-{name}/bin/python"), CLIENT + globals()[name.upper()]

    def run(served, step):
        program = f"{code}asyncio.run({step}())"
        return served.command.apart("zep", "exec", "--", python, "-c", program).stdout

    with Served(tmp_path, server, zep_extraction=None) as served:
        run(served, "keep")
        served.kill()
    with Served(tmp_path, server, zep_extraction=None) as served:
        [user] = (zep := served.client()).user.list_ordered().users
        wait_until(lambda: zep.graph.episode.get_by_user_id(user.user_id).episodes[-1].processed)
        in_the_prompt, by_search = run(served, "recall").split("\f")
    assert "Elena Marsh: I am allergic to peanuts." in in_the_prompt
    assert "Elena Marsh: I am allergic to peanuts." in by_search
