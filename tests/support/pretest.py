"""Two drafts that differ in a marker, and readers who are moved by it."""

from tests.support import scripts

OPENING = "The fare on every route of Harbor Transit goes up in March. It pays for new boats."
KIND, RUDE = "Zanzibar: we will refund you.", "Quillby: walk, then."
PRETEST = ("pretest", "rude.md", "kind.md", "--people", 12, "--out", "pretest")


def write_drafts(folder, **more):
    for name, ending in {"kind": KIND, "rude": RUDE, **more}.items():
        (folder / f"{name}.md").write_text(f"{OPENING}\n\n{ending}")


def moved(kind=0.7, rude=0.3):
    """With no draft, a reader is at one half."""

    def reply(call):
        levels = {KIND: kind, RUDE: rude, **scripts.GATE_MARKERS}
        level = next((level for marker, level in levels.items() if marker in call.prompt), 0.5)
        return scripts.at_level(call, level)

    return reply
