import pytest

from greenroom._results.analyst.claims import problems

CITED = (
    "Elena Marsh (simulated) posted, round 3: Fares rise 25% to $5.00, and 1,200 riders object. −11"
)
SHOWN = f"{CITED} Tobias Reed backs Harbor Transit. 45 of 60 nurses agree. 港口运输"


@pytest.mark.parametrize(
    "sentence",
    [
        "Riders object to a rise of 25%.",
        "Elena Marsh's post in round three says that 1200 riders object.",
        "The fare of $5 is what one side resents, and Harbor Transit doesn't answer.",
        "However, Tobias Reed and 港口运输 back it.",
        "Nurses' anger is well-known.",
        "Frustration grew, and a third party spoke.",
        "Support fell by 11 points.",
    ],
)
def test_a_sentence_that_the_evidence_bears_out_passes(sentence):
    assert problems(sentence, CITED, SHOWN) == []


@pytest.mark.parametrize(
    ("sentence", "problem"),
    [
        ("About 70% of riders object.", "the figure 70% of"),
        ("Some 25% of riders object.", "the figure 25% of"),
        ("It costs $25.", "the figure $25"),
        ("Support fell by 3%.", "the figure 3%"),
        ("Eighty per cent object.", "the figure Eighty per cent"),
        ("Two thirds object.", "the figure third"),
        ("Thousands object.", "the figure Thousand"),
        ("Only 3 out of 5 object.", "the figure 3 out of 5"),
        ("Only one in ten objects.", "the figure one in ten"),
        ("Yet 45 nurses agree.", "the figure 45"),
        ("Support is ７３％.", "the figure ７３"),
        ('One rider called it "daylight robbery".', "a quotation"),
        ("One rider called it 'daylight robbery' today.", "a quotation"),
        ("One rider called it «daylight robbery».", "a quotation"),
        ("Elena Marsh said: we do not care.", "a quotation"),
        ("Support is 3k.", "the figure 3k"),
        ("Only 3 riders care.", "the figure 3"),
        ("Just 25 riders care.", "the figure 25"),
        ("Support fell by 3 points.", "the figure 3"),
        ("Support changed by +11 points.", "the figure +11"),
        ("Anger rose tenfold.", "the figure tenfold"),
        ("Elena Marsh told reporters: nobody cares.", "a quotation"),
        ("Nobody cares, said Elena Marsh.", "a quotation"),
        ("Elena Marsh wrote — nobody cares.", "a quotation"),
        ("Elena Marsh wrote 《nobody cares》.", "a quotation"),
        ("Elena Marsh shouted we will sue.", "a quotation"),
        ("Rise Reed leads the critics.", "the name Rise Reed"),
        ("Support rose from 25% to 11%.", "a rise and a fall the wrong way round"),
        ("They side with Senator Blythe.", "the name Senator Blythe"),
        ("Blythe objects.", "the name Blythe"),
        ("The critic Elena Reed objects.", "the name Elena Reed"),
        ("They follow @ferryfan.", "the name @ferryfan"),
        ("It is on ferryleaks.org now.", "the name ferryleaks.org"),
        ("They blame eFerry.", "the name eFerry"),
        ("They blame 王小明.", "the name 王小明"),
    ],
)
def test_an_invented_figure_quotation_or_name_is_found(sentence, problem):
    assert problem in [found.partition(",")[0] for found in problems(sentence, CITED, SHOWN)]
