"""The zip archive of XML parts that an Office or OpenDocument file is."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from greenroom_adapters.documents import limits
from greenroom_adapters.documents.forms import cut_short, encrypted
from greenroom_simulation.errors import BadInput

Element: TypeAlias = etree._Element

_NO_MEMORY = 2
_PICTURES = ("/media/", "Pictures/")


def opened(data: bytes, name: str) -> zipfile.ZipFile:
    """A member is never read past its stated size, so the stated sizes are the ones to check."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise cut_short(name)
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise encrypted(name)
    unpacked = sum(m.file_size for m in members if not any(f in m.filename for f in _PICTURES))
    if unpacked > limits.UNPACKED_BYTES:
        most = limits.megabytes(limits.UNPACKED_BYTES)
        raise BadInput(f"{name} unpacks to more than {most}, pictures aside. Give an extract.")
    return archive


def parsed(xml: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(xml, parser)
    except etree.XMLSyntaxError as error:
        if error.code == _NO_MEMORY:  # type: ignore[attr-defined]
            raise MemoryError from error
        raise


def links(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The parts that one of an Office file refers to, both by id and by kind."""
    folder, file = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{file}.rels")
    found = {}
    for link in parsed(archive.read(listing)) if listing in archive.namelist() else ():
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
        found[link.get("Id", "")] = found[link.get("Type", "").rpartition("/")[2]] = target[1:]
    return found


def tag_of(element: Element) -> str:
    """With no namespace, since strict files have another."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str, usual: str = "") -> str:
    pairs = () if element is None else element.items()
    return next((str(value) for key, value in pairs if str(key).rpartition("}")[2] == name), usual)


def own_parts(holder: Element, tag: str) -> Iterator[Element]:
    """Its rows or cells, which other elements may wrap, and not those of a table within."""
    outer = f"{{*}}{tag_of(holder)}"
    return (e for e in holder.iter(f"{{*}}{tag}") if next(e.iterancestors(outer)) is holder)
