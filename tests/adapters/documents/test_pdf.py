import random

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

from greenroom_adapters.documents.passages import split
from tests.support.browser import browser_page
from tests.support.documents import column, paragraphs, pdf, read, scan
from tests.support.scripts import VOCABULARY

LEFT = [
    "The board of Harbor Transit met on",
    "Tuesday and agreed to raise the fares",
    "on all island routes, since the cost of",
    "fuel and repairs has doubled in the",
]
RIGHT = [
    "past three years. The union said that",
    "it would ballot its members at once",
    "and may well strike in the summer.",
]


@pytest.fixture(scope="module")
def printed():
    with browser_page(800, 600) as page:

        def print_(html):
            page.set_content(html)
            small = '<div style="font-size: 8px; margin: auto">{}</div>'.format
            return page.pdf(
                format="A5",
                margin=dict.fromkeys(("top", "bottom", "left", "right"), "18mm"),
                display_header_footer=True,
                header_template=small("Harbor Transit: annual report 2030"),
                footer_template=small("Page <span class=pageNumber></span> of 9"),
            )

        yield print_


@pytest.mark.slow
@pytest.mark.parametrize("align", ["left", "justify"])
@pytest.mark.parametrize("spacing", ["margin: 0 0 1em", "margin: 0; text-indent: 2em"])
@pytest.mark.parametrize("columns", [1, 2, 3])
def test_what_a_browser_prints_reads_back_as_written(tmp_path, printed, columns, spacing, align):
    draw = random.Random(columns)
    words = [
        *VOCABULARY,
        "the",
        "of",
        "and",
        "a",
        "low-income",
        "pas\u00adsen\u00adgers",
        "office",
    ] * 2

    def sentence():
        return " ".join(draw.choices(words, k=draw.randint(6, 16))).capitalize() + "."

    body = [" ".join(sentence() for _ in range(draw.randint(1, 6))) for _ in range(24)]
    style = f"p {{font-size: {14 - 2 * columns}px; text-align: {align}; {spacing}}}"
    html = f"<style>{style}</style><h2>Fares will rise in June on every route</h2>"
    html += f"<div style='columns: {columns}; column-gap: 16px'><p>{'<p>'.join(body)}</div>"
    document = read(tmp_path / "a.pdf", printed(html))
    expected = ["Fares will rise in June on every route", *(b.replace("\u00ad", "") for b in body)]
    assert len(document.pages) > 1
    assert document.text.split() == " ".join(expected).split()
    # At the foot of a column, nothing shows whether a full line ends its paragraph.
    assert len(set(expected) - set(document.text.split("\n\n"))) <= 2


@pytest.mark.slow
def test_a_table_is_read_across_and_a_list_by_its_items(tmp_path, printed):
    rows = [
        ("Route", "Now", "From June"),
        ("Island line", "£3", "£4"),
        ("Harbour loop", "£2", "£3"),
    ]
    table = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    html = f"<p>Fares.<table width=100%>{table}</table><ol><li>Day tickets<li>Passes</ol><p>End."
    expected = ["Fares.", *map(" | ".join, rows), "1. Day tickets", "2. Passes", "End."]
    assert paragraphs(tmp_path / "a.pdf", printed(html))[1:] == expected


@pytest.mark.parametrize("landscape", [False, True])
def test_columns_are_read_down_even_if_they_were_drawn_across(tmp_path, landscape):
    def page(canvas):
        if landscape:
            canvas.translate(800, 0)
            canvas.rotate(90)
        canvas.drawString(420, 770, "3 May 2030")
        for number, line in enumerate(LEFT):
            column(canvas, [line], 72, 740 - 14 * number)
            column(canvas, RIGHT[number : number + 1], 300, 740 - 14 * number)
        canvas.rotate(45)
        canvas.setFontSize(40)
        canvas.drawString(600, 350, "DRAFT")

    assert paragraphs(tmp_path / "a.pdf", pdf(page)) == ["3 May 2030", " ".join(LEFT + RIGHT)]


