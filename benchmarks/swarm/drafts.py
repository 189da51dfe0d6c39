"""Whether a long draft costs a turn more than a short one, and whether the estimate holds."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from benchmarks.swarm import tokens, watch
from benchmarks.swarm.script import NATURAL
from benchmarks.swarm.server import Server
from benchmarks.swarm.workload import EXAMPLES, prose
from benchmarks.verdict import verdict
from greenroom._ops.planner.planner import SHARED_TOKENS
from greenroom_simulation.tier import TURN_TOKENS
from tests.support.command import GREENROOM, environment

_SHORT, _LONG = 300, 3000
_DRAFTS = ("a", "b")
_AUTHOR = "Harbor Transit"
_PARAGRAPH_WORDS = 100


@dataclass(frozen=True)
class Used:
    turns: int
    whole: int
    """The turns whose prompt holds the whole of a draft."""
    prompt: float
    uncached: dict[str, float]
    """A turn's tokens, by the size of the cache."""
    reply: float
    totals: dict[str, tuple[int, int]]
    """Of the whole study: what was estimated, and what was used."""


def draft(name: str, words: int) -> str:
    """No two begin alike, so that a cache has to hold each of them."""
    random, paragraphs = Random(name), []
    for _ in range(words // _PARAGRAPH_WORDS):
        said = prose(random, 10 * _PARAGRAPH_WORDS).split()[: _PARAGRAPH_WORDS - 3]
        paragraphs.append(f"{' '.join(said).rstrip('.')}, says {_AUTHOR}.")
    return "\n\n".join(paragraphs)


def studied(words: int) -> Used:
    """A study of two drafts with every default: the cast, the rounds and the platforms."""
    server = Server(script=NATURAL, keeps_prompts=True)
    texts = {f"{name}.md": draft(name, words) for name in _DRAFTS}
    command = [GREENROOM, "run", EXAMPLES / "ferry-fares.md", "--author", _AUTHOR]
    with tempfile.TemporaryDirectory() as folder, server.running():
        for name, text in texts.items():
            Path(folder, name).write_text(text)
            command += ["--draft", name]
        settings = environment(
            llm_url=server.url, embed_url=server.url, llm_tier="full", home=Path(folder, "home")
        )
        dry_run = subprocess.run(
            [*command, "--dry-run", "--json"],
            cwd=folder,
            env=settings,
            capture_output=True,
            check=True,
        )
        watch.watched_command([*command, "--out", "study"], folder, settings, server)
    return _counted(server.asked, json.loads(dry_run.stdout)["total"], list(texts.values()))


def _counted(asked: list[tokens.Asked], estimate: dict[str, Any], drafts: list[str]) -> Used:
    turns = [n for n, request in enumerate(asked) if request.purpose == "turn"]
    lengths = list(map(tokens.length, asked))
    missed = {
        "an unlimited cache": tokens.uncached(asked),
        f"a cache of {tokens.SMALL_CACHE:,}": tokens.uncached(asked, tokens.SMALL_CACHE),
    }
    unshared = estimate["prompt_tokens"] - estimate["shared_tokens"]
    totals = {
        "calls": (estimate["calls"], len(asked)),
        "prompt tokens": (estimate["prompt_tokens"], sum(lengths)),
        **{f"uncached with {cache}": (unshared, sum(each)) for cache, each in missed.items()},
        "reply tokens": (estimate["reply_tokens"], sum(tokens.count(a.reply) for a in asked)),
    }
    return Used(
        turns=len(turns),
        whole=sum(any(text in "".join(asked[n].pieces) for text in drafts) for n in turns),
        prompt=fmean(lengths[n] for n in turns),
        uncached={cache: fmean(each[n] for n in turns) for cache, each in missed.items()},
        reply=fmean(tokens.count(asked[n].reply) for n in turns),
        totals=totals,
    )


def _near(name: str, figure: float, reference: float, share: float) -> dict[str, bool]:
    error = figure / reference - 1
    figures = f"{figure:,.0f} against {reference:,.0f}, {error:+.1%}"
    return {f"{name}: {figures} (within {share:.0%})": abs(error) <= share}


def main() -> dict[str, bool]:
    studies = {words: studied(words) for words in (_SHORT, _LONG)}
    results = {}
    for cache, short in studies[_SHORT].uncached.items():
        name = f"a turn's uncached tokens with {cache}, {_LONG:,} words and {_SHORT}"
        results |= _near(name, studies[_LONG].uncached[cache], short, 0.1)
    for words, used in studies.items():
        print(f"{words:,} words: {used.prompt:,.0f} prompt tokens a turn")
        whole = f"{words:,} words: {used.whole:,} of {used.turns:,} turns read a whole draft (all)"
        results[whole] = used.whole == used.turns
        own = max(used.uncached.values())
        shared, turn = len(_DRAFTS) * (used.prompt - own), own + used.reply
        planned = f"{words:,} words: a turn's own {turn:,.0f} tokens, and {shared:,.0f} shared"
        planned += f" (the plan's {TURN_TOKENS:,} and {SHARED_TOKENS:,})"
        results[planned] = turn <= TURN_TOKENS and shared <= SHARED_TOKENS
        for name, (estimated, spent) in used.totals.items():
            results |= _near(f"{words:,} words, the estimate of {name}", estimated, spent, 0.25)
    return results


if __name__ == "__main__":
    verdict(main())
