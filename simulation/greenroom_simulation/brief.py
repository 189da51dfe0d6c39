"""What every agent is told, and what polls ask."""

from dataclasses import dataclass

from greenroom_simulation.cast.agent import Stance


@dataclass(frozen=True)
class Brief:
    facts: tuple[str, ...]
    """The public documents if they are `whole`, or else the sentences of a briefing."""
    proposition: str | None
    """None in a study with an open question, which has no polls."""
    author: str | None = None
    """Whose drafts are tested, or else whoever made the decision that the documents tell of."""
    author_side: int = 0
    """1 if the author stands for the proposition, -1 if against it, and 0 if it has not spoken."""
    is_embargoed: bool = False
    """Whether any run begins without its draft."""
    whole: bool = False
    language: str | None = None
    """What agents are told to write in. None where all is in English, as the prompts are."""
    translation: str | None = None
    """Of a proposition that was worded in English, for those who read the report."""
    locale: str = "en"
    """The language's code, for drawing the names of those who join a run."""
    rules: str = ""
    """Of a game. A study's own brief has only the setting, since its variants' rules differ."""

    @property
    def is_reversed(self) -> bool:
        return self.author_side < 0

    @property
    def issue(self) -> str | None:
        """What starting stances are about, in words that give away no draft."""
        if not (self.is_embargoed and self.proposition):
            return self.proposition
        return f"{self.author} has been doing the {'wrong' if self.is_reversed else 'right'} thing."

    def side(self, stance: Stance) -> int:
        """1 if it is on the author's side, -1 if on the other, and else 0."""
        return -stance.side if self.is_reversed else stance.side
