"""A mail's subject, and its body as a mail program shows it."""

import email
import email.policy
import io
from typing import Any

from compressed_rtf import decompress
from oxmsg import Message

from greenroom_adapters.documents.decoding import decode, known_encoding
from greenroom_adapters.documents.forms import cut_short
from greenroom_adapters.documents.office.rtf import rtf_text
from greenroom_adapters.documents.sight import Omission, Sight
from greenroom_adapters.documents.typed import typed_text
from greenroom_adapters.documents.web.html import html_text
from greenroom_simulation.errors import BadInput

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_RICH_TEXT = 0x1009


def eml_text(data: bytes, sight: Sight) -> str:
    mail = email.message_from_bytes(
        data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
    )
    if not {"from", "subject", "content-type"} & set(map(str.casefold, mail)):
        raise BadInput(f"{sight.name} is not a mail, whatever its name. Save it again.")
    if mail.get_content_type() in _ENCRYPTED:
        raise _encrypted(sight)
    if any(type(defect).__name__ == "CloseBoundaryNotFoundDefect" for defect in mail.defects):
        raise cut_short(sight.name)
    if any(part.is_attachment() or part.get_filename() for part in mail.walk()):
        sight.left_out.add(Omission.ATTACHMENTS)
    return "\n\n".join([mail["subject"] or "", *(_text(part, sight) for part in _shown(mail))])


def _shown(part: Any) -> list[Any]:
    """Apple's Mail cuts a body into several parts, with its pictures between them."""
    kind = part.get_content_type()
    if part.is_attachment() or part.get_content_maintype() != "multipart":
        return [part] if kind in ("text/html", "text/plain") and not part.is_attachment() else []
    found = [shown for each in part.iter_parts() if (shown := _shown(each))]
    if kind == "multipart/alternative":
        found = found[-1:]
    elif kind == "multipart/related":
        found = found[:1]
    return [each for shown in found for each in shown]


def _text(part: Any, sight: Sight) -> str:
    payload, label = part.get_payload(decode=True), part.get_content_charset() or ""
    if label.startswith(("iso-2022", "utf-7", "hz")):  # These pass for ASCII.
        payload = payload.decode(label).encode()
    given = sight.encoding or known_encoding(label)
    text = decode(payload, sight.name, given, sight.notices.append)
    read = html_text if part.get_content_subtype() == "html" else typed_text
    return read(text, sight)


def msg_text(data: bytes, sight: Sight) -> str:
    """Outlook's plain copy of a body has the struck and hidden words in it, so it comes last."""
    mail = Message.load(io.BytesIO(data))
    if mail.message_class.upper().startswith("IPM.NOTE.SMIME"):
        raise _encrypted(sight)
    if mail.attachment_count:
        sight.left_out.add(Omission.ATTACHMENTS)
    if html := mail.html_body:
        text = html_text(html, sight)
    elif rich := mail.properties.binary_prop_value(_RICH_TEXT):
        text = rtf_text(decompress(rich), sight)
    else:
        text = typed_text(mail.body or "", sight)
    return f"{mail.subject}\n\n{text}"


def _encrypted(sight: Sight) -> BadInput:
    return BadInput(f"{sight.name} is encrypted or sealed. Open it, and save its text as HTML.")
