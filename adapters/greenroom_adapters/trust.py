"""Private certificate authorities, which are given in OpenSSL's own SSL_CERT_FILE."""

import os
import ssl

from greenroom_adapters.addresses import redacted
from greenroom_simulation.errors import BadInput

_VARIABLE = "SSL_CERT_FILE"
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")


def check_authorities() -> None:
    """OpenSSL passes over a file that it cannot read, and the server would get the blame."""
    if path := os.environ.get(_VARIABLE):
        try:
            ssl.create_default_context(cafile=path)
        except ssl.SSLError:
            raise BadInput(f"{_VARIABLE}: {path} holds no certificate in the PEM format.") from None
        except OSError as error:
            raise BadInput(f"{_VARIABLE}: cannot read {path}: {error.strerror}.") from None


def distrust(error: BaseException | None, name: str, url: str) -> BadInput | None:
    """The error to raise instead, if TLS is the cause. It is no outage: waiting would not help."""
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    while error and isinstance(error.__cause__, ssl.SSLError):  # aiohttp's own hides the reason.
        error = error.__cause__
    if isinstance(error, ssl.SSLCertVerificationError):
        path = os.environ.get(_VARIABLE)
        return BadInput(
            f"The certificate of {name} at {redacted(url)} is not trusted: "
            f"{error.verify_message.rstrip('.')}.\n"
            f"It must be in date, name that host, and come from an authority in the PEM file that "
            f"{_VARIABLE} names ({f'now {path}' if path else 'it is not set'})."
        )
    if getattr(error, "reason", None) in _NOT_TLS:
        return BadInput(f"{redacted(url)} does not speak TLS. Check the URL of {name}.")
    return None
