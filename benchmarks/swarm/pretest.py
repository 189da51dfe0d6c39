"""What a pretest costs a server with a prefix cache, for each person and draft."""

import tempfile
from pathlib import Path

from benchmarks.swarm import tokens, watch
from benchmarks.swarm.drafts import draft
from benchmarks.swarm.script import NATURAL
from benchmarks.swarm.server import Server
from benchmarks.verdict import verdict
from tests.support.command import GREENROOM, environment
from tests.support.scripts import REACTIONS

_PEOPLE, _TARGET = 200, 800


def pretested(words: int) -> dict[str, bool]:
    server = Server(script=NATURAL, keeps_prompts=True)
    texts = {f"{name}.md": draft(name, words) for name in "ab"}
    with tempfile.TemporaryDirectory() as folder, server.running():
        for name, text in texts.items():
            Path(folder, name).write_text(text)
        settings = environment(llm_url=server.url, llm_tier="full", home=Path(folder, "home"))
        command = [GREENROOM, "pretest", *texts, "--people", _PEOPLE, "--out", "pretest"]
        watch.watched_command(command, folder, settings, server)
    missed = tokens.uncached(server.asked, tokens.SMALL_CACHE)
    replies = sum(tokens.count(asked.reply) for asked in server.asked)
    print(f"{words:,} words, in all: {sum(missed):,} uncached tokens, and {replies:,} of replies")
    reading = sum(
        count
        for asked, count in zip(server.asked, missed, strict=True)
        if asked.purpose in (*REACTIONS, "comment")
        and any(text in "".join(asked.pieces) for text in texts.values())
    )
    each = reading / _PEOPLE / len(texts)
    name = f"{words:,} words: {each:,.0f} uncached tokens for each person and draft ({_TARGET})"
    return {name: each <= _TARGET}


if __name__ == "__main__":
    verdict(pretested(300) | pretested(3000))