def test_running_headers_go_and_a_sentence_runs_on_over_the_page(tmp_path):
    def page(number, lines):
        def draw(canvas):
            canvas.drawString(72, 800, "Harbor Transit" if number % 2 else "Fares review")
            column(canvas, lines)
            canvas.drawString(290, 40, f"- {number + 10} -")

        return draw

    texts = [LEFT, RIGHT, ["Elena Marsh objects."], ["Owen Brandt agrees."]]
    document = read(tmp_path / "a.pdf", pdf(*(page(n, t) for n, t in enumerate(texts))))
    assert document.text.split("\n\n") == [" ".join(LEFT + RIGHT), *texts[2], *texts[3]]
    [passage] = split([document], 500)
    cited = [passage.cite(words) for words in ("The board", "The union", "Owen")]
    assert cited == ["a.pdf, page 1", "a.pdf, page 2", "a.pdf, page 4"]


def test_a_font_that_understates_its_height_does_not_part_a_paragraph(tmp_path):
    font = TTFont("Low", "Vera.ttf")
    font.face.ascent, font.face.descent = 400, -10
    registerFont(font)
    lines = [
        "Our ferries need a new ramp soon, as",
        "Harbor Transit has told the council",
        "(Quay).",
    ]
    assert paragraphs(tmp_path / "a.pdf", pdf(lines, initialFontName="Low")) == [" ".join(lines)]


def test_lines_that_only_resemble_a_header_are_kept(tmp_path):
    pages = [[f"Riders in zone A: {count}", "", "Fares rise."] for count in (120, 340, 560)]
    saved = pdf(*(lambda canvas, lines=lines: column(canvas, lines, top=770) for lines in pages))
    assert paragraphs(tmp_path / "a.pdf", saved) == [line for p in pages for line in p if line]


@pytest.mark.parametrize(
    ("end", "start", "word"),
    [
        ("pas-", "sengers", "passengers"),
        ("there-", "fore", "therefore"),
        ("low-", "income", "low-income"),
        ("Lark-", "field", "Larkfield"),
        ("re-", "sign", "re-sign"),
        ("Smith-", "Jones", "Smith-Jones"),
        ("2030-", "31", "2030-31"),
        ("pre-", "and", "pre- and"),
    ],
)
def test_a_hyphen_stays_only_if_it_is_part_of_the_word(tmp_path, end, start, word):
    lines = [
        f"The council will speak with all of the {end}",
        f"{start} people in Larkfield who re-sign.",
    ]
    expected = f"The council will speak with all of the {word} people in Larkfield who re-sign."
    assert paragraphs(tmp_path / "a.pdf", pdf(lines)) == [expected]
    assert paragraphs(tmp_path / "a.pdf", pdf(lines[:1], lines[1:])) == [expected]


def test_chinese_lines_join_with_no_space(tmp_path):
    lines = [
        "市政府宣布，明年起渡轮票价上",
        "涨百分之二十。工会对此表示强",
        "烈反对。",
        "市长没有回应。",
    ]
    registerFont(UnicodeCIDFont("STSong-Light"))
    saved = pdf(lines, initialFontName="STSong-Light")
    assert paragraphs(tmp_path / "a.pdf", saved) == ["".join(lines[:3]), lines[3]]


def test_scanned_pages_are_named_and_blank_ones_are_not(tmp_path):
    def stamped(canvas):
        scan(canvas)
        canvas.drawString(72, 30, "Scanned by the post room")

    said = []
    saved = pdf(scan, ["Fares rise."], [], scan, stamped, ["Riders object."])
    document = read(tmp_path / "a.pdf", saved, said=said)
    assert (document.text, document.skipped) == ("Fares rise.\n\nRiders object.", (1, 4, 5))
    assert "a.pdf: skipped as scanned, with no text to read: pages 1, 4-5." in said[0]
    [passage] = split([document], 500)
    assert (passage.page, passage.page_of("Riders")) == (2, 6)


def test_a_pdf_that_opens_with_no_password_is_read(tmp_path):
    saved = pdf(["Fares rise."], encrypt=StandardEncryption("", "owner", canModify=0))
    assert paragraphs(tmp_path / "a.pdf", saved) == ["Fares rise."]


@pytest.mark.slow
def test_a_headline_with_a_shadow_or_a_gradient_is_read_whole(tmp_path, printed):
    gradient = "background: linear-gradient(red, blue); background-clip: text; color: transparent"
    gradient += "; print-color-adjust: exact"
    styles = ("text-shadow: 2px 2px 3px #888", "text-shadow: 2px 2px #aaa", gradient)
    saved = printed("".join(f"<h2 style='{style}'>Forty jobs go, 12%</h2>" for style in styles))
    assert read(tmp_path / "a.pdf", saved).text.count("Forty jobs go, 12%") == 3
