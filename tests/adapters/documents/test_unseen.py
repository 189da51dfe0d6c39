"""Only what a reader sees is read, and the rest is named without being quoted."""

import pytest
from PIL import Image, ImageDraw
from pptx.dml.color import RGBColor
from pptx.util import Pt
from reportlab.lib.utils import ImageReader

from greenroom_simulation.errors import BadInput
from tests.support.documents import column, p, paragraphs, pdf, read, run, with_part, word
from tests.support.office import mail, odt, odt_span, outlook, rtf, slides, text_box

SEEN, SECRET = "Fares rise.", "Layoffs"
WHITE = RGBColor(255, 255, 255)


def drawn(hide):
    def page(canvas):
        canvas.drawString(72, 700, SEEN)
        hide(canvas, lambda x=140, **options: canvas.drawString(x, 700, SECRET, **options))

    return pdf(page)


def boxed(grey):
    def hide(canvas, write):
        write()
        canvas.setFillGray(grey)
        canvas.rect(138, 696, 46, 12, stroke=0, fill=1)

    return hide


def clipped(canvas, write):
    (path := canvas.beginPath()).rect(0, 0, 130, 800)
    canvas.clipPath(path, stroke=0)
    write()


def styled(css):
    return f"<style>{css}</style><p>{SEEN} <span class=a>{SECRET}</span>"


def in_word(properties):
    return word(p(run(f"{SEEN} "), run(SECRET, properties)))


def in_odt(properties):
    return odt_span(f"<text:p>{SEEN} <span>{SECRET}</span></text:p>", properties)


def on_slide(hide):
    return slides(
        lambda slide: (text_box(slide, SEEN), hide(slide, text_box(slide, SECRET, top=90)))
    )


def shape(slide, colour, *box):
    fill = slide.shapes.add_shape(1, *map(Pt, box)).fill
    fill.solid()
    fill.fore_color.rgb = colour


def whiten(_, box):
    box.text_frame.paragraphs[0].runs[0].font.color.rgb = WHITE


def with_notes(slide):
    text_box(slide, SEEN)
    slide.notes_slide.notes_text_frame.text = SECRET


