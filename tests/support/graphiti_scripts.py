"""A literal reader for the prompts of Graphiti's own extraction, by the names of their schemas."""

import ast
import json
import re

from tests.support.scripts import NAME, ORGANISATIONS


def section(call, *tags):
    for tag in tags:
        if found := re.findall(rf"<{tag}>\n?(.*?)</{tag}>", call.user, re.DOTALL):
            return found[-1].strip()
    raise LookupError(tags)


def listed(call, *tags):
    text = section(call, *tags)
    try:
        return json.loads(text)
    except ValueError:
        return ast.literal_eval(text)


def entities(call):
    types = listed(call, "ENTITY TYPES")

    def type_of(name):
        wanted = (
            ("Company", "Organization") if name.endswith(ORGANISATIONS) else ("Official", "Person")
        )
        return next((t["entity_type_id"] for t in types if t["entity_type_name"] in wanted), 0)

    names = dict.fromkeys(re.findall(NAME, section(call, "TEXT", "CURRENT MESSAGE")))
    return {"extracted_entities": [{"name": n, "entity_type_id": type_of(n)} for n in names]}


def edges(call):
    stated = re.findall(
        rf"(({NAME}) (?:now )?([a-z ]+) ({NAME})[^.]*\.)", section(call, "CURRENT_MESSAGE")
    )
    return {
        "edges": [
            {
                "source_entity_name": source,
                "target_entity_name": target,
                "relation_type": verb.upper().replace(" ", "_"),
                "fact": fact,
                "valid_at": section(call, "REFERENCE_TIME").split("#")[0].strip(),
            }
            for fact, source, verb, target in stated
        ]
    }


def duplicates(call):
    new = section(call, "NEW FACT")
    held = listed(call, "EXISTING FACTS")
    return {"duplicate_facts": [], "contradicted_facts": [f["idx"] for f in held if " now " in new]}


def resolutions(call):
    return {
        "entity_resolutions": [
            {"id": e["id"], "name": e["name"], "duplicate_candidate_id": -1}
            for e in listed(call, "ENTITIES")
        ]
    }


class Script(dict):
    """Any other schema is a type's attributes."""

    def __missing__(self, purpose):
        return lambda call: {name: "chair" if name == "role" else None for name in call.fields}


STOCK = {
    "ExtractedEntities": entities,
    "ExtractedEdges": edges,
    "EdgeDuplicate": duplicates,
    "NodeResolutions": resolutions,
    "SummarizedEntities": lambda call: {"summaries": []},
}
