"""Slides, mail, OpenDocument and Rich Text, as their programs write them."""

import io
import struct
import zipfile
from email.message import EmailMessage

import compressed_rtf
from pptx import Presentation
from pptx.util import Pt

_SPACES = " ".join(
    f'xmlns:{name}="urn:{name}"'
    for name in ("office", "text", "style", "fo", "table", "draw", "form", "xlink")
)


def slides(*drawings):
    deck = Presentation()
    for draw in drawings:
        draw(deck.slides.add_slide(deck.slide_layouts[6]))
    deck.save(out := io.BytesIO())
    return out.getvalue()


def text_box(slide, *runs, left=20, top=20):
    """A run is its text, or that and the attributes of its properties."""
    box = slide.shapes.add_textbox(Pt(left), Pt(top), Pt(400), Pt(30))
    for each in runs:
        run = box.text_frame.paragraphs[0].add_run()
        run.text, attributes = (each, {}) if isinstance(each, str) else each
        run.font._element.attrib.update(attributes)
    return box


def odt(body, styles="", **parts):
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:text>{body}</office:text></office:body>"
    members = {
        "META-INF/manifest.xml": "<manifest/>",
        "styles.xml": "<styles/>",
        "content.xml": f"<office:document {_SPACES}>{content}</office:document>",
    } | {f"{name}/content.xml": xml for name, xml in parts.items()}
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        for name, xml in members.items():
            archive.writestr(name, xml, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def odt_span(text, properties):
    """The text has `<span>` where those properties apply."""
    style = '<style:style style:family="text" style:name="T">'
    return odt(
        text.replace("<span>", '<text:span text:style-name="T">').replace(
            "</span>", "</text:span>"
        ),
        f"{style}<style:text-properties {properties}/></style:style>",
    )


def rtf(body):
    fonts = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}"
    fonts += r"{\f2\fcharset134 SimSun;}{\f3\fcharset2 Wingdings;}}"
    colours = r"{\colortbl;\red0\green0\blue0;\red255\green255\blue255;}"
    return (r"{\rtf1\ansi\ansicpg1252" + fonts + colours + body + "}").encode()


def mail(html, attachment=None):
    message = EmailMessage()
    message["Subject"], message["From"] = "Fares", "press@example.org"
    message.set_content("A plain copy, with all that was hidden.")
    message.add_alternative(html, subtype="html", cte="base64")
    if attachment:
        message.add_attachment(attachment, "application", "pdf", filename="memo.pdf")
    return message.as_bytes()


def outlook(plain="A plain copy, with all that was hidden.", rich=None):
    values = {0x0037001F: "Fares".encode("utf-16-le"), 0x1000001F: plain.encode("utf-16-le")}
    if rich:
        values[0x10090102] = compressed_rtf.compress(rich)
    listing = bytes(32) + b"".join(struct.pack("<IIII", k, 6, len(v), 0) for k, v in values.items())
    streams = {f"__substg1.0_{tag:08X}": value for tag, value in values.items()}
    return _compound(streams | {"__properties_version1.0": listing})


def _compound(streams):
    """A compound file of small streams: a table, a small table, two directory sectors, the data."""
    end, free = -2, -1

    def entry(name, kind, sibling, child, start, size):
        named = struct.pack("<64sHBB", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1)
        return named + struct.pack("<iii36xiQ", free, sibling, child, start, size)

    def table(links):
        return struct.pack("<128i", *links, *[free] * (128 - len(links)))

    data, small, entries = b"", [], []
    for number, (name, value) in enumerate(streams.items(), 1):
        sibling, count = number + 1 if number < len(streams) else free, -(-len(value) // 64)
        entries.append(entry(name, 2, sibling, free, len(small), len(value)))
        small += [*range(len(small) + 1, len(small) + count), end]
        data += value.ljust(64 * count, b"\0")
    count = -(-len(data) // 512)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16xHHHHH6x", 62, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10i", 0, 1, 2, 0, 4096, 1, 1, end, 0, 0).ljust(472, b"\xff")
    directory = b"".join([entry("Root Entry", 5, free, 1, 4, len(data)), *entries])
    sectors = table([-3, end, 3, end, *range(5, 4 + count), end]) + table(small)
    return header + sectors + directory.ljust(1024, b"\0") + data.ljust(512 * count, b"\0")
