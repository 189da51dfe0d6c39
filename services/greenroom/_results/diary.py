"""One agent's diary, as records and as text."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from greenroom._results.wording import SIMULATED
from greenroom._runtime.stored import stored_history, stored_roster
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.diary import diary
from greenroom_simulation.text import one_line


def read_diary(
    store: StudyStore, name: str, variant: str | None, replicate: int, *, raw: bool
) -> list[dict[str, Any]]:
    history, _ = stored_history(store, variant, replicate)
    scene = history.scene
    return [
        {
            "round": event.round,
            "time": scene.rules.clock.time(event.round).isoformat(timespec="minutes"),
            "own": entry.own,
            "what": history.headline(event),
            "about": None if event.target is None else history.posts[event.target].text,
            "text": event.text or None,
            "withheld": event.withheld,
            "reason": event.reason or None if entry.own else None,
            "view": event.view if entry.own else None,
            "reply": event.reply or None if entry.own and raw else None,
            "mood": round(entry.temper.mood, 3),
            "traits": {trait: round(v, 3) for trait, v in asdict(entry.temper.traits).items()},
            "goal": entry.temper.goal,
            "simulated": not event.scheduled,
        }
        for entry in diary(history, stored_roster(store, scene.agents).id(name))
        for event in [entry.event]
    ]


def diary_lines(entries: Sequence[dict[str, Any]]) -> Iterator[str]:
    yield SIMULATED
    if not entries:
        yield "This agent did nothing, and nothing was done to it."
    round = None
    for entry in entries:
        if entry["round"] != round:
            round = entry["round"]
            yield f"\nRound {round}, {entry['time'][:16].replace('T', ' ')}"
        withheld = " (withheld)" if entry["withheld"] else ""
        yield f"  {entry['what']}{withheld}. Mood {entry['mood']:+.2f}."
        for label, key in (
            ("About", "about"),
            ("Said", "text"),
            ("Why", "reason"),
            ("View", "view"),
            ("Reply", "reply"),
        ):
            if entry[key] and (entry["own"] or key != "about"):
                yield f"    {label}: {one_line(entry[key])}"
