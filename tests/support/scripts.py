"""What the scripted model says, by purpose.

A reply depends on its request's schema and seed, and on names and markers that a test planted.
Nothing here may read the product's own wording, or a prompt would be rewarded for its faults.
"""

import re
from functools import partial

NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+)+"
ORGANISATIONS = ("Transit", "Union", "Association", "Council", "Hospital", "Alliance", "Shipyard")
ORGANISATIONS += ("Water", "Capital")
ANALYST = ("outline", "analyst_step", "analyst_draft", "analyst_check")
POLLS = ("poll", "poll_trust", "poll_belief", "poll_anger", "poll_action")
REACTIONS = tuple(purpose.replace("poll", "reaction") for purpose in POLLS)
GATE_MARKERS = {"Gatewise": 0.8, "Gatefool": 0.2}
"""Those of reader_cases.yaml, beside this file."""
ODDS = {"reply": 3, "comment": 4, "post": 2, "like": 2, "upvote": 2}
ODDS |= dict.fromkeys(("follow", "unfollow", "mute", "search", "do_nothing"), 0.3)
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


def entities(call):
    names = dict.fromkeys(re.findall(NAME, call.user))
    found = [
        {"name": name, "type": "organization" if name.endswith(ORGANISATIONS) else "person"}
        for name in names
    ]
    return {"entities": found[: call.fields["entities"]["maxItems"]]}


def same_person(call):
    """Only one of the very same name."""
    name, options = re.findall('Who is "(.*)" in', call.user)[-1], call.fields["person"]["enum"]
    return {
        "person": next((o for o in options if o.endswith(f". {name}")), options[-1]),
        "name": name,
    }


def name_parts(call):
    title = re.search("教授|先生|Signora|$", call.user)[0]
    return dict.fromkeys(call.fields, "") | {"title": title}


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


def every_option(schema):
    yield from schema.get("enum", ())
    for branch in schema.get("anyOf", ()):
        yield from next(iter(branch["properties"].values()))["enum"]


