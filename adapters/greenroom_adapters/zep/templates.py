"""The language of context templates, as in "%{edges limit=5 types=[LIKES, OWNS]}"."""

import re
from dataclasses import dataclass

from greenroom_adapters.zep.errors import Refusal, Unsupported

VARIABLE = re.compile(r"%\{([^{}]*)\}")
SCOPES = {"edges": "edges", "entities": "nodes", "episodes": "episodes"}
SUMMARY = "user_summary"
_PARAMETER = re.compile(
    r"\s+(?:limit=(?P<limit>[1-9]\d{0,3})|types=\[(?P<types>[^\]]*)\]"
    r"|include_attributes=(?P<attributes>true|false))(?=\s|$)"
)
_MOST_VARIABLES = 20


@dataclass(frozen=True)
class Variable:
    name: str
    limit: int = 10
    types: tuple[str, ...] = ()
    with_attributes: bool = False


def variables(template: str) -> list[Variable]:
    found = VARIABLE.findall(template)
    if template.count("%{") != len(found):
        raise Refusal("template: a variable is not closed with }.")
    if len(found) > _MOST_VARIABLES:
        raise Refusal(f"template: it may have {_MOST_VARIABLES} variables at most.")
    return [_variable(text.strip()) for text in found]


def _variable(text: str) -> Variable:
    name = next(iter(text.split()), "")
    if name in ("observations", "thread_summaries"):
        raise Unsupported(f"the template variable {name}")
    if name not in (*SCOPES, SUMMARY):
        known = ", ".join([*SCOPES, SUMMARY])
        raise Refusal(f"template: there is no variable {name}. There are {known}.")
    given = {k: v for p in _PARAMETER.finditer(text) for k, v in p.groupdict().items() if v}
    if _PARAMETER.sub("", text) != name or (given and name == SUMMARY):
        raise Refusal(
            f"template: cannot read %{{{text}}}. Edges, entities and episodes take limit=N, "
            "types=[A, B] and include_attributes=true."
        )
    types = (type.strip(" \"'") for type in given.get("types", "").split(","))
    return Variable(
        name,
        int(given.get("limit", 10)),
        tuple(filter(None, types)),
        given.get("attributes") == "true",
    )
