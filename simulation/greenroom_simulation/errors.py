"""The failures that Greenroom explains. Each message names the cause and the next step."""


class GreenroomError(Exception):
    exit_status = 1


class BadInput(GreenroomError):
    """A document, a study file, an option or a setting is wrong."""

    exit_status = 2


class Missing(BadInput):
    """What was asked for does not exist, or is not the asker's to know of."""


class Untimely(BadInput):
    """It cannot be done in the state that things are in."""


class GateFailed(GreenroomError):
    """Going on would only produce something that looks like a result."""

    exit_status = 3


class Unreachable(GreenroomError):
    """A service does not answer."""

    exit_status = 4


class GraphLost(Unreachable):
    """FalkorDB answers, but no longer holds what was written. The journal can rebuild it."""


class Paused(GreenroomError):
    """The study can go on once its owner has seen to something."""


class NoUsableReply(GreenroomError):
    """Every attempt at one question failed. The failure is already in the journal."""