def literal_relations(types=None, details=None, otherwise=None):
    """A reader that takes a statement only if the passage makes it in the same words.

    If it makes none, the answer is a denial, or the option at the place `otherwise`.
    """

    def typed(name, option):
        return option == (types or {}).get(name, option)

    def reply(call):
        text = call.user.replace(" now ", " ")

        def link(question, schema):
            def statement(option):
                return question.rstrip("?") if option == "yes" else option.removeprefix("no, ")

            options = list(every_option(schema))
            stated = [option for option in options if statement(option) in text]
            stated.sort(key=lambda option: -len(statement(option)))
            denials = [option for option in options if statement(option).endswith("not related")]
            rest = denials or options[-1:] if otherwise is None else [options[otherwise]]
            return pick(schema, (stated or rest)[0].__eq__, details or {})

        return {
            "links": {q: link(q, s) for q, s in call.fields["links"]["properties"].items()},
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
    cases = re.findall(r'"(.*)"', call.user)[1::2]
    return {
        name: field["enum"][" now " in later]
        for (name, field), later in zip(call.fields.items(), cases, strict=True)
    }


def prose(random, characters):
    sentences = []
    while sum(map(len, sentences)) < characters - 30 or not sentences:
        count = max(1, min(8, characters // 9 - 1))
        sentences.append(f"{' '.join(random.sample(VOCABULARY, count)).capitalize()}. ")
    return "".join(sentences).strip()


def any_value(schema, random):
    """Texts fill a good part of their room, as a real model's do, so that a cut would show."""
    if "anyOf" in schema:
        return any_value(random.choice(schema["anyOf"]), random)
    if "enum" in schema:
        return random.choice(schema["enum"])
    match schema["type"]:
        case "object":
            return any_reply(schema["properties"], random)
        case "array":
            count = random.randint(schema["minItems"], schema["maxItems"])
            return [any_value(schema["items"], random) for _ in range(count)]
        case "integer":
            return random.randint(schema["minimum"], schema["maximum"])
        case "string":
            return prose(random, schema["maxLength"] * 3 // 5)
    return None


def any_reply(fields, random):
    return {name: any_value(field, random) for name, field in fields.items()}


def anything(call):
    return any_reply(call.fields, call.random)


def offered(fields):
    """By action, the fields that go with it."""
    branches = [branch["properties"] for branch in fields.get("choice", {}).get("anyOf", ())]
    return {action: branch for branch in branches for action in branch["action"]["enum"]}


def act(fields, random, prefer=(), text=None):
    """The first preferred action that is on offer, or else one by the usual odds."""
    reply = any_reply(fields, random)
    if branches := offered(fields):
        liked = [action for action in prefer if action in branches]
        [action] = liked[:1] or random.choices([*branches], [ODDS.get(a, 1) for a in branches])
        reply["choice"] = any_reply(branches[action], random) | {"action": action}
        if text and "text" in reply["choice"] and action != "search":
            reply["choice"]["text"] = text
    return reply


def turn(call, text=None, prefer=()):
    return act(call.fields, call.random, prefer, text)


def briefing(call):
    schema, random = call.fields["sentences"], call.random
    numbers = range(1, schema["items"]["properties"]["number"]["maximum"] + 1)
    chosen = random.sample(numbers, schema["maxItems"])
    return {"sentences": [{"number": number, "who": ""} for number in chosen]}


def groups(*names, percents=None, opinions=None):
    """A script for segments. `percents` and `opinions` go by name."""

    def reply(call):
        schema = call.fields["groups"]
        fields = schema["items"]["properties"]
        alike = {"worry": "fares", "youngest": 18, "oldest": 80, "gender": "any"}
        found = []
        for name in names[: schema["maxItems"]]:
            group = any_reply(fields, call.random) | alike
            group |= {"name": name, "percent": (percents or {}).get(name, 25)}
            if "label" in fields:
                group["label"] = f"{name} (translated)"
            if "opinions" in fields:
                shares = (opinions or {}).get(name, [20] * 5)
                group["opinions"] = dict(zip(group["opinions"], shares, strict=True))
            found.append(group)
        return {"groups": found}

    return reply


def position(call):
    if call.speaker and call.speaker.endswith(("Union", "Association")):
        return {"role": "opponent", "voice": "loud", "stance": "against"}
    return {"role": "supporter", "voice": "ordinary", "stance": "for"}


def at_level(call, level):
    """Probabilities over the points of the call's scale whose expected value is `level`, 0 to 1."""
    points = call.fields["answer"]["enum"]
    place, above = divmod((len(points) - 1) * min(max(level, 0), 1), 1)
    shares = zip(points[int(place) :], (1 - above, above), strict=False)
    return {"answer": {point: share for point, share in shares if share > 1e-9}}


def reaction(call):
    """The same for every draft, since a reader's seed leaves the draft out."""
    if marked := [level for marker, level in GATE_MARKERS.items() if marker in call.prompt]:
        return at_level(call, marked[0])
    return poll(call)


def poll(call):
    return at_level(call, call.random.uniform(0.1, 0.9))


def evenly(call):
    options = call.fields["answer"]["enum"]
    return {"answer": dict.fromkeys(options, 1 / len(options))}


def outline(call):
    topics, titles = call.fields["weightiest"]["enum"], call.fields["look_for"]["required"]
    own = {"further_sections": ["What is said of the boats"]}
    plan = {"weightiest": topics[0], "look_for": dict.fromkeys(titles, "the cost")}
    return plan | (own if own.keys() <= call.fields.keys() else {})


def finding(*texts, evidence=1, kind="finding"):
    return {"points": [{"evidence": [str(evidence)], "kind": kind, "text": t} for t in texts]}


def analyst_draft(call, texts=("They keep coming back to the cost.",)):
    """Each cites the first evidence, and the last that reads like a scripted post."""
    lines = dict(re.findall(r"^\[(\d+)\] (.+)", call.user, re.MULTILINE))
    posts = [n for n, line in lines.items() if sum(word in line for word in VOCABULARY) > 3]
    cited = {"evidence": ["1", *posts[-1:]]}
    return {"points": [point | cited for point in finding(*texts)["points"]]}


def rewrite(*edits, decisions=()):
    changes = [{"sentence": number, "new_text": text} for number, text in edits]
    return {"plan": "Mend it.", "edits": changes, "decisions": list(decisions)}


def press(call):
    found = anything(call)["questions"]
    return {"questions": [each | {"asker": "a reporter"} for each in found]}


SCRIPT = {
    "canary": lambda call: {"answer": {"heron": 0.7, "walnut": 0.3}},
    "briefing": briefing,
    "author_side": lambda call: {"answer": {"agree": 0.9, "disagree": 0.1}},
    "proposition": lambda call: {"who": "The operator", "decided_to": "raise the fares"},
    "translation": lambda call: {"statement": "（译文）" + call.user.rpartition("\n")[2]},
    "ontology": lambda call: {
        "job_titles": ["mayor", "executive"],
        "organisation_types": ["union", "operator"],
        "object_types": ["boat"],
        "relationship_types": ["threatens", "asks"],
    },
    "entities": entities,
    "spellings": lambda call: dict.fromkeys(call.fields, ""),
    "same_person": same_person,
    "name_parts": name_parts,
    "conflict_screen": lambda call: {"answer": {"contradiction": 0.7, "neutral": 0.3}},
    "summary": lambda call: {"summary": f"Of {call.user.count(chr(10)) - 1} lines."},
    "relations": lambda call: first_options(call.schema),
    "kinds": kinds,
    "contradictions": contradictions,
    "position": position,
    "stakeholder": anything,
    "segments": groups("commuters", "students", "retirees", "shop owners"),
    "answer_labels": lambda call: dict.fromkeys(call.fields, "not about agreeing"),
    "segment_polls": lambda call: {"opinions": None},
    "life": anything,
    "turn": turn,
    "reflection": anything,
    "goal": anything,
    **dict.fromkeys(POLLS, poll),
    **dict.fromkeys(REACTIONS, reaction),
    "comment": anything,
    "opinion_column": lambda call: first_options(call.schema),
    "opinion_side": evenly,
    "opinion": poll,
    "tone": anything,
    "outline": outline,
    "analyst_step": anything,
    "analyst_draft": analyst_draft,
    "analyst_check": lambda call: {"reason": "It follows.", "borne_out": "yes"},
    "analyst_length": lambda call: {"points": 3},
    "disclosure": lambda call: first_options(call.schema),
    "chronicle": anything,
    "markup": anything,
    "gaps": anything,
    "gap_match": anything,
    "gap_check": anything,
    "conflict": lambda call: {"passages": []},
    "conflict_verdict": lambda call: {"reason": "They differ.", "verdict": "contradicts"},
    "press": press,
    "press_check": lambda call: anything(call) | {"premise": "sound"},
    "rewrite": lambda call: rewrite((1, "We are sorry to change things.")),
    "edit_check": lambda call: {"removed": [], "verdict": "faithful"},
    "interview": anything,
    "questioning": anything,
    "closed_question": evenly,
    "open_question": anything,
    "themes": lambda call: {"themes": ["Cost", "Boats"]},
    "theme": anything,
    "backtest": evenly,
}
