"""What the scripted model says, by purpose. Each reply depends on its request alone."""

import re
from functools import partial

NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+)+"
ORGANISATIONS = ("Transit", "Union", "Association", "Council", "Hospital", "Alliance", "Shipyard")
ORGANISATIONS += ("Water", "Capital")
ANALYST = ("outline", "analyst_step", "analyst_draft")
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
    names = dict.fromkeys(re.findall(NAME, passage_of(call)))
    found = [
        {"name": name, "type": "organization" if name.endswith(ORGANISATIONS) else "person"}
        for name in names
    ]
    return {"entities": found[: call.fields["entities"]["maxItems"]]}


def first_options(schema):
    if "anyOf" in schema:
        return first_options(schema["anyOf"][0])
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: first_options(field) for name, field in schema["properties"].items()}
    return None


def pick(schema, wanted, details):
    """The first option that is wanted, or else the last, with any details that it takes."""
    if "enum" in schema:
        return next(filter(wanted, schema["enum"]), schema["enum"][-1])
    branches = [branch["properties"] for branch in schema["anyOf"]]
    key = next(iter(branches[0]))
    branch = next((b for b in branches if any(map(wanted, b[key]["enum"]))), branches[-1])
    given = {name: details.get(name) for name in branch["details"]["properties"]}
    return {key: pick(branch[key], wanted, details), "details": given}


def literal_relations(types=None, details=None):
    """A reader that takes a statement only if the passage makes it in the same words."""

    def typed(name, option):
        return option == (types or {}).get(name, option)

    def reply(call):
        text = passage_of(call).replace(" now ", " ")

        def stated(guess, answer):
            said = guess.rstrip("?") if answer == "yes" else answer.removeprefix("no, ")
            return said in text or (answer == "yes" and said.endswith("not related"))

        return {
            "links": {
                guess: pick(schema, partial(stated, guess), details or {})
                for guess, schema in call.fields["links"]["properties"].items()
            },
            "types": {
                name: pick(schema, partial(typed, name), details or {})
                for name, schema in call.fields["types"]["properties"].items()
            },
        }

    return reply


def kinds(call):
    def kind(name):
        bodies = "union|company|agency|university|outlet|operator|机构"
        return "organization" if re.search(bodies, name, re.IGNORECASE) else "person"

    return {name: kind(name) for name in call.fields}


def contradictions(call):
    """A later fact supersedes an earlier one if it has the word "now"."""
    cases = re.findall(r'Later: "(.*)"', call.user)
    return {
        name: field["enum"][" now " in later]
        for (name, field), later in zip(call.fields.items(), cases, strict=True)
    }


def reasons(call):
    return {
        name: "clerk" if name == "my_job" else f"Because of the {' and '.join(words(call, 3))}."
        for name in call.fields
    }


def words(call, count):
    return call.random.sample(VOCABULARY, count)


def turn(call, text=None):
    """Any action on offer, seldom none. If the turn has a text, it is `text` or else random."""
    reply = any_reply(call.fields, call.random)
    spoken = [name for name, field in call.fields.items() if field.get("maxLength") == 280]
    return reply | dict.fromkeys(spoken if text else (), text)


def any_reply(fields, random):
    def value(field):
        if "enum" in field:
            return random.choice(field["enum"] + [o for o in field["enum"] if o != "do_nothing"])
        count = 8 if field["maxLength"] > 100 else 2
        return f"Think of {' '.join(random.sample(VOCABULARY, count))}."

    return {name: value(field) for name, field in fields.items()}


def groups(*names):
    alike = {"worry": "fares", "age": "all ages", "how_many": "some"}
    return {"groups": [{"people": name, **alike} for name in names]}


def agreeing(share):
    return {"answer": {"agree": share, "disagree": 1 - share}}


def poll(call):
    start = 0.2 if "opponent" in call.system else 0.8 if "supporter of" in call.system else 0.5
    return agreeing(start + (0.15 if re.search(r"\(you saw\) (?!Someone)", call.user) else 0))


def stance(call):
    name = call.user.rpartition("\n")[2]
    share = 0.1 if "Union" in name or "Association" in name else 0.9
    return (
        {"answer": {"happy": share, "unhappy": 1 - share}} if "happy" in name else agreeing(share)
    )


def evenly(call):
    options = call.fields["answer"]["enum"]
    return {"answer": dict.fromkeys(options, 1 / len(options))}


def outline(call):
    topics, titles = call.fields["weightiest"]["enum"], call.fields["look_for"]["required"]
    own = {"further_sections": ["What is said of the boats"]}
    plan = {"weightiest": topics[0], "look_for": dict.fromkeys(titles, "the cost")}
    return plan | (own if own.keys() <= call.fields.keys() else {})


def any_call(call):
    random = call.random
    return any_reply(random.choice(call.fields["call"]["anyOf"])["properties"], random)


def finding(text, evidence=1):
    return {"points": [{"evidence": str(evidence), "finding": text}]}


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
    "kinds": kinds,
    "contradictions": contradictions,
    "stance": stance,
    "stakeholder": reasons,
    "segments": lambda call: groups("commuters", "students", "retirees", "shop owners"),
    "life": reasons,
    "turn": turn,
    "reflection": turn,
    "goal": turn,
    "poll": poll,
    "outline": outline,
    "analyst_step": lambda call: {"call": any_call(call)},
    "analyst_draft": lambda call: finding("They keep coming back to the cost."),
    "interview": turn,
    "questioning": turn,
    "closed_question": evenly,
    "open_question": turn,
    "themes": lambda call: {"themes": ["Cost", "Boats"]},
    "theme": turn,
    "backtest": evenly,
}
