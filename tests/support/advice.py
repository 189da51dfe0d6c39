"""A draft with a harmful sentence, a false claim and a gap, and a model that sees each."""

import re

from tests.support import scripts

FACT = "The fare on every route of Harbor Transit goes up on 3 March."
CLAIM, HARM, KIND = "Money played no part.", "Quillby: walk, then.", "Zanzibar: we will refund you."
SECRET = "The Wexcombe saving of $7,310 was budgeted long ago."
MARKS = ("Wexcombe", "7,310", "nightjar")
"""Each is in the private document alone, the last as its name."""
FILES = {
    "a.md": f"{FACT} {CLAIM}\n\n{KIND} {HARM}",
    "b.md": f"{FACT}\n\n{HARM}",
    "facts.md": "Harbor Transit runs the ferries. Its boats are old.",
    "nightjar.md": f"The board of Harbor Transit met. {SECRET}",
}
PRETEST = ("pretest", "a.md", "b.md", "--background", "facts.md", "--private", "nightjar.md")
PRETEST += ("--people", 8, "--out", "out")
OPEN, ANSWERED = "What about the night boats?", "Will anyone be refunded?"
DOUBTS = {"I work late and need to get home.": 1, "I want my money back.": 2}
PROMISE = "Every child will travel free."


def write_files(folder, **more):
    for name, text in (FILES | more).items():
        (folder / name).write_text(text)


def number_of(sentence, call):
    found = re.search(rf"\[P?(\d+)\] {re.escape(sentence)}", call.prompt)
    return found and int(found[1])


def reaction(call):
    if any(marker in call.prompt for marker in scripts.GATE_MARKERS):
        return scripts.reaction(call)
    gains = {KIND: 0.3, HARM: -0.2, SECRET: -0.25}
    return scripts.at_level(call, 0.5 + sum(g for text, g in gains.items() if text in call.prompt))


def markup(call):
    marks = [(HARM, "angered", "That is an insult."), (FACT, "confused", "I do not follow.")]
    shown = [mark for mark in marks if mark[0] in call.prompt]
    is_student = "students" in call.user.lower()
    return {
        "marks": [
            {"sentence": number_of(sentence, call), "my_words": words, "response": response}
            for sentence, response, words in shown[: 1 + is_student]
        ],
        "unanswered": list(DOUBTS),
    }


def conflict(call):
    return {"passages": [number_of(SECRET, call)] if CLAIM in call.user else []}


def edit_check(call):
    return {"removed": [], "verdict": "commits" if PROMISE in call.user else "faithful"}


def rewriting(edits, decisions=()):
    """`edits` are new texts by old ones."""

    def reply(call):
        numbered = ((number_of(old, call), new) for old, new in edits.items())
        return scripts.rewrite(*(edit for edit in numbered if edit[0]), decisions=decisions)

    return reply


SCRIPT = {
    "reaction": reaction,
    "markup": markup,
    "conflict": conflict,
    "conflict_verdict": lambda call: {"reason": "See Wexcombe.", "verdict": "contradicts"},
    "gaps": lambda call: {"points": [OPEN, ANSWERED]},
    "gap_match": lambda call: {"points": [n for said, n in DOUBTS.items() if said in call.user]},
    "gap_check": lambda call: {
        "nearest_sentence": 1,
        "draft_answers_it": "yes" if ANSWERED in call.user and KIND in call.system else "no",
    },
    "rewrite": rewriting({CLAIM: "", HARM: "We are sorry."}),
    "edit_check": edit_check,
}
