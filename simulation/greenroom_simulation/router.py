"""Which model does what."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.model import Model
from greenroom_simulation.rules import Stage


@dataclass(frozen=True)
class ModelRouter:
    models: Mapping[str | None, Model]
    """By name. None is the one that the settings name."""
    stages: Mapping[Stage, str] = field(default_factory=dict)

    def of(self, stage: Stage, agent: Agent | None = None) -> Model:
        """An agent's own model plays it at every stage."""
        return self.models[(agent and agent.model) or self.stages.get(stage)]
