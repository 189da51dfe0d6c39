"""A literal reader for the prompts of Graphiti's own extraction, by the names of their schemas."""

import ast
import json
import re
import threading

from tests.support.scripts import NAME, ORGANISATIONS

_parsing = threading.Lock()
"""Python 3.11 can fail when two threads parse at once."""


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
        with _parsing:
            return ast.literal_eval(text)


def names_in(text):
    return list(dict.fromkeys(name.removeprefix("The ") for name in re.findall(NAME, text)))


def entities(call):
    types = listed(call, "ENTITY TYPES")

    def type_of(name):
        is_a_body = name.endswith(ORGANISATIONS)
        wanted = ("Company", "Organization") if is_a_body else ("Official", "Voter", "Person")
        return next((t["entity_type_id"] for t in types if t["entity_type_name"] in wanted), 0)

    names = names_in(section(call, "TEXT", "CURRENT MESSAGE", "CURRENT MESSAGES"))
    return {"extracted_entities": [{"name": n, "entity_type_id": type_of(n)} for n in names]}


def facts(text):
    """Each sentence with two names."""
    for sentence in re.split(r"(?<=\.) |\n+", text):
        if len(names := names_in(sentence)) > 1:
            between = sentence.partition(names[0])[2].partition(names[1])[0].replace(" now ", " ")
            yield {
                "source_entity_name": names[0],
                "target_entity_name": names[1],
                "relation_type": "_".join(re.findall("[a-z]+", between)).upper() or "WITH",
                "fact": sentence,
            }


def edges(call):
    when = section(call, "REFERENCE_TIME").split("#")[0].strip()
    return {"edges": [f | {"valid_at": when} for f in facts(section(call, "CURRENT_MESSAGE"))]}


def combined(call):
    return entities(call) | {"edges": list(facts(section(call, "CURRENT MESSAGES")))}


def timestamps(call):
    rows = listed(call, "FACTS")
    return {"timestamps": [{"valid_at": row["reference_time"], "invalid_at": None} for row in rows]}


def values(fields):
    return {name: "chair" if name == "role" else None for name in fields}


def duplicates(call):
    """A fact with the word "now" ends those that name its first name."""
    new = section(call, "NEW FACT")
    held = listed(call, "EXISTING FACTS") + listed(call, "FACT INVALIDATION CANDIDATES")
    ended = [f["idx"] for f in held if " now " in new and names_in(new)[0] in f["fact"]]
    return {"duplicate_facts": [], "contradicted_facts": ended}


def resolutions(call):
    known = {e["name"]: e["candidate_id"] for e in listed(call, "EXISTING ENTITIES")}
    return {
        "entity_resolutions": [
            {"id": e["id"], "name": e["name"], "duplicate_candidate_id": known.get(e["name"], -1)}
            for e in listed(call, "ENTITIES")
        ]
    }


class Script(dict):
    """Any other schema is a type's attributes."""

    def __missing__(self, purpose):
        return lambda call: values(call.fields)


GRAPHITI = {
    "CombinedExtraction": combined,
    "BatchEdgeTimestamps": timestamps,
    "attributes": lambda call: {n: values(each["properties"]) for n, each in call.fields.items()},
    "ExtractedEntities": entities,
    "ExtractedEdges": edges,
    "EdgeDuplicate": duplicates,
    "NodeResolutions": resolutions,
    "SummarizedEntities": lambda call: {"summaries": []},
}
