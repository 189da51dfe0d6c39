import random

import pytest

from greenroom_adapters.documents.passages import LONG_SENTENCE, split
from greenroom_adapters.documents.prose import clean
from greenroom_simulation.knowledge import Document, Role
from tests.support.parts import passages

PIECES = ["word ", "Dr. Lin ", "It ends. ", "\n\n", "票价上涨。", "票" * 150, "x" * 900, "4.00, "]


@pytest.mark.parametrize("seed", range(30))
def test_passages_fit_their_budget_and_lose_nothing(seed):
    draw = random.Random(seed)
    text = clean("a " + "".join(draw.choices(PIECES, [30, 4, 8, 2, 4, 1, 1, 4], k=300)), "")
    for size in (100, 2400):
        found = split([Document("a", text)], size)
        assert "".join("".join(p.text for p in found).split()) == "".join(text.split())
        assert all(p.text and text.startswith(p.text, p.start) for p in found)
        assert all(len(p.text.encode()) <= LONG_SENTENCE * size for p in found)


@pytest.mark.parametrize(
    ("sentence", "space"),
    [
        ("Dr. Lin of the U.S. Navy told Mr. Ito that fare No. {} is $4.50, i.e. “too much.”", " "),
        ("L’avv. Rossi e il Dott. Neri citano l’art. {} della legge n. 5 all’On. Bianchi.", " "),
        ("市长说：“第{}号航线的票价，明年起上涨百分之二十！”", ""),
        ("第{}号航线的票价" + "，明年起上涨百分之二十" * 15 + "。", ""),
        ("Route {}" + ", which serves the islands" * 30 + ", closes.", " "),
    ],
    ids=["English", "Italian", "Chinese", "long Chinese", "long English"],
)
def test_a_long_paragraph_is_cut_between_sentences(sentence, space):
    written = [sentence.format(number) for number in range(60)]
    found = passages(space.join(written))
    assert len(found) > 5
    assert [each for passage in found for each in passage.sentences] == written


@pytest.mark.parametrize(
    ("unit", "ending"), [("fares rise, ", ","), ("票价上涨，", "，"), ("fares ", "s"), ("กี่", "่")]
)
def test_text_with_no_sentences_is_cut_at_the_best_place_it_has(unit, ending):
    found = passages((unit * 2000).strip())
    assert len(found) > 10
    assert {passage.text[-1] for passage in found} == {ending}


def test_public_passages_come_first():
    documents = [Document("memo", "Secret.", Role.PRIVATE, ("A",)), Document("news", "Known.")]
    assert [(p.id, p.document) for p in split(documents, 500)] == [(0, "news"), (1, "memo")]
