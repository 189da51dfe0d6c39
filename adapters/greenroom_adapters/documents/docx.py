"""A Word document's final text, as if every tracked change had been accepted.

It reads the XML itself, because python-docx leaves out tracked insertions.
"""

from collections.abc import Iterator
from typing import TypeAlias
from zipfile import ZipFile

from lxml import etree

from greenroom_adapters.documents import archives
from greenroom_adapters.documents.prose import PAGE, table_row
from greenroom_simulation.errors import BadInput

_Element: TypeAlias = etree._Element

_REMOVED = ("del", "moveFrom")
_UNSEEN = ("vanish", "strike", "dstrike")
# A `Fallback` repeats a text box for older programs, and `rt` is a reading above a character.
_SKIPPED = {"pPr", "rPr", "sdtPr", "Fallback", "rt", *_REMOVED}
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NO_MEMORY = 2
_TURN = "lastRenderedPageBreak"
_NOTES = ("footnote", "endnote")


def docx_text(data: bytes, name: str) -> str:
    """With its pages as Word last laid them out, if the file records that."""
    with archives.opened(data, name) as archive:
        links = _part(archive, "_rels/.rels")
        main = next(li for li in links if li.get("Type", "").endswith("/officeDocument"))
        document = _part(archive, main.get("Target", "").lstrip("/"))
        notes = {
            (kind, _attribute(note, "id")): note
            for kind in _NOTES
            if f"word/{kind}s.xml" in archive.namelist()
            for note in _part(archive, f"word/{kind}s.xml")
        }
    if document.find(".//{*}altChunk") is not None:
        raise BadInput(f"{name} holds text in another format. Open it in Word and save it again.")
    return "".join(_Walk(notes).text(document))


def _part(archive: ZipFile, name: str) -> _Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    with archive.open(name) as file:
        try:
            return etree.parse(file, parser).getroot()
        except etree.XMLSyntaxError as error:
            if error.code == _NO_MEMORY:  # type: ignore[attr-defined]
                raise MemoryError from error
            raise


class _Walk:
    def __init__(self, notes: dict[tuple[str, str | None], _Element]) -> None:
        self._notes = notes
        self._asides: list[_Element] = []
        """Notes and text boxes, which follow the paragraph that they are anchored in."""

    def text(self, parent: _Element) -> Iterator[str]:
        for element in parent.iterchildren("{*}*"):
            tag = _tag(element)
            if tag == "t":
                yield (element.text or "").replace(PAGE, "").replace("\n", " ")
            elif tag in _SIGNS:
                yield _SIGNS[tag]
            elif tag == _TURN:
                yield PAGE
            elif tag == "p":
                yield from self._paragraph(element)
            elif tag == "txbxContent":
                self._asides.append(element)
            elif (kind := tag.removesuffix("Reference")) in _NOTES:
                note = self._notes.pop((kind, _attribute(element, "id")), None)
                self._asides += [] if note is None else [note]
            elif tag in _REMOVED or _is_gone(element):
                yield PAGE * _turns(element)
            elif tag == "tr":
                yield self._row(element)
            elif tag not in _SKIPPED:
                yield from self.text(element)

    def _paragraph(self, paragraph: _Element) -> Iterator[str]:
        yield from self.text(paragraph)
        if not _has(paragraph.find("{*}pPr/{*}rPr"), _REMOVED):  # Or it runs into the next.
            yield "\n\n"
            asides, self._asides = self._asides, []
            for aside in asides:
                yield "".join(self.text(aside)).replace(PAGE, "")

    def _row(self, row: _Element) -> str:
        """Where a page turns within a row, each of its cells may record that."""
        own = (c for c in row.iter("{*}tc") if next(c.iterancestors("{*}tr")) is row)
        cells = ["".join(self.text(cell)) for cell in own if not _is_gone(cell)]
        turned = max(cells, key=lambda cell: cell.count(PAGE), default="")
        kept = cells.index(turned) if cells else 0
        once = [c if place == kept else c.replace(PAGE, "") for place, c in enumerate(cells)]
        return f"{table_row(once)}\n\n"


def _is_gone(element: _Element) -> bool:
    tag = _tag(element)
    signs = {"r": _UNSEEN, "tr": _REMOVED, "tc": ("cellDel",)}.get(tag)
    return signs is not None and _has(element.find(f"{{*}}{tag}Pr"), signs)


def _has(properties: _Element | None, wanted: tuple[str, ...]) -> bool:
    return properties is not None and any(
        _tag(found) in wanted and _attribute(found, "val") not in ("0", "false", "off")
        for found in properties.iterchildren("{*}*")
    )


def _turns(element: _Element) -> int:
    return sum(1 for _ in element.iter(f"{{*}}{_TURN}"))


def _tag(element: _Element) -> str:
    """With no namespace, since strict files have another."""
    return str(element.tag).rpartition("}")[2]


def _attribute(element: _Element, name: str) -> str | None:
    return element.get(str(element.tag).removesuffix(_tag(element)) + name)
