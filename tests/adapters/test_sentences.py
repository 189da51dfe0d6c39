"""What code reads from a sentence before any model does."""

import pytest

from greenroom_adapters.graph import terms
from greenroom_adapters.graph.mentions import overlooked, proper_part
from greenroom_adapters.graph.ontology import Kind
from greenroom_adapters.graph.pairs import pairs
from greenroom_adapters.graph.tenses import stated_date
from tests.support.parts import passages

KINDS = {"Ada": Kind.PERSON, "Acme": Kind.ORGANIZATION, "Bolt": Kind.ORGANIZATION}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada runs Acme.", [("Ada", "Acme", "runs")]),
        ("Acme is run by Ada.", [("Ada", "Acme", "is run by")]),
        ("Acme and Bolt have merged.", [("Acme", "Bolt", "have merged.")]),
        ("Ada, who runs Acme, sued Bolt.", [("Ada", "Acme", "who runs"), ("Ada", "Bolt", "sued")]),
        ("Ada spoke. She runs Bolt.", [("Ada", "Bolt", "runs")]),
        ("Ada spoke. It hurt Bolt.", []),
    ],
)
def test_pairs_have_the_likelier_direction_and_the_words_that_join_them(text, expected):
    assert [(*pair.ends, pair.cue) for pair in pairs(passages(text)[0], KINDS)] == expected


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("She has led it since 2019.", "2019-01-01"),
        ("He joined on March 3, 2021.", "2021-03-03"),
        ("It opened in May 2020.", "2020-05-01"),
        ("It ends on 2024-02-29.", "2024-02-29"),
        ("It ends on 2023-02-29.", None),
        ("He came in 2019 and left in 2021.", None),
        ("It employs 2000 people.", None),
    ],
)
def test_a_sentence_gives_a_date_only_if_it_has_exactly_one(text, date):
    found = stated_date(text)
    assert (found and found.date().isoformat()) == date


def test_any_part_of_a_chinese_sentence_shares_its_terms():
    assert set(terms.indexed("学费").split()) < set(terms.indexed("大学提高了学费。").split())


def test_a_clause_is_not_a_name_and_a_name_may_hold_small_words():
    text = "Acme College will close its School of Music, said the Chamber of Commerce."
    assert proper_part("Acme College will close its School of Music", text) == "Acme College"
    assert proper_part("Ann Lee, chief executive of Acme", text) == "Ann Lee"
    assert proper_part("Lee, Marsh and Partners", text) == "Lee, Marsh and Partners"
    assert proper_part("Bank of the West", text) == "Bank of the West"
    assert overlooked(["Acme College"], text) == ["School of Music", "Chamber of Commerce"]
