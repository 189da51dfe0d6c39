"""The workload on OASIS. It runs in OASIS's own environment, in a folder that has the inputs."""

import asyncio
import json
import sys
from pathlib import Path

import oasis
from camel.models import ModelFactory
from camel.types import ModelPlatformType
from oasis import ActionType, LLMAction, ManualAction

_ACTIONS = [
    ActionType.CREATE_POST,
    ActionType.LIKE_POST,
    ActionType.DISLIKE_POST,
    ActionType.CREATE_COMMENT,
    ActionType.SEARCH_POSTS,
    ActionType.FOLLOW,
    ActionType.DO_NOTHING,
]  # Those of Greenroom's forum.


async def main(url: str, model_name: str, rounds: int, posts: list[str]) -> None:
    model = ModelFactory.create(
        ModelPlatformType.OPENAI_COMPATIBLE_MODEL, model_name, url=url, api_key="unused"
    )
    agents = await oasis.generate_reddit_agent_graph("profiles.json", model, _ACTIONS)
    forum = oasis.make(
        agent_graph=agents, platform=oasis.DefaultPlatformType.REDDIT, database_path="oasis.db"
    )
    await forum.reset()
    await forum.step(
        {
            agents.get_agent(id): ManualAction(ActionType.CREATE_POST, {"content": text})
            for id, text in enumerate(posts)
        }
    )
    print("Debate", file=sys.stderr, flush=True)
    for round in range(1, rounds + 1):
        print(f"Round {round}", file=sys.stderr, flush=True)
        await forum.step({agent: LLMAction() for _, agent in agents.get_agents()})
    print("Report", file=sys.stderr, flush=True)
    await forum.close()


if __name__ == "__main__":
    opening = json.loads(Path("posts.json").read_text())
    asyncio.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3]), opening))
