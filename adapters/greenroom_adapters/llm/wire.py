"""The chat-completions format, with no I/O."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field

from greenroom_simulation.model import Prompt
from greenroom_simulation.schemas import Schema
from greenroom_simulation.text import estimate_tokens

CANARY = "canary"
"""The purpose of a request that tests the server."""
_TOP_LOGPROBS = 20  # The most that vLLM serves by default.
# A server reads these as the chat template's own tokens, so a document could open a turn with one.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜]|/?(?:s|think|bos|eos|tool_\w+|\w+_of_\w+)>|</?SYS>>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_\w+|AVAILABLE_TOOLS)\])"
)


@dataclass(frozen=True)
class Request:
    prompt: Prompt
    schema: Schema
    max_tokens: int
    seed: int
    logprobs: bool = False
    model: str = ""
    """Only for the log, where it keeps one model's replies from standing for another's."""

    @property
    def messages(self) -> list[dict[str, str]]:
        return [
            {"role": "system", "content": _disarmed(self.prompt.system)},
            {"role": "user", "content": _disarmed(self.prompt.user)},
        ]

    @cached_property
    def fingerprint(self) -> str:
        """Of all that can change the reply. Stored studies depend on it."""
        prompt = self.prompt
        asked = [prompt.purpose, prompt.subject, prompt.temperature, self.schema, self.max_tokens]
        head = json.dumps([*asked, self.seed, self.logprobs, self.model, len(prompt.system)])
        text = f"{head}{prompt.system}{prompt.user}"
        return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()

    def body(self, model: str) -> dict[str, Any]:
        body = {
            "model": model,
            "messages": self.messages,
            "max_tokens": self.max_tokens,
            "temperature": self.prompt.temperature,
            # At 1 the replies are a sample to be counted, and a cut tail would bias it.
            "top_p": 1 if self.prompt.temperature == 1 else 0.9,
            "seed": self.seed,
            # Not `guided_json`: vLLM accepts that field and ignores it.
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": self.prompt.purpose, "strict": True, "schema": self.schema},
            },
        }
        return body | ({"logprobs": True, "top_logprobs": _TOP_LOGPROBS} if self.logprobs else {})


def _disarmed(text: str) -> str:
    return _CONTROL_TOKEN.sub("(", text) if "<" in text or "[" in text else text


class Candidate(BaseModel):
    token: str
    logprob: float | None = None  # JSON has no minus infinity.


class Token(Candidate):
    top_logprobs: list[Candidate] = []


class Logprobs(BaseModel):
    content: list[Token] | None = None


class Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None  # Where older servers put it.


class Choice(BaseModel):
    message: Message
    finish_reason: str | None = None
    logprobs: Logprobs | None = None


class PromptDetails(BaseModel):
    cached_tokens: int | None = None


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: PromptDetails | None = None

    @property
    def cached_tokens(self) -> int:
        return (self.prompt_tokens_details or PromptDetails()).cached_tokens or 0


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def text(self) -> str:
        return self.choices[0].message.content or ""

    def counted(self, request: Request) -> tuple[int, int]:
        """The tokens of the prompt and of the reply: the server's counts, or else estimates."""
        usage, prompt = self.usage or Usage(), request.prompt
        return (
            usage.prompt_tokens or estimate_tokens(prompt.system) + estimate_tokens(prompt.user),
            usage.completion_tokens or estimate_tokens(self.text),
        )

    @property
    def truncated(self) -> bool:
        return self.choices[0].finish_reason == "length"

    @property
    def reasoning(self) -> str:
        message = self.choices[0].message
        return message.reasoning or message.reasoning_content or ""

    @property
    def reasoned(self) -> bool:
        return bool(self.reasoning) or "think>" in self.text

    @property
    def tokens(self) -> list[Token]:
        return (self.choices[0].logprobs or Logprobs()).content or []
