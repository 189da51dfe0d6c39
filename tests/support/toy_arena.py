"""A whole arena in one file. Run as a program, it is `greenroom` with that arena added."""

from dataclasses import dataclass

from greenroom_simulation.actions import Action
from greenroom_simulation.arenas.arena import Arena, ReportTable, View, register
from greenroom_simulation.events import Decision
from greenroom_simulation.schemas import one_of
from greenroom_simulation.sections import Section

PLEDGE = Action("pledge", "pledged {coins} coins to the fund", 0.9)


@dataclass(frozen=True)
class FundRules(Section):
    most: int = 3


def pledges(scene, events):
    return [[scene.agents[e.agent].name, e.details["coins"]] for e in events if e.kind is PLEDGE]


class Fund(Arena):
    name = "fund"
    settings = FundRules
    actions = (PLEDGE,)
    table = ReportTable("pledges", "The fund", "Who gave most?", ("Who", "Coins"), pledges)
    total = 0

    @classmethod
    def summons(cls, rules, agents, stakeholders):
        return agents

    def summoned(self):
        return range(len(self.society.agents))

    def view(self, agent, tier, most, random):
        def read(reply):
            details = {"coins": reply["coins"]}
            return Decision(self.society.round, self.name, agent.id, PLEDGE.name, details=details)

        coins = one_of(map(str, range(1, self.society.rules.fund.most + 1)))
        return View((), f"The fund holds {self.total}. Pledge.", {"coins": coins}, read, 0)

    def apply(self, event):
        if event.kind is PLEDGE:
            self.total += int(event.details["coins"])


if __name__ == "__main__":
    register(Fund)

    from greenroom._cli import main

    main()
