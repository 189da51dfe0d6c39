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


def started_pretest(user):
    """Through the API, with an audience of three. Returns its path."""
    path = f"/studies/{user('POST /studies')['id']}"
    for name, ending in (("kind.md", KIND), ("rude.md", RUDE)):
        user(f"PUT {path}/upload", content=f"{OPENING} {ending}".encode(), name=name)
    table = b"town,view\nGull,oppose\nGull,support\nAlder,oppose"
    user(f"PUT {path}/upload", content=table, name="survey.csv", use="audience")
    variants = {name: {"announcement": f"{name}.md"} for name in ("kind", "rude")}
    study = {"pretest_only": True, "variants": variants, "audience": "survey.csv"}
    assert user(f"PUT {path}/draft", study)["problem"] is None
    user(f"POST {path}/start")
    return path
