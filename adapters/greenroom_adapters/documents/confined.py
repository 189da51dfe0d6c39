"""Parsing a file in a process of its own, with limits on memory and time.

A small file can unpack to gigabytes inside a parser, and a crash there must not end a server.
"""

import json
import os
import pkgutil
import resource
import signal
import subprocess
import sys
from typing import Any

from greenroom_adapters.documents import limits
from greenroom_adapters.documents.forms import Form
from greenroom_adapters.documents.sight import Sight
from greenroom_simulation.errors import BadInput, GreenroomError

_PARSERS = {
    Form.PDF: "pdf.text:pdf_text",
    Form.DOCX: "office.docx:docx_text",
    Form.PPTX: "office.pptx:pptx_text",
    Form.ODT: "office.odt:odt_text",
    Form.RTF: "office.rtf:rtf_text",
    Form.XLSX: "office.xlsx:sheets",
    Form.HTML: "web.html:page_text",
    Form.EML: "mail:eml_text",
    Form.MSG: "mail:msg_text",
}


def parse(form: Form, data: bytes, sight: Sight) -> Any:
    """What the parser finds out about the file is added to `sight`."""
    name, bounds = sight.name, (str(limits.PARSER_BYTES), str(limits.PARSER_SECONDS))
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__, form.name, name, sight.encoding or "", *bounds],
        input=data,
        capture_output=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # Each thread reserves memory.
        check=False,
    )
    if done.returncode == BadInput.exit_status:
        raise BadInput(json.loads(done.stdout))
    if done.returncode == -signal.SIGXCPU:
        raise BadInput(
            f"{name} takes more than {limits.PARSER_SECONDS} s to read. Give an extract."
        )
    if done.returncode < 0:
        raise BadInput(
            f"{name} is damaged, or takes more than {limits.megabytes(limits.PARSER_BYTES)} of "
            "memory to read. Save it again, or give an extract."
        )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GreenroomError(f"The reader for {name} did not start: {said}")
    result, left_out, notices, sight.scanned = json.loads(done.stdout)
    sight.left_out.update(left_out)
    sight.notices += notices
    return result


def parse_here(form: Form, data: bytes, sight: Sight) -> Any:
    parser = pkgutil.resolve_name(f"greenroom_adapters.documents.{_PARSERS[form]}")
    try:
        return parser(data, sight)
    except (BadInput, MemoryError):
        raise
    except Exception as error:  # On a damaged file, these libraries raise errors of every kind.
        raise BadInput(
            f"{sight.name} is damaged ({type(error).__name__}). Open it and save it again."
        ) from error


def _main(form: str, name: str, encoding: str, memory: str, seconds: str) -> None:
    wanted = {
        resource.RLIMIT_AS: int(memory),
        resource.RLIMIT_CPU: int(seconds),
        resource.RLIMIT_CORE: 0,  # A dump would hold the draft.
    }
    for kind, most in wanted.items():
        _, hard = resource.getrlimit(kind)
        soft = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (soft, hard))
    try:
        result = parse_here(Form[form], sys.stdin.buffer.read(), sight := Sight(name, encoding))
        print(json.dumps([result, list(sight.left_out), sight.notices, sight.scanned]))
    except BadInput as refusal:
        print(json.dumps(str(refusal)))
        sys.exit(refusal.exit_status)
    except MemoryError:
        os.abort()  # As PDFium does.


if __name__ == "__main__":
    _main(*sys.argv[1:])
