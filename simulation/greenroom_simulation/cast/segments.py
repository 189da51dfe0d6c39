"""The groups that make up the public, when the study does not give them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import get_args

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.cast.profile import Gender, Segment
from greenroom_simulation.mind.prompts import shared_prompt
from greenroom_simulation.model import Prompt, Question, Rejected, Reply
from greenroom_simulation.parts import prefix
from greenroom_simulation.schemas import array, as_key, integer, one_of, record, string
from greenroom_simulation.text import bullets, one_line, quoted, whole_sentences, words
from greenroom_simulation.tier import Tier
from greenroom_simulation.tokens import reply_tokens

_NAME_CHARACTERS, _INTEREST_CHARACTERS = 60, 40
_GROUP_TOKENS = 160
_FEWEST = 3
_OPINIONS = record(**{stance: integer(0, 100) for stance in map(str, Stance)})
# A model told not to group people so may do it anyway. Its groups are asked for in English.
_RACE_OR_RELIGION = re.compile(
    r"\b(?:multi|inter|non|bi|mixed)?-?(?:rac(?:e|es|ial\w*)\b|ethni|trib(?:e|al)"
    r"|\w+[- ]americans?\b|minorit|indigenous|aborigin|native americ|first nations"
    r"|(?:black|white|brown)s?\b(?![- ](?:collar|cab|van|goods|market))|of colou?r|bipoc|bame\b"
    r"|african|afro|asian|hispanic|latin[oax]|caucasian|arabs?\b|roma\b|romani\b|gyps|castes?\b"
    r"|religio|faith|believers|worship|church|mosque|synagogue|temple|parishion|congregat"
    r"|christian|cristian|catholic|cat[oó]lic|cattolic|protestant|evangelic|orthodox|mormon"
    r"|muslim|mus+ulman|islam|sunni|shia\b|jew(?:s|ish)?\b|hindu|sikh|buddhis|atheis"
    r"|baptist|amish|quaker|methodist|anglican|lutheran|presbyterian|pentecostal|adventist|clergy"
    r"|mennonite|jehovah|jain|taoist|shinto|pagan|imams?\b|rabbis?\b|priests?\b|maori|inuit)"
    r"|民族|种族|種族|宗教|教徒|信徒|穆斯林|黑人|白人",
    re.IGNORECASE,
)


def propose_segments(
    brief: Brief, stakeholders: Collection[str], size: int, tier: Tier, whom: str | None = None
) -> Question[list[Segment]]:
    """For a public of `size`, those with most at stake first. `whom` is the team's audience."""
    taken = {name.casefold() for name in stakeholders}
    most, longest = min(max(size, 2), tier.segments), tier.thought // 2
    is_asked_for = bool(whom and _RACE_OR_RELIGION.search(whom))

    def read(reply: Reply) -> list[Segment]:
        kept: dict[str, Segment] = {}
        for group in reply["groups"]:
            name, interest = (one_line(group[key]).strip(" ,.") for key in ("name", "worry"))
            usable = words(name) and name.casefold() not in taken
            if usable and (is_asked_for or not _RACE_OR_RELIGION.search(f"{name}, {interest}")):
                youngest, oldest = sorted((group["youngest"], group["oldest"]))
                if words(label := one_line(group.get("label", "")).strip(" ,.。")):
                    name = label  # The English served only for the check above.
                kept[name.casefold()] = Segment(
                    name[0].upper() + name[1:],
                    group["percent"],
                    bio=whole_sentences(group["who_they_are"], longest),
                    stances=_stances(group["opinions"]) if brief.issue else {},
                    ages=(youngest, oldest),
                    gender=group["gender"],
                    interests=(interest,) if words(interest) else (),
                )
        if len(kept) < 2:
            raise Rejected("it needs different groups of ordinary people, by work or way of life")
        return list(kept.values())

    fields = {
        "name": string(_NAME_CHARACTERS),
        "who_they_are": string(longest, 10),
        "worry": string(_INTEREST_CHARACTERS),
        "youngest": integer(16, 100),
        "oldest": integer(16, 100),
        "gender": one_of(get_args(Gender)),
        "percent": integer(1, 100),
    }
    people = "the ordinary people whom this touches"
    if whom:
        people = f"this audience, {quoted(whom)}, and nobody else,"
    task = (
        f"Divide {people} into up to {most} groups, those with most "
        "at stake first. Include groups that no document names, and any that stand to gain. Do "
        "not group people by race or religion. For each, give its `name` in two to five words of "
        f"English; `who_they_are`, in one sentence of at most {longest} characters that says "
        "nothing of their opinions; their `worry` in two words; their `youngest` and `oldest` "
        "age; their `gender` (any, women or men); and their `percent` of all who will take notice."
    )
    if brief.language:
        fields["label"] = string(_NAME_CHARACTERS)
        task += f" Its `label` is its name in {brief.language}."
    if brief.issue:
        fields["opinions"] = _OPINIONS
        task = (
            f"The debate is about this view: {quoted(brief.issue)}\n{task} Last, give their likely "
            f"`opinions` of that view at the start, as the percent who are {', '.join(Stance)}. "
            "Go by any poll, petition or consultation above. No group is all of one mind."
        )
    return Question(
        Prompt("segments", "", shared_prompt(brief), f"Play no character now. {task}"),
        record(groups=array(record(**fields), most, min(_FEWEST, most))),
        most * (_GROUP_TOKENS + reply_tokens(longest) // 2),
        read,
    )


def polled_segments(
    part: Sequence[str], segments: Sequence[Segment], issue: str
) -> Question[list[Segment]]:
    """From text that not everyone is shown. Only figures come back, so nothing private does."""
    keyed = {as_key(segment.name): segment for segment in segments}

    def read(reply: Reply) -> list[Segment]:
        if (found := reply["opinions"]) is None:
            return list(segments)
        return [replace(segment, stances=_stances(found[key])) for key, segment in keyed.items()]

    assumed = (
        f"{s.name}: {', '.join(f'{share:g} {stance}' for stance, share in s.stances.items())}"
        for s in segments
    )
    task = (
        f"We assume these percentages on the view {quoted(issue)}\n{bullets(assumed)}\n"
        "If the document reports a poll, a survey or a consultation that bears on them, give "
        "every group's `opinions` again, corrected by it. If it does not, give null."
    )
    opinions = {"anyOf": [{"type": "null"}, record(**dict.fromkeys(keyed, _OPINIONS))]}
    prompt = Prompt("segment_polls", "", prefix(part), task)
    return Question(prompt, record(opinions=opinions), _GROUP_TOKENS * len(segments), read)


def _stances(percents: Reply) -> dict[Stance, float]:
    if not any(percents.values()):
        raise Rejected("each group's opinions must add up to 100")
    return {Stance(stance): percent for stance, percent in percents.items()}
