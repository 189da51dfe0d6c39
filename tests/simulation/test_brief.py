from greenroom_simulation.brief import write_open_brief
from tests.support.parts import Quiet, passages, with_client

STORY = (
    "For two hundred years a bell had warned boats of fog.",
    "On the morning of the herring fair, the tower was empty.",
    "The mayor had wanted to sell it to pay for the sea wall.",
)


def test_a_claim_that_runs_sentences_together_gives_way_to_each_of_them(server):
    claim = (
        "For two hundred years a bell has warned boats of fog, but on the morning of the herring "
        "fair the tower is empty and everybody panics."
    )
    server.script["world_facts"] = lambda call: dict.fromkeys(call.fields, claim)
    brief = with_client(
        server, lambda c: write_open_brief(c.model, passages(" ".join(STORY)), Quiet())
    )
    assert brief.facts == STORY[:2]
