"""The zip archive that a Word or Excel file is."""

import io
import zipfile

from greenroom_adapters.documents import limits
from greenroom_adapters.documents.files import cut_short
from greenroom_simulation.errors import BadInput


def opened(data: bytes, name: str) -> zipfile.ZipFile:
    """A member is never read past its stated size, so the stated sizes are the ones to check."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise cut_short(name)
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise BadInput(f"{name} is encrypted. Save a copy with no password.")
    unpacked = sum(member.file_size for member in members if "/media/" not in member.filename)
    if unpacked > limits.UNPACKED_BYTES:
        most = limits.megabytes(limits.UNPACKED_BYTES)
        raise BadInput(f"{name} unpacks to more than {most}, pictures aside. Give an extract.")
    return archive
