"""A mail's subject, and its body as a mail program shows it."""

import email
import email.policy
import io

from compressed_rtf import decompress
from oxmsg import Message

from greenroom_adapters.documents.decoding import decode, known_encoding
from greenroom_adapters.documents.files import cut_short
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
    text = ""
    if (body := mail.get_body(("html", "plain"))) is not None:
        payload, label = body.get_payload(decode=True), body.get_content_charset()
        assert isinstance(payload, bytes)
        given = sight.encoding or known_encoding(label or "")
        if label and label.startswith(("iso-2022", "utf-7", "hz")):  # These pass for ASCII.
            payload = payload.decode(label).encode()
        text = decode(payload, sight.name, given, sight.notices.append)
        text = (html_text if body.get_content_subtype() == "html" else typed_text)(text, sight)
    return f"{mail['subject'] or ''}\n\n{text}"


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
