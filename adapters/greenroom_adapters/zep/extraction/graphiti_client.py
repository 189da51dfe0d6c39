"""The model as Graphiti calls it. Left to itself, Graphiti would call OpenAI's cloud."""

import re
from datetime import datetime
from typing import Any

from graphiti_core.llm_client.client import LLMClient
from graphiti_core.prompts.models import Message
from pydantic import BaseModel

from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply


class GraphitiModel(LLMClient):
    def __init__(self, model: Model, reply_tokens: int = 2048) -> None:
        super().__init__(None)
        self._model = model
        self._reply_tokens = reply_tokens
        self.replies: dict[str, Reply] = {}
        """The last of each schema."""
        self.failure: GreenroomError | None = None
        """Graphiti hides some failures, and goes on without the answer."""

    async def _generate_response(
        self,
        messages: list[Message],
        response_model: type[BaseModel] | None = None,
        *_: Any,
        **__: Any,
    ) -> dict[str, Any]:
        assert response_model is not None, "each of Graphiti's prompts has a schema"
        name, (system, *rest) = response_model.__name__, (message.content for message in messages)

        def read(reply: Reply) -> dict[str, Any]:
            if name == "BatchEdgeTimestamps":
                reply = _checked_times(reply, prompt.user.count('"reference_time": "'))
            self.replies[name] = reply
            return dict(reply)

        prompt = Prompt(name, "", system, "\n".join(rest))
        try:
            return await self._model.ask(
                Question(prompt, response_model.model_json_schema(), self._reply_tokens, read)
            )
        except GreenroomError as error:
            self.failure = error
            raise


def _checked_times(reply: Reply, facts: int) -> Reply:
    """Graphiti would give a fact its neighbour's dates, or none."""
    if len(reply["timestamps"]) != facts:
        raise Rejected(f"it did not have one entry for each of the {facts} facts")
    rows = [
        {k: _time(row.get(k)) for k in ("valid_at", "invalid_at")} for row in reply["timestamps"]
    ]
    return {"timestamps": rows}


def _time(given: str | None) -> str | None:
    """A year or a month stands for its first day. An ancient date is left to the fact's words."""
    if not given or re.match(r"-|000|9999", given):
        return None
    whole = given + {4: "-01-01", 7: "-01"}.get(len(given), "")
    try:
        return datetime.fromisoformat(whole).isoformat()
    except ValueError:
        raise Rejected("a time was neither null nor a date in ISO 8601") from None
