"""What the scripted model says, by purpose. Each reply depends on its request alone."""

import re

ORGANISATIONS = ("Transit", "Union", "Association", "Council", "Hospital", "Alliance", "Shipyard")
ORGANISATIONS += ("Water", "Capital")
VOCABULARY = [
    "boats",
    "fares",
    "rent",
    "wages",
    "tides",
    "queues",
    "nurses",
    "mornings",
    "tickets",
    "engines",
    "harbour",
    "island",
    "budget",
    "promises",
    "repairs",
    "children",
    "commute",
    "weather",
    "timetable",
    "fairness",
]


def passage_of(call):
    return call.user.removeprefix("Text:\n").rsplit("\n\n", 1)[0]


def world_facts(call):
    sentences = re.findall(r"[^.\n]{10,200}\.", call.system.partition("\n\n")[2])
    return {name: sentences[i % len(sentences)] for i, name in enumerate(call.fields)}


def entities(call):
    names = dict.fromkeys(re.findall(r"[A-Z][a-z]+(?: [A-Z][a-z]+)+", passage_of(call)))
    found = [
        {"name": name, "type": "organization" if name.endswith(ORGANISATIONS) else "person"}
        for name in names
    ]
    return {"entities": found[: call.fields["entities"]["maxItems"]]}


def first_options(schema):
    if "enum" in schema:
        return schema["enum"][0]
    return {name: first_options(field) for name, field in schema["properties"].items()}


def reasons(call):
    return {
        name: "clerk" if name == "my_job" else f"Because of the {' and '.join(words(call, 3))}."
        for name in call.fields
    }


def words(call, count):
    return call.random.sample(VOCABULARY, count)


def turn(call, text=None):
    """Any action on offer, seldom none. If the turn has a text, it is `text` or else random."""
    random, actions = call.random, call.fields["action"]["enum"]
    reply = {"action": random.choice(actions + actions[:-1] * 2)}
    if "post" in call.fields:
        return {"name": "Somebody", "post": random.choice(call.fields["post"]["enum"]), **reply}
    return {next(iter(call.fields)): text or remark(call), **reply}


def remark(call):
    return f"Think of {' '.join(words(call, 8))}."


def agreeing(share):
    return {"answer": {"agree": share, "disagree": 1 - share}}


def poll(call):
    start = 0.2 if "opponent" in call.system else 0.8 if "supporter of" in call.system else 0.5
    return agreeing(start + (0.15 if re.search(r"\(you saw\) (?!Someone)", call.user) else 0))


def stance(call):
    name = call.user.rpartition("Does ")[2]
    return agreeing(0.1 if "Union" in name or "Association" in name else 0.9)


SCRIPT = {
    "canary": lambda call: {"answer": {"heron": 0.7, "walnut": 0.3}},
    "world_facts": world_facts,
    "proposition": lambda call: {"who": "The operator", "decided_to": "raise the fares"},
    "ontology": lambda call: {
        "job_titles": ["mayor", "executive"],
        "organisation_types": ["union", "operator"],
        "object_types": ["boat"],
        "relationship_types": ["threatens", "asks"],
    },
    "entities": entities,
    "proper_noun": lambda call: first_options(call.schema),
    "relations": lambda call: first_options(call.schema),
    "stance": stance,
    "stakeholder": reasons,
    "segments": lambda call: {
        "groups": [{"people": p} for p in ("commuters", "students", "retirees", "shop owners")]
    },
    "life": reasons,
    "turn": turn,
    "poll": poll,
    "commentary": lambda call: dict.fromkeys(call.fields, "They keep coming back to the cost."),
}
