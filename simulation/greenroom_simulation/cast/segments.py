"""The groups that make up the public, when the study does not give them."""

import re
from collections.abc import Collection

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.profile import Segment
from greenroom_simulation.mind.prompts import world_prompt
from greenroom_simulation.model import Prompt, Question, Rejected, Reply
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.text import one_line, words

_SEGMENTS = 4
_NAME_CHARACTERS = 60
_INTEREST_CHARACTERS = 30
_SHARES = {"many": 3, "some": 2, "few": 1}
_AGES = {"all ages": (18, 80), "working age": (22, 64), "young": (18, 29), "old": (65, 88)}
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


def propose_segments(brief: Brief, stakeholders: Collection[str]) -> Question[list[Segment]]:
    taken = {name.casefold() for name in stakeholders}

    def read(reply: Reply) -> list[Segment]:
        kept: dict[str, Segment] = {}
        for group in reply["groups"]:
            name, interest = (one_line(group[key]).strip(" ,.") for key in ("people", "worry"))
            usable = words(name) and "{" not in name and name.casefold() not in taken
            if usable and not _RACE_OR_RELIGION.search(f"{name}, {interest}"):
                whole = words(interest) and len(group["worry"]) < _INTEREST_CHARACTERS
                kept[name.casefold()] = Segment(
                    name[0].upper() + name[1:],
                    _SHARES[group["how_many"]],
                    ages=_AGES[group["age"]],
                    interests=(interest,) if whole else (),
                )
        if len(kept) < 2:
            raise Rejected("it needs different groups of ordinary people, by work or way of life")
        return list(kept.values())

    about = f'The debate is about this view: "{brief.proposition}"\n' * bool(brief.proposition)
    group = record(
        people=string(_NAME_CHARACTERS),
        worry=string(_INTEREST_CHARACTERS),
        age=one_of(_AGES),
        how_many=one_of(_SHARES),
    )
    return Question(
        Prompt(
            "segments",
            "",
            world_prompt(brief, translated=False),
            f"{about}Which ordinary people would feel this most in their daily lives? Name four "
            "different groups in English, in two to four words each, with their worry in two "
            "words. Do not group people by race or religion.",
        ),
        record(groups=array(group, _SEGMENTS, _SEGMENTS)),
        300,
        read,
    )
