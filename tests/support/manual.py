"""The README and docs/, as text."""

import re

from tests.support.command import ROOT

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}


def blocks(language, page):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGES[page], re.MULTILINE | re.DOTALL)


def every_block(language):
    return [(page, block) for page in PAGES for block in blocks(language, page)]
