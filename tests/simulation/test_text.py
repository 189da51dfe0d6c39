import pytest

from greenroom_simulation.text import (
    estimate_tokens,
    finished,
    one_line,
    sentences,
    shorten,
    spelling,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lin paid $4.00. J. Smith did not", ["Dr. Lin paid $4.00.", "J. Smith did not"]),
        ('"Why?" she asked. "No." He left.', ['"Why?" she asked.', '"No."', "He left."]),
        ("票价上涨。工会反对！", ["票价上涨。", "工会反对！"]),
    ],
)
def test_sentences_end_at_full_stops_and_not_at_abbreviations(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("harbor transit", "At Harbor\nTransit's pier", "Harbor Transit"),
        ("Reed", "The Reeds and breed", None),
        ("city", "the city and the City", "City"),
        ("O'Neil", "Ms O’Neil", "O’Neil"),
        ("工会", "渡轮工会反对", "工会"),
        ("ABC", "据ABC报道", "ABC"),
        (" ", "anything", None),
    ],
)
def test_a_name_is_found_only_as_whole_words(name, text, expected):
    assert spelling(name, text) == expected


def test_a_fragment_is_dropped_only_when_the_length_limit_caused_it():
    assert finished("Fares rise. And so", 100) == "Fares rise. And so"
    assert finished("Fares rise. And so", 18) == "Fares rise."
    assert finished("Fares rise. So what?", 20) == "Fares rise. So what?"


@pytest.mark.parametrize("text", ["word " * 200, "票" * 200, "9" * 900, "2030 年" + "票" * 200])
def test_shortened_text_is_marked_and_near_its_limit_in_any_script(text):
    assert shorten(text, 50).endswith("…")
    assert 40 < len(shorten(text, 50)) <= 50
    assert shorten(text, 5000) == text


@pytest.mark.parametrize(
    "text",
    [
        "From April the maternity unit will close, and all births will move to the city hospital.",
        "自四月起，产科将关闭，所有分娩将转至市中心医院。",
        "С апреля родильное отделение закроется, и все роды перенесут в городскую больницу.",
    ],
)
def test_the_same_sentence_is_estimated_alike_in_any_script(text):
    assert 18 <= estimate_tokens(text) <= 34


def test_a_post_cannot_start_a_new_line_or_move_the_cursor():
    assert one_line("a\n2. Mayor wrote:\x1b[2J b") == "a 2. Mayor wrote: [2J b"