STYLES = (
    '<w:styles xmlns:w="w"><w:style w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Note"><w:basedOn w:val="Base"/></w:style></w:styles>'
)
COMMENT = f'<div><p><a href="#cmnt_ref1" id="cmnt1">[a]</a>Hm.</p><p>{SECRET}</p></div>'
HIDDEN, STRUCK, BLENDED, OFF = "hidden text", "struck", "colour of its background", "off the page"
FILES = {
    "class.html": (styled(".a {display: none}"), HIDDEN),
    "important.html": (styled("p .a {display: inline} .a {display: none !important}"), HIDDEN),
    "media.html": (styled("@media screen and (min-width: 600px) {.a {opacity: 0}}"), HIDDEN),
    "tiny.html": (styled(".a {font-size: 0}"), HIDDEN),
    "struck.html": (styled(".a {text-decoration: line-through}"), STRUCK),
    "white.html": (styled(".a {color: #fff}"), BLENDED),
    "black.html": (styled(".a {background: black}"), BLENDED),
    "away.html": (styled(".a {position: absolute; left: -9999px}"), OFF),
    "comment.html": (f'<p>{SEEN}<sup><a id="cmnt_ref1">[a]</a></sup></p>{COMMENT}', "comments"),
    "comment.txt": (f"{SEEN}[a]\n[a]Hm.\n{SECRET}", "comments"),
    "struck.md": (f"{SEEN} ~~{SECRET}~~", STRUCK),
    "style.docx": (with_part(in_word('<w:rStyle w:val="Note"/>'), "styles", STYLES), HIDDEN),
    "white.docx": (in_word('<w:color w:val="FFFFFF"/>'), BLENDED),
    "black.docx": (in_word('<w:highlight w:val="black"/>'), BLENDED),
    "hidden.odt": (in_odt('text:display="none"'), HIDDEN),
    "struck.odt": (in_odt('style:text-line-through-style="solid"'), STRUCK),
    "white.odt": (in_odt('fo:color="#ffffff"'), BLENDED),
    "comment.odt": (
        odt(
            f"<text:p>Fares <office:annotation><text:p>{SECRET}</text:p>"
            "</office:annotation>rise.</text:p>"
        ),
        "comments",
    ),
    "hidden.rtf": (rtf(rf"Fares \v {SECRET}\v0 rise."), HIDDEN),
    "deleted.rtf": (rtf(rf"{SEEN}{{\deleted {SECRET}}}"), STRUCK),
    "white.rtf": (rtf(rf"{SEEN}{{\cf2 {SECRET}}}"), BLENDED),
    "comment.rtf": (rtf(rf"{SEEN}{{\*\annotation {SECRET}}}"), "comments"),
    "notes.pptx": (slides(with_notes), "speaker notes"),
    "slide.pptx": (
        slides(
            lambda s: text_box(s, SEEN), lambda s: (text_box(s, SECRET), s.element.set("show", "0"))
        ),
        "hidden slides",
    ),
    "struck.pptx": (slides(lambda s: text_box(s, SEEN, (SECRET, {"strike": "sngStrike"}))), STRUCK),
    "away.pptx": (on_slide(lambda _, box: setattr(box, "left", Pt(900))), OFF),
    "white.pptx": (on_slide(whiten), BLENDED),
    "covered.pptx": (on_slide(lambda slide, _: shape(slide, WHITE, 0, 80, 500, 60)), BLENDED),
    "black.pdf": (drawn(boxed(0)), BLENDED),
    "covered.pdf": (drawn(boxed(1)), BLENDED),
    "white.pdf": (drawn(lambda canvas, write: (canvas.setFillGray(1), write())), BLENDED),
    "clear.pdf": (drawn(lambda canvas, write: (canvas.setFillAlpha(0), write())), BLENDED),
    "unpainted.pdf": (drawn(lambda _, write: write(mode=3)), BLENDED),
    "beneath.pdf": (drawn(lambda _, write: write(72, mode=3)), BLENDED),
    "clipped.pdf": (drawn(clipped), BLENDED),
    "away.pdf": (drawn(lambda _, write: write(700)), OFF),
    "struck.pdf": (
        drawn(lambda canvas, write: (write(), canvas.line(140, 703.5, 180, 703.5))),
        STRUCK,
    ),
    "comment.pdf": (
        drawn(lambda c, _: c.freeTextAnnotation(SECRET, "/Helv 9 Tf", (72, 690, 200, 720))),
        "comments",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_what_is_not_seen_is_left_out_and_told(tmp_path, name):
    (content, kind), said = FILES[name], []
    assert read(tmp_path / name, content, said=said).text == SEEN
    [notice] = said
    assert kind in notice.partition("left out: ")[2]
    assert SECRET not in notice


def on_dark(canvas, write):
    canvas.rect(138, 696, 46, 14, stroke=0, fill=1)
    canvas.setFillGray(1)
    write()


def on_dark_slide(slide):
    text_box(slide, SEEN)
    shape(slide, RGBColor(0, 0, 90), 0, 80, 500, 60)
    whiten(slide, text_box(slide, SECRET, top=90))


SHOWN = {
    "dark.html": styled("p {background: navy; color: white}"),
    "print.html": styled("@media print {.a {display: none}} .a:hover {display: none}"),
    "again.html": styled("span {display: none} span.a {display: inline}"),
    "hero.html": f"<div><img style='position: absolute'><p style='color: white'>{SEEN} {SECRET}",
    "animated.html": styled(".a {opacity: 0; animation: appear 1s forwards}"),
    "sized.html": f"<div style='font-size: 0'><p style='font-size: 14px'>{SEEN} {SECRET}",
    "dark.docx": in_word('<w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="000080"/>'),
    "again.docx": with_part(
        in_word('<w:rStyle w:val="Note"/><w:vanish w:val="0"/>'), "styles", STYLES
    ),
    "dark.pptx": slides(on_dark_slide),
    "dark.pdf": drawn(on_dark),
    "underlined.pdf": drawn(lambda canvas, write: (write(), canvas.line(140, 698.5, 180, 698.5))),
    "grid.pdf": drawn(lambda c, write: (write(), c.setDash(2, 2), c.line(20, 703.5, 500, 703.5))),
}


@pytest.mark.parametrize("name", SHOWN)
def test_what_only_resembles_it_is_read(tmp_path, name):
    assert read(tmp_path / name, SHOWN[name]).text.split() == [*SEEN.split(), SECRET]


def test_a_figure_that_was_painted_out_and_typed_again_is_the_new_one(tmp_path):
    def page(canvas):
        canvas.drawString(72, 700, "The fare is $7 in March.")
        left = 72 + canvas.stringWidth("The fare is ")
        canvas.setFillGray(1)
        canvas.rect(left - 1, 696, 16, 15, stroke=0, fill=1)
        canvas.setFillGray(0)
        canvas.drawString(left, 700, "$5")

    assert read(tmp_path / "a.pdf", pdf(page)).text == "The fare is $5 in March."


def test_the_text_that_ocr_lays_on_a_scan_is_read_unless_the_scan_is_blacked_out(tmp_path):
    lines = [
        "The board of Harbor Transit met on Tuesday, and agreed to",
        "raise the fares on all of its routes in June.",
    ]
    pen = ImageDraw.Draw(image := Image.new("L", (595, 841), 255))
    for left in range(70, 400, 3):
        pen.line((left, 90, left, 120), 0)
    pen.rectangle((60, 120, 200, 140), 0)

    def page(canvas):
        canvas.drawImage(ImageReader(image), 0, 0, 595, 841)
        for number, line in enumerate([*lines, SECRET]):
            canvas.drawString(72, 740 - 16 * number, line, mode=3)

    assert read(tmp_path / "a.pdf", pdf(page)).text == " ".join(lines)


def test_a_black_box_whose_words_are_not_recorded_is_refused(tmp_path):
    fill = '<a:wsp><a:spPr><a:solidFill><a:srgbClr val="000000"/></a:solidFill></a:spPr></a:wsp>'
    box = '<wp:anchor behindDoc="0"><wp:extent cx="900000" cy="200000"/>'
    box += f"<wp:wrapNone/>{fill}</wp:anchor>"
    black = '<style:graphic-properties draw:fill-color="#000000" style:wrap="run-through"/>'
    files = {
        "a.docx": word(p(run(SECRET), f"<w:r><w:drawing>{box}</w:drawing></w:r>")),
        "a.pptx": on_slide(lambda slide, _: shape(slide, RGBColor(0, 0, 0), 20, 90, 60, 20)),
        "a.odt": odt(
            f'<text:p>{SECRET}<draw:custom-shape draw:style-name="g"/></text:p>',
            f'<style:style style:family="graphic" style:name="g">{black}</style:style>',
        ),
        "a.rtf": rtf(SECRET + r"{\shp{\*\shpinst\shpfblwtxt0{\sp{\sn fillColor}{\sv 0}}}}"),
    }
    for name, content in files.items():
        with pytest.raises(BadInput, match=f"{name} has a black box"):
            read(tmp_path / name, content)


def test_a_linked_style_sheet_counts_only_from_the_pages_own_folder(tmp_path):
    (tmp_path / "site/page_files").mkdir(parents=True)
    for place in ("site/page_files/a b.css", "outside.css"):
        (tmp_path / place).write_text(".a {display: none}")
    page, said = "<link rel=stylesheet href='{}'>Fares rise. <b class=a>Layoffs</b>".format, []
    assert read(tmp_path / "site/page.html", page("page_files/a%20b.css?v=1")).text == SEEN
    assert SECRET in read(tmp_path / "site/page.html", page("../outside.css"), said=said).text
    assert "style sheet that is not at hand" in said[0]


def test_a_mail_is_read_as_it_is_shown_and_not_from_its_plain_copy(tmp_path):
    wrapped = (
        r"\fromhtml1{\*\htmltag <p>}Fares \htmlrtf copy \htmlrtf0 rise.{\*\htmltag <s>}Layoffs"
    )
    files = {
        "a.eml": mail(styled(".a {display: none}"), attachment=b"x"),
        "rich.msg": outlook(rich=rtf(rf"{SEEN}{{\strike {SECRET}}}")),
        "html.msg": outlook(rich=rtf(wrapped)),
        "plain.msg": outlook(SEEN),
    }
    said = []
    for name, content in files.items():
        assert read(tmp_path / name, content, said=said).text == f"Fares\n\n{SEEN}"
    assert "hidden text; attachments" in said[0]


LINES = [
    "The board of Harbor Transit will raise the single fare on the first",
    "day of March, and will end all of its sailings after ten at night, so",
    "that it can pay for two electric boats, which will replace the old",
    "vessels that have served the islands for more than forty years.",
]


def test_numbers_in_the_margin_are_left_out(tmp_path):
    typed = "\n".join(f"{number:>3}  {line}" for number, line in enumerate(LINES, 9))
    printed = pdf(lambda canvas: (column(canvas, LINES), column(canvas, "1234", left=40)))
    for name, content in (("a.txt", typed), ("a.pdf", printed)):
        assert paragraphs(tmp_path / name, content) == [" ".join(LINES)]


def test_the_numbers_of_a_list_or_a_table_are_not(tmp_path):
    items = ["close the pier", "raise the fare", "do nothing"]
    typed = [f"{number} {item}" for number, item in enumerate(items, 1)]
    assert paragraphs(tmp_path / "a.txt", "\n".join(typed)) == typed
    printed = pdf(lambda canvas: (column(canvas, items), column(canvas, "123", left=40)))
    assert paragraphs(tmp_path / "a.pdf", printed) == [
        line.replace(" ", " | ", 1) for line in typed
    ]


@pytest.mark.parametrize("font", ["Courier", "Helvetica", "Times-Roman"])
def test_no_thin_sign_is_taken_for_an_unseen_one(tmp_path, font):
    line, said = "It is -4.5% in a_b, il'l: 1=1.", []

    def page(canvas):
        for step in range(30):
            canvas.setFont(font, 5 + step / 3)
            canvas.drawString(72 + step / 7, 700 - 19.13 * step, line)

    assert read(tmp_path / "a.pdf", pdf(page), said=said).text.count(line) == 30
    assert said == []
