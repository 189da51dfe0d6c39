import pytest

from greenroom_simulation.brief import Brief
from greenroom_simulation.briefing import write_briefing
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.proposition import Framing, framed
from tests.support.model_server import tokens
from tests.support.parts import Quiet, with_client


def briefing(server, sentences, room):
    return with_client(server, lambda c: write_briefing(c.model, sentences, room, Quiet()))


def test_a_briefing_is_the_documents_own_sentences_in_order_with_who_said_each(server):
    picks = [(3, "Nair"), (2, "Priya Nair"), (4, "Lord Nobody"), (1, "")]
    server.script["briefing"] = lambda call: {
        "sentences": [{"number": number, "who": who} for number, who in picks]
    }
    said = ["Priya Nair leads the union.", "She calls it an outrage.", "Nair will strike.", "Hm."]
    assert briefing(server, [*said, *(f"Filler {n}." for n in range(80))], 150) == (
        said[0],
        f"(Priya Nair) {said[1]}",
        said[2],
        said[3],
    )


def test_a_long_document_is_read_from_end_to_end_and_its_briefing_fits(server):
    server.context = 2048
    sentences = [f"Chapter {n} tells of the fares, the boats and the crews." for n in range(600)]
    facts = briefing(server, sentences, 400)
    shown = "".join(call.system for call in server.asked("briefing"))
    assert [sentence for sentence in sentences if sentence not in shown] == []
    assert 150 < tokens("\n".join(facts)) <= 400


def frame(server, **given):
    brief = Brief(("Fares are 4 dollars.",), None, whole=True)
    return with_client(server, lambda c: framed(c.model, brief, Framing(**given)))


def test_the_default_proposition_is_the_authors_decision_as_all_the_drafts_tell_it(server):
    brief = frame(server, drafts=["Up to 5, sorry.", "Up to 5, so there."], author="the port")
    assert (brief.proposition, brief.author_side) == ("The port is right to raise the fares.", 1)
    [call] = server.asked("proposition", "author_side")
    assert "sorry" in call.user
    assert "so there" in call.user


def test_drafts_that_do_not_fit_one_prompt_together_are_each_read_whole(server):
    server.context, drafts = 2048, [f"{'Fares rise. ' * 300}End {n}." for n in "ABC"]
    frame(server, drafts=drafts)
    assert [any(d in call.user for call in server.asked("proposition")) for d in drafts] == [
        True
    ] * 3


@pytest.mark.parametrize("figure", ["90", "30"])
def test_a_proposition_with_a_figure_that_not_every_draft_has_is_refused(server, figure):
    server.script["proposition"] = lambda call: {
        "who": "We",
        "decided_to": f"refund {figure} fares",
    }
    with pytest.raises(GreenroomError, match=r"(?s)not every text has.*`proposition`"):
        frame(server, drafts=["We refund 30 fares.", "We refund some."])


def test_a_stray_comma_before_a_name_stays_out_of_the_proposition(server):
    server.script["proposition"] = lambda call: {"who": ", The port", "decided_to": ", raise fares"}
    assert frame(server, drafts=["Fares rise."]).proposition == "The port is right to raise fares."


def test_a_given_proposition_is_turned_if_the_author_would_have_people_disagree(server):
    server.script["author_side"] = lambda call: {"answer": {"agree": 0.2, "disagree": 0.8}}
    given = {"proposition": "The rise should be stopped.", "author": "The port"}
    assert frame(server, drafts=["Up to 5."], **given).is_reversed
    assert not frame(server, drafts=["Up to 5."], author_side=1, **given).is_reversed
    assert not frame(server, **given).is_reversed
